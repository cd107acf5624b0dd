"""Fit `robust`: low-rank adapters in DINOv2's linear layers, together with the head."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import dropout, gelu, layer_norm, linear, scaled_dot_product_attention

from app.features.fitted import robust, weights
from app.features.fitted.batches import Values
from app.fitting import contrast
from app.fitting.contrast import Advance, random_matrix
from app.fitting.shots import Shots, resized


@dataclass(frozen=True)
class Recipe:
    """How hard the network is pushed from its published weights."""

    rank: int = 8
    adapter_rate: float = 1e-3
    head_rate: float = 5e-4
    temperature: float = 0.07
    dropout: float = 0.1
    materials: int = 192
    """In each step, with three shots of each."""


def stock_layers() -> Values:
    """The published weights, as tensors."""
    layers = weights.folded(weights.published(), robust.GRID, max(robust.TAPS))
    return {name: torch.as_tensor(array).contiguous() for name, array in layers.items()}


def pooled(pictures: Tensor, layers: Values) -> Tensor:
    """The head's input for a batch of pictures: PyTorch's twin of the ONNX graph that serves."""
    precision = torch.bfloat16 if pictures.is_cuda else torch.float32
    layers = {name: value.to(precision) for name, value in layers.items()}

    def apply(name: str, inputs: Tensor) -> Tensor:
        return linear(inputs, layers[f"{name}.weight"].T, layers[f"{name}.bias"])

    def norm(inputs: Tensor) -> Tensor:
        return layer_norm(inputs, (weights.WIDTH,), eps=1e-6)

    tokens = robust.patches(pictures).to(precision) @ layers["patch.weight"] + layers["patch.bias"]
    tokens = torch.cat([layers["class_token"].expand(len(tokens), 1, -1), tokens], 1)
    normed, taps = norm(tokens), []
    for block in range(max(robust.TAPS)):
        parts = apply(f"{block}.attend", normed).unflatten(2, (3, weights.HEADS, -1)).unbind(2)
        attended = scaled_dot_product_attention(*(part.transpose(1, 2) for part in parts))
        tokens = tokens + apply(f"{block}.mix", attended.transpose(1, 2).flatten(2))
        tokens = tokens + apply(f"{block}.contract", gelu(apply(f"{block}.expand", norm(tokens))))
        normed = norm(tokens)
        if block + 1 in robust.TAPS:
            taps.append(robust.pool(normed.float(), torch))
    return torch.cat(taps, 1)


def fit_robust(
    shots: Shots, stock: Values, steps: int, advance: Advance, recipe: Recipe
) -> tuple[Values, Values]:
    """The adapters and the head that tell patterns apart, in whichever colourway."""
    pictures = shots.pictures.flatten(0, 2)
    adapters, sizes = {}, {}
    for name in [
        "patch",
        *(f"{block}.{layer}" for block in range(max(robust.TAPS)) for layer in weights.LAYERS),
    ]:
        weight = stock[f"{name}.weight"]
        adapters[f"{name}.down"] = random_matrix(len(weight), recipe.rank)
        adapters[f"{name}.up"] = torch.zeros(recipe.rank, weight.shape[1], requires_grad=True)
        # Layer scales make some outputs far smaller than others. Each moves in proportion to its size.
        sizes[f"{name}.up"] = weight.norm(dim=0)

    def scaled() -> Values:
        return adapters | {name: adapters[name] * size for name, size in sizes.items()}

    with torch.no_grad():
        sample = pictures[torch.randperm(len(pictures))[: 8 * recipe.materials]]
        features = pooled(resized(sample, robust.SIDE), stock)
    head = contrast.scaling(features) | {"output": random_matrix(features.shape[1], robust.SIZE, 0.3)}

    def objective() -> Tensor:
        taken, labels = contrast.draw(shots, recipe.materials, 3)
        batch = resized(pictures[taken], robust.SIDE)
        batch = torch.where(torch.rand(len(batch), 1, 1, 1) < 0.5, batch, batch.rot90(1, (2, 3)))
        features = pooled(batch, robust.adapted(stock, scaled()))
        features = head["mean"] + dropout(features - head["mean"], recipe.dropout)
        return contrast.loss(robust.head(features, head), labels, recipe.temperature)

    contrast.minimise(objective, [(adapters, recipe.adapter_rate), (head, recipe.head_rate)], steps, advance)
    return scaled(), head
