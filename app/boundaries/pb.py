"""pb: half-disc gradients of colour and texture, a fitted combiner, and contours closed into regions."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

from ..arrays import Floats, Pixels
from .cues import CHANNELS, Cues, measure
from .filters import smooth
from .layer import Layers
from .regions import contour_map

WEIGHTS = Path(__file__).with_name("combiner.onnx")

_WEAKEST = 0.04
"""Weaker contours only trace the noise between basins."""


def pb(pixels: Pixels, weights: Path = WEIGHTS) -> Layers:
    """The maps of an H×W×3 picture. Any threshold of its boundaries leaves closed regions."""
    height, width = pixels.shape[:2]
    cues, combined = combine(pixels, weights)
    contours = contour_map(combined)
    # The combiner can see the picture's frame, and so answers faintly even where there is nothing.
    yield "boundaries", contours * (contours >= (_WEAKEST if np.ptp(cues.colour, axis=(1, 2)).any() else 2))
    yield "combined", combined
    yield "textons", cues.textons[:height, :width]
    for scale, planes in (("fine", cues.fine), ("coarse", cues.coarse)):
        strongest = np.square(planes.reshape(len(CHANNELS), -1, *planes.shape[1:]).max(axis=1))
        for channel, plane in zip(CHANNELS, strongest, strict=True):
            enlarged = Image.fromarray(plane).resize(cues.textons.shape[::-1], Image.Resampling.BILINEAR)
            yield f"{channel}_gradient_{scale}", np.asarray(enlarged)[:height, :width].clip(0, 1)


def combine(pixels: Pixels, weights: Path = WEIGHTS) -> tuple[Cues, Floats]:
    """The cues of the picture padded to multiples of 16, and the H×W probability that a boundary is near."""
    height, width = pixels.shape[:2]
    cues = measure(np.pad(pixels, ((0, -height % 16), (0, -width % 16), (0, 0)), "symmetric"))
    inputs = {"colour": cues.colour[None], "fine": cues.fine[None], "coarse": cues.coarse[None]}
    odds = _combiner(weights).run(None, inputs)[0][0, 0, :height, :width]
    return cues, 1 / (1 + np.exp(-smooth(odds, 1).clip(-30, 30)))


@cache
def _combiner(weights: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The service's pool spreads pictures over the cores.
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
