"""The stgcf stage: a block of sound in, acoustic cues out."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from mpt_ros.audio.lull import Lull
from mpt_ros.audio.maps import Maps
from mpt_ros.audio.peaks import PeakFinder
from mpt_ros.audio.spectra import FRAMES, Analyser
from mpt_ros.cues import NO_MAPS, AcousticCues, Peak, Sound, Value
from mpt_ros.geometry.pose import Array
from mpt_ros.models.speech import SpeechDetector
from mpt_ros.settings import Settings

LOCATED_ABOVE = 0.05  # the probability of speech at which a block is searched for sources
IDLE_BELOW = 0.1  # and below which it is certainly none
QUIETEST = 1e-5  # of full scale, which is added to a block's RMS
ECHO_BLOCKS = 5  # without speech, after which its echoes have died


class Stgcf:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._detector = SpeechDetector()
        self._lull = Lull()
        self._front_end: tuple[Analyser, PeakFinder] | None = None  # made for the first block's array
        self._maps: Maps | None = None
        self._idle_blocks = 0

    def process(self, value: Value) -> Iterator[AcousticCues]:
        if isinstance(value, Sound):
            yield self._hear(value)

    def _hear(self, sound: Sound) -> AcousticCues:
        is_usable = int(sound.alive.sum()) >= min(2, len(sound.alive))
        mono = sound.samples[sound.alive.argmax()] if is_usable else np.zeros_like(sound.samples[0])
        is_lull = self._lull.holds(mono)
        # The detector hears silence too, so that it has forgotten by the time the sound is back.
        speech = self._detector.skip(mono) if is_lull else self._detector.hear(mono)
        if speech >= LOCATED_ABOVE:
            self._lull.end()
        speech = speech if is_usable else 0.0
        peaks, maps = self._locate(sound, speech, is_usable, is_lull) if sound.array.is_directional else ([], NO_MAPS)
        level = math.log(math.sqrt(mono @ mono / len(mono)) + QUIETEST)
        return AcousticCues(
            stamp=sound.stamp,
            frame=sound.frame,
            speech=speech,
            array=sound.array,
            pose=sound.pose,
            peaks=tuple(peaks),
            maps=maps,
            is_muted=sound.is_muted,
            level=level,
            rotation=sound.rotation,
            order=sound.order,
            **sound.provenance,
        )

    def _locate(self, sound: Sound, speech: float, is_usable: bool, is_lull: bool) -> tuple[list[Peak], Array]:
        if self._front_end is None:
            analyser = Analyser(sound.array, self._settings.stgcf)
            self._front_end = analyser, PeakFinder(sound.array, analyser.frequencies, self._settings)
        analyser, finder = self._front_end
        if sound.is_muted or is_lull:  # the room's noise will be the same afterwards
            analyser.skip(sound.samples)
            return [], self._update_maps(sound, None, speech)

        self._idle_blocks = self._idle_blocks + 1 if speech < IDLE_BELOW else 0
        is_idle = is_usable and self._idle_blocks > ECHO_BLOCKS
        spectra = analyser.analyse(sound.samples, sound.alive, is_idle, sound.echo)
        tables: Array | None = None
        peaks: list[Peak] = []
        if speech >= LOCATED_ABOVE:
            tables, peaks = finder.find(spectra, sound)
        return peaks, self._update_maps(sound, tables, speech)

    def _update_maps(self, sound: Sound, tables: Array | None, speech: float) -> Array:
        if sound.view is None:
            self._maps = None
            return NO_MAPS
        if self._maps is None or self._maps.camera != sound.view.camera:
            self._maps = Maps(sound.array, sound.view.camera, self._settings.stgcf, self._settings.room)
        if tables is None:
            self._maps.add_silence(FRAMES)
        else:
            self._maps.add(tables * np.float32(speech), sound.pose, sound.view, sound.has_floor)
        return self._maps.best(sound.view)
