"""Fit `robust`: low-rank lora in DINOv2's linear layers, together with its head and the colour values."""

import random
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import dropout, gelu, layer_norm, linear, scaled_dot_product_attention

from ..arrays import Values
from ..features.fitted import colour, robust
from ..features.fitted.batches import standardise, unit
from ..models import adapted, dinov2
from . import contrast
from .contrast import Advance, random_matrix
from .simulator.shots import Shots, resized

_RANK = 8
_MATERIALS = 192
_SHOTS = 3
"""Each step takes this many shots of that many materials."""
_TEMPERATURE = 0.04
_KEEP = 15
"""The weight of staying near the published network's likenesses."""
_COLOUR_HIDDEN = 256


def stock_layers() -> Values:
    """The published weights, as tensors."""
    layers = dinov2.folded(dinov2.published(), robust.GRID, max(dinov2.TAPS))
    return {name: torch.as_tensor(array).contiguous() for name, array in layers.items()}


def pooled(pictures: Tensor, layers: Values) -> Tensor:
    """The head's input for a batch of pictures: PyTorch's twin of the ONNX graph that serves."""
    precision = torch.bfloat16 if pictures.is_cuda else torch.float32
    layers = {name: value.to(precision) for name, value in layers.items()}

    def apply(name: str, inputs: Tensor) -> Tensor:
        return linear(inputs, layers[f"{name}.weight"].T, layers[f"{name}.bias"])

    def norm(inputs: Tensor) -> Tensor:
        return layer_norm(inputs, (dinov2.WIDTH,), eps=1e-6)

    tokens = robust.patches(pictures).to(precision) @ layers["patch.weight"] + layers["patch.bias"]
    tokens = torch.cat([layers["class_token"].expand(len(tokens), 1, -1), tokens], 1)
    normed, taps = norm(tokens), []
    for block in range(max(dinov2.TAPS)):
        parts = apply(f"{block}.qkv", normed).unflatten(2, (3, dinov2.HEADS, -1)).unbind(2)
        attended = scaled_dot_product_attention(*(part.transpose(1, 2) for part in parts))
        tokens = tokens + apply(f"{block}.proj", attended.transpose(1, 2).flatten(2))
        tokens = tokens + apply(f"{block}.fc2", gelu(apply(f"{block}.fc1", norm(tokens))))
        normed = norm(tokens)
        if block + 1 in dinov2.TAPS:
            taps.append(robust.pool(normed.float(), torch))
        if block + 1 == dinov2.THINNED_AFTER:
            kept = torch.as_tensor(robust.kept_tokens(np.ones((robust.GRID, robust.GRID), np.bool_)))
            tokens, normed = tokens[:, kept], normed[:, kept]
    return torch.cat(taps, 1)


def _blank_lora(stock: Values) -> tuple[Values, Values]:
    """LoRA updates that change nothing yet, and the size of each output that they add to."""
    lora, sizes = {}, {}
    for name in (key.removesuffix(".weight") for key in stock if key.endswith(".weight")):
        weight = stock[f"{name}.weight"]
        lora[f"{name}.down"] = random_matrix(len(weight), _RANK)
        lora[f"{name}.up"] = torch.zeros(_RANK, weight.shape[1], requires_grad=True)
        sizes[f"{name}.up"] = weight.norm(dim=0)
    return lora, sizes


def fit_robust(shots: Shots, stock: Values, steps: int, advance: Advance) -> dict[str, Values]:
    """The parts `lora`, `robust` and `colour`.

    Three things are asked at once. The pattern values must tell patterns apart in whichever colourway. With
    the colour values they must tell colourways apart too, so colour learns what pattern leaves open. And
    they must keep the likenesses that the published network sees, which carry over to real photographs.
    """
    pictures, takes = shots.pictures.flatten(0, 2), shots.pictures.shape[2]
    materials = min(_MATERIALS, len(shots.pictures))
    hues = shots.measure(lambda batch: colour.statistics(batch, torch), colour.SIDE).flatten(0, 2)
    published = shots.measure(partial(pooled, layers=stock), robust.SIDE).flatten(0, 2)
    lora, sizes = _blank_lora(stock)
    head = contrast.scaling(published) | {"output": random_matrix(published.shape[-1], robust.HEAD_SIZE)}
    colours = contrast.scaling(hues) | {
        "hidden": random_matrix(hues.shape[1], _COLOUR_HIDDEN),
        "bias": torch.zeros(_COLOUR_HIDDEN, requires_grad=True),
        "output": random_matrix(_COLOUR_HIDDEN, colour.SIZE),
    }

    def scaled() -> Values:
        # Layer scales make some outputs far smaller than others. Each moves in proportion to its size.
        return lora | {name: lora[name] * size for name, size in sizes.items()}

    def objective() -> Tensor:
        taken, labels = contrast.draw(shots, materials, _SHOTS)
        batch = resized(pictures[taken], robust.SIDE).rot90(random.randrange(4), (2, 3))
        features = pooled(batch, adapted.merged(stock, scaled()))
        pattern = robust.head(head["mean"] + dropout(features - head["mean"], 0.1), head)
        whole = torch.cat([pattern * 0.7**0.5, colour.head(hues[taken], colours) * 0.3**0.5], 1)
        typical = standardise(published[taken], head).unflatten(0, (-1, _SHOTS)).mean(1)
        kept = unit(typical).repeat_interleave(_SHOTS, 0)
        return (
            0.7 * contrast.loss(pattern, labels, _TEMPERATURE)
            + contrast.loss(whole, shots.colourways()[taken // takes], _TEMPERATURE)
            + _KEEP * (pattern @ pattern.T - kept @ kept.T).square().mean()
        )

    contrast.minimise(objective, [(lora, 2e-3), (head, 1e-3), (colours, 1e-2)], steps, advance)
    return {"adapters": scaled(), "robust": head, "colour": colours}
