"""The speed table: texturefind beside its peers, through the function and through HTTP.

    python -m benchmarks.speed [function] [http] [service] [threads] [--picture PHOTO]

Run it on an idle machine. On Linux, everything but the second thread is pinned to one core.
"""

import argparse
import hashlib
import io
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from itertools import count
from pathlib import Path

import httpx
import numpy as np
from PIL import Image, ImageOps
from threadpoolctl import threadpool_limits

from benchmarks.peers import PEERS, pillow_reduced
from tests.serving import serving_process
from texturefind import describe
from texturefind.features import WORKING_AREA, all_descriptors, always_at_hand, describe_many
from texturefind.imaging.decode import decode
from texturefind.imaging.resize import fitted_size, reduce_to
from texturefind.settings import Settings

SIZES = {"128 px": (128, 128), "256 px": (256, 256), "1 MP": (1152, 864), "12 MP": (4000, 3000)}
CATALOGUE = 100


def generated(size, seed=0):
    """Colour noise at every scale, which compresses about as a photograph does."""
    random, picture = np.random.default_rng(seed), None
    for step in (64, 16, 4, 2, 1):
        noise = random.integers(0, 256, (size[1] // step, size[0] // step, 3), dtype=np.uint8)
        layer = Image.fromarray(noise).resize(size, Image.Resampling.BILINEAR)
        picture = Image.blend(picture, layer, 0.2 if step > 1 else 0.08) if picture else layer
    return picture


def as_jpeg(picture):
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    return file.getvalue()


def milliseconds(task):
    """The median of at least five runs and a tenth of a second, after one run to warm up."""
    task()
    times = []
    while len(times) < 5 or sum(times) < 0.1:
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def figure(value):
    return f"{value:.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def line(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(title, *columns):
    print(f"\n{title}\n")
    line(*columns)
    line(*["---"] * len(columns))


def row(label, peer_name, inputs, ours, peer):
    """Time `ours` and then `peer` on each input. `peer` may be None."""
    cells = []
    for each in inputs:
        mine = milliseconds(partial(ours, each))
        ratio = f" ({figure(milliseconds(partial(peer, each)) / mine)}×)" if peer else ""
        cells.append(figure(mine) + ratio)
    line(label, peer_name if peer else "not installed", *cells)


def peer_after(prepare, name):
    """The peer's name, and a function that prepares its input and runs it."""
    peer = PEERS.get(name)
    return (peer.name, lambda source: peer.describe(prepare(source))) if peer else ("", None)


def pillow_decode(data):
    with Image.open(io.BytesIO(data)) as image:
        return pillow_reduced(data, fitted_size(image.size, WORKING_AREA))


@contextmanager
def one_core():
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@contextmanager
def server(port):
    """A client of a fresh server, which inherits this process's one core."""
    own = Settings()
    settings = {
        "descriptors": ",".join(own.descriptors),
        "threads": own.threads,
        "output": subprocess.DEVNULL,
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        serving_process(port, data_dir=folder, **settings) as client,
    ):
        client.event_hooks = {"response": [httpx.Response.raise_for_status]}
        yield client


def function_table(names, arrays):
    heading("`describe(pixels, name)`: ms, and times as fast as the peer", "Descriptor", "Peer", *SIZES)
    for name in names:
        peer_name, peer = peer_after(partial(reduce_to, area=WORKING_AREA), name)
        row(f"`{name}`", peer_name, arrays, partial(describe, name=name), peer)


def http_table(names, files, client):
    heading(
        "`POST /describe` of a JPEG: ms, and times as fast as Pillow and the peer",
        "Descriptor",
        "Peer",
        *SIZES,
    )
    for name in names:
        peer_name, peer = peer_after(pillow_decode, name)
        row(f"`{name}`", peer_name, files, partial(send, client, "/describe", descriptor=name), peer)


def send(client, route, data, **fields):
    client.post(route, files={"file": ("picture.jpg", data)}, data=fields)


def service_table(files, client):
    numbers = count()

    def upload(data):
        # Bytes after a JPEG's end make it a new file, which has to be stored and described.
        number = next(numbers)
        send(client, "/collections/speed/images", data + b"%d" % number, material=f"material {number}")

    client.post("/collections", json={"name": "speed"})
    for seed in range(CATALOGUE):
        upload(as_jpeg(generated((128, 128), seed)))
    heading("Whole requests: ms, and times as fast as the peer", "Task", "Peer", *SIZES)
    whole, alone = (peer_after(prepare, "robust")[1] for prepare in (pillow_decode, cache(pillow_decode)))
    row("Decode a JPEG", "Pillow, reduced size", files, partial(decode, area=WORKING_AREA), pillow_decode)
    row("Search", "Pillow and DINOv2", files, partial(send, client, "/collections/speed/search"), whole)
    row("Upload", "Pillow and DINOv2", files, upload, whole)
    row("Upload", "DINOv2 alone", files, upload, alone)


def rate(task, threads, seconds=0.25):
    """How many times a second this many threads get through `task`."""

    def repeat(_):
        start, done = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < seconds:
            task()
            done += 1
        return done / elapsed

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(repeat, range(threads)))


def threads_table(names, pixels):
    heading("Pictures of 256 px a second", "Descriptors", "One thread", "Two threads", "Gain")
    defaults = Settings().descriptors
    chosen = {"All defaults": defaults} | {f"`{name}`": [name] for name in names if name in defaults}
    tasks = {label: partial(describe_many, pixels, some) for label, some in chosen.items()}
    tasks["SHA-256, the machine's own gain"] = partial(hashlib.sha256, bytes(10**7))
    for label, task in tasks.items():
        task()
        # Other processes can only lower a rate, so the best of each is the truest.
        one, two = np.max([(rate(task, 1), rate(task, 2)) for _ in range(4)], axis=0)
        line(label, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    everything = ["function", "http", "service", "threads"]
    parser.add_argument("tables", nargs="*", default=everything, help=f"any of {', '.join(everything)}")
    parser.add_argument(
        "--descriptor", action="append", choices=all_descriptors(), metavar="NAME", help="repeatable"
    )
    parser.add_argument("--picture", type=Path, help="a photo to use in place of generated noise")
    parser.add_argument("--port", type=int, default=0, help="for the server that it starts")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(everything):
        parser.error(f"there is no table {unknown.pop()!r}")
    names = options.descriptor or list(always_at_hand())
    photo = options.picture and Image.fromarray(decode(options.picture.read_bytes()).pixels)
    pictures = [ImageOps.fit(photo, size) if photo else generated(size) for size in SIZES.values()]
    arrays, files = [np.array(each) for each in pictures], [as_jpeg(each) for each in pictures]
    print("JPEG sizes:", ", ".join(f"{len(data) / 1000:,.0f} kB" for data in files))
    with threadpool_limits(1):
        with one_core():
            if "function" in options.tables:
                function_table(names, arrays)
            if {"http", "service"} & set(options.tables):
                with server(options.port) as client:
                    if "http" in options.tables:
                        http_table(names, files, client)
                    if "service" in options.tables:
                        service_table(files, client)
        if "threads" in options.tables:
            threads_table(names, arrays[1])


if __name__ == "__main__":
    main()
