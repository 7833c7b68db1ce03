"""Where one talker's utterances begin and end, judged from their own separated audio."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from mpt_ros.cues import BLOCK_TIME, Person, Speech, Utterance
from mpt_ros.geometry.pose import Array
from mpt_ros.models.speech import SpeechDetector
from mpt_ros.speech.frames import Synthesiser
from mpt_ros.speech.separator import Separated


@dataclass(frozen=True)
class EndpointModel:
    """Lengths are in blocks of 40 ms."""

    voiced_above: float = 0.45  # the speech detector's probability
    still_voiced_above: float = 0.25  # within an utterance
    surely_voiced: float = 0.75  # above which the next block is taken to be as well, to spare the detector
    least_share: float = 0.15  # of the voices, below which what it hears is another's leak
    sure_share: float = 0.45  # and which that rises to, as the tracker doubts that they speak
    lead: int = 8  # that are kept before the first voiced one, as the detector misses soft beginnings
    tail: int = 5  # and after the last
    pause: int = 10  # unvoiced ones that end an utterance
    resumption: int = 25  # after an utterance, in which another may begin that the tracker doesn't hear
    shortest: int = 4  # voiced ones, without which it was a click or a leak
    longest: int = 725  # which is 29 s, and so fits Whisper's window
    cut_within: int = 250  # of the end of one so long, among which it is cut at the quietest
    cut_width: int = 3  # over which that quietness is taken


ENDPOINTS = EndpointModel()


def _is_too_short(blocks: list[Speech]) -> bool:
    return sum(block.is_voiced for block in blocks) < ENDPOINTS.shortest


class Endpointer:
    """It follows one track, from when the tracker hears it until both agree that it has stopped."""

    def __init__(self, person: Person, frame: str, after: int) -> None:
        self.person = person
        self.rivals: tuple[int, ...] = ()
        self.heard_until = after  # the stamp of the last block that it has had
        self.given_until = after  # and of the last that was part of an utterance
        self._frame = frame
        self._synthesiser = Synthesiser()
        self._detector = SpeechDetector()
        self._lead: deque[Speech] = deque(maxlen=ENDPOINTS.lead)
        self._open: list[Speech] = []
        self._facing: list[float] = []  # at each block of the open utterance at which it was known
        self._unvoiced = 0
        self._is_sure = False  # of the next block

    @property
    def is_over(self) -> bool:
        if self._open or self.person.is_speaking:
            return False
        return self.heard_until - self.given_until > ENDPOINTS.resumption * BLOCK_TIME

    def take(self, frames: list[Separated]) -> Iterator[Speech | Utterance]:
        """Take the frames up to now. A pause among those of the past ends nothing."""
        sent_until = self._open[-1].end if self._open else 0
        for frame in frames:
            self._add(frame)
        if not self._open:
            self._facing = []
        elif self.person.facing is not None:
            self._facing.append(self.person.facing)
        yield from [block for block in self._open if block.end > sent_until]
        if self._open and self._unvoiced >= ENDPOINTS.pause:
            yield from self.close()
        elif len(self._open) >= ENDPOINTS.longest:
            yield from self._give(self._quietest())

    def close(self) -> Iterator[Utterance]:
        """End the utterance that is under way, if one is."""
        yield from self._give(len(self._open) - max(0, self._unvoiced - ENDPOINTS.tail))
        self._open = []

    def _add(self, frame: Separated) -> None:
        samples = self._synthesiser.add(frame.spectrum)
        threshold = ENDPOINTS.still_voiced_above if self._open else ENDPOINTS.voiced_above
        least_share = min(ENDPOINTS.least_share + 1 - frame.speaking, ENDPOINTS.sure_share)
        is_voiced = frame.share > least_share and self._speech_probability(samples) > threshold
        block = Speech(self.person.id, frame.stamp, samples, is_voiced, self.rivals)
        self.heard_until = frame.stamp
        self._unvoiced = 0 if is_voiced else self._unvoiced + 1
        if self._open:
            self._open.append(block)
            if self._unvoiced == ENDPOINTS.pause and _is_too_short(self._open):
                self._open = []
        elif is_voiced:
            self._open = [*(each for each in self._lead if each.end > self.given_until), block]
        self._lead.append(block)

    def _speech_probability(self, samples: Array) -> float:
        if self._is_sure:
            self._is_sure = False
            return ENDPOINTS.surely_voiced
        probability = self._detector.hear(samples)
        self._is_sure = probability > ENDPOINTS.surely_voiced
        return probability

    def _quietest(self) -> int:
        energies = [float(block.samples @ block.samples) for block in self._open[-ENDPOINTS.cut_within :]]
        smoothed = np.convolve(energies, np.ones(ENDPOINTS.cut_width), "valid")
        return len(self._open) - len(energies) + int(smoothed.argmin()) + ENDPOINTS.cut_width // 2 + 1

    def _give(self, count: int) -> Iterator[Utterance]:
        blocks = self._open[:count]
        self._open = self._open[count:]
        facing = fmean(self._facing) if self._facing else None
        self._facing = []
        if not _is_too_short(blocks):
            self.given_until = blocks[-1].end
            samples = np.concatenate([block.samples for block in blocks])
            yield Utterance(blocks[0].end - BLOCK_TIME, blocks[-1].end, self._frame, self.person, samples, facing)
