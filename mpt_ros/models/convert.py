"""Turning a downloaded source into what the stages load."""

from __future__ import annotations

from pathlib import Path

import onnx
from safetensors.numpy import load_file

from mpt_ros.models.mobilenet import SMALL_TO_STRIDE_16, onnx_model


def faces(source: Path, target: Path) -> None:
    """Free YuNet's input size, which its file fixes at 640×640."""
    model = onnx.load(source)
    height, width = model.graph.input[0].type.tensor_type.shape.dim[2:]
    height.dim_param, width.dim_param = "height", "width"
    for output in model.graph.output:
        output.type.tensor_type.shape.dim[1].dim_param = f"{output.name}_cells"
    del model.graph.value_info[:]
    onnx.save(model, target)


def siamese(source: Path, target: Path) -> None:
    onnx.save(onnx_model(SMALL_TO_STRIDE_16, load_file(source)), target)
