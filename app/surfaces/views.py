"""Pictures of a surface, as descriptors take them."""

import math
from functools import cache

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from ..arrays import Floats, Mask, Pixels
from ..features.fitted import robust
from ..features.picture import SMALLEST_SIDE, WORKING_AREA, Picture
from ..imaging.resize import OVERSAMPLING, fitted_size
from ..models.dinov2 import PATCH
from .shapes import inner_box
from .surface import Box, Surface

PATCHES = robust.GRID**2
_INNER_SIDE = 224
_LONGEST = 2.25
"""A rectangle that is more times as long as wide is cut into strips, and these are stacked."""


def cut_out(image: Image.Image, box: Box, size: tuple[int, int] | None = None) -> Pixels:
    """The pixels within `box`: resampled to `size`, or else reduced to the descriptors' working area."""
    left, top, right, bottom = box[0], box[1], min(box[2], image.width), min(box[3], image.height)
    size = size or fitted_size((right - left, bottom - top), WORKING_AREA)
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom), OVERSAMPLING))


def masked(
    image: Image.Image,
    surface: Surface,
    *,
    patches: int = PATCHES,
    zoom: float = 1,
    stretch: float = 1,
    nearest: bool = False,
) -> Picture:
    """A surface of any shape as about `patches` patches, for the network. It sees nothing else.

    `zoom` enlarges it, so that only its middle fits, or with `nearest` its lowest part, which on a floor is
    nearest to the camera. `stretch` makes it taller, which undoes the foreshortening of such a floor.
    """
    box, core = _bounded(surface, surface.core)
    grid = robust.grid_for(box[2] - box[0], (box[3] - box[1]) * stretch, patches * zoom**2 / core.mean())
    cover = np.asarray(Image.fromarray(core.astype(np.float32)).resize(grid[::-1], Image.Resampling.BOX))
    shown = cover >= min(0.5, cover.max())
    if zoom > 1:
        shown = _window(shown, patches, 1 if nearest else 0.5)
    box, shown = _bounded(Surface(box, shown, shown), shown)
    if not robust.chequerboard(shown.shape)[shown].any():
        shown = np.ones_like(shown)
    return Picture(cut_out(image, box, (shown.shape[1] * PATCH, shown.shape[0] * PATCH)), shown=shown)


def filled(view: Picture) -> Picture:
    """A `masked` view as a rectangle, with reflections of the surface in place of all else."""
    if view.shown is None or view.shown.all():
        return folded(view.pixels)
    return folded(_mirrored(view.pixels, np.kron(view.shown, np.ones((PATCH, PATCH), np.bool_))))


def inner(image: Image.Image, surface: Surface) -> Picture:
    """The largest rectangle within a surface, drawn to a square."""
    return Picture(cut_out(image, surface.box_of(*inner_box(surface.core)), (_INNER_SIDE, _INNER_SIDE)))


def turned(view: Picture) -> Picture:
    """A `masked` view, a quarter turn round."""
    return Picture(np.rot90(view.pixels), shown=None if view.shown is None else np.rot90(view.shown))


def rectangle(image: Image.Image, surface: Surface) -> Picture:
    """A surface for the descriptors that take only rectangles: mirrored out to its box, and `folded`."""
    box, core = _bounded(surface, surface.core)
    pixels = cut_out(image, box)
    if not core.all():
        inside = Image.fromarray(core).resize(pixels.shape[1::-1], Image.Resampling.NEAREST)
        pixels = _mirrored(pixels, np.asarray(inside))
    return folded(pixels)


def folded(pixels: Pixels) -> Picture:
    """A long rectangle cut into strips and stacked, since `classic` looks only at the central square."""
    long_axis = int(np.argmax(pixels.shape[:2]))
    if (proportion := pixels.shape[long_axis] / pixels.shape[1 - long_axis]) > _LONGEST:
        count = round(math.sqrt(proportion))
        pixels = pixels.take(np.arange(pixels.shape[long_axis] // count * count), long_axis)
        strips = np.split(pixels, count, long_axis)
        pixels = np.concatenate(
            [np.flip(strip, 1 - long_axis) if at % 2 else strip for at, strip in enumerate(strips)],
            1 - long_axis,
        )
    if min(pixels.shape[:2]) < SMALLEST_SIDE:
        pixels = np.asarray(ImageOps.cover(Image.fromarray(pixels), (SMALLEST_SIDE, SMALLEST_SIDE)))
    return Picture(pixels)


def laid(image: Image.Image, surface: Surface) -> Picture:
    """A surface cut into planks along its grain, laid as a floor, and seen askew from across a room."""
    box = surface.box_of(*inner_box(surface.core))
    swatch = cut_out(image, box, fitted_size((max(2, box[2] - box[0]), max(2, box[3] - box[1])), 160 * 160))
    down, across = (np.abs(np.diff(swatch[..., 1].astype(np.int16), axis=axis)).mean() for axis in (0, 1))
    swatch = np.rot90(swatch) if across > down else swatch
    u, v, tone = _floor(2 * robust.SIDE)
    rows, columns = (
        (np.abs((axis * swatch.shape[1] / length + 1) % 2 - 1) * (length - 0.01)).astype(np.intp)
        for axis, length in zip((v, u), swatch.shape, strict=False)
    )
    floor = (swatch[rows, columns] * tone[..., None]).clip(0, 255).astype(np.uint8)
    return Picture(np.asarray(Image.fromarray(floor).reduce(2)))


@cache
def _floor(side: int) -> tuple[Floats, Floats, Floats]:
    """For each pixel of the floor: its place in the swatch, in widths of that, and its plank's brightness."""
    down, across = np.indices((side, side)) / side - 0.5
    places = 2.5 * (across + 2j * down) / (1 + 0.4 * down) * np.exp(0.9j) + (0.5 + 0.5j)
    row, aside = np.divmod(places.imag, 0.4)
    plank, along = np.divmod(places.real + 0.74 * row, 2)
    # Irrational steps give each plank its own cut and tone, the same on every machine.
    cut_u, cut_v, tone = (
        (row * first + plank * second) % 1 for first, second in np.sqrt([(2, 3), (5, 7), (11, 13)])
    )
    tone = (0.95 + 0.1 * tone) * np.where(np.minimum(aside, along) < 0.009, 0.8, 1)
    return (
        (places.real + 2 * cut_u).astype(np.float32),
        (places.imag + 2 * cut_v).astype(np.float32),
        tone.astype(np.float32),
    )


def _bounded(surface: Surface, mask: Mask) -> tuple[Box, Mask]:
    """The bounding box of a mask over the surface's box, and the mask within it."""
    [(rows, columns)] = ndimage.find_objects(mask.view(np.uint8))
    return surface.box_of(columns.start, rows.start, columns.stop, rows.stop), mask[rows, columns]


def _window(inside: Mask, count: int, height: float) -> Mask:
    """The `count` patches of `inside` around a roomy place, at about this share of its height."""
    down, across = np.indices(inside.shape)
    room = ndimage.uniform_filter(inside.astype(np.float32), math.isqrt(count) | 1, mode="constant")
    strays = np.hypot(down / inside.shape[0] - height, across / inside.shape[1] - 0.5)
    row, column = np.unravel_index((room - 0.1 * strays).argmax(), inside.shape)
    steps = np.where(inside, np.maximum(abs(down - row + 0.25), abs(across - column + 0.3)), np.inf)
    window = np.zeros_like(inside)
    window.flat[np.argsort(steps, axis=None, kind="stable")[:count]] = True
    return window & inside


def _mirrored(pixels: Pixels, inside: Mask) -> Pixels:
    """Fill the pixels that are not `inside` with reflections of those that are."""
    if not inside.any():
        return pixels
    nearest = ndimage.distance_transform_edt(~inside, return_distances=False, return_indices=True)
    last = np.array(inside.shape)[:, None, None] - 1
    source = np.indices(inside.shape)
    for _ in range(4):  # A reflection may land beyond the region's far side.
        source = np.abs(last - np.abs(last - np.abs(2 * nearest[:, *source] - source))).clip(0, last)
    return np.asarray(pixels[*nearest[:, *source]])
