"""DINOv2-small's published weights (Oquab et al. 2023, Apache 2.0): their source, and their blocks."""

from functools import cache

import numpy as np
from safetensors.numpy import load_file

from ..arrays import Floats
from .folding import Layer, Tensors, named
from .published import WEIGHTS, Published

SOURCE = Published(
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    licence="Apache 2.0",
    megabytes=88,
    digests={WEIGHTS: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    setting="model_dir",
    descriptor="robust",
    otherwise="do without `robust` by setting TEXTUREFIND_DESCRIPTORS=classic",
)
PATCH = 14
WIDTH = 384
HEADS = 6
TAPS = (3, 6, 9, 12)
"""The head reads the tokens after this many blocks."""
THINNED_AFTER = 7
"""After this many blocks, only half of the patches go on."""
PUBLISHED_GRID = 37
"""The published position embeddings are for this many patches a side."""

_IMAGENET = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def published() -> dict[str, Floats]:
    """The published tensors."""
    with SOURCE.file(WEIGHTS) as path:
        return load_file(path)


@cache
def position_resampling(target: int) -> Floats:
    """target×37: Keys's cubic with a = −0.75 and no smoothing, as DINOv2 resizes its positions."""
    source = PUBLISHED_GRID
    centres = (np.arange(target) + 0.5) * source / target - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    gap = np.abs(taps - centres[:, None])
    shares = np.where(gap <= 1, (1.25 * gap - 2.25) * gap**2 + 1, -0.75 * (gap - 1) * (gap - 2) ** 2)
    matrix = np.zeros((target, source), np.float32)
    np.add.at(matrix, (np.arange(target)[:, None], taps.clip(0, source - 1)), shares)
    return matrix


def _block(tensors: dict[str, Floats], index: int) -> dict[str, Layer]:
    block = Tensors(tensors.__getitem__, f"encoder.layer.{index}")

    def before(scale: str, name: str) -> Layer:
        gain, (weight, bias) = tensors[f"{block.prefix}.{scale}.lambda1"], block.linear(name)
        return weight * gain, bias * gain

    attention = block.linear(*(f"attention.attention.{part}" for part in ("query", "key", "value")))
    return {
        "qkv": block.after("norm1", attention),
        "proj": before("layer_scale1", "attention.output.dense"),
        "fc1": block.after("norm2", block.linear("mlp.fc1")),
        "fc2": before("layer_scale2", "mlp.fc2"),
    }


def folded(tensors: dict[str, Floats], grid: int, blocks: int) -> dict[str, Floats]:
    """The first `blocks` blocks for grid×grid patches, as inputs×outputs matrices and biases.

    The gains of the layer norms and layer scales are folded into the neighbouring linear layers.
    """
    first, positions = np.split(tensors["embeddings.position_embeddings"][0], [1])
    resampling = position_resampling(grid)
    resized = resampling @ positions.T.reshape(WIDTH, PUBLISHED_GRID, PUBLISHED_GRID) @ resampling.T
    patches = "embeddings.patch_embeddings.projection"
    # `robust.patches` gives (pixel − 128) / 64, where the published network takes ImageNet's scaling.
    mean, deviation = np.repeat(_IMAGENET, PATCH * PATCH, axis=1)
    projection = tensors[f"{patches}.weight"].reshape(WIDTH, -1).T / deviation[:, None]
    layers = {
        "class_token": tensors["embeddings.cls_token"][0] + first,
        "patch.weight": 64 * projection,
        "patch.bias": resized.reshape(WIDTH, -1).T + tensors[f"{patches}.bias"] + (128 - mean) @ projection,
    }
    for index in range(blocks):
        layers |= named(index, _block(tensors, index))
    return layers
