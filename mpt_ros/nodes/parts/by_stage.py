"""Each stage's ROS parts. Their code is imported when they are asked for, so a node loads only what it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib.util import find_spec

from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.parts.absences import Absences
from mpt_ros.nodes.parts.images import MapImages, OverlayImage
from mpt_ros.nodes.parts.ports import PortTopics

Parts = list[type[Part]]


def _stgcf() -> Parts:
    from mpt_ros.nodes.parts.sensors import SensorTopics

    return [SensorTopics, MapImages]


def _visual() -> Parts:
    from mpt_ros.nodes.parts.first_box import FirstBoxService
    from mpt_ros.nodes.parts.sensors import SensorTopics

    return [SensorTopics, FirstBoxService, Absences, MapImages, OverlayImage]


def _attention() -> Parts:
    return [MapImages]


def _tracker() -> Parts:
    from mpt_ros.nodes.parts.events import EventOutput
    from mpt_ros.nodes.parts.ignore import IgnoreService
    from mpt_ros.nodes.parts.markers import Markers
    from mpt_ros.nodes.parts.memory import MemoryService
    from mpt_ros.nodes.parts.origin import OriginFrame
    from mpt_ros.nodes.parts.speaker import SpeakerOutput

    parts: Parts = [SpeakerOutput, EventOutput, IgnoreService, MemoryService, Markers, OriginFrame]
    if find_spec("hri_msgs"):
        from mpt_ros.nodes.parts.hri import HriOutput

        parts.append(HriOutput)
    return parts


def _calibration() -> Parts:
    from mpt_ros.nodes.parts.calibration import CalibrationReport

    return [CalibrationReport]


def _speech() -> Parts:
    from mpt_ros.nodes.parts.sensors import SensorTopics
    from mpt_ros.nodes.parts.sound_watch import SoundWatch
    from mpt_ros.nodes.parts.utterances import UtteranceOutput

    parts: Parts = [SensorTopics, SoundWatch, UtteranceOutput]
    if find_spec("audio_common_msgs"):
        from mpt_ros.nodes.parts.speaker_audio import SpeakerAudio

        parts.append(SpeakerAudio)
    if find_spec("audio_common_msgs") and find_spec("hri_msgs"):
        from mpt_ros.nodes.parts.hri_audio import HriAudio

        parts.append(HriAudio)
    return parts


def _speaker_id() -> Parts:
    from mpt_ros.nodes.parts.voices import VoiceServices

    return [VoiceServices, Absences]


def _gaze() -> Parts:
    from mpt_ros.nodes.parts.follow import FollowOutput
    from mpt_ros.nodes.parts.head import HeadOutput

    return [HeadOutput, FollowOutput]


PARTS: dict[str, Callable[[], Parts]] = {
    "stgcf": _stgcf,
    "visual": _visual,
    "attention": _attention,
    "tracker": _tracker,
    "calibration": _calibration,
    "speech": _speech,
    "speaker_id": _speaker_id,
    "gaze": _gaze,
}


def parts_of(stages: Iterable[str]) -> Parts:
    """Return the parts of a node that runs those stages, each once. Those that draw come last, as they are slow."""
    declared = [part for stage in stages for part in PARTS[stage]()]
    parts: Parts = [PortTopics, *dict.fromkeys(declared)]
    return sorted(parts, key=lambda part: part in (MapImages, OverlayImage))
