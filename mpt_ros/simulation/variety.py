"""Random scenes, in which sight and sound each fail at times."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mpt_ros.geometry.camera import Camera
from mpt_ros.geometry.pose import Array
from mpt_ros.simulation.scene import Actor, Motion, Noise, Panel, Path, Robot, Scene, circle, facing_ahead, still, sweep
from mpt_ros.simulation.voices import VOICES

SECONDS = 12.0
HELD_OUT = 1_000_000  # training takes seeds below this, and evaluation those above


def random_scene(seed: int) -> tuple[Scene, Motion]:
    """A talker who walks and pauses, often beside a silent person, with screens, posters, noise and bad light."""
    rng = np.random.default_rng(seed)
    depth = rng.uniform(4.2, 6.5)
    half_width = rng.uniform(2.4, 3.5)
    pause = rng.uniform(3, 9)
    turns = [(0.2, pause), (pause + rng.uniform(0.5, 2), SECONDS)]
    look = int(rng.integers(12))
    actors = [Actor(_walk(rng), turns, str(rng.choice(VOICES)), look=look, turned_away=_spans(rng, 0.5, 3))]
    if rng.random() < 0.6:
        actors.append(Actor(_walk(rng), look=look + int(rng.integers(1, 4)), turned_away=_spans(rng, 0.5, 3)))
    panels = _panels(rng, depth)
    noises = _noises(rng)
    width = int(rng.choice([360, 480, 640]))
    camera = Camera.from_field_of_view(width, width * 3 // 4, np.radians(rng.uniform(55, 75)))
    microphones, on_body = _array(rng)
    robot = Robot(head_height=rng.uniform(1.1, 1.7), microphones=microphones, array_on_body=on_body, camera=camera)
    low, high = (-rng.uniform(1.2, 3), -half_width, 0.0), (depth, half_width, rng.uniform(2.4, 3.2))
    scene = Scene(
        SECONDS,
        actors,
        robot,
        low,
        high,
        rt60=rng.uniform(0.2, 0.55),
        noises=noises,
        panels=panels,
        dark=_spans(rng, 0.5, 2),
        blurred=_spans(rng, 0.5, 2),
        seed=seed,
    )
    return scene, sweep(rng.uniform(10, 25), rng.uniform(4, 8)) if rng.random() < 0.4 else facing_ahead


def random_gathering(seed: int) -> tuple[Scene, Motion]:
    """Two or three people, one perhaps out of view, who take turns that sometimes overlap."""
    scene, head = random_scene(seed)
    rng = np.random.default_rng([seed, 1])
    paths = [_walk(rng), _walk(rng)]
    if rng.random() < 0.6:
        paths.append(still(rng.uniform(-1.0, 0.5), rng.choice([-1, 1]) * rng.uniform(1.3, 2.2), rng.uniform(1.1, 1.7)))
    turns: list[list[tuple[float, float]]] = [[] for _ in paths]
    start = 0.2
    talker = 0
    while start < SECONDS - 1:
        end = start + rng.uniform(1.5, 4)
        turns[talker].append((start, end))
        start = end + rng.uniform(-1.0, 0.8)
        talker = (talker + int(rng.integers(1, len(paths)))) % len(paths)
    look = int(rng.integers(12))
    voices = rng.permutation(VOICES).tolist()
    actors = [Actor(path, turns[k], voices[k], look=look + k) for k, path in enumerate(paths)]
    posters_aside = [panel for panel in scene.panels if panel.portrait is None]
    return replace(scene, actors=actors, noises=scene.noises[:1], panels=posters_aside), head


def _panels(rng: np.random.Generator, depth: float) -> list[Panel]:
    """Up to two screens near the camera, and perhaps a poster on the far wall."""
    panels = []
    for _ in range(rng.choice([0, 1, 1, 2])):
        x, y = rng.uniform(0.9, 1.3), rng.uniform(-0.6, 0.4)
        panels.append(Panel((x, y), (x, y + rng.uniform(0.1, 0.35))))
    if rng.random() < 0.4:
        y = rng.uniform(-1.5, 1.5)
        z = rng.uniform(1.2, 1.7)
        side = rng.uniform(0.35, 0.5)
        panels.append(Panel((depth - 0.05, y + side), (depth - 0.05, y), (z, z + side), portrait=int(rng.integers(4))))
    return panels


def _noises(rng: np.random.Generator) -> list[Noise]:
    """A quiet fan, and perhaps a loud machine for a while."""

    def place() -> tuple[float, float, float]:
        return rng.uniform(-1, 4), rng.choice([-1, 1]) * rng.uniform(1.5, 2.2), rng.uniform(0.3, 2)

    noises = [Noise(place(), rng.uniform(-28, -10))]
    if loud := _spans(rng, 0.6, 3):
        noises.append(Noise(place(), rng.uniform(-3, 10), str(rng.choice(["fan", "motor", "hiss"])), loud))
    return noises


def _walk(rng: np.random.Generator) -> Path:
    """To and fro across the view, rounding the corners."""
    times = np.arange(0, SECONDS + 0.2, 0.1)
    height = rng.uniform(1.25, 1.7)
    x = rng.uniform(2.0, 3.2) + rng.uniform(0, 0.5) * np.sin(rng.uniform(0.3, 0.9) * times + rng.uniform(0, 7))
    y = x * rng.uniform(0.2, 0.45) * np.sin(rng.uniform(0.4, 1.0) * times + rng.uniform(0, 7))
    return list(zip(times, x, y, height + 0.012 * np.sin(9 * times), strict=True))


def _spans(rng: np.random.Generator, chance: float, longest: float) -> list[tuple[float, float]]:
    start = rng.uniform(1.5, SECONDS - 2)
    return [(start, start + rng.uniform(0.8, longest))] if rng.random() < chance else []


def _array(rng: np.random.Generator) -> tuple[dict[int, Array], bool]:
    """The microphones, and whether they are on the body."""
    kind = rng.integers(4)
    if kind == 0:
        return circle(4, 0.032, (0, 0, 0.08)), False
    if kind == 1:
        return circle(6, 0.046, (0, 0, 0.9)), True
    if kind == 2:
        return circle(8, 0.1, (0.3, 0, 0.8)), True
    return circle(8, 0.1, (0.8, 0.4, 0.8)) | circle(8, 0.1, (0.8, -0.4, 0.8), first=8), True
