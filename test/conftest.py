import os

from helpers.domains import claim_domain

os.environ.update(
    ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
    ROS_DOMAIN_ID=str(claim_domain()),
    ROS_PYTHON_CHECK_FIELDS="1",
    OMP_NUM_THREADS="1",
    OMP_WAIT_POLICY="PASSIVE",
    OPENBLAS_NUM_THREADS="1",
    OPENCV_FOR_THREADS_NUM="1",
)

from pathlib import Path

import pytest
from hypothesis import settings

from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.simulation.cast import enrol_cast

from helpers.scenes import DIALOGUE, record

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SLOWEST = [
    "test_closed_loop",
    "test_ecosystem",
    "test_enrolment",
    "test_faults",
    "test_lifecycle",
    "test_naming",
    "test_nodes",
    "test_real_recordings",
    "test_self_calibration",
    "test_speech_outputs",
    "test_training",
    "test_tutorial",
    "test_voices",
]


def pytest_collection_modifyitems(items):
    """Start the slowest files first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.stem not in SLOWEST)


@pytest.fixture(scope="session", autouse=True)
def _models():
    ensure(catalogue.TRACKING)


@pytest.fixture(autouse=True)
def _ros_home(tmp_path_factory, monkeypatch):
    """What nodes keep between restarts stays out of the user's folder, and out of the next test."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path_factory.mktemp("ros_home")))


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("MPT_SHARED", "../shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"the real recordings are absent: MPT_SHARED is {folder}")
    return folder.resolve()


@pytest.fixture(scope="session")
def dialogue():
    return record(DIALOGUE)


@pytest.fixture(scope="session")
def dialogue_bag(dialogue, tmp_path_factory):
    return dialogue.write(tmp_path_factory.mktemp("dialogue") / "bag")


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """A folder in which the dialogue's two people, `left` and `right`, are enrolled."""
    folder = tmp_path_factory.mktemp("enrolled") / "voices"
    enrol_cast(DIALOGUE, folder)
    return folder
