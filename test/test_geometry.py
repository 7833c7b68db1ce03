import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.microphones import microphone_array
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Pose
from mpt_ros.geometry.transforms import TransformBuffer

poses = st.lists(st.floats(-3, 3), min_size=6, max_size=6).map(Pose.from_xyz_rpy)
IDENTITY = (0, 0, 0, 1)
LENSES = [
    Camera(640, 480, 500, 510, 320, 235),
    Camera(640, 480, 680, 740, 315, 250, (-0.29, 0, 0.005, -0.004, 0)),
    Camera(640, 480, 500, 500, 320, 240, (0.4, -0.1, 0.001, 0.001, 0.01, 0.6, -0.05, 0.02)),
    Camera(640, 480, 330, 330, 320, 240, (-0.02, 0.01, -0.003, 0.0), fisheye=True),
]


@given(poses, poses)
def test_composed_poses_move_a_point_as_each_does_in_turn(first, second):
    point = np.array([0.3, -1.0, 2.0])
    assert (first @ second).to_parent(point) == pytest.approx(first.to_parent(second.to_parent(point)))
    assert (first @ first.inverse()).is_near(Pose(), 1e-9)


@given(st.sampled_from(LENSES), st.floats(0, 639), st.floats(0, 479), st.floats(0.2, 9))
def test_a_point_on_a_pixels_ray_projects_to_that_pixel(camera, u, v, depth):
    assert camera.project(depth * camera.rays([[u, v]]))[0] == pytest.approx([u, v], abs=0.05)


def test_points_behind_the_lens_or_folded_back_by_distortion_have_no_pixel():
    assert np.isnan(LENSES[1].project(np.array([[0, 0, -1.0], [1.8, 0, 1.0]]))).all()


def test_a_camera_that_turns_left_sees_things_move_right():
    camera = Camera.from_field_of_view(641, 481, np.radians(90))
    before, after = (View(camera, Pose.from_xyz_rpy([0, 0, 0, 0, 0, yaw]) @ OPTICAL_IN_BODY) for yaw in (0, 0.3))
    assert after.carry(np.array([[320.0, 240.0]]), before)[0] == pytest.approx([320 + 320.5 * np.tan(0.3), 240])


@given(poses, poses, poses, st.floats(0, 1))
def test_tf_interpolates_a_moving_link_and_crosses_between_branches(start, end, mount, share):
    end = start @ Pose(
        end.position, Rotation.from_rotvec(0.9 * Rotation.from_matrix(end.rotation).as_rotvec()).as_matrix()
    )
    buffer = TransformBuffer()
    buffer.add("odom", "base", 2 * SECOND, end.position, -end.quaternion())
    buffer.add("odom", "base", SECOND, start.position, start.quaternion())
    buffer.add_static("odom", "wall", mount.position, mount.quaternion())
    turned = Slerp([0, 1], Rotation.from_matrix([start.rotation, end.rotation]))(share).as_matrix()
    expected = mount.inverse() @ Pose(start.position + share * (end.position - start.position), turned)
    assert buffer.lookup("wall", "base", round((1 + share) * SECOND)).is_near(expected, 1e-5)
    assert buffer.known_until("wall", "base") == 2 * SECOND


@given(st.lists(st.sampled_from([0.0, np.pi / 2, np.pi]) | st.floats(-4, 4), min_size=3, max_size=3))
def test_angles_and_quaternions_mean_what_they_do_to_scipy(angles):
    pose = Pose.from_xyz_rpy([0, 0, 0, *angles])
    assert pose.rotation == pytest.approx(Rotation.from_euler("xyz", angles).as_matrix(), abs=1e-9)
    assert Rotation.from_quat(pose.quaternion()).as_matrix() == pytest.approx(pose.rotation, abs=1e-9)


def test_tf_ignores_loops_and_transforms_that_are_not_rigid():
    buffer = TransformBuffer()
    buffer.add_static("a", "b", (1, 0, 0), IDENTITY)
    buffer.add_static("b", "a", (5, 0, 0), IDENTITY)
    buffer.add_static("a", "b", (np.nan, 0, 0), IDENTITY)
    buffer.add_static("a", "b", (2, 0, 0), (0, 0, 0, 0))
    assert buffer.lookup("a", "b", 0).position.tolist() == [1, 0, 0]
    with pytest.raises(LookupError):
        buffer.lookup("a", "elsewhere", 0)


@pytest.mark.parametrize(
    ("positions", "words"),
    [
        ([[-32, 0, 0], [0, -32, 0], [32, 0, 0]], "mic_1 and mic_3 are 64 m apart.*not millimetres"),
        ([[0, 0, 0], [0.1, 0, 0], [0.1, 0, 0]], "mic_2 and mic_3 are at the same place"),
        (np.random.default_rng(0).random((33, 3)), "at most 32"),
    ],
)
def test_impossible_arrays_are_refused_by_name(positions, words):
    with pytest.raises(InputError, match=words):
        microphone_array(tuple(range(1, len(positions) + 1)), np.array(positions, float))
