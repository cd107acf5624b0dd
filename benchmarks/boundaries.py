"""Speed and memory of the boundary detectors, beside pb-Lite as the textbook has it.

    python -m benchmarks.boundaries [--picture PHOTO]

Run it on an idle machine. On Linux it is pinned to one core, and reports the server's peak memory.
"""

import argparse
import io
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import skimage.data
from PIL import ExifTags, Image, ImageOps
from scipy import ndimage, signal
from scipy.cluster.vq import kmeans2, vq
from skimage.feature import canny
from threadpoolctl import threadpool_limits

from benchmarks.speed import as_jpeg, figure, heading, line, milliseconds, one_core, send, server
from texturefind.boundaries import METHODS, Format, LiteOptions, detect
from texturefind.imaging.decode import decode

TEXTBOOK = {"textons": 32, "scales": "1,2", "radii": "5,10,20"}
SMALL, LARGE = (481, 321), (4000, 3000)
REACH = 20


def textbook_pb_lite(pixels):
    """A convolution for each filter, and for each bin and half-disc."""
    grey = np.float32(pixels @ [0.299, 0.587, 0.114] / 255)
    down, right = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1]

    def convolved(plane, masks):
        padded = np.pad(np.float32(plane), REACH, "symmetric")
        return (signal.fftconvolve(padded, np.float32(mask), "valid") for mask in masks)

    edges = [ndimage.sobel(np.exp(-(down**2 + right**2) / (2 * sigma**2))) / sigma for sigma in (1, 2)]
    bank = [ndimage.rotate(edge, 22.5 * turn, reshape=False) for edge in edges for turn in range(16)]
    responses = np.column_stack([each.ravel() for each in convolved(grey, bank)])
    centres, _ = kmeans2(responses[:: len(responses) // 4096], 32, minit="++", rng=0)
    textons = vq(responses, centres)[0].reshape(grey.shape)

    halves = [
        (down**2 + right**2 <= radius**2) & (sign * (down * np.cos(angle) - right * np.sin(angle)) > 1e-6)
        for radius in (5, 10, 20)
        for angle in np.arange(8) * np.pi / 8
        for sign in (1, -1)
    ]
    masks = [half / half.sum() for half in halves]
    gradient = np.zeros_like(grey)
    for labels in (textons, np.minimum(16 * grey, 15).astype(int)):
        for label in np.unique(labels):
            shares = convolved(labels == label, masks)
            for g, h in zip(shares, shares, strict=True):
                gradient += (g - h) ** 2 / (g + h + 1e-5)
    sobel = np.hypot(ndimage.sobel(grey, 0), ndimage.sobel(grey, 1))
    product = gradient * (sobel / sobel.max() + canny(grey, 2))
    return product / product.max()


def speed_table(photo, client):
    small, large = (as_jpeg(ImageOps.fit(photo, size)) for size in (SMALL, LARGE))
    pixels = decode(small).pixels
    peer = milliseconds(partial(textbook_pb_lite, pixels))
    heading(
        f"ms, and times as fast as the textbook's {figure(peer)} ms at 481×321",
        *("Method", "Function, 481×321", "HTTP, 481×321", "HTTP, 12 MP"),
    )
    rows = [(f"`{method}`", method, {}) for method in METHODS]
    for label, method, options in [*rows, ("`pb_lite`, the textbook's parameters", "pb_lite", TEXTBOOK)]:
        post = partial(send, client, "/boundaries", method=method, **options)
        tasks = partial(detect, pixels, method, LiteOptions(**options)), partial(post, small)
        cells = [f"{figure(time)} ({figure(peer / time)}×)" for time in map(milliseconds, tasks)]
        line(label, *cells, figure(milliseconds(partial(post, large))))


def memory_table(photo, client):
    """The server is this process's only child."""
    [child] = [pid for path in Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()]

    def peak(task):
        Path("/proc", child, "clear_refs").write_text("5")  # Sets the peak back to the present size.
        task()
        status = dict(row.split(":", 1) for row in Path("/proc", child, "status").read_text().splitlines())
        return f"{int(status['VmHWM'].split()[0]) * 1024 / 1e6:.0f}"

    file, exif = io.BytesIO(), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # As a phone held upright saves it. Turning it takes a copy.
    ImageOps.fit(photo, LARGE).save(file, "JPEG", quality=90, exif=exif)
    formats = get_args(Format)
    heading(f"The server's peak MB for a 12 MP JPEG; idle, it has {peak(lambda: None)}", "Method", *formats)
    for method in ("pb", "pb_lite"):
        post = partial(send, client, "/boundaries", file.getvalue(), method=method)
        line(f"`{method}`", *(peak(partial(post, format=each)) for each in formats))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--picture", type=Path, help="a photo to use in place of scikit-image's coffee cup")
    parser.add_argument("--port", type=int, default=0, help="for the server that it starts")
    options = parser.parse_args()
    photo = Image.fromarray(
        decode(options.picture.read_bytes()).pixels if options.picture else skimage.data.coffee()
    )
    with threadpool_limits(1), one_core(), server(options.port) as client:
        if Path("/proc/self/clear_refs").exists():
            memory_table(photo, client)
        speed_table(photo, client)


if __name__ == "__main__":
    main()
