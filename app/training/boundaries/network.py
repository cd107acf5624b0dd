"""The small U-net that combines `pb`'s cues. Only fitting imports this; the service runs its ONNX export."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Block(nn.Module):  # type: ignore[misc]
    """Convolution, batch norm and ReLU. The weights are kept as a matrix, which the Muon optimiser needs."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.side, self.stride = side, stride
        self.weight = nn.Parameter(torch.randn(outputs, side * side * inputs) / (side * inputs**0.5))
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, planes: Tensor) -> Tensor:
        weight = self.weight.view(len(self.weight), self.side, self.side, -1).permute(0, 3, 1, 2)
        planes = self.norm(functional.conv2d(planes, weight, None, self.stride, (self.side - 1) // 2))
        return functional.relu(planes, inplace=True)


class Combiner(nn.Module):  # type: ignore[misc]
    """Cues in, log-odds of a boundary at each pixel out. Sides must be multiples of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.colour, self.fine, self.coarse = Block(3, 16, 4, 2), Block(32, 16, 1), Block(64, 32, 1)
        self.at_half = Block(16, 16)
        self.to_quarter, self.at_quarter = Block(16, 32, stride=2), Block(32, 32)
        self.at_eighth = nn.Sequential(Block(32, 48, stride=2), Block(48, 48))
        self.at_sixteenth = nn.Sequential(Block(48, 48, stride=2), Block(48, 48), Block(48, 48))
        self.up_eighth = nn.Sequential(Block(48, 48), Block(48, 32, 1))
        self.up_quarter = nn.Sequential(Block(32, 32), Block(32, 16, 1))
        self.up_half = Block(16, 16)
        self.head = nn.Conv2d(16, 4, 1)
        nn.init.constant_(self.head.bias, -2.5)

    def forward(self, colour: Tensor, fine: Tensor, coarse: Tensor) -> Tensor:
        half = self.at_half(self.colour(colour) + self.fine(fine))
        quarter = self.at_quarter(self.to_quarter(half) + self.coarse(coarse))
        eighth = self.at_eighth(quarter)
        eighth = self.up_eighth(eighth + _doubled(self.at_sixteenth(eighth)))
        quarter = self.up_quarter(quarter + _doubled(eighth))
        return functional.pixel_shuffle(self.head(self.up_half(half + _doubled(quarter))), 2)


def _doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2)
