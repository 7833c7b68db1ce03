"""Several sources in one block.

Speech is sparse, so most time-frequency bins belong to one talker (Yilmaz and Rickard, 2004). The most coherent
point is found, the bins that it explains are put aside, and the rest are searched again.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mpt_ros.audio.gcc import Correlator
from mpt_ros.audio.search import Search
from mpt_ros.audio.spectra import Spectra
from mpt_ros.cues import Peak, Sound
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, angle_between
from mpt_ros.settings import Settings


@dataclass(frozen=True)
class PeakModel:
    most_peaks: int = 3
    fewest_microphones: int = 4  # for further peaks: with fewer, whatever bins are left fit some other direction
    fewest_bins: float = 1.0  # that a block's first peak needs
    fewest_further_bins: float = 3.0  # and each further one
    unexplained_below: float = 0.3  # coherence with a peak, below which a bin is left whole for the next
    explained_above: float = 0.7  # and above which nothing of it is left
    least_coherence: float = 0.12  # of a further peak
    echo_angle: float = 0.2  # rad of azimuth from an earlier peak, within which it is the floor's or ceiling's echo


PEAKS = PeakModel()


class PeakFinder:
    def __init__(self, array: MicrophoneArray, frequencies: Array, settings: Settings) -> None:
        speed_of_sound = settings.stgcf.speed_of_sound
        self._array = array
        self._wavenumbers = (2 * np.pi * frequencies / speed_of_sound).astype(np.float32)
        self._correlator = Correlator(array, frequencies, speed_of_sound)
        self._search = Search(array, settings.room, np.random.default_rng(settings.seed))

    def find(self, spectra: Spectra, sound: Sound) -> tuple[Array | None, list[Peak]]:
        """Return each frame's table over all the bins, and the block's peaks. With too few bins there are neither."""
        if spectra.weights.sum() < PEAKS.fewest_bins:
            return None, []
        all_tables = self._correlator.correlate(spectra)
        peak = self._locate(all_tables, spectra, sound)
        if peak is None:
            return all_tables, []
        peaks = [peak]
        while len(peaks) < PEAKS.most_peaks and spectra.alive.sum() >= PEAKS.fewest_microphones:
            spectra = self._without(spectra, sound.pose.to_child(peak.position))
            if spectra.weights.sum() < PEAKS.fewest_further_bins:
                break
            peak = self._locate(self._correlator.correlate(spectra), spectra, sound)
            if peak is None or peak.coherence < PEAKS.least_coherence or _is_echo(peak, peaks, sound.pose.position):
                break
            peaks.append(peak)
        return all_tables, peaks

    def _locate(self, tables: Array, spectra: Spectra, sound: Sound) -> Peak | None:
        bins = spectra.weights.sum(axis=1)
        table = bins / bins.sum() @ tables
        found = self._search.best(table, sound.pose, sound.has_floor)
        if found is None:
            return None
        point, coherence = found
        return Peak(sound.pose.to_parent(point), coherence, float(bins.sum()), table)

    def _without(self, spectra: Spectra, source: Array) -> Spectra:
        """Take the weight from the bins that come from a point in the array's frame.

        With M microphones, whitened spectra X and paths d, a bin's mean coherence over the pairs is
        (|Σ X exp(i k d)|² - M) / (M² - M).
        """
        steered = np.einsum("fmb,mb->fb", spectra.whitened, self._array.alignment(source, self._wavenumbers))
        count = int(spectra.alive.sum())
        coherence = (np.abs(steered) ** 2 - count) / (count**2 - count)
        left = np.interp(coherence, (PEAKS.unexplained_below, PEAKS.explained_above), (1, 0))
        return replace(spectra, weights=spectra.weights * left.astype(np.float32))


def _is_echo(peak: Peak, earlier: list[Peak], array: Array) -> bool:
    headings = (np.array([each.position for each in earlier]) - array)[:, :2]
    return bool((angle_between(headings, (peak.position - array)[:2]) < PEAKS.echo_angle).any())
