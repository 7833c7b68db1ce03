"""MobileNetV3 in PyTorch, with the parameter names of timm's checkpoints."""

from __future__ import annotations

from collections.abc import Sequence

from torch import Tensor, nn

from mpt_ros.models.mobilenet import STEM, Block


class SqueezeExcite(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        squeezed = int(channels / 4 + 4) // 8 * 8
        if squeezed < 0.9 * channels / 4:
            squeezed += 8
        self.conv_reduce = nn.Conv2d(channels, squeezed, 1)
        self.conv_expand = nn.Conv2d(squeezed, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        gate = self.conv_expand(self.conv_reduce(features.mean((2, 3), keepdim=True)).relu())
        return features * nn.functional.hardsigmoid(gate)


class Bottleneck(nn.Module):
    """An inverted residual. A block that doesn't expand has no first convolution."""

    def __init__(self, inputs: int, block: Block) -> None:
        super().__init__()
        wide = block.expanded
        activation = nn.Hardswish if block.hard_swish else nn.ReLU
        depthwise = nn.Conv2d(wide, wide, block.kernel, block.stride, block.kernel // 2, groups=wide, bias=False)
        expands = wide != inputs
        if expands:
            self.conv_pw = nn.Conv2d(inputs, wide, 1, bias=False)
            self.bn1 = nn.BatchNorm2d(wide)
            self.act_pw = activation()
        self.conv_dw = depthwise
        self.add_module("bn2" if expands else "bn1", nn.BatchNorm2d(wide))
        self.act_dw = activation()
        if block.excite:
            self.se = SqueezeExcite(wide)
        self.add_module("conv_pwl" if expands else "conv_pw", nn.Conv2d(wide, block.channels, 1, bias=False))
        self.add_module("bn3" if expands else "bn2", nn.BatchNorm2d(block.channels))
        self.residual = block.stride == 1 and inputs == block.channels

    def forward(self, features: Tensor) -> Tensor:
        result = features
        for layer in self.children():
            result = layer(result)
        return features + result if self.residual else result


class MobileNet(nn.Module):
    """The convolutional stages, without a classifier."""

    def __init__(self, stages: Sequence[Sequence[Block]], inputs: int = 3) -> None:
        super().__init__()
        self.conv_stem = nn.Conv2d(inputs, STEM, 3, 2, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(STEM)
        self.blocks = nn.Sequential()
        self.channels = STEM
        for stage in stages:
            layers = nn.Sequential()
            for block in stage:
                layers.append(Bottleneck(self.channels, block))
                self.channels = block.channels
            self.blocks.append(layers)

    def forward(self, images: Tensor) -> Tensor:
        return self.blocks(nn.functional.hardswish(self.bn1(self.conv_stem(images))))
