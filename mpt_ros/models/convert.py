"""Turn a downloaded source into what the stages load. It runs in a child process, as it may import torch."""

from __future__ import annotations

import io
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx


def export(module: Any, example: Any, axes: dict[int, str]) -> onnx.ModelProto:
    """Export a torch module with one input, whose `axes` may have any size. Its weights keep their names."""
    import torch

    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no further package
        torch.onnx.export(
            module.eval(), (example,), buffer, input_names=["input"], dynamic_axes={"input": axes},
            opset_version=17, dynamo=False, do_constant_folding=False,
        )  # fmt: skip
    return onnx.load_from_string(buffer.getvalue())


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
    import torch
    from safetensors.torch import load_file

    from mpt_ros.models.mobilenet import SMALL_TO_STRIDE_16, MobileNet

    backbone, weights = MobileNet(SMALL_TO_STRIDE_16), load_file(source)
    backbone.load_state_dict({name: weights[name] for name in backbone.state_dict()})
    onnx.save(export(backbone, torch.zeros(1, 3, 160, 160), {0: "batch", 2: "height", 3: "width"}), target)


CONVERTERS: dict[str, Callable[[Path, Path], None]] = {job.__name__: job for job in (faces, siamese)}

if __name__ == "__main__":
    CONVERTERS[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
