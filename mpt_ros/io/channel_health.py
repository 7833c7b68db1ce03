"""Microphones that have died, hiss, clip, or only repeat another."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from mpt_ros.cues import BLOCK
from mpt_ros.geometry.pose import Array
from mpt_ros.geometry.presets import PRESETS


@dataclass(frozen=True)
class HealthModel:
    power_gain: float = 0.3  # the share of the smoothed power that each block renews
    dead_below: float = 1e-3  # of the other channels' smoothed power
    silent_below: float = 1e-8  # or of their power in this block
    full_scale: float = 0.97
    clipping_gain: float = 0.2
    clipped_above: float = 0.05  # share of samples at full scale
    floor_blocks: int = 25  # over which a channel's least power is its noise floor
    hiss_above: float = 30.0  # times the other channels' floor
    unrelated_below: float = 0.3  # correlation with each of them, which tells a hiss from a higher gain
    copied_above: float = 1 - 1e-6  # correlation. Real microphones differ by their own noise, at least.
    copied_blocks: int = 25  # in a row, or all since the start
    rest: int = 5  # blocks from one whole check to the next, while all is well
    quietest: float = 1e-9  # power, about that of the last of 16 bits
    least_step: float = 1.5e-5  # from one sample to the next, which is half of that bit


HEALTH = HealthModel()
XVF3800_CHANNELS = tuple(PRESETS["respeaker_xvf3800"].microphones)


class ChannelHealth:
    """Each attribute has a truth for each of `channels`."""

    def __init__(self, channels: tuple[int, ...]) -> None:
        count = len(channels)
        self.channels = channels
        self.dead = np.zeros(count, bool)
        self.hissing = np.zeros(count, bool)
        self.clipped = np.zeros(count, bool)
        self.copied = np.zeros(count, bool)  # it carries the same signal as another
        self._power = np.zeros(count)
        self._powers: deque[Array] = deque(maxlen=HEALTH.floor_blocks)
        self._clipping = np.zeros(count)
        self._copied_for = np.full(count, HEALTH.copied_blocks - 1)  # blocks
        self._resting = 0

    def update(self, block: Array) -> None:
        """While all is well, most blocks are only checked for dead channels."""
        samples = block.astype(float)
        products = samples @ samples.T / BLOCK
        power = products.diagonal()
        self._powers.append(power)
        self._power += HEALTH.power_gain * (power - self._power)
        ranked = sorted(self._power.tolist())
        usual = ranked[len(ranked) // 2]
        second_loudest = ranked[-2:][0]
        self.dead = (self._power <= HEALTH.dead_below * usual) | (power <= HEALTH.silent_below * second_loudest)
        self._resting -= 1
        if self._resting > 0:
            return

        correlations = np.abs(products) / np.sqrt(np.outer(power, power) + 1e-40)
        np.fill_diagonal(correlations, 0)
        likeness = correlations.max(axis=1)
        self._clipping += HEALTH.clipping_gain * ((np.abs(block) > HEALTH.full_scale).mean(axis=1) - self._clipping)
        self.clipped = self._clipping > HEALTH.clipped_above
        self._find_hiss(power, likeness)
        self._find_copies(block, power, likeness)
        is_suspect = self.hissing | (self._copied_for > 0) | (self._clipping > HEALTH.clipped_above / 10)
        self._resting = 0 if is_suspect.any() else HEALTH.rest

    def _find_hiss(self, power: Array, likeness: Array) -> None:
        """It takes two others to show which one is wrong. A hiss lasts for as long as the floor is high."""
        floors = np.min(self._powers, axis=0)
        living = np.sort(floors[~self.dead])
        if len(living) < 3:
            self.hissing = np.zeros(len(power), bool)
            return
        is_noisy = floors > HEALTH.hiss_above * max(living[(len(living) - 1) // 2], HEALTH.quietest)
        self.hissing = is_noisy & (self.hissing | (likeness < HEALTH.unrelated_below))

    def _find_copies(self, block: Array, power: Array, likeness: Array) -> None:
        """Digital silence tells nothing, even with the steps that are left as its DC is removed."""
        is_alike = likeness > HEALTH.copied_above
        has_signal = power > HEALTH.quietest
        if is_alike.any():
            has_signal &= np.median(np.abs(np.diff(block)), axis=1) > HEALTH.least_step
        longer = np.where(is_alike, self._copied_for + 1, 0)
        self._copied_for = np.where(has_signal, longer, self._copied_for)
        self.copied = self._copied_for >= HEALTH.copied_blocks

    def faults(self) -> Iterator[tuple[str, str]]:
        """Yield each kind of fault, with a message that is empty while there is none."""
        dead = "They are left out. Check the firmware, the mixer and the wiring."
        if self.channels == XVF3800_CHANNELS and self.dead.all():
            dead = "An XVF3800 sends zeros there with firmware 2.0.8. Install its six-channel firmware 2.1.0 or later."
        for kind, faulty, remedy in (
            ("dead", self.dead, dead),
            ("hissing", self.hissing, "They are left out. Check the wiring, or replace the board."),
            ("identical", self.copied, "They give no bearing. Capture the raw microphones, not a processed signal."),
            ("clipped", self.clipped, "Lower the capture gain."),
        ):
            names = ", ".join(f"mic_{channel}" for channel in compress(self.channels, faulty.tolist()))
            yield kind, f"These channels are {kind}: {names}. {remedy}" if names else ""
