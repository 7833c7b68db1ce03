"""The neural voice embedding, CAM++ (Wang et al., 2023)."""

from __future__ import annotations

from pathlib import Path

import kaldi_native_fbank as kaldi
import numpy as np
from numpy.typing import NDArray

from mpt_ros.models import catalogue, runtime

RATE = 16_000
BANDS = 80
LEVEL = 0.05  # the RMS that speech is brought to


def has_embedding() -> bool:
    return runtime.find(catalogue.VOICE) is not None


class VoiceNetwork:
    name = Path(catalogue.VOICE.file).stem  # the same for every export of its weights

    def __init__(self) -> None:
        self._session = runtime.session(runtime.require(catalogue.VOICE))
        self._options = kaldi.FbankOptions()
        self._options.frame_opts.dither = 0
        self._options.mel_opts.num_bins = BANDS

    def __call__(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the 192 values of some speech. Its input is Kaldi's log filter banks, less their mean over time."""
        banks = kaldi.OnlineFbank(self._options)
        banks.accept_waveform(RATE, (samples * (LEVEL / (samples.std() + 1e-12))).tolist())
        frames = np.array([banks.get_frame(index) for index in range(banks.num_frames_ready)], np.float32)
        return self._session.run(None, {"x": (frames - frames.mean(axis=0))[None]})[0][0]
