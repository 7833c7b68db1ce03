"""The pip route: run the CMakeLists.txt that colcon runs, against PyPI's ROS wheels."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Distribution, find_packages, setup
from setuptools.command.build_ext import build_ext

HERE = Path(__file__).resolve().parent
MANIFEST = ElementTree.parse(HERE / "package.xml")
PACKAGES = (HERE, HERE / "compat/tf2_msgs", HERE / "compat/audio_common_msgs")
MESSAGE_WHEELS = ("diagnostic-msgs", "sensor-msgs", "std-srvs", "trajectory-msgs", "visualization-msgs")
# The tests build messages of other packages, with the tools that build ours.
GENERATORS = re.findall(r'^  "((?:ros-jazzy-|catkin|cmake).*)",$', (HERE / "pyproject.toml").read_text(), re.MULTILINE)


class BuildInterfaces(build_ext):
    """Generates the messages, and ships them with the ament index as data under the prefix."""

    def run(self) -> None:
        work = Path(self.build_temp).resolve()
        shutil.rmtree(work, ignore_errors=True)  # CMake remembers pip's build prefix, which never recurs
        prefix = work / "prefix"
        with ThreadPoolExecutor() as pool:  # as much of each build runs on one core
            builds = list(pool.map(lambda source: build(source, work / source.name, prefix), PACKAGES))
        for folder in builds:
            cmake("--install", folder)
        site = next(prefix.glob("lib/python3*/site-packages"))
        for path in (HERE / "mpt_ros").rglob("*"):  # setuptools ships these, or links to them
            copy = site / path.relative_to(HERE)
            if copy.is_file():
                copy.unlink()
        if not self.editable_mode:
            unwanted = shutil.ignore_patterns("*.egg-info", "__pycache__", "*.c")
            shutil.copytree(site, self.build_lib, dirs_exist_ok=True, ignore=unwanted)
            shutil.rmtree(site.parent)
        shutil.rmtree(prefix / "lib/mpt_ros")  # its interpreter is this machine's; see `entry_points`
        self.distribution.data_files[:] = [
            (str(path.parent.relative_to(prefix)), [str(path)])
            for folder in ("lib", "share")
            for path in (prefix / folder).rglob("*")
            if path.is_file() and not {"__pycache__", ".egg-info"} & {path.parent.name, path.parent.suffix}
        ]


class BinaryDistribution(Distribution):
    """Has compiled parts and data that exist only once `BuildInterfaces` has run."""

    def has_ext_modules(self) -> bool:
        return True

    def has_data_files(self) -> bool:
        return True

    has_data = has_data_files  # the name that an editable install asks by


def cmake(*arguments: object) -> None:
    import ament_package

    wheels = str(Path(ament_package.__file__).parents[4])
    environment = os.environ | {"AMENT_PREFIX_PATH": wheels, "CMAKE_PREFIX_PATH": wheels}
    subprocess.run(["cmake", *map(str, arguments)], env=environment, check=True)


def build(source: Path, folder: Path, prefix: Path) -> Path:
    options = {
        "BUILD_TESTING": "OFF",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": prefix,
        "CPP_MESSAGES": "OFF",
        "Python3_EXECUTABLE": sys.executable,
    }
    cmake("-S", source, "-B", folder, *(f"-D{name}={value}" for name, value in options.items()))
    cmake("--build", folder, "-j", os.cpu_count() or 1)
    return folder


def requirements(name: str) -> list[str]:
    return [line for line in (HERE / name).read_text().splitlines() if not line.startswith("#")]


setup(
    name="mpt_ros",
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license="Apache-2.0",
    python_requires=">=3.12,<3.15",
    package_dir={"": "."},
    packages=find_packages(include=["mpt_ros*"]),
    package_data={"": ["*.onnx", "*.npz", "*.txt"]},
    data_files=[],
    entry_points={"console_scripts": ["mpt = mpt_ros.cli:main"]},
    install_requires=[
        "ros-jazzy-rclpy[fastrtps]==7.1.6",
        *(f"ros-jazzy-{name}==5.3.6" for name in MESSAGE_WHEELS),
        *requirements("requirements.txt"),
    ],
    extras_require={
        "sim": requirements("requirements-sim.txt"),
        "train": requirements("requirements-train.txt"),
        "transcribe": requirements("requirements-transcribe.txt"),
        "dev": [*requirements("requirements-dev.txt"), *GENERATORS],
    },
    distclass=BinaryDistribution,
    cmdclass={"build_ext": BuildInterfaces},
)
