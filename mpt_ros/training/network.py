"""The perception attention network in PyTorch, and its weights as an ONNX file."""

from __future__ import annotations

import io
import json
import warnings
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from mpt_ros.attention.network import FORMAT, METADATA_KEY, map_settings
from mpt_ros.cues import RESPONSE_SIDE
from mpt_ros.models.mobilenet import LARGE, OPSET, SMALL_TO_STRIDE_16
from mpt_ros.settings import Settings
from mpt_ros.training.mobilenet import MobileNet

BACKBONES = {"small": SMALL_TO_STRIDE_16, "large": LARGE}
HIDDEN = 64


class AttentionNetwork(nn.Module):
    """A MobileNetV3, then the channel attention of CBAM (Woo et al., 2018): one MLP over the mean and the maximum."""

    def __init__(self, maps: int, backbone: str) -> None:
        super().__init__()
        self.maps = maps
        self.backbone_name = backbone
        self.backbone = MobileNet(BACKBONES[backbone], maps)
        self.shared = nn.Sequential(nn.Linear(self.backbone.channels, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, maps))

    def forward(self, maps: Tensor) -> Tensor:
        features = self.backbone(maps)
        return torch.sigmoid(self.shared(features.mean((2, 3))) + self.shared(features.amax((2, 3))))

    def load(self, path: Path) -> None:
        stored = {tensor.name: torch.tensor(to_array(tensor)) for tensor in onnx.load(path).graph.initializer}
        self.load_state_dict(self.state_dict() | stored)

    def save(self, path: Path, settings: Settings, labels: str) -> None:
        model = self._exported()
        description = {
            "format": FORMAT,
            "settings": map_settings(settings),
            "backbone": self.backbone_name,
            "labels": labels,
        }
        onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(description)})
        path.write_bytes(model.SerializeToString())

    def _exported(self) -> onnx.ModelProto:
        """Its weights keep their names, so that training can go on from the file."""
        buffer = io.BytesIO()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no further package
            torch.onnx.export(
                self.cpu().eval(),
                (torch.zeros(1, self.maps, RESPONSE_SIDE, RESPONSE_SIDE),),
                buffer,
                input_names=["input"],
                dynamic_axes={"input": {0: "tracklets"}},
                opset_version=OPSET,
                dynamo=False,
                do_constant_folding=False,
            )
        return onnx.load_from_string(buffer.getvalue())


def l2_loss(weights: Tensor, labels: Tensor) -> Tensor:
    return ((weights - labels) ** 2).mean()
