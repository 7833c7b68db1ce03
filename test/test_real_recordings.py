"""Real sound and video. These skip where the recordings are absent."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile

from mpt_ros.cues import BLOCK, BLOCK_TIME, RATE, SECOND, Speech
from mpt_ros.evaluation.metrics import speaker_errors
from mpt_ros.geometry.pose import Pose
from mpt_ros.identity.augment import across_a_room
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.stage import SpeakerId
from mpt_ros.identity.store import Store
from mpt_ros.io.audio_files import read_voice
from mpt_ros.io.messages import Entry, message, transforms
from mpt_ros.io.truth import read_truth
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.simulator import EPOCH
from mpt_ros.tools.track import track

from helpers.commands import MPT
from helpers.drivers import packed, stamped
from helpers.scenes import AUDIO, INFO, Recording
from helpers.tracks import Bench, face

HOUSEHOLD = [f"reader{number}" for number in (32, 460, 1737, 1867, 1970, 3242, 3526)]
# The benchmark's `speaker` and `names` targets for each scene's group, on the scenes that are quickest to build.
NAMES = {"speaker_error": (0, 0.05), "wrong_name": (0, 0.01)}
LIMITS = {
    "robot-cam3": {
        "within_10_deg": (0.9, 1),
        "error_m": (0, 0.6),
        "inside_95": (0.85, 1),
        "mota": (0.55, 1),
        "wrong_name": (0, 0.03),  # it has no target; one misnamed turn makes a seed's 0.16, and so the mean 0.05
    },
    "dialogue-cam3": {
        "mae_px": (0, 4.3),
        "acc": (0.986, 1),
        "error_m": (0, 0.12),
        "inside_95": (0.85, 1),
        "mota": (0.85, 1),
        "swaps": (0, 0),
        **NAMES,
    },
    "seq11": {"error_m": (0, 0.12), "within_10_deg": (0.97, 1), "inside_95": (0.85, 1)},
    "seated-room3": {"azimuth_median_deg": (0, 1), "within_10_deg": (0.98, 1), "id_switches": (0, 0), **NAMES},
    "respeaker-250cm": {"azimuth_median_deg": (0, 3), "within_10_deg": (0.95, 1)},
}
SEEDS = {"robot-cam3": 3}  # as the targets are judged: its MOTA is from 0.5 to 0.7 by the seed


@pytest.fixture(scope="module")
def scenes(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    subprocess.run([sys.executable, "-B", shared / "bench/scenes.py", folder, *LIMITS], check=True)
    return folder


@pytest.fixture(scope="module")
def household(shared, tmp_path_factory):
    """A folder with the benchmark's seven voices, enrolled once for the tests that name people."""
    folder = tmp_path_factory.mktemp("household")
    for reader in HOUSEHOLD:
        enrol(Store(folder), reader, [read_voice(shared / f"data/voices/enrol/{reader}.flac", Settings())])
    return folder


def test_both_tracks_last_when_two_real_people_pass_close_by_in_mid_sentence(scenes):
    truths = read_truth(scenes / "dialogue-cam3/truth.csv")
    passing = [truth for truth in truths if truth.stamp - truths[0].stamp > 18 * SECOND]
    steps = [step for step in track(scenes / "dialogue-cam3/bag") if step.stamp >= passing[0].stamp]
    assert len({tuple(person.id for person in step.people) for step in steps}) == 1 and len(steps[-1].people) == 2
    assert len({step.speaker.id for step in steps}) == 1 and speaker_errors(passing, steps).distance.max() < 0.3


@pytest.mark.parametrize("scene", LIMITS)
def test_accuracy_and_names_on_the_benchmark_have_not_regressed(shared, scenes, household, scene):
    command = [sys.executable, "-B", shared / "bench/run.py", scenes, scene, "--mpt", " ".join(MPT)]
    command += ["--no-voices", f"--options=--voices {household}", f"--seeds={SEEDS.get(scene, 1)}"]
    _, *words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    figures = {name: float(value) for name, value in (word.split("=") for word in words)}
    outside = {name: figures[name] for name, (low, high) in LIMITS[scene].items() if not low <= figures[name] <= high}
    assert not outside


def test_no_real_stranger_is_named_however_long_they_talk(shared, household):
    """Each is heard across a room, on a track of their own."""
    settings = from_values({"voices.folder": household, "people.memory": 0})
    strangers = [path for path in sorted((shared / "data/voices/enrol").iterdir()) if path.stem not in HOUSEHOLD]
    strangers += sorted((shared / "data/voices/strangers").iterdir())[:7]
    friends = [shared / f"data/voices/test/{reader}.flac" for reader in HOUSEHOLD]
    assert [names_given(path, settings, 28) for path in strangers] == [set()] * 14
    assert [names_given(path, settings, 10) for path in friends] == [{path.stem} for path in friends]


def names_given(path, settings, length):
    speech = np.resize(soundfile.read(path, dtype="float32")[0], length * RATE)
    heard = across_a_room(speech, np.random.default_rng(len(path.stem))).astype(np.float32)
    bench, stage = Bench(rate=5, settings=settings), SpeakerId(settings)
    for blocks in heard.reshape(-1, 5, BLOCK):
        bench.hold(0.2, face(1, [2, 0, 1.5]))
        said = [Speech(1, bench.now + k * BLOCK_TIME, block, is_voiced=True) for k, block in enumerate(blocks)]
        for value in (bench.steps[-1], *said):
            for scores in stage.process(value):
                list(bench.tracker.process(scores))
    return {person.name for step in bench.steps for person in step.people} - {""}


@pytest.mark.parametrize("clip", ["two_sources_150cm.wav", "two_sources_250cm.wav"])
def test_two_sources_on_a_real_respeaker_each_get_a_track(shared, clip):
    samples = soundfile.read(shared / "data/respeaker" / clip)[0]
    places = (0.0323 * np.exp(1j * np.radians(45 + 90 * k)) for k in range(4))
    links = [("odom", f"mic_{k}", Pose(np.array([at.real, at.imag, 0.8]))) for k, at in enumerate(places)]
    entries = [
        Entry("/tf_static", EPOCH, transforms(EPOCH, links)),
        Entry(INFO, EPOCH, message("audio_common_msgs/AudioInfo", 4, 16000, "S16LE", 0, "wave")),
    ]
    for first in range(0, len(samples), 640):
        start = EPOCH + first * SECOND // 16000
        entries.append(
            Entry(AUDIO, start + SECOND // 25, stamped(start, 0, packed(samples[first : first + 640], "S16LE")))
        )
    people = Recording(entries, []).track()[-1].people
    assert sorted(np.degrees(np.arctan2(p.position[1], p.position[0])) % 360 for p in people) == pytest.approx(
        [180, 225], abs=10
    )


def test_a_real_ros_1_bag_of_unstamped_audio_is_read(shared):
    samples = read_voice(shared / "data/ros1-audio/wave.bag", from_values({"audio.rate": 16000, "audio.channels": 1}))
    assert 4 < len(samples) / 16000 < 6 and np.corrcoef(samples[1:], samples[:-1])[0, 1] > 0.5
