"""ResNet up to its third stage, with torchvision's parameter names."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

IMAGENET_MEAN = 0.485, 0.456, 0.406
IMAGENET_DEVIATION = 0.229, 0.224, 0.225
BLOCKS = {18: (2, 2, 2), 50: (3, 4, 6)}


class Block(nn.Module):
    """A residual block. Stride and dilation act on its first 3×3 convolution."""

    def __init__(self, inputs: int, width: int, bottleneck: bool, stride: int = 1, dilation: int = 1) -> None:
        super().__init__()
        self.outputs = 4 * width if bottleneck else width
        if bottleneck:
            convolutions = [
                nn.Conv2d(inputs, width, 1, bias=False),
                nn.Conv2d(width, width, 3, stride, dilation, dilation, bias=False),
                nn.Conv2d(width, self.outputs, 1, bias=False),
            ]
        else:
            convolutions = [
                nn.Conv2d(inputs, width, 3, stride, dilation, dilation, bias=False),
                nn.Conv2d(width, width, 3, padding=1, bias=False),
            ]
        self.depth = len(convolutions)
        for number, convolution in enumerate(convolutions, 1):
            self.add_module(f"conv{number}", convolution)
            self.add_module(f"bn{number}", nn.BatchNorm2d(convolution.out_channels))
        self.downsample = nn.Sequential()
        if stride != 1 or inputs != self.outputs:
            self.downsample.extend(
                [nn.Conv2d(inputs, self.outputs, 1, stride, bias=False), nn.BatchNorm2d(self.outputs)]
            )

    def forward(self, maps: Tensor) -> Tensor:
        shortcut = self.downsample(maps)
        for number in range(1, self.depth + 1):
            maps = getattr(self, f"bn{number}")(getattr(self, f"conv{number}")(maps))
            maps = (maps.add_(shortcut) if number == self.depth else maps).relu_()
        return maps


class ResNet(nn.Module):
    """With `dilated`, the third stage keeps stride 8 and its first block is dilated, as in TransT."""

    def __init__(self, depth: int, dilated: bool = False) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        channels, stages = 64, []
        openings = (1, 1), (2, 1), (1, 2) if dilated else (2, 1)
        for width, count, opening in zip((64, 128, 256), BLOCKS[depth], openings, strict=True):
            first = Block(channels, width, depth >= 50, *opening)
            channels = first.outputs
            stages.append(
                nn.Sequential(first, *(Block(channels, width, depth >= 50) for _ in range(count - 1)))
            )
        self.layer1, self.layer2, self.layer3 = stages

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The three stages' N×C×h×w maps for N×H×W×3 uint8 RGB pictures."""
        mean, deviation = torch.tensor([IMAGENET_MEAN, IMAGENET_DEVIATION], device=pictures.device)
        maps = ((pictures / 255 - mean) / deviation).permute(0, 3, 1, 2).to(self.conv1.weight.dtype)
        first = self.layer1(functional.max_pool2d(self.bn1(self.conv1(maps)), 3, 2, 1).relu_())
        second = self.layer2(first)
        return first, second, self.layer3(second)


def for_inference(network: nn.Module, device: torch.device, dtype: torch.dtype) -> None:
    """Freeze a network in place, folding each batch norm into the convolution registered just before it."""
    network.eval().requires_grad_(False)
    for parent in list(network.modules()):
        children = list(parent.named_children())
        for (name, layer), (norm_name, norm) in pairwise(children):
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, name, fuse_conv_bn_eval(layer, norm, isinstance(layer, nn.ConvTranspose2d)))
                setattr(parent, norm_name, nn.Identity())
    network.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
