"""A transformer as an ONNX graph, built straight from arrays."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from ..arrays import Floats
from . import dinov2
from .dinov2 import WIDTH

LARGEST_WEIGHT = 63
"""Without VNNI, x86 adds two products of a byte and a weight in 16 bits. 2·255·63 cannot overflow them."""
_FUSED = "com.microsoft"


def quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """An inputs×outputs matrix as 7-bit integers, and the step of each output."""
    steps = np.abs(weight).max(0).clip(1e-12) / LARGEST_WEIGHT
    return np.rint(weight / steps).astype(np.int8), steps


class Shape(NamedTuple):
    """What sets one transformer's blocks apart from another's."""

    width: int
    heads: int
    activation: str
    has_outliers: bool = False
    """Whether a few tokens' hidden values are so large that one 8-bit scale for all would lose the rest."""


class Graph:
    """Collects nodes. Values are passed around by name; an array becomes a constant."""

    def __init__(self, layers: dict[str, Floats], shape: Shape, integers: bool) -> None:
        self.shape = shape
        self.layers = layers
        self.integers = integers
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def _name(self, value: str | NDArray[Any]) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """One operator."""
        output = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, [*map(self._name, inputs)], [output], **attributes))
        return output

    def norm(self, tokens: str) -> str:
        """A layer norm whose gain and shift have been folded into the next layer."""
        return self.add("LayerNormalization", tokens, np.ones(self.shape.width, np.float32), epsilon=1e-6)

    def linear(self, tokens: str, layer: str, columns: slice = slice(None)) -> str:
        """A layer, or these of its outputs."""
        weight, bias = (self.layers[f"{layer}.{kind}"][..., columns] for kind in ("weight", "bias"))
        if self.integers:
            return self.add("DynamicQuantizeMatMul", tokens, *quantise(weight), "", bias, domain=_FUSED)
        return self.add("Add", self.add("MatMul", tokens, weight), bias)

    def perceptron(self, tokens: str, block: object) -> str:
        """The second half of a block."""
        hidden = self.add(
            self.shape.activation, self.linear(self.norm(tokens), f"{block}.fc1"), domain=_FUSED
        )
        if not (self.integers and self.shape.has_outliers):
            return self.add("Add", tokens, self.linear(hidden, f"{block}.fc2"))
        peaks = self.add(
            "Add", self.add("ReduceMax", self.add("Abs", hidden), axes=[-1]), np.array(1e-9, np.float32)
        )
        weight = quantise(self.layers[f"{block}.fc2.weight"])
        product = self.add("DynamicQuantizeMatMul", self.add("Div", hidden, peaks), *weight, domain=_FUSED)
        return self.add(
            "Add", tokens, self.add("Add", self.add("Mul", product, peaks), self.layers[f"{block}.fc2.bias"])
        )

    def blocks(self, tokens: str, count: int, thinned_after: int | None = None) -> Iterator[str]:
        """The normalised tokens after each block.

        Past `thinned_after`, only those in the input `kept` go on.
        """
        width, normed = self.shape.width, self.norm(tokens)
        for index in range(count):
            parts = (
                self.linear(normed, f"{index}.qkv", slice(at, at + width)) for at in (0, width, 2 * width)
            )
            attended = self.add("MultiHeadAttention", *parts, num_heads=self.shape.heads, domain=_FUSED)
            tokens = self.perceptron(self.add("Add", tokens, self.linear(attended, f"{index}.proj")), index)
            yield (normed := self.norm(tokens))
            if index + 1 == thinned_after:
                tokens, normed = (self.add("Gather", each, "kept", axis=1) for each in (tokens, normed))

    def model(
        self, title: str, floats: dict[str, list[int | None]], indices: Sequence[str], outputs: Sequence[str]
    ) -> bytes:
        """The finished file. Its inputs are `floats` of these shapes and lists of `indices`."""
        value = helper.make_tensor_value_info
        inputs = [value(name, TensorProto.FLOAT, shape) for name, shape in floats.items()]
        inputs += [value(name, TensorProto.INT64, [None]) for name in indices]
        results = [value(name, TensorProto.FLOAT, [1, None, self.shape.width]) for name in outputs]
        whole = helper.make_graph(self.nodes, title, inputs, results, self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString())


def build(layers: dict[str, Floats], *, integers: bool = True) -> bytes:
    """DINOv2, from `robust.inputs` to the normalised tokens at each of `dinov2.TAPS`, 1×tokens×384.

    `layers` is as `dinov2.folded` gives it for the published grid. Without `integers` it works in float32,
    for checks against the published network.
    """
    graph = Graph(layers, Shape(WIDTH, dinov2.HEADS, "Gelu"), integers)
    side = dinov2.PUBLISHED_GRID
    positions = graph.add("MatMul", "rows", layers["patch.bias"].reshape(side, side * WIDTH))
    positions = graph.add("MatMul", "columns", graph.add("Reshape", positions, np.array([-1, side, WIDTH])))
    positions = graph.add("Gather", graph.add("Reshape", positions, np.array([-1, WIDTH])), "shown")
    patches = graph.add("Add", graph.add("MatMul", "patches", layers["patch.weight"]), positions)
    tokens = graph.add("Concat", layers["class_token"][None], patches, axis=1)
    after = list(graph.blocks(tokens, max(dinov2.TAPS), dinov2.THINNED_AFTER))
    return graph.model(
        "robust",
        {"patches": [1, None, len(layers["patch.weight"])], "rows": [None, side], "columns": [None, side]},
        ["shown", "kept"],
        [after[tap - 1] for tap in dinov2.TAPS],
    )
