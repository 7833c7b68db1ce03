"""Other projects' message packages, built from their fields into a prefix of their own."""

import hashlib
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from mpt_ros.io.definitions import MGONZS13

ROOT = Path(__file__).parents[2]
MATCH_TYPES = "int8 UNSET=0; int8 PERSON=1; int8 FACE=2; int8 BODY=3; int8 VOICE=4"
PACKAGES = {
    "audio_common_msgs": {f"{name.partition('/')[2]}.msg": fields for name, fields in MGONZS13.items()},
    "hri_msgs": {
        "msg/IdsList.msg": "std_msgs/Header header; string[] ids",
        "msg/IdsMatch.msg": f"{MATCH_TYPES}; string id1; int8 id1_type; string id2; int8 id2_type; float32 confidence",
        "msg/NormalizedRegionOfInterest2D.msg": (
            "std_msgs/Header header; float32 xmin; float32 ymin; float32 xmax; float32 ymax; float32 c"
        ),
        "msg/LiveSpeech.msg": "std_msgs/Header header; string incremental; string final; float64 confidence",
    },
    "bond": {
        "msg/Status.msg": (
            "std_msgs/Header header; string id; string instance_id; bool active; float32 heartbeat_timeout; "
            "float32 heartbeat_period"
        )
    },
    "nav2_msgs": {"action/NavigateToPose.action": "geometry_msgs/PoseStamped pose; string behavior_tree; ---; ---"},
}
CMAKE = """cmake_minimum_required(VERSION 3.16)
project({name})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
choose_generators()
rosidl_generate_interfaces({name} {files} DEPENDENCIES geometry_msgs std_msgs)
ament_package()
"""


def environment_with(name):
    """The variables under which a process finds that package first. It is built once for each environment."""
    digest = hashlib.sha256(repr(PACKAGES[name]).encode()).hexdigest()[:8]
    folder = Path(sys.prefix) / "test-interfaces" / f"{name}-{digest}"
    prefix = folder / "prefix"
    if not (folder / "built").exists():
        _build(name, folder, prefix)
    site = next(prefix.glob("lib/python3*/site-packages"))
    added = {"PYTHONPATH": site, "LD_LIBRARY_PATH": prefix / "lib"}
    return os.environ | {key: f"{path}:{os.environ.get(key, '')}".rstrip(":") for key, path in added.items()}


def _build(name, folder, prefix):
    source, files = folder / "source", PACKAGES[name]
    for file, fields in files.items():
        (source / file).parent.mkdir(parents=True, exist_ok=True)
        (source / file).write_text(fields.replace("; ", "\n") + "\n")
    (source / "CMakeLists.txt").write_text(CMAKE.format(name=name, files=" ".join(files)))
    (source / "package.xml").write_text((ROOT / "compat/tf2_msgs/package.xml").read_text().replace("tf2_msgs", name))
    ros = os.environ.get("AMENT_PREFIX_PATH", sys.prefix)
    path = f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"
    environment = os.environ | {"AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros, "PATH": path}
    options = [
        "-DBUILD_TESTING=OFF",
        f"-DCMAKE_INSTALL_PREFIX={prefix}",
        f"-DCMAKE_PROJECT_INCLUDE={ROOT / 'cmake/wheels.cmake'}",
        "-DCPP_MESSAGES=OFF",
        f"-DPython3_EXECUTABLE={sys.executable}",
    ]
    for arguments in (
        ["-S", source, "-B", folder / "build", *options],
        ["--build", folder / "build", "-j", "2"],
        ["--install", folder / "build"],
    ):
        result = subprocess.run(["cmake", *arguments], env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    (folder / "built").touch()
