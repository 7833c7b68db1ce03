"""Each talker's own audio and utterances, against what they really said."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpt_ros.cues import BLOCK, BLOCK_TIME, RATE, SECOND, EndOfInput, People, Person, Sound, Speech, Utterance
from mpt_ros.settings import Settings
from mpt_ros.simulation.scene import Actor, Noise, Scene, circle, sweep
from mpt_ros.speech import stage
from mpt_ros.speech.floor_stream import FloorStream
from mpt_ros.speech.matrices import invert
from mpt_ros.speech.stage import SpeechSeparation

from helpers.drivers import samples_of, with_audio
from helpers.scenes import AUDIO, BLIND, TABLE_ARRAYS, of_type, record, seconds, talker
from helpers.speech import likeness, placed

FIRST = talker(1.5, 0.6, turns=[(0.5, 6)])
SECOND_TALKER = talker(-0.3, -1.5, turns=[(2.5, 8)], voice="john")
SENTENCES = [(0.5, 6), (2.5, 5.5), (6, 8)]  # in seconds; the second talker says two


@pytest.fixture(scope="module")
def overlap():
    return record(Scene(9, [FIRST, SECOND_TALKER], BLIND))


@pytest.fixture(scope="module")
def overlap_values(overlap):
    return overlap.values(speech=True)


def by_side(recording, values):
    """The audio of whoever is to the left of the robot, and of whoever is to the right."""
    utterances, length = of_type(values, Utterance), len(recording.said[0])
    return [placed([u for u in utterances if (u.person.position[1] > 0) == left], length) for left in (True, False)]


def assert_separated(recording, values, start=2.5, end=6):
    mixture = samples_of(recording)[:, -1]
    for audio, own, other in zip(by_side(recording, values), recording.said, recording.said[::-1], strict=True):
        assert likeness(audio, own, start, end) > max(0.75, likeness(mixture, own, start, end) + 0.1)
        assert likeness(audio, other, start, end) < 0.25


def with_true_people(recording):
    """The stage's inputs from a tracker that makes no mistakes."""
    for sound in of_type(recording.values(), Sound):
        people = [
            Person(t.person + 1, t.person + 1, "", t.position, np.zeros(3), np.eye(3), float(t.speaking), False, False)
            for t in recording.truths
            if t.stamp == sound.stamp
        ]
        yield from (sound, People(sound.stamp, sound.frame, tuple(people)))


def separate(inputs):
    separation = SpeechSeparation(Settings())
    return [made for value in [*inputs, EndOfInput()] for made in separation.process(value)]


def test_two_who_overlap_give_two_utterances_each_with_its_own_words(overlap, overlap_values):
    utterances = sorted(of_type(overlap_values, Utterance), key=lambda utterance: utterance.start)
    assert [(utterance.person.id, utterance.frame) for utterance in utterances] == [(1, "odom"), *[(2, "odom")] * 2]
    for utterance, (start, end) in zip(utterances, SENTENCES, strict=True):
        assert start - 0.5 < seconds(utterance.start) <= start + 0.05 and end <= seconds(utterance.end) < end + 0.5
        assert len(utterance.samples) * SECOND == (utterance.end - utterance.start) * RATE
    assert_separated(overlap, overlap_values)


def test_an_utterance_comes_within_700_ms_and_the_stream_within_150(overlap_values):
    now, ends, lags = 0, {}, []
    for value in overlap_values:
        if isinstance(value, Sound):
            lags += [now - end + BLOCK_TIME for end in ends.values()]
            now = value.stamp
            ends = {}
        elif isinstance(value, Speech):
            ends[value.track] = value.end
        elif isinstance(value, Utterance):
            _, end = min(SENTENCES, key=lambda sentence: abs(sentence[0] - seconds(value.start)))
            assert 0 < seconds(now) - end < 0.7
    assert len(lags) > 250 and max(lags) < 0.15 * SECOND


def test_the_first_syllable_is_kept_though_it_started_the_track(overlap, overlap_values):
    for audio, said, track in zip(by_side(overlap, overlap_values), overlap.said, (1, 2), strict=True):
        onset = np.flatnonzero(np.abs(said) > 0.3)[0] / RATE
        born = next(seconds(s.stamp) for s in of_type(overlap_values, People) if track in [p.id for p in s.people])
        assert born > onset + 0.25 and likeness(audio, said, onset - 0.1, onset + 0.25) > 0.7


def test_a_dead_channel_is_survived_even_if_it_dies_in_mid_sentence(overlap):
    def kill_the_first(samples):
        samples[2 * RATE :, 1] = 0
        return samples

    assert_separated(overlap, with_audio(overlap, kill_the_first).values(speech=True), start=3.5)


def test_it_follows_people_who_walk_and_a_head_that_turns():
    walker = Actor([(0, 1.6, 0.3, 1.5), (8, -0.6, 1.6, 1.5)], [(0.5, 8)])
    recording = record(Scene(8.5, [walker, replace(SECOND_TALKER, turns=[(1.5, 8)])], BLIND), sweep(50, period=6))
    assert_separated(recording, recording.values(speech=True), end=8)


@pytest.mark.parametrize(
    "microphones",
    [{0: np.array([0, 0.05, 0]), 1: np.array([0, -0.05, 0])}, circle(8, 0.05), TABLE_ARRAYS, circle(32, 0.1)],
    ids=["2", "8", "two arrays", "32"],
)
def test_any_array_separates(microphones):
    robot = replace(BLIND, microphones=microphones, array_on_body=microphones is TABLE_ARRAYS)
    recording = record(Scene(6, [FIRST, SECOND_TALKER], robot, rt60=0.2))
    assert_separated(recording, separate(with_true_people(recording)))


def test_one_microphone_is_passed_through(overlap):
    inputs = list(with_true_people(overlap))[:100]
    only = np.array([False, False, True, False])
    (utterance,) = of_type(separate(replace(v, alive=only) if isinstance(v, Sound) else v for v in inputs), Utterance)
    heard = [sound.samples[2] for sound in of_type(inputs, Sound) if utterance.start < sound.stamp <= utterance.end]
    assert len(heard) > 30 and utterance.samples == pytest.approx(np.concatenate(heard), abs=1e-6)


def test_noise_is_suppressed_and_a_lone_talker_in_a_quiet_room_is_no_worse():
    for noises, gain in (((), 0.0), ([Noise((0.5, -1.8, 1.0), 0)], 0.1)):
        recording = record(Scene(6.5, [FIRST], BLIND, noises=noises))
        audio, _ = by_side(recording, recording.values(speech=True))
        (said,) = recording.said
        assert likeness(audio, said, 0.5, 6) > likeness(samples_of(recording)[:, 1], said, 0.5, 6) + gain


def test_neighbours_who_take_turns_do_not_get_each_others_words():
    people = [talker(2, 0.3, turns=[(0.5, 3)]), talker(2, -0.3, turns=[(3.2, 6)], voice="john", look=1)]
    first, second = of_type(record(Scene(7, people)).values(speech=True), Utterance)
    assert first.person.position[1] > 0 > second.person.position[1]
    assert seconds(first.end) < 3.5 and 2.8 < seconds(second.start) < 3.25


@pytest.mark.parametrize(("place", "gap"), [((-0.3, -1.5), 0.6), ((2, -1), 1), ((-1.5, 1), 1)])
def test_a_newcomers_first_words_are_not_put_down_to_the_last_talker(place, gap):
    people = [replace(FIRST, turns=[(0.5, 3)]), talker(*place, turns=[(3 + gap, 6)], voice="john")]
    first, second = of_type(record(Scene(6.5, people, BLIND)).values(speech=True), Utterance)
    assert (first.person.id, second.person.id) == (1, 2) and seconds(first.end) < 3.5


def test_the_floors_stream_is_paced_and_has_silence_between_two_who_overlap(overlap_values):
    stream = FloorStream()
    bursts = [stream.take(value) for value in overlap_values]
    tracks = [block.track for burst in bursts for block in burst]
    assert {1, 2} < set(tracks) and max(map(len, bursts)) <= 4
    assert all(0 in pair for pair in pairwise(tracks) if pair[0] != pair[1])


def test_a_long_speech_is_cut_at_a_pause_and_nothing_is_lost(overlap):
    lap = of_type(overlap.values(), Sound)[25:60]  # of the first talker alone, with no pause
    person = Person(1, 1, "", np.array([1.5, 0.6, 1.5]), np.zeros(3), np.eye(3), 1.0, True, False)
    inputs = []
    for index in range(32 * RATE // BLOCK):
        sound = replace(lap[index % len(lap)], stamp=lap[0].stamp + index * BLOCK_TIME)
        is_pause = 600 <= index < 606
        inputs += [replace(sound, samples=sound.samples * np.float32(0.01 if is_pause else 1))]
        inputs += [People(sound.stamp, "odom", (person,))]
    first, second = of_type(separate(inputs), Utterance)
    assert first.end == second.start and 600 <= (first.end - lap[0].stamp) // BLOCK_TIME < 606
    assert len(first.samples) + len(second.samples) > 31.5 * RATE


def test_an_utterance_still_comes_when_the_audio_stops(overlap):
    (utterance,) = of_type(overlap.without(AUDIO, start=2).values(speech=True), Utterance)
    assert 1.8 < seconds(utterance.end) <= 2


def test_nothing_is_separated_while_nobody_speaks_or_nobody_needs_it(overlap, monkeypatch):
    heard = []
    hear = stage.Separator.hear
    monkeypatch.setattr(stage.Separator, "hear", lambda self, *given: hear(self, *given) or heard.append(given[0]))
    assert not of_type(overlap.values({"people.memory": 0}), Speech) and not heard
    record(Scene(6, [talker(1.5, 0.6, turns=[(2, 3)])], BLIND)).values(speech=True)
    assert 15 < len(heard) < 2.3 * RATE / BLOCK


def test_the_floors_stream_has_each_holders_beginning_and_ends_in_silence():
    people = [replace(FIRST, turns=[(0.5, 2.5)]), replace(SECOND_TALKER, turns=[(3.2, 5)])]
    stream = FloorStream()
    blocks = [block for value in record(Scene(8, people, BLIND)).values(speech=True) for block in stream.take(value)]
    for track, (start, end) in ((1, (0.5, 2.5)), (2, (3.2, 5))):
        ends = [block.end for block in blocks if block.track == track]
        assert seconds(ends[0]) <= start and seconds(ends[-1]) >= end and set(np.diff(ends)) == {BLOCK_TIME}
    assert not any(block.samples.any() for block in blocks[-25:]) and seconds(blocks[-1].end) < 7


FAULTS = {
    "lost": lambda sound, rng: [],
    "silent": lambda sound, rng: [replace(sound, samples=0 * sound.samples)],
    "faint": lambda sound, rng: [replace(sound, samples=sound.samples * np.float32(1e-12))],
    "overdriven": lambda sound, rng: [replace(sound, samples=(300 * sound.samples).clip(-1, 1))],
    "noise": lambda sound, rng: [replace(sound, samples=rng.uniform(-1, 1, (4, BLOCK)).astype(np.float32))],
    "identical": lambda sound, rng: [replace(sound, samples=sound.samples[[0, 0, 0, 0]])],
    "constant": lambda sound, rng: [replace(sound, samples=np.ones_like(sound.samples))],
    "dead": lambda sound, rng: [replace(sound, alive=rng.random(4) < 0.6)],
    "repeated": lambda sound, rng: [sound, sound],
}


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(list(FAULTS)), st.integers(0, 130), st.integers(1, 60)), max_size=6))
def test_no_fault_makes_a_nan_or_clips(overlap_values, faults):
    rng = np.random.default_rng(0)
    inputs = []
    for index, (sound, people) in enumerate(
        zip(*(of_type(overlap_values, k)[:150] for k in (Sound, People)), strict=True)
    ):
        sounds = [sound]
        for fault, first, count in faults:
            if first <= index < first + count:
                sounds = [faulty for each in sounds for faulty in FAULTS[fault](each, rng)]
        inputs += [*sounds, people]
    with np.errstate(invalid="raise", divide="raise", over="raise"):
        made = separate(inputs)
    assert all(np.abs(value.samples).max() < 1 for value in made) and (made or faults)
    for track in (1, 2):
        own = [utterance for utterance in of_type(made, Utterance) if utterance.person.id == track]
        assert all(earlier.end <= later.start for earlier, later in pairwise(own))


@given(st.integers(1, 10), st.integers(0, 1000))
def test_the_inverses_are_numpys(size, seed):
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((5, size, 2 * size)) + 1j * rng.standard_normal((5, size, 2 * size))
    matrices = factors @ factors.conj().swapaxes(1, 2)
    inverses, log_determinants = invert(np.moveaxis(matrices, 0, -1))
    assert np.moveaxis(inverses, -1, 0) == pytest.approx(np.linalg.inv(matrices))
    assert log_determinants == pytest.approx(np.linalg.slogdet(matrices)[1])
