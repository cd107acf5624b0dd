"""Import rate on one core and on two, memory, and search latency during an import.

    python -m benchmarks.imports [--pictures 2000]

It starts its own servers, with the default descriptors, on generated 640×480 JPEGs. Linux only.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.load import photo, resident_mb
from tests.pictures import encoded, texture, zipped
from tests.serving import serving_process
from texturefind.settings import DEFAULT_DESCRIPTORS


def catalogue(count):
    files = {}
    for number in range(count):
        picture = Image.fromarray(texture(number, size=(160, 120)))
        files[f"m{number}.jpg"] = encoded(Image.fromarray(np.tile(picture, (4, 4, 1))), "JPEG", quality=85)
    return files


@contextmanager
def server(cores):
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    launcher = ["taskset", "--cpu-list", chosen, sys.executable, "-m", "texturefind.cli"]
    settings = {"descriptors": ",".join(DEFAULT_DESCRIPTORS), "threads": cores, "output": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory() as folder,
        serving_process(launcher=launcher, data_dir=folder, **settings) as api,
    ):
        yield api


def import_watching(api, name, archive, watch):
    """Seconds that the import took, and what `watch` gave each time it was called meanwhile."""
    start, seen = time.perf_counter(), []
    job = api.start_import(api.create(name, None), archive).json()
    while api.read(f"/jobs/{job['id']}")["state"] in ("queued", "running"):
        seen.append(watch())
    assert api.read(f"/jobs/{job['id']}")["failed"] == 0
    return time.perf_counter() - start, seen


def latency(api):
    time.sleep(0.05)
    start = time.perf_counter()
    api.search("first", photo(1)).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def command_seconds(api, files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            (Path(folder) / name).write_bytes(content)
        start = time.perf_counter()
        command = [sys.executable, "-m", "texturefind.cli", "import", "folder", folder, "--url", api.url]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pictures", type=int, default=2000)
    count = parser.parse_args().pictures
    archive, rates = zipped(files := catalogue(count)), {}
    for cores in (1, 2):
        with server(cores) as api:
            seconds, memory = import_watching(
                api, "first", archive, lambda: time.sleep(0.25) or resident_mb(api.process)
            )
            rates[cores] = count / seconds
            quarters = [round(max(part)) for part in np.array_split(memory, 4)]
            print(
                f"{cores} core(s): {rates[cores]:.1f} pictures a second; resident MB by quarter:", *quarters
            )
            if cores == 2:
                print(f"Two cores against one: {rates[2] / rates[1]:.2f}")
                print(f"texturefind import of the folder: {count / command_seconds(api, files):.1f} a second")
                idle = [latency(api) for _ in range(100)]
                _, busy = import_watching(api, "second", archive, lambda: latency(api))
                for label, pick in (
                    ("median", statistics.median),
                    ("95th percentile", lambda v: np.percentile(v, 95)),
                ):
                    rest, work = pick(idle), pick(busy)
                    print(
                        f"Search, {label}: {rest:.1f} ms idle, {work:.1f} ms importing ({work / rest:.2f}×)"
                    )


if __name__ == "__main__":
    main()
