"""Speech from public-domain Piper voices. Each says a text once, and the recording is cached."""

from __future__ import annotations

import fcntl
import hashlib
import json
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from mpt_ros.cues import RATE
from mpt_ros.files import staged
from mpt_ros.geometry.pose import Array
from mpt_ros.models import catalogue, runtime
from mpt_ros.models.fetch import ensure

log = logging.getLogger(__name__)
SCRIPT = Path(__file__).with_name("script.txt")
VOICES = tuple(catalogue.PIPER_VOICES)
ENROLMENT = 25 * RATE  # samples at the start that no scene uses


def enrolment_speech(voice: str) -> Array:
    return spoken(voice, SCRIPT.read_text())[:ENROLMENT]


def scene_speech(voice: str) -> Array:
    return spoken(voice, SCRIPT.read_text())[ENROLMENT:]


@cache
def spoken(voice: str, text: str) -> Array:
    """Return the text as speech, at unit RMS."""
    digest = hashlib.sha256(text.encode()).hexdigest()[:8]
    path = runtime.cache_folder() / f"speech-{voice}-{digest}.flac"
    if not path.exists():
        _record(voice, text, path)
    speech = soundfile.read(path, dtype="float32")[0]
    return speech / speech.std()


def _record(voice: str, text: str, path: Path) -> None:
    """A process that wants the same voice meanwhile waits for this one's recording."""
    ensure(catalogue.PIPER_VOICES[voice])
    with runtime.require(catalogue.PIPER_VOICES[voice][0]).open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            speech = _synthesise(voice, text)
            with staged(path) as draft:
                soundfile.write(draft, 0.9 * speech / np.abs(speech).max(), RATE)


def _synthesise(voice: str, text: str) -> Array:
    """Return the samples, at RATE. Each core takes a line at a time, as ONNX Runtime's own threads would spin."""
    from piper_tts import PiperConfig, PiperVoice, SynthesisConfig

    log.info("Synthesising the voice %s", voice)
    weights, config = map(runtime.require, catalogue.PIPER_VOICES[voice])
    speaker = PiperVoice(runtime.unshared_session(weights), PiperConfig.from_dict(json.loads(config.read_bytes())))
    steady = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)  # so that every machine gets the same speech
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        lines = pool.map(lambda line: list(speaker.synthesize(line, steady)), text.splitlines())
        chunks = [chunk.audio_float_array for line in lines for chunk in line]
    return soxr.resample(np.concatenate(chunks), speaker.config.sample_rate, RATE)
