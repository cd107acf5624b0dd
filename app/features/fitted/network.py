"""The adapted network, prepared once on each host and run by ONNX Runtime."""

import hashlib
import logging
import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from PIL import Image

from app import caches
from app.arrays import Floats
from app.features.fitted import fit_files, robust, weights
from app.features.picture import Picture

_GRAPH_VERSION = 2
"""Raise it when `graph.build` changes, so that prepared files are made again."""
_loading = threading.Lock()
_log = logging.getLogger(__name__)


def layers(fit: Path | None = None) -> dict[str, Floats]:
    """The published weights with a fit's adapters merged in; by default, those of the fit in use."""
    stock = weights.folded(weights.published(), weights.PUBLISHED_GRID, max(robust.TAPS))
    return robust.adapted(stock, fit_files.load("adapters", fit))


def cached_path() -> Path:
    """Where the prepared network of the fit in use is kept."""
    recipe = (
        _GRAPH_VERSION,
        weights.REVISION,
        robust.TAPS,
        robust.THINNED_AFTER,
        fit_files.fingerprint("adapters"),
    )
    return caches.cache_folder() / f"robust-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}.onnx"


def prepare() -> bytes:
    """The prepared network.

    Only if the cache lacks a sound one are the published weights read, or fetched.
    """
    if model := caches.load(path := cached_path()):
        return model
    from app.features.fitted import graph  # onnx is slow to import, and needed once

    _log.info("Preparing the network in %s.", path.parent)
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


class Look(NamedTuple):
    """What the network made of a picture."""

    grid: tuple[int, int]
    """Rows and columns of patches."""
    taps: list[Floats]
    """The normalised tokens at each tap, 1×tokens×384. The class token comes first."""


def look(picture: Picture, session: onnxruntime.InferenceSession | None = None) -> Look:
    """Run the network on the patches that a picture shows, or else on all of it, as about 196 patches.

    `session` stands in for the network of the fit that is in use.
    """
    with _loading:
        session = session or _session()
    pixels = picture.pixels
    if picture.shown is None:
        rows, columns = robust.grid_for(*pixels.shape[1::-1])
        size = columns * weights.PATCH, rows * weights.PATCH
        pixels = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC))
    inputs = robust.inputs(pixels.transpose(2, 0, 1).astype(np.float32), picture.shown)
    return Look((len(inputs["rows"]), len(inputs["columns"])), list(session.run(None, inputs)))
