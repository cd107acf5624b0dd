"""Varied crops of pictures and their boundaries, for fitting `pb`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage
from skimage.segmentation import find_boundaries

from ...arrays import Floats, Mask, Pixels
from ...boundaries.filters import brightness
from .collages import collage, irregular_parts

SIDE = 208
_SPREAD = 1.8
"""People's outlines differ by a pixel or two, so each line counts this far (σ, in pixels) to its sides."""


class Example(NamedTuple):
    """An H×W×3 picture, and how far each pixel deserves to be called a boundary, from 0 to 1."""

    pixels: Pixels
    target: Floats


def from_drawings(pixels: Pixels, drawings: Sequence[Mask]) -> Example:
    """Combine several people's H×W boundaries. One that half of them drew gets 0.75."""
    distances = np.array([ndimage.distance_transform_edt(~each) for each in drawings], np.float32)
    distances[[not each.any() for each in drawings]] = np.inf
    agreement = np.exp(-0.5 * (distances / _SPREAD) ** 2).mean(axis=0)
    return Example(pixels, 1 - (1 - agreement) ** 2)


def random_crop(example: Example, generator: np.random.Generator) -> Example:
    """A SIDE×SIDE crop at a random place, zoom and exposure; sometimes mirrored, turned or grey."""
    shape = np.array(example.target.shape[::-1])
    extent = np.minimum(SIDE * np.exp(generator.uniform(-0.3, 0.4) + generator.normal(0, 0.07, 2)), shape)
    corner = generator.random(2) * (shape - extent)
    box = (*corner.tolist(), *np.minimum(corner + extent, shape).tolist())
    pixels, target = (
        np.asarray(Image.fromarray(each).resize((SIDE, SIDE), Image.Resampling.BICUBIC, box))
        for each in example
    )
    if generator.random() < 0.5:
        pixels, target = pixels[:, ::-1], target[:, ::-1]
    turns = int(generator.integers(4)) if generator.random() < 0.5 else 0
    return Example(_recoloured(np.rot90(pixels, turns), generator), np.rot90(target, turns).clip(0, 1))


def random_collage(materials: Sequence[Sequence[Pixels]], generator: np.random.Generator) -> Example:
    """Two to four materials side by side. In some they share a mean colour, and only texture differs."""
    chosen = generator.permutation(len(materials))[: generator.integers(2, 5)].tolist()
    pictures = [materials[index][int(generator.integers(len(materials[index])))] for index in chosen]
    pictures = [_random_view(each, generator) for each in pictures]
    if generator.random() < 0.5:
        means = [each[::4, ::4].mean(axis=(0, 1), dtype=np.float32) for each in pictures]
        shifted = (each + (means[0] - mean) for each, mean in zip(pictures, means, strict=True))
        pictures = [each.clip(0, 255).astype(np.uint8) for each in shifted]
    parts = irregular_parts((SIDE, SIDE), len(pictures), generator)
    # In a photo, no border is as sharp as a cut between two arrays.
    soft = ImageFilter.GaussianBlur(max(0, generator.normal(0.3, 0.6)))
    pixels = np.asarray(Image.fromarray(collage(parts, pictures)).filter(soft))
    return from_drawings(_recoloured(pixels, generator, grey=0.3), [find_boundaries(parts, mode="inner")])


def _random_view(pixels: Pixels, generator: np.random.Generator) -> Pixels:
    picture = Image.fromarray(np.rot90(pixels, int(generator.integers(4))))
    side = min(picture.size) * generator.uniform(0.35, 1)
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC, (0, 0, side, side)))


def _recoloured(pixels: Pixels, generator: np.random.Generator, grey: float = 0.1) -> Pixels:
    gain = np.exp(generator.normal(0, 0.15) + generator.normal(0, 0.06, (3, 1)))
    curves = (255 * gain * np.linspace(0, 1, 256) ** np.exp(generator.normal(0, 0.2))).clip(0, 255)
    pixels = np.asarray(Image.fromarray(pixels).point(curves.round().ravel().tolist()))
    if generator.random() < grey:
        return np.dstack([(255 * brightness(pixels)).round().astype(np.uint8)] * 3)
    return pixels[..., generator.permutation(3)] if generator.random() < 0.15 else pixels
