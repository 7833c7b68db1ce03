"""The acoustic maps, against pyroomacoustics' SRP and a plain loop over pairs."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyroomacoustics as pra

from benchmarks.timing import cost
from mpt_ros.audio.gcc import Correlator
from mpt_ros.audio.maps import Maps
from mpt_ros.audio.spectra import HOP, WINDOW, Analyser, Spectra
from mpt_ros.cues import BLOCK, RATE
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.microphones import microphone_array
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Pose, lengths
from mpt_ros.settings import Settings
from mpt_ros.simulation.scene import circle

FRAMES = 100
ARRAYS = {4: circle(4, 0.032), 16: circle(8, 0.1, (0, 0.4, 0)) | circle(8, 0.1, (0, -0.4, 0), first=8)}


def _compare(count: int) -> list[str]:
    settings = Settings()
    positions = np.array(list(ARRAYS[count].values()))
    array = microphone_array(tuple(range(count)), positions)
    alive = np.ones(count, bool)
    view = View(Camera.from_field_of_view(360, 288, 1.0), OPTICAL_IN_BODY)
    audio = np.random.default_rng(0).standard_normal((count, FRAMES * HOP + HOP), np.float32)
    analyser = Analyser(array, settings.stgcf)
    correlator = Correlator(array, analyser.frequencies, settings.stgcf.speed_of_sound)
    maps = Maps(array, view.camera, settings.stgcf, settings.room)
    points = view.pose.to_parent(maps.points)
    flights = lengths(points[:, None] - positions) * RATE / settings.stgcf.speed_of_sound
    upsampling = int(np.ceil(settings.stgcf.speed_of_sound / RATE / array.lag_step))  # for as fine a lag as ours
    lags = np.rint((flights[:, array.first] - flights[:, array.second]) * upsampling).astype(int).T

    pose = Pose()
    weights = np.ones((2, len(analyser.frequencies)), np.float32)  # as in the other two

    def ours() -> None:
        for start in range(0, FRAMES * HOP, BLOCK):
            whitened, _ = analyser.whiten(audio[:, start : start + BLOCK], alive)
            maps.add(correlator.correlate(Spectra(whitened, weights, alive)), pose, view, has_floor=False)
            maps.best(view)

    def plain() -> None:
        for start in range(0, FRAMES * HOP, HOP):
            spectra = np.fft.rfft(audio[:, start : start + BLOCK] * WINDOW)
            field = np.zeros(len(points))
            for first, second, lag in zip(array.first, array.second, lags, strict=True):
                cross = spectra[first] * spectra[second].conj()
                field += np.fft.irfft(cross / np.abs(cross), BLOCK * upsampling)[lag]

    azimuths = np.linspace(-0.5, 0.5, 60)
    colatitudes = np.linspace(1.1, 2.0, len(points) // 60)
    srp = pra.doa.SRP(positions.T, RATE, BLOCK, dim=3, azimuth=azimuths, colatitude=colatitudes)
    frame = np.fft.rfft(audio[:, :BLOCK] * WINDOW)[..., None]
    fast = cost(ours, 5) / FRAMES
    slow = cost(plain, 2) / FRAMES
    slowest = cost(lambda: srp.locate_sources(frame, freq_range=list(settings.stgcf.band)), 2)
    return [
        str(count),
        f"{fast * 1e3:.3f}",
        f"{slow * 1e3:.2f} ({slow / fast:.1f}×)",
        f"{slowest * 1e3:.0f} ({slowest / fast:.0f}×)",
    ]


def rows() -> Iterator[list[str]]:
    return map(_compare, ARRAYS)
