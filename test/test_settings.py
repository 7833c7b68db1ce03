import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.errors import InputError
from mpt_ros.nodes.bringup.plan import plan
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values, load
from mpt_ros.settings.schema import walk

NAMES = [name for name, _, _ in walk(Settings())]


def test_the_sample_file_holds_the_defaults():
    assert load([Path(__file__).parents[1] / "config/tracker.yaml"]) == Settings()


def test_every_default_is_allowed_by_its_own_declaration():
    assert from_values({name: value for name, _, value in walk(Settings())}) == Settings()


@pytest.mark.parametrize(
    "text",
    [
        b"tracker:\n  memory: 2\nroom:\n  heights: [1, 2]\n",
        b"\xef\xbb\xbftracker.memory: '2.0'\r\nroom.heights:\r\n- 1\r\n- 2e0\r\n",
        "/**:\n  ros__parameters:\n    tracker: {memory: 2}\n    room.heights: 1, 2\n".encode("utf-16"),
    ],
)
def test_files_as_people_write_them_mean_the_same(text, tmp_path):
    (tmp_path / "mine.yaml").write_bytes(text)
    assert load([tmp_path / "mine.yaml"]) == load(assignments=["tracker.memory=2.0", "room.heights=[1.0, 2.0]"])


@pytest.mark.parametrize(
    ("assignment", "words"),
    [
        ("tracker.partcles=300", "Did you mean tracker.particles"),
        ("particles=300", "Did you mean tracker.particles"),
        ("tracker.particles=7", "whole number from 100 to 5000"),
        ("tracker.particles=300.5", "whole number"),
        ("tracker.memory=nan", "from 0.5 to 60 s"),
        ("room.heights=2,1", "lower limit first"),
        ("room.floor=maybe", "one of auto, known, unknown"),
        ("seed", "name=value"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(assignment, words):
    with pytest.raises(InputError, match=words):
        load(assignments=[assignment])


def test_a_file_that_contradicts_itself_is_refused(tmp_path):
    (tmp_path / "mine.yaml").write_text("seed: 1\nseed: 2\n")
    with pytest.raises(InputError, match="both 1 and 2"):
        load([tmp_path / "mine.yaml"])


def test_a_mapping_that_is_merged_in_gives_way_to_the_own_values(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "tracker:\n  <<: [{memory: 3, particles: 200}, {particles: 300}]\n  memory: 2\n"
    )
    assert load([tmp_path / "mine.yaml"]) == from_values({"tracker.memory": 2, "tracker.particles": 200})


LAUGHS = "k0: &k0 [1, 1]\n" + "".join(f"k{k}: &k{k} [{f'*k{k - 1}, ' * 9}]\n" for k in range(1, 12))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tracker: &loop {memory: *loop}", "aliases"),
        ("tracker: &loop {<<: *loop}", "aliases"),
        (LAUGHS, "aliases"),
        ("seed: " + "[" * 2000, "too deeply"),
        ("# a comment\n" * 2_000_000, "over the limit"),
        ("calibration:\n  rotation:\n", "leaves calibration.rotation empty"),
        ("", "is empty"),
    ],
    ids=["recursive", "merged with itself", "exploding", "deep", "24 MB", "no rotation", "empty"],
)
def test_a_file_that_is_endless_huge_or_an_empty_calibration_is_refused(text, words, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=words):
        plan({"calibration": str(tmp_path / "mine.yaml")})


@given(st.sampled_from(NAMES), st.one_of(st.text(), st.floats(), st.integers(), st.lists(st.floats(), max_size=7)))
def test_any_value_is_taken_as_its_settings_type_or_refused_in_one_line(name, value):
    try:
        settings = from_values({name: value})
    except InputError as error:
        assert name in str(error) and "\n" not in str(error)
    else:
        assert all(type(value) is type(declaration.default) for _, declaration, value in walk(settings))


def test_the_node_list_follows_the_arguments():
    assert [node.name for node in plan({})] == ["mpt"]
    assert [node.name for node in plan({"composed": "false"})][:4] == ["stgcf", "visual", "attention", "tracker"]
    assert [node.name for node in plan({"nodes": "stgcf,gaze"})] == ["stgcf", "gaze"]
    (node,) = plan({"composed": "True", "array": "respeaker_usb_v2", "nodes": "stgcf,tracker"})
    assert node.arguments == ["node", "stgcf", "tracker", "calibration"]
    assert 'array.preset:="respeaker_usb_v2"' in node.ros_arguments
    with pytest.raises(InputError, match="Did you mean composed"):
        plan({"compose": "true"})


def test_launch_files_can_plan_without_the_packages_that_only_pip_has():
    code = "import sys, mpt_ros.nodes.bringup.plan as p; p.plan({'array': 'ps_eye'}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "yaml" in loaded and not {"rosbags", "onnxruntime", "soxr", "soundfile", "tqdm", "torch"} & set(loaded)
