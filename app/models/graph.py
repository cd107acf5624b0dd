"""A vision transformer's blocks as an ONNX graph, built straight from arrays."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from ..arrays import Floats
from . import dinov2
from .dinov2 import HEADS, WIDTH

LARGEST_WEIGHT = 63
"""Without VNNI, x86 adds two products of a byte and a weight in 16 bits. 2·255·63 cannot overflow them."""
_FUSED = "com.microsoft"


def quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """An inputs×outputs matrix as 7-bit integers, and the step of each output."""
    steps = np.abs(weight).max(0).clip(1e-12) / LARGEST_WEIGHT
    return np.rint(weight / steps).astype(np.int8), steps


class _Graph:
    """Collects nodes. Values are passed around by name; an array becomes a constant."""

    def __init__(self, layers: dict[str, Floats], integers: bool) -> None:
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
        output = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, [*map(self._name, inputs)], [output], **attributes))
        return output

    def norm(self, tokens: str) -> str:
        return self.add("LayerNormalization", tokens, np.ones(WIDTH, np.float32), epsilon=1e-6)

    def linear(self, tokens: str, layer: str, columns: slice = slice(None)) -> str:
        weight, bias = (self.layers[f"{layer}.{kind}"][..., columns] for kind in ("weight", "bias"))
        if self.integers:
            return self.add("DynamicQuantizeMatMul", tokens, *quantise(weight), "", bias, domain=_FUSED)
        return self.add("Add", self.add("MatMul", tokens, weight), bias)

    def block(self, tokens: str, normed: str, index: int) -> str:
        parts = (self.linear(normed, f"{index}.qkv", slice(at, at + WIDTH)) for at in (0, WIDTH, 2 * WIDTH))
        attended = self.add("MultiHeadAttention", *parts, num_heads=HEADS, domain=_FUSED)
        tokens = self.add("Add", tokens, self.linear(attended, f"{index}.proj"))
        hidden = self.add("Gelu", self.linear(self.norm(tokens), f"{index}.fc1"), domain=_FUSED)
        return self.add("Add", tokens, self.linear(hidden, f"{index}.fc2"))


def build(layers: dict[str, Floats], *, integers: bool = True) -> bytes:
    """A model from `robust.inputs` to the normalised tokens at each of `dinov2.TAPS`, 1×tokens×384.

    `layers` is as `weights.folded` gives it for the published grid. Without `integers` it works in float32,
    for checks against the published network.
    """
    graph = _Graph(layers, integers)
    side = dinov2.PUBLISHED_GRID
    positions = graph.add("MatMul", "rows", layers["patch.bias"].reshape(side, side * WIDTH))
    positions = graph.add("MatMul", "columns", graph.add("Reshape", positions, np.array([-1, side, WIDTH])))
    positions = graph.add("Gather", graph.add("Reshape", positions, np.array([-1, WIDTH])), "shown")
    patches = graph.add("Add", graph.add("MatMul", "patches", layers["patch.weight"]), positions)
    tokens = graph.add("Concat", layers["class_token"][None], patches, axis=1)
    normed, taps = graph.norm(tokens), []
    for block in range(max(dinov2.TAPS)):
        tokens = graph.block(tokens, normed, block)
        normed = graph.norm(tokens)
        if block + 1 in dinov2.TAPS:
            taps.append(helper.make_tensor_value_info(normed, TensorProto.FLOAT, [1, None, WIDTH]))
        if block + 1 == dinov2.THINNED_AFTER:
            tokens, normed = (graph.add("Gather", each, "kept", axis=1) for each in (tokens, normed))
    inputs = [
        helper.make_tensor_value_info("patches", TensorProto.FLOAT, [1, None, len(layers["patch.weight"])]),
        *(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, side])
            for name in ("rows", "columns")
        ),
        *(helper.make_tensor_value_info(name, TensorProto.INT64, [None]) for name in ("shown", "kept")),
    ]
    whole = helper.make_graph(graph.nodes, "robust", inputs, taps, graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return bytes(helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString())
