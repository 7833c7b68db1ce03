"""Siamese response maps (MPT eq. 6): pretrained features, compared by normalised cross-correlation."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mpt_ros.cues import RESPONSE_SIDE, WINDOW_HEADS
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.models import catalogue, runtime
from mpt_ros.vision.crops import crop

SCALES = (1.0, 1.25)  # of the two templates
HEAD = 48  # px in the network's input
SIDE = round(WINDOW_HEADS * HEAD) + 1  # odd, so that a feature lies on the window's centre
IMAGENET_MEAN = np.array([123.7, 116.3, 103.5], np.float32)  # RGB
IMAGENET_DEVIATION = np.array([58.4, 57.1, 57.4], np.float32)


class Siamese:
    """The backbone takes (1, 3, side, side) RGB as ImageNet normalises it, and gives (1, channels, n, n)."""

    def __init__(self, backbone: str) -> None:
        path = Path(backbone).expanduser() if backbone else runtime.require(catalogue.SIAMESE)
        self._model = runtime.session(path)
        self._input = self._model.get_inputs()[0].name
        try:
            self._cells = self._features(np.zeros((SIDE, SIDE, 3), np.uint8)).shape[0]
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(
                f"{path} doesn't turn a (1, 3, {SIDE}, {SIDE}) image into (1, channels, n, n) features. "
                "Export the backbone without its head, with a free input size."
            ) from error
        self._reach = max(1, int((self._cells - 1) / WINDOW_HEADS / 2))  # a template is one head wide
        self.stride = (SIDE - 1) / max(self._cells - 1, 1)  # px of the input from one feature to the next

    def _features(self, pixels: Array) -> Array:
        window = cv2.dnn.blobFromImage(pixels, swapRB=True)
        window = (window - IMAGENET_MEAN[:, None, None]) / IMAGENET_DEVIATION[:, None, None]
        features = self._model.run(None, {self._input: window})[0][0].transpose(1, 2, 0)
        return features - features.mean(axis=(0, 1))

    def _patches(self, features: Array) -> Array:
        """Return every template-sized patch, of unit length, as (rows, columns, values)."""
        reach = self._reach
        rows, columns, channels = features.shape
        padded = np.zeros((rows + 2 * reach, columns + 2 * reach, channels), np.float32)
        padded[reach:-reach, reach:-reach] = features
        patches = sliding_window_view(padded, (2 * reach + 1,) * 2, axis=(0, 1)).reshape(rows, columns, -1)
        return patches / np.sqrt(np.einsum("yxv,yxv->yx", patches, patches) + 1e-6)[..., None]

    def templates(self, image: Array, centre: Array, size: float) -> Array:
        """Return the head as it is, and as it would look 1.25 times as large: (2, values)."""
        middle = self._cells // 2
        windows = (crop(image, centre, scale * HEAD / size, SIDE) for scale in SCALES)
        return np.stack([self._patches(self._features(window))[middle, middle] for window in windows])

    def correlate(self, pixels: Array, templates: Array) -> Array:
        """Take an image in which the head is HEAD high. Return (rows, columns, templates), a `stride` apart."""
        return self._patches(self._features(pixels)) @ templates.T

    def respond(self, image: Array, centre: Array, size: float, templates: Array) -> Array:
        """Return each template's correlation over the window, as (2, RESPONSE_SIDE, RESPONSE_SIDE) within 0 to 1."""
        coarse = self.correlate(crop(image, centre, HEAD / size, SIDE), templates)
        step = (self._cells - 1) / (RESPONSE_SIDE - 1)
        fine = cv2.warpAffine(
            coarse,
            np.array([[step, 0, 0], [0, step, 0]]),
            (RESPONSE_SIDE, RESPONSE_SIDE),
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return fine.transpose(2, 0, 1).clip(0, 1)
