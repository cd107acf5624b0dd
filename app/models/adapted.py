"""DINOv2 with the fit's LoRA updates: prepared once on each host, and run by ONNX Runtime."""

import hashlib
import logging
import threading
from functools import cache
from pathlib import Path

import onnxruntime
from threadpoolctl import threadpool_limits

from .. import caches
from ..arrays import Floats, Values
from . import dinov2, fit_files
from .dinov2 import TAPS, THINNED_AFTER

_GRAPH_VERSION = 3
"""Raise it when `graph.build` changes, so that prepared files are made again."""
_FIRST_NAMES = {"attend": "qkv", "mix": "proj", "expand": "fc1", "contract": "fc2"}
"""What the layers are called in fits that were saved before 0.4."""
_loading = threading.Lock()
_log = logging.getLogger(__name__)


def lora(fit: Path | None = None) -> Values:
    """A fit's LoRA matrices, named after the layers that they update."""
    stored = fit_files.load("adapters", fit).items()
    return {
        ".".join(_FIRST_NAMES.get(part, part) for part in name.split(".")): array for name, array in stored
    }


def layers(fit: Path | None = None) -> dict[str, Floats]:
    """The published weights with a fit's LoRA updates merged in; by default, those of the fit in use."""
    stock = dinov2.folded(dinov2.published(), dinov2.PUBLISHED_GRID, max(TAPS))
    return merged(stock, lora(fit))


def cached_path() -> Path:
    """Where the prepared network of the fit in use is kept."""
    recipe = (
        _GRAPH_VERSION,
        dinov2.SOURCE.revision,
        TAPS,
        THINNED_AFTER,
        fit_files.fingerprint("adapters"),
    )
    return caches.cache_folder() / f"robust-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}.onnx"


def prepare() -> bytes:
    """The prepared network.

    Only if the cache lacks a sound one are the published weights read, or fetched.
    """
    if model := caches.load(path := cached_path()):
        return model
    from . import graph

    _log.info("Preparing the network in %s.", path.parent)
    with threadpool_limits(1):  # More threads would add in another order, and round a few weights otherwise.
        model = graph.build(layers())
    if not caches.save(path, model):
        _log.warning("%s is not writable, so every start is slow. Set TEXTUREFIND_CACHE_DIR.", path.parent)
    return model


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    """A session that any number of threads may run at once, each on its own thread alone."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def _session() -> onnxruntime.InferenceSession:
    return open_session(prepare())


def run(inputs: Values, session: onnxruntime.InferenceSession | None = None) -> list[Floats]:
    """The normalised tokens at each of `TAPS`. `session` stands in for the network of the fit in use."""
    with _loading:
        session = session or _session()
    return list(session.run(None, inputs))


def merged(layers: Values, lora: Values) -> Values:
    """The layers with each LoRA update (Hu et al. 2022) added to its weights."""
    names = [name.removesuffix(".down") for name in lora if name.endswith(".down")]
    return layers | {
        f"{name}.weight": layers[f"{name}.weight"] + lora[f"{name}.down"] @ lora[f"{name}.up"]
        for name in names
    }
