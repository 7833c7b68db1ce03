from dataclasses import MISSING, fields

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.cues import MILLISECOND, AcousticCues, VisualCues
from mpt_ros.pipeline.synchroniser import MAX_QUEUED, Synchroniser


def cue(kind, ms):
    required = {field.name: None for field in fields(kind) if field.default is MISSING}
    return kind(**required | {"stamp": ms * MILLISECOND, "frame": "odom"})


def run(blocks, images, audio_delay=10, image_delay=30):
    """Each step, with the time of its release in ms."""
    arrivals = [(ms + audio_delay, cue(AcousticCues, ms)) for ms in blocks]
    arrivals += [(ms + image_delay, cue(VisualCues, ms)) for ms in images]
    synchroniser = Synchroniser([AcousticCues, VisualCues])
    return [(at, step) for at, value in sorted(arrivals, key=lambda a: a[0]) for step in synchroniser.push(value)]


def times(released):
    return [step.stamp // MILLISECOND for _, step in released]


def test_steps_fall_on_the_images_and_come_as_soon_as_those_do():
    released = run(range(20, 2000, 40), range(0, 2000, 33))[3:]
    assert set(times(released)) <= set(range(0, 2000, 33)) and len(released) > 54
    assert max(at - step.stamp // MILLISECOND for at, step in released) <= 30


def test_audio_keeps_the_steps_coming_when_images_stop_or_are_slow():
    for images in (range(0, 1000, 40), range(0, 3000, 200), []):
        released = run(range(10, 3000, 40), images)
        assert np.diff(times(released)).max() <= 70 and times(released)[-1] > 2850
        assert max(at - step.stamp // MILLISECOND for at, step in released) <= 100


def test_a_camera_with_a_long_delay_is_still_used():
    released = run(range(0, 3000, 40), range(0, 2500, 40), image_delay=150)
    assert sum(len(step.every(VisualCues)) for _, step in released) == len(range(0, 2500, 40))


@given(st.lists(st.tuples(st.sampled_from([AcousticCues, VisualCues]), st.integers(0, 1500)), max_size=MAX_QUEUED))
def test_in_any_order_time_rises_and_no_cue_is_used_early_or_twice(arrivals):
    synchroniser = Synchroniser([AcousticCues, VisualCues])
    steps = [step for kind, ms in arrivals for step in synchroniser.push(cue(kind, ms))] + [*synchroniser.flush()]
    used = [(type(value), value.stamp) for step in steps for value in step.values]
    assert (np.diff([step.stamp for step in steps]) > 0).all()
    assert all(value.stamp <= step.stamp for step in steps for value in step.values)
    assert len(used) == len(set(used)) and bool(steps) == bool(arrivals)
