"""Ordinary images give the clean images' result."""

import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.cues import MILLISECOND, VisualCues
from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import Camera
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Pose, angle_between, lengths
from mpt_ros.io import image_messages
from mpt_ros.io.image_headers import stated_size
from mpt_ros.io.messages import Entry, camera_info, header, message, transforms
from mpt_ros.simulation.scene import Actor, Robot, Scene
from mpt_ros.simulation.simulator import EPOCH, OPTICAL

from helpers.drivers import compressed, raw, restamped, with_audio, with_images
from helpers.scenes import CAMERA_INFO, IMAGE, of_type, record, talker

CAMERA = Robot().camera
MOUTH, EYE = np.array([2.0, 0.8, 1.55]), np.array([0, 0, 1.2])
COLOURS = cv2.resize(np.random.default_rng(0).integers(40, 220, (3, 4, 3), np.uint8), (64, 48))


@pytest.fixture(scope="module")
def clean():
    return record(Scene(1.2, [Actor([(0, *MOUTH)])], Robot(microphones={})))


def assert_found(recording, settings=None):
    (person,) = recording.track(settings)[-1].people
    assert np.degrees(angle_between(person.position - EYE, MOUTH - EYE)) < 1 and lengths(person.position - MOUTH) < 0.4


def with_info(recording, camera, **fields):
    def edit(entry):
        if entry.topic == CAMERA_INFO:
            return [entry._replace(message=replace(camera_info(0, "", camera), header=entry.message.header, **fields))]
        return None

    return recording.edited(edit)


def with_frame(recording, frame, pose=None):
    def edit(entry):
        if entry.topic in (IMAGE, CAMERA_INFO):
            return [
                entry._replace(message=replace(entry.message, header=replace(entry.message.header, frame_id=frame)))
            ]
        if entry.topic == "/tf_static" and pose is not None:
            return [entry._replace(message=transforms(EPOCH, [("head", frame, pose)]))]
        return None

    return recording.edited(edit)


def bayer(image):
    mosaic = image[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = image[::2, ::2, 2], image[1::2, 1::2, 0]
    return mosaic


def yuyv(image):
    blue, green, red = image.astype(float).transpose(2, 0, 1)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    chroma = np.where(np.arange(image.shape[1]) % 2, 0.626 * (red - luma), 0.496 * (blue - luma))
    return np.dstack([16 + 0.859 * luma, 128 + chroma]).astype(np.uint8)


def semi_planar(image, encoding):
    planes, height = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), len(image)
    colour = planes[height:].reshape(2, -1)[:: -1 if encoding == "nv21" else 1]
    rows = np.vstack([planes[:height], colour.T.reshape(height // 2, -1)])
    return replace(raw(header(1), rows, encoding, padding=8), height=height)


@pytest.mark.parametrize(
    "encoded",
    [
        raw(header(1), COLOURS, "bgr8", padding=7),
        raw(header(1), COLOURS[..., ::-1], "rgb8"),
        raw(header(1), cv2.cvtColor(COLOURS, cv2.COLOR_BGR2BGRA), "bgra8", padding=16),
        raw(header(1), yuyv(COLOURS), "yuv422_yuy2"),
        semi_planar(COLOURS, "nv12"),
        semi_planar(COLOURS, "nv21"),
        raw(header(1), bayer(COLOURS), "bayer_rggb8", padding=3),
        compressed(header(1), COLOURS, "png"),
        compressed(header(1), COLOURS, "jpg"),
    ],
    ids=lambda encoded: getattr(encoded, "encoding", None) or encoded.format,
)
def test_each_encoding_gives_the_same_colours(encoded):
    assert np.abs(image_messages.decode(encoded, *image_messages.size_of(encoded)).astype(int) - COLOURS).mean() < 4


@pytest.mark.parametrize(("kind", "layout"), [("png", ">II"), ("jpg", ">HH")])
def test_a_huge_compressed_image_is_refused_from_its_header(kind, layout):
    """Only the header says that it is huge, so decoding it would fail with another message."""
    small = compressed(header(1), np.zeros((321, 321, 3), np.uint8), kind)
    data = small.data.tobytes().replace(struct.pack(layout, 321, 321), struct.pack(layout, 20000, 20000), 1)
    with pytest.raises(InputError, match="is 20000×20000"):
        image_messages.size_of(replace(small, data=np.frombuffer(data[:200], np.uint8)))


@given(st.sampled_from([b"", b"\xff\xd8", b"\x89PNG\r\n\x1a\n"]), st.binary(max_size=40))
def test_any_bytes_state_a_size_or_none(magic, rest):
    size = stated_size(memoryview(magic + rest))
    assert size is None or (magic and len(size) == 2)


def test_a_grey_camera_and_a_4k_camera_find_the_person(clean):
    def grey(entry):
        if entry.topic == IMAGE:
            image = cv2.imdecode(entry.message.data, cv2.IMREAD_GRAYSCALE)
            return [Entry("/camera/image_raw", entry.arrival, raw(entry.message.header, image, "mono8"))]
        return None

    assert_found(clean.edited(grey))
    large = with_images(clean.without(IMAGE, start=0.5), lambda image: cv2.resize(image, (3840, 2880)))
    assert_found(with_info(large, CAMERA.resized(3840, 2880)))


@pytest.mark.parametrize(
    "lens",
    [
        replace(CAMERA, distortion=(-0.3, 0.08, 0.004, -0.003, 0.0)),
        replace(CAMERA, distortion=(0.1, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0)),
        replace(CAMERA, distortion=(-0.05, 0.01, 0.0, 0.0), fisheye=True),
    ],
    ids=["plumb_bob", "rational", "fisheye"],
)
def test_a_lens_that_distorts_is_undone(clean, lens):
    pixels = np.stack(np.meshgrid(np.arange(lens.width), np.arange(lens.height)), axis=-1)
    lookup = CAMERA.project(lens.rays(pixels)).reshape(pixels.shape).astype(np.float32)
    assert_found(with_info(with_images(clean, lambda image: cv2.remap(image, lookup, None, cv2.INTER_LINEAR)), lens))


def test_a_rectified_topic_uses_the_projection_matrix(clean):
    unrectified = replace(CAMERA, fx=500.0, fy=500.0, distortion=(-0.4, 0.1, 0, 0, 0))
    recording = with_info(clean, unrectified, p=camera_info(0, "", CAMERA).p)
    assert_found(
        recording.edited(
            lambda e: [e._replace(topic="/camera/image_rect_color/compressed")] if e.topic == IMAGE else None
        )
    )


def test_binning_and_a_region_of_interest_are_applied(clean):
    region = message("sensor_msgs/RegionOfInterest", 80, 40, 520, 720, False)
    cut = with_images(clean, lambda image: image[20:280, 40:400])
    assert_found(with_info(cut, CAMERA.resized(960, 720), binning_x=2, binning_y=2, roi=region))


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_camera_that_is_upside_down_or_on_its_side_finds_the_person(clean, turns):
    camera = CAMERA if turns == 2 else Camera(360, 480, CAMERA.fx, CAMERA.fy, CAMERA.cy, CAMERA.cx)
    turned = with_info(with_images(clean, lambda image: np.rot90(image, turns).copy()), camera)
    assert_found(with_frame(turned, OPTICAL, OPTICAL_IN_BODY @ Pose.from_xyz_rpy([0, 0, 0, 0, 0, turns * np.pi / 2])))


def test_a_body_frame_is_recognised_and_an_unknown_frame_is_refused(clean):
    assert_found(with_frame(clean, "camera_link", Pose()))
    with pytest.raises(InputError, match="'default_cam' is not in TF"):
        with_frame(clean, "default_cam").track()
    assert_found(with_frame(clean, "default_cam"), {"camera.frame": OPTICAL})


@pytest.mark.parametrize(
    ("camera", "words"),
    [
        (Camera(480, 360, 0, 0, 0, 0), "holds no calibration"),
        (Camera(640, 480, 438.783367, 437.302876, 305.6, 243.7), "usb_cam's sample"),
        (Camera(1280, 720, 900, 900, 640, 360), "is for 1280×720"),
    ],
)
def test_a_wrong_calibration_is_refused_and_a_field_of_view_replaces_it(clean, camera, words):
    with pytest.raises(InputError, match=words):
        with_info(clean, camera).track()
    assert_found(with_info(clean, camera), {"camera.field_of_view": 70})


def test_slow_images_suffice_and_fast_ones_are_thinned(clean):
    def faster(entry):
        if entry.topic == IMAGE:
            return [
                restamped(entry, ms * MILLISECOND)._replace(arrival=entry.arrival + ms * MILLISECOND)
                for ms in (0, 13, 26)
            ]
        return None

    assert len(of_type(clean.edited(faster).values(), VisualCues)) == pytest.approx(36, abs=2)
    assert_found(clean.edited(lambda e: [] if e.topic == IMAGE and e.arrival // (40 * MILLISECOND) % 5 else None))


@pytest.mark.parametrize(("encoding", "unit"), [("16UC1", 1000), ("32FC1", 1)])
def test_aligned_depth_gives_the_range_of_a_face_of_unusual_size(clean, encoding, unit):
    def realsense(entry):
        moved = entry._replace(topic=entry.topic.replace("/camera/", "/camera/color/"))
        if entry.topic != IMAGE:
            return [moved]
        depth = np.full((180, 240), 2.5 * unit, np.uint16 if unit > 1 else np.float32)
        return [
            Entry(
                "/camera/aligned_depth_to_color/image_raw", entry.arrival, raw(entry.message.header, depth, encoding)
            ),
            moved,
        ]

    (person,) = clean.edited(realsense).track()[-1].people
    assert person.position[0] == pytest.approx(2.5, abs=0.06) and np.trace(person.covariance) < 0.12**2


def test_a_robot_with_no_tf_needs_only_a_preset_a_mounting_pose_and_a_field_of_view():
    recording = record(Scene(2.5, [talker(*MOUTH), talker(2, -0.8, turns=(), look=1)]))
    recording = with_audio(with_frame(recording, "default_cam"), lambda samples: np.pad(samples, ((0, 0), (0, 1))))
    settings = {"array.preset": "respeaker_usb_v2", "array.pose": "0 0 0.08 0 0 0", "camera.field_of_view": 70}
    last = recording.without("/tf", "/tf_static", CAMERA_INFO).track(settings)[-1]
    assert last.frame == "camera_link" and len(last.people) == 2 and lengths(last.speaker.position + EYE - MOUTH) < 0.3
