"""D'Arca et al.'s seven scenarios, in the simulator. The paths, the microphones' places and the camera's are ours."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mpt_ros.geometry.camera import Camera
from mpt_ros.simulation.scene import Actor, Noise, Panel, Path, Robot, Scene, Spans

SECONDS = 60.0
HALVES = ([(0.3, 29.8)], [(30.2, SECONDS)])
# Four pairs 0.2 m wide at the corners of the area of interest, which is 3 m deep and 4 m wide.
MICROPHONES = {
    2 * index + k: np.array([x + (k - 0.5) * 0.14 * np.sign(y) * side, y + (k - 0.5) * 0.14, 1.2])
    for index, (x, side, y) in enumerate((x, side, y) for x, side in ((1.7, 1), (5.3, -1)) for y in (-2.2, 2.2))
    for k in (0, 1)
}
RIG = Robot(
    head_height=1.9,
    microphones=MICROPHONES,
    array_on_body=True,
    camera=Camera.from_field_of_view(640, 480, np.radians(65)),
)
OPEN_ROOM = Scene(SECONDS, [], RIG, (-1.5, -5.0, 0.0), (8.5, 5.0, 6.5), 0.3)
OFFICE = Scene(
    SECONDS,
    [],
    RIG,
    (-1.5, -4.4, 0.0),
    (11.16, 4.4, 3.0),
    0.5,
    [Noise((7.0, 3.5, 0.8))],
    [Panel((2.2, 0.35), (2.2, -0.35), (0, 2.3))],
)
OFFICE_IMAGE_STEPS = 10 / 3  # its camera ran at 7.5 Hz


def _walk(*stops: tuple[float, float, float]) -> Path:
    """Each stop is a time in thirtieths of the scene, and a place."""
    return [(t * SECONDS / 30, x, y, 1.55) for t, x, y in stops]


def _pair(first: Path, second: Path, turns: tuple[Spans, Spans] = HALVES) -> list[Actor]:
    """Two who look alike, with voices of one sex."""
    return [Actor(first, turns[0], "ljspeech", "first"), Actor(second, turns[1], "cori", "second")]


def _laps(start: float, lap: float, count: int) -> Path:
    corners = [(2.8, 1.4), (4.6, 1.4), (4.6, -1.4), (2.8, -1.4)]
    times = np.cumsum([0, *[1.8, 2.8] * 2 * count]) * lap / 9.2 + start
    return _walk(*((t, *corners[k % 4]) for k, t in enumerate(times)))


@dataclass(frozen=True)
class Scenario:
    """`published` has MOTP in metres, and MOTA and speaker error in %, for AVT, AVT+SR and AVT+SR+CM."""

    scene: Scene
    published: tuple[tuple[float, float, float], ...]
    recogniser_error: float  # %, as published
    was_real: bool = False
    relay: bool = False  # the second person isn't there until the first, out of sight, has left


SCENARIOS = {
    "InOut": Scenario(
        replace(
            OPEN_ROOM,
            actors=_pair(
                _walk((0, 3.5, -1.5), (15, 2.2, 2.0), (18, 1.0, 3.5)),
                _walk((12, 2.4, 3.9), (15, 2.7, 2.2), (30, 2.3, -2.0)),
            ),
        ),
        ((0.34, 79, 50.61), (0.27, 80, 17), (0.27, 80, 4.8)),
        8.3,
    ),
    "CloselySpaced": Scenario(
        replace(
            OPEN_ROOM,
            actors=_pair(_walk((0, 3.0, 1.2), (30, 3.0, -1.2)), _walk((0, 3.5, 0.7), (3, 3.5, 1.12), (30, 3.5, -1.4))),
        ),
        ((0.25, 89, 47), (0.15, 96, 16.9), (0.11, 96, 7.3)),
        10.7,
    ),
    "Crossing (Incorrect Split)": Scenario(
        replace(OPEN_ROOM, actors=_pair(_walk((0, 2.4, 1.5), (30, 4.4, -1.5)), _walk((0, 2.8, -1.5), (30, 4.8, 1.5)))),
        ((0.08, 100, 44.6), (0.08, 100, 9.7), (0.08, 100, 3.6)),
        9.5,
    ),
    "Crossing (Merge on Listener)": Scenario(
        replace(OPEN_ROOM, actors=_pair(_walk((0, 2.8, 1.5), (30, 4.8, -1.5)), _walk((0, 4.4, -1.5), (30, 2.4, 1.5)))),
        ((0.10, 100, 26.5), (0.09, 100, 12.1), (0.07, 100, 2.4)),
        9.5,
    ),
    "Single Speaker": Scenario(
        replace(OFFICE, actors=[Actor(_laps(0, 15, 2), [(0.3, SECONDS)], "ljspeech", "first")]),
        ((0.25, 94, 4.7), (0.25, 94, 4.7)),
        17.7,
        was_real=True,
    ),
    "Abandoning": Scenario(
        replace(
            OFFICE,
            actors=_pair(
                _walk((0, 2.8, 1.4), (4, 4.6, 1.4), (9, 4.6, -1.4), (12, 2.8, -1.4), (15, 2.8, -0.2)),
                _walk((15, 3.4, 0.2), (18, 2.8, 1.4), (21, 4.6, 1.4), (26, 4.6, -1.4), (30, 3.5, -0.1)),
            ),
        ),
        ((0.25, 91, 43.7), (0.30, 84, 23.5), (0.30, 84, 2.2)),
        23.5,
        was_real=True,
        relay=True,
    ),
    "CrossingReal": Scenario(
        replace(
            OFFICE,
            panels=[],
            actors=_pair(
                _walk((0, 2.4, 1.5), (30, 4.4, -1.5)),
                _walk((0, 4.9, -1.5), (30, 2.9, 1.5)),
                ([(0.3, 14.8), (30.2, 44.8)], [(15.2, 29.8), (45.2, 60)]),
            ),
        ),
        ((0.47, 72, 14.8), (0.56, 55, 9.63), (0.55, 55, 2.2)),
        20.6,
        was_real=True,
    ),
}
