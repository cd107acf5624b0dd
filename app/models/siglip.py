"""SigLIP (Zhai et al. 2023, Apache 2.0), which gives a picture and words about it vectors that lie close."""

import json
import logging
import threading
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession
from safetensors import safe_open
from threadpoolctl import threadpool_limits

from .. import caches, heaps
from ..arrays import Floats, Pixels, Values
from .adapted import open_session
from .optional import Download
from .published import WEIGHTS, Progress, Published
from .siglip_tokens import Tokeniser

VOCABULARY = "tokenizer.json"
SOURCE = Published(
    repository="google/siglip-base-patch16-224",
    revision="7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    licence="Apache 2.0",
    megabytes=815,
    digests={
        WEIGHTS: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
        VOCABULARY: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
    },
    setting="siglip_dir",
    descriptor="siglip",
    otherwise="take `siglip` out of the collection's descriptors",
)
SIDE = 224
PATCH = 16
WIDTH = 768
THINNED_AFTER = 7
"""After this many blocks, only half of the patches go on."""

_GRID = SIDE // PATCH
_GRAPH_VERSION = 1
"""Raise it when `siglip_towers` changes, so that prepared files are made again."""
_PARTS = ("vocabulary", "text", "image")
_loading_text = threading.Lock()
_log = logging.getLogger(__name__)


def _path(part: str) -> Path:
    return caches.cache_folder() / f"siglip-{SOURCE.revision[:12]}-{_GRAPH_VERSION}.{part}"


def _prepared(part: str, progress: Progress | None = None) -> bytes:
    """One of `_PARTS`. If it is not cached, all are made, so that none needs the internet later."""
    if all(_path(each).exists() for each in _PARTS) and (content := caches.load(_path(part))):
        return content
    from . import siglip_towers

    with SOURCE.file(VOCABULARY) as path:
        parts = {"vocabulary": path.read_bytes()}
    with SOURCE.file(WEIGHTS, progress) as path, safe_open(path, "numpy") as tensors, threadpool_limits(1):
        _log.info("Preparing SigLIP in %s.", caches.cache_folder())
        if progress:
            progress(1)
        parts["text"] = siglip_towers.text_tower(tensors.get_tensor)
        parts["image"] = siglip_towers.image_tower(tensors.get_tensor)
    if not all(caches.save(_path(name), content) for name, content in parts.items()):
        _log.warning(
            "%s is not writable, so every start is slow. Set TEXTUREFIND_CACHE_DIR.", caches.cache_folder()
        )
    return parts[part]


IMAGE_TOWER = Download(
    SOURCE,
    lambda progress: open_session(_prepared("image", progress)),
    lambda: all(_path(part).exists() for part in _PARTS),
)


def image_inputs(pixels: Pixels, *, thinned: bool = True) -> Values:
    """What the image tower takes, for 224×224 pixels.

    A texture repeats, so half of it does for late blocks.
    """
    tiles = (pixels.astype(np.float32) / 127.5 - 1).reshape(_GRID, PATCH, _GRID, PATCH, 3)
    kept = np.indices((_GRID, _GRID)).sum(0) % (2 if thinned else 1) == 0
    return {"patches": tiles.transpose(0, 2, 4, 1, 3).reshape(1, _GRID**2, -1), "kept": np.flatnonzero(kept)}


def run(tower: InferenceSession, inputs: Values) -> Floats:
    """A tower's 768 values, of length 1."""
    vector = tower.run(None, inputs)[0].ravel()
    return np.asarray(vector / np.linalg.norm(vector))


def of_picture(pixels: Pixels) -> Floats:
    """The vector of 224×224 pixels."""
    return run(IMAGE_TOWER.start().result(), image_inputs(pixels))


@cache
def _text_tower() -> tuple[Tokeniser, InferenceSession]:
    pieces = json.loads(_prepared("vocabulary"))["model"]["vocab"]
    tower = open_session(_prepared("text"))
    heaps.trim()
    return Tokeniser(pieces), tower


@lru_cache(1024)
def of_text(text: str) -> Floats:
    """The vector of some words. The text tower is loaded on the first call."""
    with _loading_text:
        tokens_of, tower = _text_tower()
    return run(tower, {"tokens": tokens_of(text)})
