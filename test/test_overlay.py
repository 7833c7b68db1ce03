import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.cues import People, Person
from mpt_ros.drawing.labels import Labels
from mpt_ros.drawing.plan_view import PlanView
from mpt_ros.drawing.style import colour_of


@given(st.lists(st.tuples(st.integers(-50, 700), st.integers(-50, 530)), min_size=1, max_size=12), st.booleans())
def test_labels_never_overlap_nor_leave_the_picture(places, is_crowd):
    labels = Labels(np.zeros((480, 640, 3), np.uint8))
    for place in places:
        labels.write("Alexandra, facing", places[0] if is_crowd else place)
    covered = np.zeros((480, 640), int)
    for left, top, right, bottom in labels.taken:
        covered[top:bottom, left:right] += 1
    assert len(labels.taken) == len(places) and covered.max() == 1
    assert covered.sum() == sum((right - left) * (bottom - top) for left, top, right, bottom in labels.taken)


@given(st.lists(st.floats(-30, 30), min_size=2, max_size=2))
def test_the_view_from_above_fits_someone_at_any_distance(place):
    person = Person(1, 1, "", np.array([*place, 1.5]), np.zeros(3), 1e-4 * np.eye(3), 1.0, True, True)
    image = PlanView(360).draw(People(0, "odom", (person,)), np.zeros(3), None)
    is_theirs = (image == colour_of(person)).all(axis=2)
    assert is_theirs[10:-10, 10:-10].sum() > 80  # their dot, which has a radius of 6 px
