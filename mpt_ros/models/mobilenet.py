"""MobileNetV3 (Howard et al., 2019), and its ONNX graph from one of timm's checkpoints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import onnx
from numpy.typing import NDArray


class Block(NamedTuple):
    """One row of the paper's Tables 1 and 2."""

    kernel: int
    expanded: int
    channels: int
    excite: bool
    hard_swish: bool
    stride: int


OPSET = 17
IR_VERSION = 8  # the oldest that has that opset, so that an older ONNX Runtime reads the file
STEM = 16
SMALL_TO_STRIDE_16 = (
    [Block(3, 16, 16, True, False, 2)],
    [Block(3, 72, 24, False, False, 2), Block(3, 88, 24, False, False, 1)],
    [Block(5, 96, 40, True, True, 2), *[Block(5, 240, 40, True, True, 1)] * 2],
)
LARGE = (
    [Block(3, 16, 16, False, False, 1)],
    [Block(3, 64, 24, False, False, 2), Block(3, 72, 24, False, False, 1)],
    [Block(5, 72, 40, True, False, 2), *[Block(5, 120, 40, True, False, 1)] * 2],
    [Block(3, 240, 80, False, True, 2), Block(3, 200, 80, False, True, 1), *[Block(3, 184, 80, False, True, 1)] * 2],
    [Block(3, 480, 112, True, True, 1), Block(3, 672, 112, True, True, 1)],
    [Block(5, 672, 160, True, True, 2), *[Block(5, 960, 160, True, True, 1)] * 2],
)


class _Graph:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[onnx.TensorProto] = []
        self._weights = weights

    def add(self, operation: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operation}_{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operation, inputs, [output], **attributes))
        return output

    def _parameters(self, layer: str, *kinds: str) -> list[str]:
        names = [name for kind in kinds if (name := f"{layer}.{kind}") in self._weights]
        self.tensors += [onnx.numpy_helper.from_array(self._weights[name], name) for name in names]
        return names

    def convolution(self, features: str, layer: str, stride: int = 1, groups: int = 1) -> str:
        padding = self._weights[f"{layer}.weight"].shape[-1] // 2
        parameters = self._parameters(layer, "weight", "bias")
        return self.add("Conv", features, *parameters, strides=[stride] * 2, pads=[padding] * 4, group=groups)

    def normalisation(self, features: str, layer: str) -> str:
        parameters = self._parameters(layer, "weight", "bias", "running_mean", "running_var")
        return self.add("BatchNormalization", features, *parameters)

    def excitation(self, features: str, layer: str) -> str:
        squeezed = self.convolution(self.add("GlobalAveragePool", features), f"{layer}.conv_reduce")
        gate = self.convolution(self.add("Relu", squeezed), f"{layer}.conv_expand")
        return self.add("Mul", features, self.add("HardSigmoid", gate, alpha=1 / 6, beta=0.5))

    def bottleneck(self, inputs: str, channels: int, layer: str, block: Block) -> str:
        """An inverted residual. A block that doesn't expand has no first convolution."""
        activation = "HardSwish" if block.hard_swish else "Relu"
        expands = block.expanded != channels
        norms = (f"{layer}.bn{number}" for number in (1, 2, 3))
        features = inputs
        if expands:
            features = self.convolution(features, f"{layer}.conv_pw")
            features = self.add(activation, self.normalisation(features, next(norms)))
        features = self.convolution(features, f"{layer}.conv_dw", block.stride, groups=block.expanded)
        features = self.add(activation, self.normalisation(features, next(norms)))
        if block.excite:
            features = self.excitation(features, f"{layer}.se")
        features = self.convolution(features, f"{layer}.conv_pwl" if expands else f"{layer}.conv_pw")
        features = self.normalisation(features, next(norms))
        return self.add("Add", inputs, features) if block.stride == 1 and channels == block.channels else features


def onnx_model(stages: Sequence[Sequence[Block]], weights: Mapping[str, NDArray[Any]]) -> onnx.ModelProto:
    """Return the convolutional stages, without a classifier, for RGB images of any size."""
    graph = _Graph(weights)
    features = graph.add("HardSwish", graph.normalisation(graph.convolution("input", "conv_stem", stride=2), "bn1"))
    channels = STEM
    for stage_index, stage in enumerate(stages):
        for index, block in enumerate(stage):
            features = graph.bottleneck(features, channels, f"blocks.{stage_index}.{index}", block)
            channels = block.channels
    image = onnx.helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, ["batch", 3, "height", "width"])
    output = onnx.helper.make_tensor_value_info(features, onnx.TensorProto.FLOAT, ["batch", channels, None, None])
    whole = onnx.helper.make_graph(graph.nodes, "mobilenet", [image], [output], graph.tensors)
    return onnx.helper.make_model(whole, opset_imports=[onnx.helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
