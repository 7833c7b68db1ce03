"""Each port's topic, and its values as messages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PointStamped, Vector3
from rclpy.qos import QoSProfile

from mpt_ros import msg  # type: ignore[attr-defined]
from mpt_ros.cues import (
    AcousticCues,
    AttentionWeights,
    Correction,
    Doubt,
    Fusion,
    Look,
    Peak,
    People,
    Person,
    Sensed,
    Speech,
    Tracklet,
    Value,
    VisualCues,
    VoiceScores,
)
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.microphones import microphone_array
from mpt_ros.geometry.pose import Array
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import (
    header,
    if_known,
    or_unknown,
    packed,
    pose_message,
    pose_of,
    quaternion,
    rotation_of,
    time_message,
    time_of,
    vector_of,
    xyz,
)

CORRELATION_UNIT = 16384  # stands for 1
MAP_UNIT = 255  # stands for 1
NO_PEAK = Peak(np.zeros(3), coherence=-1.0, bins=0.0, table=np.zeros(0))


def _encode_maps(maps: Array) -> msg.Maps:
    count, rows, columns = maps.shape
    return msg.Maps(count=count, rows=rows, columns=columns, data=packed("B", maps.clip(0, 1) * MAP_UNIT + 0.5))


def _decode_maps(message: msg.Maps) -> Array:
    return np.asarray(message.data).reshape(message.count, message.rows, message.columns) / np.float32(MAP_UNIT)


def _encode_provenance(cues: Sensed) -> msg.Provenance:
    return msg.Provenance(has_floor=cues.has_floor, offset=float(cues.offset), delay=float(cues.delay))


def _decode_provenance(message: msg.Provenance) -> dict[str, Any]:
    return {"has_floor": message.has_floor, "offset": message.offset, "delay": message.delay}


def _peak_fields(peak: Peak) -> dict[str, object]:
    """Stgcf has these fields for its first peak, and Peak for each other one."""
    return {
        "peak": xyz(Point, peak.position),
        "peak_coherence": peak.coherence,
        "correlations": packed("h", np.round(peak.table * CORRELATION_UNIT)),
        "bins": peak.bins,
    }


def _decode_peak(message: msg.Stgcf | msg.Peak) -> Peak:
    table = np.asarray(message.correlations) / np.float32(CORRELATION_UNIT)
    return Peak(vector_of(message.peak), message.peak_coherence, message.bins, table)


def _encode_acoustic(cues: AcousticCues) -> msg.Stgcf:
    first, *others = cues.peaks or [NO_PEAK]
    return msg.Stgcf(
        header=header(cues),
        speech=float(cues.speech),
        maps=_encode_maps(cues.maps),
        channels=packed("B", cues.array.channels),
        microphones=packed("f", cues.array.positions),
        array_pose=pose_message(cues.pose),
        other_peaks=[msg.Peak(**_peak_fields(peak)) for peak in others],
        muted=cues.is_muted,
        level=cues.level,
        rotation=float(cues.rotation),
        order=packed("B", cues.order),
        provenance=_encode_provenance(cues),
        **_peak_fields(first),
    )


def _decode_acoustic(message: msg.Stgcf) -> AcousticCues:
    peaks = [message, *message.other_peaks] if message.peak_coherence >= 0 else []
    return AcousticCues(
        stamp=time_of(message.header.stamp),
        frame=message.header.frame_id,
        speech=message.speech,
        array=microphone_array(tuple(message.channels), np.asarray(message.microphones)),
        pose=pose_of(message.array_pose),
        peaks=tuple(map(_decode_peak, peaks)),
        maps=_decode_maps(message.maps),
        is_muted=message.muted,
        level=message.level,
        rotation=message.rotation,
        order=tuple(message.order),
        **_decode_provenance(message.provenance),
    )


def _head_fields(head: Tracklet | Person) -> dict[str, object]:
    return {
        "has_orientation": head.orientation is not None,
        "orientation": quaternion(head.orientation),
        "facing": or_unknown(head.facing),
    }


def _decode_orientation(message: msg.Tracklet | msg.Person) -> Array | None:
    return rotation_of(message.orientation) if message.has_orientation else None


def _encode_tracklet(tracklet: Tracklet) -> msg.Tracklet:
    return msg.Tracklet(
        id=tracklet.id,
        centre=tracklet.centre.astype(np.float32),
        size=float(tracklet.size),
        mouth=tracklet.mouth.astype(np.float32),
        face=float(tracklet.face),
        faceless=float(tracklet.faceless),
        given=tracklet.given,
        depth=tracklet.depth,
        window=tracklet.window.astype(np.float32),
        responses=_encode_maps(tracklet.responses),
        clothes=packed("f", () if tracklet.clothes is None else tracklet.clothes),
        has_body=tracklet.has_body,
        picture=tracklet.is_picture,
        opening=or_unknown(tracklet.opening),
        **_head_fields(tracklet),
    )


def _decode_tracklet(message: msg.Tracklet) -> Tracklet:
    return Tracklet(
        id=message.id,
        centre=message.centre,
        size=message.size,
        mouth=message.mouth,
        face=message.face,
        responses=_decode_maps(message.responses),
        window=message.window,
        faceless=message.faceless,
        given=message.given,
        depth=message.depth,
        clothes=np.asarray(message.clothes) if len(message.clothes) else None,
        has_body=message.has_body,
        is_picture=message.picture,
        opening=if_known(message.opening),
        orientation=_decode_orientation(message),
        facing=if_known(message.facing),
    )


def _encode_visual(cues: VisualCues) -> msg.VisualResponse:
    camera = cues.view.camera
    return msg.VisualResponse(
        header=header(cues),
        tracklets=[_encode_tracklet(tracklet) for tracklet in cues.tracklets],
        carried=cues.is_carried,
        camera_pose=pose_message(cues.view.pose),
        source_size=np.array(cues.source_size, np.uint16),
        size=camera.size.astype(np.uint16),
        intrinsics=np.array([camera.fx, camera.fy, camera.cx, camera.cy], float),
        distortion=packed("d", camera.distortion),
        fisheye=camera.fisheye,
        provenance=_encode_provenance(cues),
    )


def _decode_visual(message: msg.VisualResponse) -> VisualCues:
    width, height = message.size.tolist()
    fx, fy, cx, cy = message.intrinsics.tolist()
    camera = Camera(width, height, fx, fy, cx, cy, tuple(message.distortion), message.fisheye)
    return VisualCues(
        stamp=time_of(message.header.stamp),
        frame=message.header.frame_id,
        view=View(camera, pose_of(message.camera_pose)),
        is_carried=message.carried,
        source_size=tuple(message.source_size.tolist()),
        tracklets=tuple(map(_decode_tracklet, message.tracklets)),
        **_decode_provenance(message.provenance),
    )


def _encode_fusion(fusion: Fusion) -> msg.Fusion:
    attention = [
        msg.Attention(
            tracklet=weights.tracklet,
            acoustic=packed("f", weights.acoustic),
            visual=packed("f", weights.visual),
            peak=weights.peak.astype(np.float32),
        )
        for weights in fusion.attention
    ]
    return msg.Fusion(header=header(fusion), attention=attention, map=_encode_maps(fusion.maps))


def _decode_fusion(message: msg.Fusion) -> Fusion:
    attention = tuple(
        AttentionWeights(weights.tracklet, np.asarray(weights.acoustic), np.asarray(weights.visual), weights.peak)
        for weights in message.attention
    )
    return Fusion(time_of(message.header.stamp), message.header.frame_id, attention, _decode_maps(message.map))


def _encode_person(person: Person) -> msg.Person:
    return msg.Person(
        id=person.id,
        person_id=person.person_id,
        name=person.name,
        position=xyz(Point, person.position),
        velocity=xyz(Vector3, person.velocity),
        covariance=person.covariance.ravel(),
        speaking=float(person.speaking),
        has_floor=person.has_floor,
        seen=person.seen,
        last_seen=Time() if person.last_seen is None else time_message(person.last_seen),
        last_heard=Time() if person.last_heard is None else time_message(person.last_heard),
        box=np.array(person.box or (0, 0, 0, 0), np.float32),
        ignored=person.is_ignored,
        name_probability=float(person.name_probability),
        other_voice=person.other_voice,
        still_lips=person.still_lips,
        **_head_fields(person),
    )


def _decode_person(message: msg.Person) -> Person:
    return Person(
        id=message.id,
        person_id=message.person_id,
        name=message.name,
        position=vector_of(message.position),
        velocity=vector_of(message.velocity),
        covariance=message.covariance.reshape(3, 3),
        speaking=message.speaking,
        has_floor=message.has_floor,
        seen=message.seen,
        last_seen=time_of(message.last_seen) or None,
        last_heard=time_of(message.last_heard) or None,
        box=tuple(message.box.tolist()) if message.box.any() else None,
        is_ignored=message.ignored,
        name_probability=message.name_probability,
        other_voice=message.other_voice,
        still_lips=message.still_lips,
        orientation=_decode_orientation(message),
        facing=if_known(message.facing),
    )


def _encode_people(people: People) -> msg.People:
    return msg.People(
        header=header(people),
        people=[_encode_person(person) for person in people.people],
        hearing=people.is_hearing,
        remembers_since=time_message(people.remembers_since),
    )


def _decode_people(message: msg.People) -> People:
    return People(
        time_of(message.header.stamp),
        message.header.frame_id,
        tuple(map(_decode_person, message.people)),
        message.hearing,
        time_of(message.remembers_since),
    )


def _encode_speech(speech: Speech) -> msg.Speech:
    samples = packed("f", speech.samples)
    return msg.Speech(
        track=speech.track,
        end=time_message(speech.end),
        samples=samples,
        voiced=speech.is_voiced,
        rivals=list(speech.rivals),
    )


def _decode_speech(message: msg.Speech) -> Speech:
    return Speech(
        message.track, time_of(message.end), np.asarray(message.samples), message.voiced, tuple(message.rivals)
    )


def _encode_scores(scores: VoiceScores) -> msg.VoiceScores:
    return msg.VoiceScores(
        track=scores.track,
        start=time_message(scores.start),
        end=time_message(scores.end),
        names=list(scores.names),
        log_ratios=packed("f", scores.log_ratios),
        person_ids=list(scores.persons),
        person_log_ratios=list(scores.persons.values()),
        other_voice=scores.is_other_voice,
        owner=scores.owner,
    )


def _decode_scores(message: msg.VoiceScores) -> VoiceScores:
    return VoiceScores(
        track=message.track,
        start=time_of(message.start),
        end=time_of(message.end),
        names=tuple(message.names),
        log_ratios=np.asarray(message.log_ratios),
        persons=dict(zip(message.person_ids, message.person_log_ratios, strict=True)),
        is_other_voice=message.other_voice,
        owner=message.owner,
    )


def _encode_correction(correction: Correction) -> msg.Correction:
    return msg.Correction(
        rotation=float(correction.rotation),
        order=packed("B", correction.order),
        audio_offset=float(correction.audio_offset),
        camera_offset=float(correction.camera_offset),
    )


def _decode_correction(message: msg.Correction) -> Correction:
    return Correction(message.rotation, tuple(message.order), message.audio_offset, message.camera_offset)


def _encode_doubt(doubt: Doubt) -> msg.Doubt:
    return msg.Doubt(layout=doubt.layout, timing=doubt.timing)


def _decode_doubt(message: msg.Doubt) -> Doubt:
    return Doubt(message.layout, message.timing)


def _encode_look(look: Look) -> PointStamped:
    return PointStamped(header=header(look), point=xyz(Point, look.point))


def _decode_look(message: PointStamped) -> Look:
    return Look(time_of(message.header.stamp), message.header.frame_id, vector_of(message.point))


@dataclass(frozen=True)
class Codec:
    topic: str
    kind: type
    encode: Callable[[Any], object]
    decode: Callable[[Any], Any]
    profile: QoSProfile = field(default_factory=lambda: qos.CUES)


CODECS: dict[type[Value], Codec] = {
    AcousticCues: Codec("mpt/stgcf", msg.Stgcf, _encode_acoustic, _decode_acoustic),
    VisualCues: Codec("mpt/visual_response", msg.VisualResponse, _encode_visual, _decode_visual),
    Fusion: Codec("mpt/fusion", msg.Fusion, _encode_fusion, _decode_fusion),
    People: Codec("mpt/people", msg.People, _encode_people, _decode_people),
    Correction: Codec(
        "mpt/calibration/correction", msg.Correction, _encode_correction, _decode_correction, qos.LATCHED
    ),
    Doubt: Codec("mpt/calibration/doubt", msg.Doubt, _encode_doubt, _decode_doubt),
    Speech: Codec("mpt/speech", msg.Speech, _encode_speech, _decode_speech, qos.SPEECH),
    VoiceScores: Codec("mpt/voice_scores", msg.VoiceScores, _encode_scores, _decode_scores),
    Look: Codec("mpt/look_at", PointStamped, _encode_look, _decode_look),
}
