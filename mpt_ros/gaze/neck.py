"""A head's kinematics, from its URDF."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping
from contextlib import redirect_stderr
from functools import reduce
from operator import matmul
from typing import Any

import numpy as np
from scipy.optimize import OptimizeResult, least_squares
from urdf_parser_py.urdf import Robot

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array, Pose, unit
from mpt_ros.settings import GazeSettings

TURNING = ("revolute", "continuous")
NECK_NAME = re.compile("head|neck|pan|tilt", re.IGNORECASE)
FAR_MISS = 0.1  # rad, at which the other way round is tried
CLEARLY_BETTER = 0.5  # of the first solution's cost, below which that one is taken
MOST_JOINTS = 3  # that are taken for a neck by their names
STRAIGHT = 0.02  # how much a joint prefers its zero, which shares a turn between spare joints


class Neck:
    """The joints between `base` and the link that looks."""

    def __init__(self, description: str, settings: GazeSettings, camera: str = "") -> None:
        """`camera` is the frame of the one that is tracked with, where that is known."""
        try:
            with redirect_stderr(io.StringIO()):  # it complains of every tag that it doesn't know
                robot = Robot.from_xml_string(description.encode())
            root = robot.get_root()
        except Exception as error:  # the parser raises bare Exceptions and assertions
            raise InputError("robot_description is not a URDF of one tree. Check it with check_urdf.") from error
        link = settings.link or _camera_link(robot, camera)
        if link not in robot.link_map:
            raise InputError(f"robot_description has no link {link!r}. Set gaze.link to the camera's.")
        chain = [robot.joint_map[name] for name in robot.get_chain(root, link, links=False)]
        moved = _choose_joints(chain, link, settings.joints)
        self._chain = chain[min(chain.index(joint) for joint in moved) :]
        self._origins = [_origin(joint) for joint in self._chain]
        self._line_of_sight = _line_of_sight(robot, link)
        self.names = [joint.name for joint in moved]
        self.base = self._chain[0].parent
        self.moved_links = {joint.child for joint in self._chain}
        self._lower, self._upper = np.transpose([_limits(joint) for joint in moved])
        self.speeds = np.array([min(settings.speed, getattr(joint.limit, "velocity", 0) or np.inf) for joint in moved])

    def aim(self, angles: Array, others: Mapping[str, float]) -> tuple[Array, Array]:
        """The looking link's position and direction in `base`. `others` are the joints that aren't ours to move."""
        positions = {**others, **dict(zip(self.names, angles, strict=True))}
        pose = Pose()
        for joint, origin in zip(self._chain, self._origins, strict=True):
            axis = unit(np.array(joint.axis or [1.0, 0, 0]))
            position = positions.get(joint.name, 0.0)
            pose = pose @ origin @ (Pose.about(axis, position) if joint.type in TURNING else Pose(axis * position))
        return pose.position, pose.rotation[:, self._line_of_sight]

    def solve(self, target: Array, now: Array, others: Mapping[str, float]) -> Array:
        """The angles within the limits that look most nearly at a point in `base`.

        Azimuth and elevation count apart, or a head at its pan limit would try to look over its own top.
        """

        def misses(angles: Array) -> Array:
            eye, direction = self.aim(angles, others)
            wanted = unit(target - eye)
            azimuth = np.angle(complex(*wanted[:2]) * complex(*direction[:2]).conjugate())
            wanted_sine = np.clip(wanted[2], -1, 1)
            sine = np.clip(direction[2], -1, 1)
            elevation = np.arcsin(wanted_sine) - np.arcsin(sine)
            return np.array([azimuth, elevation, *(STRAIGHT * angles * np.isfinite(self._upper))])

        def search(start: Array) -> OptimizeResult:
            inside = np.clip(start, self._lower + 1e-6, self._upper - 1e-6)
            return least_squares(misses, inside, bounds=(self._lower, self._upper), xtol=1e-3, max_nfev=30)

        best = search(now)
        if np.abs(best.fun[:2]).max() > FAR_MISS:
            other = search(np.zeros(len(now)))
            best = other if other.cost < CLEARLY_BETTER * best.cost else best
        return np.asarray(best.x)


def _camera_link(robot: Any, tracked: str) -> str:
    """Prefer the tracked camera if a neck turns it, and otherwise the most level one that a neck turns."""

    def is_on_neck(link: str) -> bool:
        return any(map(NECK_NAME.search, robot.get_chain(robot.get_root(), link, links=False)))

    def tilt(link: str) -> float:
        return round(abs(float(_upward(robot, link)[_line_of_sight(robot, link)])), 1)

    if tracked in robot.link_map and is_on_neck(tracked):
        return tracked
    for word in ("optical", "camera"):
        if links := [name for name in robot.link_map if word in name.lower()]:
            return str(min(links, key=lambda link: (not is_on_neck(link), tilt(link))))
    raise InputError("robot_description has no camera link. Set gaze.link to the link that should face the talker.")


def _upward(robot: Any, link: str) -> Array:
    """Return the root's z axis in a link's frame, with every joint at zero."""
    origins = (_origin(robot.joint_map[name]) for name in robot.get_chain(robot.get_root(), link, links=False))
    return np.asarray(reduce(matmul, origins, Pose()).rotation[2])


def _line_of_sight(robot: Any, link: str) -> int:
    """Return which axis a link looks along: z if it is an optical frame, by its name or by its y axis, and else x."""
    _, y, z = np.abs(_upward(robot, link))
    return 2 if "optical" in link or ("camera" in link.lower() and y > z) else 0


def _choose_joints(chain: list[Any], link: str, names: str) -> list[Any]:
    turning = {joint.name: joint for joint in chain if joint.type in TURNING and joint.mimic is None}
    chosen = names.replace(",", " ").split() or [name for name in turning if NECK_NAME.search(name)]
    if not chosen or not set(chosen) <= set(turning) or (not names and len(chosen) > MOST_JOINTS):
        raise InputError(
            f"The joints that turn {link} are: {', '.join(turning) or 'none'}. Set gaze.joints to the head's."
        )
    return [turning[name] for name in chosen]


def _limits(joint: Any) -> tuple[float, float]:
    if joint.type == "continuous":
        return -np.inf, np.inf
    if joint.limit is None or not joint.limit.lower < joint.limit.upper:
        raise InputError(f"The joint {joint.name} has no range in robot_description. Give it lower and upper limits.")
    return joint.limit.lower, joint.limit.upper


def _origin(joint: Any) -> Pose:
    return Pose.from_xyz_rpy(
        [value for part in ("xyz", "rpy") for value in getattr(joint.origin, part, None) or [0] * 3]
    )
