"""What things look like. The faces are the public-domain portraits that scikit-image and matplotlib ship."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from mpt_ros.geometry.pose import Array

EYES_APART = 0.062  # m
HEAD_PIXELS = 128  # the side of a head's square, which has the mouth at MOUTH
HEAD_METRES = 0.32  # the same side
MOUTH = np.array([0.5, 0.72])
WIDEST_GAP = 7  # px between the lips
MOUTH_HALF_WIDTH = 8  # px
JAW_HALF_WIDTH = 22  # px
OPEN_MOUTH = (25, 20, 55, 255)
CLOTHES = ((140, 80, 40), (50, 60, 160), (70, 120, 60), (110, 60, 110), (60, 60, 60), (40, 130, 170))


@dataclass(frozen=True)
class _Portrait:
    """Pixels of the photograph."""

    mouth: tuple[int, int]
    eyes_apart: int
    head_centre: tuple[int, int]
    head_radii: tuple[int, int]


@cache
def _photograph(index: int) -> tuple[Array, _Portrait]:
    if index == 0:
        from skimage.data import astronaut

        return astronaut()[..., ::-1], _Portrait((223, 145), 44, (226, 101), (66, 84))
    from matplotlib.cbook import get_sample_data

    path = str(get_sample_data("grace_hopper.jpg", asfileobj=False))
    return cv2.imread(path), _Portrait((259, 276), 84, (262, 192), (108, 150))


@cache
def head(look: int) -> tuple[Array, Array]:
    """The front and the back of a head, as BGRA. Looks 2 and 3 mirror looks 0 and 1."""
    photograph, portrait = _photograph(look % 2)
    outline = np.zeros(photograph.shape[:2], np.uint8)
    cv2.ellipse(outline, portrait.head_centre, portrait.head_radii, 0, 0, 360, 255, -1)
    scale = EYES_APART / portrait.eyes_apart * HEAD_PIXELS / HEAD_METRES
    shift = MOUTH * HEAD_PIXELS - 0.5 - scale * np.array(portrait.mouth)
    smooth = cv2.GaussianBlur(np.dstack([photograph, outline]), (0, 0), 0.4 / scale)
    front = cv2.warpAffine(smooth, np.column_stack([scale * np.eye(2), shift]), (HEAD_PIXELS, HEAD_PIXELS))
    if look % 4 >= 2:
        front = front[:, ::-1].copy()
    strands = cv2.resize(np.random.default_rng(look).uniform(0.7, 1.2, (6, 40)), front.shape[:2])
    back = front.copy()
    back[..., :3] = strands[..., None] * np.median(front[25:45, 50:78, :3], axis=(0, 1))
    return front, back


@cache
def talking_head(look: int, gap: int) -> Array:
    """The front, with the jaw dropped so that the lips are so many pixels apart."""
    front, _ = head(look)
    x, y = (MOUTH * HEAD_PIXELS).round().astype(int).tolist()
    columns, rows = np.meshgrid(*[np.arange(HEAD_PIXELS, dtype=np.float32)] * 2)
    drop = gap * np.exp(-(((columns - x) / JAW_HALF_WIDTH) ** 4)) * (rows > y)
    dropped = rows - drop
    highest = np.minimum(rows, y)
    image = cv2.remap(front, columns, np.maximum(dropped, highest), cv2.INTER_LINEAR)
    if gap:
        cv2.ellipse(
            image, (x, y + gap // 2), (MOUTH_HALF_WIDTH, (gap + 1) // 2), 0, 0, 360, OPEN_MOUTH, -1, cv2.LINE_AA
        )
    return image


def turned_head(look: int, turn: float, opening: float) -> Array:
    """From facing the camera (0) to facing away (1). The face slides out of sight as the hair comes round.

    `opening` is that of the mouth, from 0 to 1.
    """
    front = talking_head(look, round(opening * WIDEST_GAP))
    _, back = head(look)
    if turn in (0, 1):
        return back if turn else front
    edge = round(HEAD_PIXELS * (0.25 + 0.55 * turn))
    return np.concatenate([back[:, :edge], front[:, edge:]], axis=1)


@cache
def body(look: int) -> Array:
    """From the chin to the floor, as BGRA."""
    image = np.zeros((192, 64, 4), np.uint8)
    colour = (*CLOTHES[look % len(CLOTHES)], 255)
    cv2.rectangle(image, (26, 0), (38, 12), (130, 160, 200, 255), -1)
    for left in (15, 34):
        cv2.rectangle(image, (left, 80), (left + 15, 191), (70, 55, 45, 255), -1)
    cv2.ellipse(image, (32, 22), (27, 14), 0, 0, 360, colour, -1)
    cv2.fillConvexPoly(image, np.array([[5, 22], [59, 22], [53, 92], [11, 92]]), colour)
    return image


def surface(rng: np.random.Generator, metres: tuple[float, float], shade: float, clutter: int) -> Array:
    """A painted wall, floor or screen with things on it, as BGRA."""
    width, height = (max(8, round(60 * side)) for side in metres)
    paint = shade * rng.uniform(0.88, 1, 3) * cv2.resize(rng.uniform(0.9, 1, (5, 9)), (width, height))[..., None]
    image = np.dstack([paint, np.full((height, width), 255)]).astype(np.uint8)
    for _ in range(clutter):
        x, y, w, h = rng.integers([0, 0, 12, 12], [width, height, 60, 50]).tolist()
        patch = image[y : y + h, x : x + w, :3]
        patch[:] = cv2.resize(rng.integers(60, 220, (*rng.integers(1, 4, 2), 3)).astype(np.uint8), patch.shape[1::-1])
        cv2.rectangle(image, (x, y), (x + w, y + h), (60, 60, 70, 255), 1)
    return image


def poster(look: int) -> Array:
    front, _ = head(look)
    image = np.full_like(front, 255)
    image[..., :3] = np.where(front[..., 3:] > 127, front[..., :3], 225)
    return image
