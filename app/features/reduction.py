"""Bring a large array to working size, as the decoder would a file of the same pixels.

On a 12-megapixel array, going through Pillow would take most of a `describe` call.
"""

import numpy as np
from PIL import Image

from ..arrays import Pixels, kernel
from ..imaging.resize import OVERSAMPLING, fitted_size, reduce_to


@kernel
def _block_means(pixels: Pixels, across: int, down: int) -> Pixels:
    """The mean of each block of down×across pixels. Blocks at the far edges may be smaller."""
    height, width, _ = pixels.shape
    means = np.empty((-(-height // down), -(-width // across), 3), np.uint8)
    sums = np.empty(3 * width, np.uint32)
    for row in range(len(means)):
        lines = pixels[row * down : (row + 1) * down]
        sums[:] = 0
        for line in range(len(lines)):
            values = lines[line].reshape(-1)
            for at in range(len(values)):
                sums[at] += values[at]
        for column in range(means.shape[1]):
            first, count = np.uint64(3 * column * across), min(across, width - column * across)
            red = green = blue = 0
            for at in range(count):
                place = first + np.uint64(3 * at)
                red, green, blue = (
                    red + sums[place],
                    green + sums[place + np.uint64(1)],
                    blue + sums[place + np.uint64(2)],
                )
            share = 1 / (count * len(lines))
            means[row, column, 0], means[row, column, 1] = int(red * share + 0.5), int(green * share + 0.5)
            means[row, column, 2] = int(blue * share + 0.5)
    return means


def to_working_size(pixels: Pixels, area: int) -> Pixels:
    """`reduce_to`, to within a grey level. On many megapixels it saves copying them all into Pillow."""
    height, width = pixels.shape[:2]
    if width * height < 20 * area:
        return reduce_to(pixels, area)
    size = fitted_size((width, height), area)
    across, down = max(1, int(width / size[0] / OVERSAMPLING)), max(1, int(height / size[1] / OVERSAMPLING))
    source = np.ascontiguousarray(pixels).view()
    source.flags.writeable = False  # so that read-only arrays need no kernel of their own
    blocks = Image.fromarray(_block_means(source, across, down))
    return np.array(blocks.resize(size, Image.Resampling.BICUBIC, (0, 0, width / across, height / down)))
