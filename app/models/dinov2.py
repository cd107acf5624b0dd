"""DINOv2-small's published weights (Oquab et al. 2023, Apache 2.0): their source, and their blocks."""

import hashlib
import logging
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict
from safetensors.numpy import load_file

from ..arrays import Floats
from ..errors import ModelUnavailableError

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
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
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_CURE = (
    f"Download {FILE} from https://huggingface.co/{REPOSITORY} and set TEXTUREFIND_MODEL_DIR to its folder, "
    "or do without `robust` by setting TEXTUREFIND_DESCRIPTORS=classic."
)
_log = logging.getLogger(__name__)


class ModelSettings(BaseSettings):
    """Where the network's files are."""

    model_config = SettingsConfigDict(env_prefix="TEXTUREFIND_", env_ignore_empty=True)

    model_dir: Path | None = Field(None, description=f"A folder with DINOv2-small's {FILE}.")
    fit_dir: Path = Field(Path(__file__).with_name("values"), description="What `texturefind fit` wrote.")


def _download(folder: str | None = None) -> Path:
    from huggingface_hub import hf_hub_download  # slow to import, and needed once

    _log.info("Fetching %s (88 MB) from Hugging Face.", REPOSITORY)
    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, cache_dir=folder))
    except Exception as error:  # the hub's errors and its HTTP client's share no narrower base
        raise ModelUnavailableError(
            f"`robust` needs {REPOSITORY}, which cannot be fetched ({type(error).__name__}). {_CURE}"
        ) from error


def _read(path: Path) -> dict[str, Floats]:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ModelUnavailableError(f"Cannot read {path}: {error.strerror}. {_CURE}") from error
    if digest != _SHA256:
        raise ModelUnavailableError(
            f"{path} is damaged, or does not hold the weights of {REPOSITORY}. {_CURE}"
        )
    return load_file(path)


def published() -> dict[str, Floats]:
    """The published tensors, from the user's folder if one is named, else from Hugging Face."""
    if folder := ModelSettings().model_dir:
        return _read(folder / FILE)
    try:
        return _read(_download())
    except ModelUnavailableError:  # The hub's own cache may be damaged or read-only.
        with tempfile.TemporaryDirectory() as scratch:
            return _read(_download(scratch))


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


def _block(tensors: dict[str, Floats], index: int) -> dict[str, tuple[Floats, Floats]]:
    def pair(*names: str) -> tuple[Floats, Floats]:
        weight, bias = (
            np.concatenate([tensors[f"encoder.layer.{index}.{name}.{kind}"] for name in names])
            for kind in ("weight", "bias")
        )
        return weight.T, bias

    def after(norm: str, *names: str) -> tuple[Floats, Floats]:
        (gain, shift), (weight, bias) = pair(norm), pair(*names)
        return gain[:, None] * weight, shift @ weight + bias

    def before(scale: str, name: str) -> tuple[Floats, Floats]:
        gain, (weight, bias) = tensors[f"encoder.layer.{index}.{scale}.lambda1"], pair(name)
        return weight * gain, bias * gain

    return {
        "qkv": after("norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value"))),
        "proj": before("layer_scale1", "attention.output.dense"),
        "fc1": after("norm2", "mlp.fc1"),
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
        for name, (weight, bias) in _block(tensors, index).items():
            layers |= {f"{index}.{name}.weight": weight, f"{index}.{name}.bias": bias}
    return layers
