"""Read a published transformer's linear layers, as inputs×outputs matrices with their biases."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Floats

Layer = tuple[Floats, Floats]


class Tensors(NamedTuple):
    """The tensors whose names begin with `prefix`."""

    read: Callable[[str], Floats]
    prefix: str

    def linear(self, *names: str) -> Layer:
        """These layers, side by side."""
        weight, bias = (
            np.concatenate([self.read(f"{self.prefix}.{name}.{kind}") for name in names])
            for kind in ("weight", "bias")
        )
        return weight.T, bias

    def after(self, norm: str, layer: Layer) -> Layer:
        """A layer with the gain and shift of the layer norm before it folded in."""
        (gain, shift), (weight, bias) = self.linear(norm), layer
        return gain[:, None] * weight, shift @ weight + bias


def named(prefix: object, layers: Mapping[str, Layer]) -> dict[str, Floats]:
    """Layers under the names that `graph.Graph` reads."""
    return {
        f"{prefix}.{name}.{kind}": array
        for name, layer in layers.items()
        for kind, array in zip(("weight", "bias"), layer, strict=True)
    }
