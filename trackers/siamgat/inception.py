"""Inception-v3 up to `Mixed_6e` and without its second pooling, with torchvision's parameter names."""

from collections import OrderedDict
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-3
CHANNELS = 768
ROW, COLUMN = (1, 7), (7, 1)

Kernel = int | tuple[int, int]
Branches = Mapping[str, list[tuple[int, Kernel]]]


def _unit(inputs: int, outputs: int, kernel: Kernel, stride: int = 1, padded: bool = True) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, "same" if padded else 0, bias=False)
    return nn.Sequential(
        OrderedDict(conv=convolution, bn=nn.BatchNorm2d(outputs, EPSILON), relu=nn.ReLU(True))
    )


class Mixed(nn.Module):
    """`branches` lists each unit's outputs and kernel. Without `pooled` channels, it halves the grid."""

    def __init__(self, inputs: int, branches: Branches, pooled: int = 0) -> None:
        super().__init__()
        self.branches: list[list[str]] = []
        for branch, units in branches.items():
            names = [f"branch{branch}" + f"_{n + 1}" * (len(units) > 1) for n in range(len(units))]
            channels = inputs
            for name, (outputs, kernel) in zip(names, units, strict=True):
                halves = not pooled and name == names[-1]
                self.add_module(name, _unit(channels, outputs, kernel, 2 if halves else 1, not halves))
                channels = outputs
            self.branches.append(names)
        self.branch_pool = _unit(inputs, pooled, 1) if pooled else None

    def forward(self, maps: Tensor) -> Tensor:
        outputs = []
        for names in self.branches:
            outputs.append(maps)
            for name in names:
                outputs[-1] = self.get_submodule(name)(outputs[-1])
        if self.branch_pool is None:
            return torch.cat([*outputs, functional.max_pool2d(maps, 3, 2)], 1)
        return torch.cat([*outputs, self.branch_pool(functional.avg_pool2d(maps, 3, 1, 1))], 1)


def inception() -> nn.Sequential:
    layers = OrderedDict[str, nn.Module](
        Conv2d_1a_3x3=_unit(3, 32, 3, 2, padded=False),
        Conv2d_2a_3x3=_unit(32, 32, 3, padded=False),
        Conv2d_2b_3x3=_unit(32, 64, 3),
        pool=nn.MaxPool2d(3, 2),
        Conv2d_3b_1x1=_unit(64, 80, 1),
        Conv2d_4a_3x3=_unit(80, 192, 3, padded=False),
    )
    double: Branches = {"3x3dbl": [(64, 1), (96, 3), (96, 3)]}
    for letter, inputs, pooled in (("b", 192, 32), ("c", 256, 64), ("d", 288, 64)):
        branches: Branches = {"1x1": [(64, 1)], "5x5": [(48, 1), (64, 5)], **double}
        layers[f"Mixed_5{letter}"] = Mixed(inputs, branches, pooled)
    layers["Mixed_6a"] = Mixed(288, {"3x3": [(384, 3)], **double})
    for letter, width in zip("bcde", (128, 160, 160, 192), strict=True):
        branches = {
            "1x1": [(192, 1)],
            "7x7": [(width, 1), (width, ROW), (192, COLUMN)],
            "7x7dbl": [(width, 1), (width, COLUMN), (width, ROW), (width, COLUMN), (192, ROW)],
        }
        layers[f"Mixed_6{letter}"] = Mixed(CHANNELS, branches, 192)
    return nn.Sequential(layers)
