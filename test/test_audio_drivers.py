"""Ordinary audio gives the clean audio's result."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.cues import BLOCK_TIME, MILLISECOND, SECOND, Sound
from mpt_ros.errors import InputError
from mpt_ros.io.audio_messages import Chunk, Format, decode
from mpt_ros.io.audio_stream import AudioStream
from mpt_ros.simulation.scene import Noise, Robot, Scene, circle

from helpers.drivers import audio_utils, naoqi, stamped, unstamped, with_audio
from helpers.scenes import BLIND, INFO, ids, of_type, record, talker

RNG = np.random.default_rng(0)


@pytest.fixture(scope="module")
def clean():
    return record(Scene(3.5, [talker(-1.0, 1.8)], BLIND, noises=[Noise((2, 2, 0.5))]))


def assert_found(recording, settings=None, degrees=6):
    steps = recording.track(settings)
    assert len(ids(steps)) == 1 and np.percentile(recording.errors(steps).bearing, 90) < degrees


@pytest.mark.parametrize(
    "options",
    [
        {"driver": unstamped},
        {"driver": audio_utils},
        {"driver": naoqi, "rate": 48000, "chunk": 4096},
        {"rate": 8000, "chunk": 80},
        {"rate": 44100, "sample_format": "S24LE", "chunk": 441},
        {"rate": 96000, "sample_format": "S32LE", "chunk": 9999},
        {"sample_format": "F32LE", "chunk": 16000},
        {"sample_format": "S16BE", "chunk": 37},
        {"change": lambda samples: samples + np.array([0, 0.3, -0.2, 0.1, 0.25])},
        {"change": lambda samples: samples / 31.6},
        {"jitter": 20, "drift": 0.002},
    ],
)
def test_other_drivers_and_formats_find_the_same_talker(clean, options):
    assert_found(with_audio(clean, **options))


@pytest.mark.parametrize("driver", [stamped, unstamped, audio_utils, naoqi])
def test_each_drivers_stamp_is_read_as_the_time_of_the_same_sample(clean, driver):
    stamps = [
        [sound.stamp for sound in of_type(r.values(), Sound)]
        for r in (clean, with_audio(clean, chunk=3200, driver=driver))
    ]
    assert np.abs(np.subtract(*(each[:80] for each in stamps))).max() <= 5 * MILLISECOND


@pytest.mark.parametrize(
    "microphones",
    [dict(enumerate(RNG.uniform(-0.08, 0.08, (6, 3)))), circle(32, 0.12), circle(3, 0.04)],
    ids=["volume", "32", "3"],
)
def test_arrays_of_other_shapes_find_the_talker(microphones):
    assert_found(record(Scene(3, [talker(-1.0, 1.8)], Robot(microphones=microphones, camera=None))))


@pytest.mark.parametrize("count", [2, 4])
def test_a_line_of_microphones_admits_its_ambiguity_and_picks_the_talker_with_a_camera(count):
    line = {k: np.array([0, y, 0.1]) for k, y in enumerate(np.linspace(-0.06, 0.06, count))}
    recording = record(Scene(3.5, [talker(2, 0.9), talker(2, -0.9, turns=(), look=1)], Robot(microphones=line)))
    assert recording.errors(recording.track()).bearing.max() < 3
    assert recording.errors(recording.track({"camera.topic": "none"})).covered.mean() > 0.85


def test_a_preset_supplies_the_format_until_audio_info_comes(clean):
    six = with_audio(clean, lambda samples: np.pad(samples, ((0, 0), (0, 1)))).without(INFO)
    assert_found(six, {"array.preset": "respeaker_usb_v2", "array.parent": "head", "array.pose": "0 0 0.08 0 0 0"})
    with pytest.raises(InputError, match="no audio_info has come"):
        six.track()


def test_too_few_channels_are_refused_naming_the_firmware_and_the_command(clean):
    with pytest.raises(InputError, match=r"1 channel, .* mic_1 to mic_4.*audio_capture.*channels:=6.*firmware"):
        with_audio(clean, lambda samples: samples[:, :1]).track()


@given(
    st.binary(max_size=96),
    st.sampled_from(["S16LE", "S24LE", "S24_32LE", "U8", "F32BE", "F64LE", "S20", ""]),
    st.integers(0, 5),
)
def test_any_bytes_decode_to_finite_samples_or_are_refused(data, sample_format, channels):
    try:
        chunk = decode(unstamped(0, 0, np.frombuffer(data, np.uint8)), SECOND, Format(16000, channels, sample_format))
    except InputError:
        return
    assert np.isfinite(chunk.samples).all() and chunk.samples.shape[1] == channels


@given(st.integers(160, 4000), st.floats(-0.002, 0.002), st.integers(0, 15), st.sets(st.integers(5, 30), max_size=2))
def test_the_sample_clock_keeps_to_the_truth_through_jitter_drift_and_loss(chunk, drift, jitter, lost):
    rng, stream, errors = np.random.default_rng(0), None, []
    for index in range(30 + 64000 // chunk):
        times = (index * chunk + np.arange(chunk)) / 16000 / (1 + drift)
        start = round((times[0] + rng.uniform(-jitter, jitter) / 1000) * SECOND)
        piece = Chunk(start, np.zeros((chunk, 2), np.float32), Format(16000, 2, "F32LE"))
        stream = stream or AudioStream(piece)
        if index not in lost:
            blocks = list(stream.push(piece, round(times[-1] * SECOND)))
            errors += [stamp - times[-1] * SECOND for stamp, _ in blocks[-1:]]
    assert -BLOCK_TIME - 20 * MILLISECOND < errors[-1] < 20 * MILLISECOND
