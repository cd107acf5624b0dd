"""Build SigLIP's image tower and text tower from its published tensors."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from .folding import Layer, Tensors, named
from .graph import Graph, Shape
from .siglip import PATCH, THINNED_AFTER, WIDTH

_SHAPE = Shape(WIDTH, 12, "FastGelu", has_outliers=True)
_BLOCKS = 12
Read = Callable[[str], Floats]


def _blocks(read: Read, tower: str) -> dict[str, Floats]:
    layers: dict[str, Floats] = {}
    for index in range(_BLOCKS):
        block = Tensors(read, f"{tower}.encoder.layers.{index}")
        attention = block.after("layer_norm1", block.linear(*(f"self_attn.{part}_proj" for part in "qkv")))
        layers |= named(
            index,
            {"qkv": attention, "proj": block.linear("self_attn.out_proj")}
            | _perceptron(block, "layer_norm2"),
        )
    return layers


def _perceptron(block: Tensors, norm: str) -> dict[str, Layer]:
    return {"fc1": block.after(norm, block.linear("mlp.fc1")), "fc2": block.linear("mlp.fc2")}


def image_tower(read: Read, *, integers: bool = True) -> bytes:
    """A model from `siglip.image_inputs` to 1×1×768. Without `integers` it works in float32, for checks."""
    graph = Graph(_blocks(read, "vision_model"), _SHAPE, integers)
    embeddings = "vision_model.embeddings"
    patches = graph.add(
        "MatMul", "patches", read(f"{embeddings}.patch_embedding.weight").reshape(WIDTH, -1).T
    )
    positions = read(f"{embeddings}.position_embedding.weight") + read(f"{embeddings}.patch_embedding.bias")
    *_, tokens = graph.blocks(graph.add("Add", patches, positions), _BLOCKS, THINNED_AFTER)
    graph.integers = False  # One token costs little.
    return graph.model(
        "siglip", {"patches": [1, None, 3 * PATCH**2]}, ["kept"], [_pooled(graph, read, tokens)]
    )


def _pooled(graph: Graph, read: Read, tokens: str) -> str:
    """Attention with one learnt query. That is folded into the keys, and values are made after pooling."""
    tower, head = Tensors(read, "vision_model"), Tensors(read, "vision_model.head")
    weights, biases = (
        np.split(read(f"{head.prefix}.attention.in_proj_{kind}"), 3) for kind in ("weight", "bias")
    )
    query = (read(f"{head.prefix}.probe")[0, 0] @ weights[0].T + biases[0]).reshape(_SHAPE.heads, -1)
    (keys, _), (values, bias) = (tower.after("post_layernorm", (weights[at].T, biases[at])) for at in (1, 2))
    probes = (keys.reshape(WIDTH, *query.shape) * query).sum(-1) / query.shape[1] ** 0.5
    shares = graph.add("Softmax", graph.add("Transpose", graph.add("MatMul", tokens, probes), perm=[2, 0, 1]))
    heads = graph.add(
        "MatMul", graph.add("MatMul", shares, tokens), values.reshape(WIDTH, *query.shape).swapaxes(0, 1)
    )
    attended = graph.add("Add", graph.add("Reshape", heads, np.array([1, 1, WIDTH])), bias)
    graph.layers |= named(
        "head", {"proj": head.linear("attention.out_proj")} | _perceptron(head, "layernorm")
    )
    return graph.perceptron(graph.linear(attended, "head.proj"), "head")


def text_tower(read: Read, *, integers: bool = True) -> bytes:
    """A model from 64 `tokens` to 1×1×768. Without `integers` it works in float32, for checks."""
    graph, tower = Graph(_blocks(read, "text_model"), _SHAPE, integers), Tensors(read, "text_model")
    table = read("text_model.embeddings.token_embedding.weight")
    embedded = graph.add("Gather", table.astype(np.float16) if integers else table, "tokens")
    positions = read("text_model.embeddings.position_embedding.weight")[None]
    *_, tokens = graph.blocks(
        graph.add("Add", graph.add("CastLike", embedded, np.zeros(1, np.float32)), positions), _BLOCKS
    )
    graph.integers = False
    graph.layers |= named("head", {"out": tower.after("final_layer_norm", tower.linear("head"))})
    return graph.model(
        "siglip",
        {},
        ["tokens"],
        [graph.linear(graph.add("Gather", tokens, np.array([-1]), axis=1), "head.out")],
    )
