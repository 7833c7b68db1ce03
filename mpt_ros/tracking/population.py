"""Births, confirmations, mergers and deaths."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array, lengths
from mpt_ros.settings import Settings
from mpt_ros.stage import Ids
from mpt_ros.tracking.conversation import Conversation
from mpt_ros.tracking.prior import Prior
from mpt_ros.tracking.sight import Sighting
from mpt_ros.tracking.sound import Hearing
from mpt_ros.tracking.track import Track

TRIAL = 0.7  # s that an unconfirmed track may go without evidence
SPARE_TRACKS = 2  # unconfirmed ones, beyond max_people
CLEAR_BLOCK = 0.15  # a block whose likelihood is higher than this on average points nowhere in particular
LEAST_PRIOR = 0.05
# Confirmation takes faces, or a few blocks of voice with the floor, or more of them beside another talker.
FACES, FLOOR_BELIEF, VOICE_WITH_FLOOR, VOICE_BESIDE = 3, 0.8, 2.3, 4.5
PROBATION = 0.3  # s: for so long, a machine that starts while someone talks passes for a second voice
ABSENT = 3.0  # how much faster a person is forgotten where the camera should see them
HIDDEN, SHADOW = 0.8, 0.17  # how much slower behind another person, and the half-width in metres that one hides
NOTICED = 5.0  # 1/s: how soon a face that comes out from behind someone is found
SAME_PLACE, SAME_SQUARED, MERGE_TIME = 0.3, 3.0, 0.5  # m, squared standard deviations, s


class Population:
    def __init__(self, settings: Settings, frame: str, ids: Ids, conversation: Conversation) -> None:
        self.tracks: list[Track] = []
        self.rng = np.random.default_rng(settings.seed)
        self._settings, self._ids, self._conversation = settings, ids, conversation
        self._prior = Prior(settings.room, frame)

    def predict(self, seconds: float) -> None:
        memory = self._settings.tracker.memory
        self.tracks = [track for track in self.tracks if track.missed + seconds < (memory if track.id else TRIAL)]
        for track in self.tracks:
            track.predict(seconds)

    def note_absences(self, view: View, seconds: float) -> None:
        """Someone who should be in the image and isn't has gone, unless another person stands in the way."""
        eye, fronts = view.pose.position, [track.position for track in self.tracks if not track.unseen]
        for track in self.tracks:
            if not (track.id and track.unseen and view.camera.contains(view.project(track.position[None]))[0]):
                continue
            hidden = np.any([_is_behind(track.particles.positions - eye, front - eye) for front in fronts], axis=0)
            if track.faces and fronts and track.particles.weights @ hidden > 0.5:
                track.particles.weigh(-NOTICED * seconds * ~hidden)
                track.missed -= HIDDEN * seconds
            elif track is not self._conversation.holder:
                track.missed += ABSENT * seconds

    def start_from_face(self, sighting: Sighting) -> Track | None:
        if not sighting.tracklet.face:
            return None
        return self._start(sighting.sample(self._settings.tracker.particles, self.rng), sighting.camera.position)

    def start_from_voice(self, hearing: Hearing) -> None:
        echo = any(track.id and track.unfitted < 0.5 and hearing.may_echo(track.position) for track in self.tracks)
        if echo or hearing.chance > CLEAR_BLOCK or hearing.cues.speech < 0.5:
            return
        points = hearing.sample(self._settings.tracker.particles, self.rng)
        if self._prior.mean(points) > LEAST_PRIOR and (track := self._start(points, hearing.origin)):
            track.particles.weigh(np.log(hearing.likelihood(points) + hearing.chance))
            track.estimate()
            track.note_voice(hearing)
            track.voice, track.unfitted = 1.0, 0.0
            track.probation = PROBATION * any(other.id and other.unheard < 0.6 for other in self.tracks)
            self._conversation.give(track, self._conversation.beliefs(self.tracks)[-1] / 2)

    def _start(self, positions: Array, sensor: Array) -> Track | None:
        if len(self.tracks) >= self._settings.max_people + SPARE_TRACKS:
            return None
        track = Track(positions, sensor, self._prior, self.rng)
        self.tracks = [*self.tracks, track]
        return track

    def confirm(self, track: Track) -> None:
        if not track.id and sum(bool(other.id) for other in self.tracks) < self._settings.max_people:
            track.id = self._ids.issue("track")

    def review(self, seconds: float) -> None:
        self._merge(seconds)
        for track in self.tracks:
            has_floor = self._conversation.belief(track) > FLOOR_BELIEF
            heard = (
                track.voice > (VOICE_WITH_FLOOR if has_floor else VOICE_BESIDE) and track.probation <= -track.unheard
            )
            if track.faces >= FACES or heard:
                self.confirm(track)

    def absorb(self, heir: Track, ended: Track) -> None:
        """Two tracks are one person, who keeps the older id."""
        heir.id = min((track.id for track in (heir, ended) if track.id), default=0)
        heir.unheard, heir.unfitted = min(heir.unheard, ended.unheard), min(heir.unfitted, ended.unfitted)
        if not heir.name and (ended.name or not heir.name_odds):
            heir.name, heir.name_odds = ended.name, ended.name_odds
        self._conversation.inherit(heir, ended)
        self.tracks = [track for track in self.tracks if track is not ended]

    def _merge(self, seconds: float) -> None:
        """An unseen track that stays on top of another is the same person."""
        overlapping = set()
        for pair in combinations(self.tracks, 2):
            if pair[0].is_seen and pair[1].is_seen:
                continue
            vague, sharp = sorted(pair, key=lambda track: (track.is_seen, bool(track.id), -track.missed, track.faces))
            if vague not in self.tracks or sharp not in self.tracks or not _coincide(vague, sharp):
                continue
            overlapping.add(vague)
            if vague.overlap > MERGE_TIME * bool(vague.id):
                self.absorb(sharp, vague)
        for track in self.tracks:
            track.overlap = track.overlap + seconds if track in overlapping else 0.0


def _coincide(vague: Track, sharp: Track) -> bool:
    is_distinct = min(vague.voice, sharp.voice) > 1  # each has been heard apart from the other
    return bool(lengths(vague.position - sharp.position) < SAME_PLACE) or (
        not vague.faces and not is_distinct and vague.separation(sharp) < SAME_SQUARED
    )


def _is_behind(offsets: Array, front: Array) -> Array:
    """Which mouths a person hides, with all of them as offsets from the camera."""
    reach = float(lengths(front[:2]))
    along = offsets[:, :2] @ front[:2] / reach
    across = np.abs(offsets[:, 1] * front[0] - offsets[:, 0] * front[1]) / np.maximum(along, 1e-3)
    return (along > reach) & (across < SHADOW)
