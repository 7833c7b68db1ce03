"""The calibration stage: acoustic and visual cues in; how wrong the calibration may be, and corrections, out."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from mpt_ros.calibration.history import History
from mpt_ros.calibration.layout_check import Layout, LayoutCheck
from mpt_ros.calibration.layouts import completed
from mpt_ros.calibration.timing_check import TIMING, TimingCheck
from mpt_ros.cues import SECOND, AcousticCues, Correction, Doubt, Value, VisualCues
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.settings import Settings

REVIEW = 1.0  # s of data that are weighed at a time
CONTEXT = TIMING.longest + TIMING.stride  # s on each side of those, which the offsets need
LIP_CONTEXT = 0.3  # s, which the layouts need
SILENT_AFTER = 2.5  # s by which a sensor may be behind the other and still be waited for
REOPENED_AFTER = SECOND  # without data, after which a device may have another order or offset
KEPT = REVIEW + 2 * CONTEXT + SILENT_AFTER  # s of history
SETTLED = 0.002  # the doubt below which only some of the data is weighed
REST = 2.0  # s that are then passed over after each review
DELAYS = 50  # of each sensor, whose median is taken
WRONG_TIMING = 0.9  # the doubt of the stamps, above which the array isn't blamed


class Calibrator:
    """Each cue tells the calibration that it was made with. Whenever that changes, the evidence begins anew."""

    def __init__(self, settings: Settings) -> None:
        self._is_automatic = settings.calibration.automatic
        self._configured = Correction(settings.calibration.rotation, (), settings.audio.offset, settings.camera.offset)
        self._configured_order = tuple(map(int, settings.calibration.order))
        self._heard: AcousticCues | None = None
        self._seen: VisualCues | None = None
        self._begin()

    def retune(self, settings: Settings) -> None:
        self._is_automatic = settings.calibration.automatic

    def _begin(self) -> None:
        self._history = History()
        self._timing = TimingCheck()
        self._layout: LayoutCheck | None = None
        self._may_undo = True  # until a gap in the audio, which also ends the trust that a correction has earned
        self._audio_delays: deque[float] = deque(maxlen=DELAYS)
        self._camera_delays: deque[float] = deque(maxlen=DELAYS)
        self._due = REVIEW

    def process(self, value: Value) -> Iterator[Correction | Doubt]:
        if isinstance(value, AcousticCues):
            self._hear(value)
        elif isinstance(value, VisualCues):
            self._see(value)
        heard = self._history.array.newest
        seen = self._history.camera.newest
        has_audio = heard > seen - SILENT_AFTER
        reached = min(heard, seen) if has_audio else seen
        if reached >= self._due + LIP_CONTEXT:
            end = reached - LIP_CONTEXT
            self._due = end + REVIEW
            yield from self._review(end, has_audio)
        self._history.forget_before(max(heard, seen) - KEPT)

    def _hear(self, cues: AcousticCues) -> None:
        if self._heard and self._heard.offset != cues.offset:
            self._begin()
        elif self._heard and cues.stamp - self._heard.stamp > REOPENED_AFTER:
            self._layout = None
            self._may_undo = False
        self._heard = cues
        self._history.hear(cues)
        self._audio_delays.append(cues.delay)

    def _see(self, cues: VisualCues) -> None:
        if self._seen and self._seen.offset != cues.offset:
            self._begin()
        elif self._seen and cues.stamp - self._seen.stamp > REOPENED_AFTER:
            self._timing = TimingCheck()
        self._seen = cues
        self._history.see(cues)
        self._camera_delays.append(cues.delay)

    def _review(self, end: float, has_audio: bool) -> Iterator[Correction | Doubt]:
        history = self._history
        array = self._heard.array if self._heard and has_audio and self._heard.array.is_directional else None
        timed_until = end + LIP_CONTEXT - CONTEXT
        self._timing.take_images(history, timed_until - REVIEW, timed_until)
        array_doubt = 0.0
        layout = None
        if array is not None:
            if array.dimensions > 1:
                self._timing.take_turns(history, timed_until - REVIEW, timed_until)
            self._timing.take_voices(history, array, timed_until - REVIEW, timed_until)
            self._layout = self._layout or LayoutCheck(array, self._way_back(array) if self._may_undo else None)
            self._layout.take(history, end - REVIEW, end)
            array_doubt, layout = self._layout.verdict()
        timing = self._timing.verdict(median(self._camera_delays), median(self._audio_delays) if array else None)
        yield Doubt(array_doubt, timing.error)
        if max(array_doubt, timing.doubt) < SETTLED:
            self._due += REST

        present = self._present()
        if self._is_automatic and timing.better:
            self._begin()
            camera_offset = round(present.camera_offset + timing.better.camera, 3)
            audio_offset = round(present.audio_offset + timing.better.audio, 3)
            yield replace(present, camera_offset=camera_offset, audio_offset=audio_offset)
        elif self._is_automatic and layout and timing.doubt < WRONG_TIMING:
            self._begin()
            rotation = (present.rotation + layout.turn + 180) % 360 - 180
            yield replace(present, order=completed(layout.order, present.order), rotation=rotation)

    def _way_back(self, array: MicrophoneArray) -> Layout:
        """Return the settings' layout, as a change of the one in use."""
        order = tuple(channel for channel in self._configured_order if channel in array.channels)
        is_given = len(order) == len(array.channels)
        turn = self._configured.rotation - self._present().rotation
        return Layout(order if is_given else tuple(sorted(array.channels)), turn)

    def _present(self) -> Correction:
        present = self._configured
        if heard := self._heard:
            present = replace(present, rotation=heard.rotation, order=heard.order, audio_offset=heard.offset)
        return replace(present, camera_offset=self._seen.offset) if self._seen else present
