"""The graph, declared once. A stage's code is imported when it is built, so a node loads only what it runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from mpt_ros.cues import (
    AcousticCues,
    Correction,
    Doubt,
    EndOfInput,
    FirstBox,
    Fusion,
    Look,
    People,
    Picture,
    Sound,
    Speech,
    Stamped,
    Utterance,
    Value,
    VisualCues,
    VoiceScores,
)
from mpt_ros.settings import Settings
from mpt_ros.stage import Ids, Stage


@dataclass(frozen=True)
class StageSpec:
    """A stage's name and ports. `direct` values reach it as they come, and `stepped` ones together in a `Step`.

    A stage that is `on_demand` gets nothing, and keeps nothing, while none of its outputs is needed.
    """

    name: str
    build: Callable[[Settings, Ids], Stage]
    direct: tuple[type[Value], ...] = ()
    stepped: tuple[type[Stamped], ...] = ()
    outputs: tuple[type[Value], ...] = ()
    on_demand: bool = False

    @property
    def inputs(self) -> tuple[type[Value], ...]:
        return (*self.stepped, *self.direct)


def _stgcf(settings: Settings, _: Ids) -> Stage:
    from mpt_ros.audio.stage import Stgcf

    return Stgcf(settings)


def _visual(settings: Settings, ids: Ids) -> Stage:
    from mpt_ros.vision.stage import Visual

    return Visual(settings, ids)


def _attention(settings: Settings, _: Ids) -> Stage:
    from mpt_ros.attention.stage import Attention

    return Attention(settings)


def _tracker(settings: Settings, ids: Ids) -> Stage:
    from mpt_ros.tracking.stage import Tracker

    return Tracker(settings, ids)


def _calibration(settings: Settings, _: Ids) -> Stage:
    from mpt_ros.calibration.stage import Calibrator

    return Calibrator(settings)


def _speech(settings: Settings, _: Ids) -> Stage:
    from mpt_ros.speech.stage import SpeechSeparation

    return SpeechSeparation(settings)


def _speaker_id(settings: Settings, _: Ids) -> Stage:
    from mpt_ros.identity.stage import SpeakerId

    return SpeakerId(settings)


def _gaze(settings: Settings, _: Ids) -> Stage:
    from mpt_ros.gaze.stage import Gaze

    return Gaze(settings)


STAGES = {
    spec.name: spec
    for spec in (
        StageSpec("stgcf", _stgcf, direct=(Sound,), outputs=(AcousticCues,)),
        StageSpec("visual", _visual, direct=(Picture, FirstBox), outputs=(VisualCues,)),
        StageSpec("attention", _attention, stepped=(AcousticCues, VisualCues), outputs=(Fusion,)),
        StageSpec(
            "tracker",
            _tracker,
            direct=(VoiceScores, Doubt),
            stepped=(AcousticCues, VisualCues, Fusion),
            outputs=(People,),
        ),
        StageSpec("calibration", _calibration, direct=(AcousticCues, VisualCues), outputs=(Correction, Doubt)),
        StageSpec("speech", _speech, direct=(Sound, People, EndOfInput), outputs=(Speech, Utterance), on_demand=True),
        StageSpec("speaker_id", _speaker_id, direct=(Speech, People), outputs=(VoiceScores,)),
        StageSpec("gaze", _gaze, direct=(People,), outputs=(Look,)),
    )
}
COMPOSED = "mpt"  # the name of a node that hosts several stages
NODES = (COMPOSED, *STAGES, "microphone", "camera")


def select(*names: str) -> list[StageSpec]:
    """Return those stages, in the graph's order."""
    return [spec for spec in STAGES.values() if spec.name in names]
