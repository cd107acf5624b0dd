"""A nightly sync in which 1% of a shop has changed: its time, its memory and what it sends. Linux only.

    python -m benchmarks.sync [--count 20000] [--format shopify]

The shop is simulated. Its collection stores one quick descriptor, so that little of the time is for
describing. Hashing every file is the least that a sync with no memory of its own must do.
"""

import argparse
import hashlib
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.growth import megabytes
from benchmarks.speed import heading, line
from tests.serving import environment, serving_process
from tests.transfer.shop import FORMATS, Item, picture, sheet_of


def write_shop(folder, items, kind, changed):
    for item in changed:
        for name, number in item.pictures.items():
            (folder / name).write_bytes(picture(number % 50) + str(number).encode() * 10_000)
    (folder / ("products.xlsx" if kind == "xlsx" else "products.csv")).write_bytes(sheet_of(items, kind))


def change(items):
    """Add, rename, reprice, replace and discontinue a fifth of 1% each. Gives the items with new pictures."""
    count, new = len(items), []
    for number in range(0, count, 500):
        items[f"B{number}"] = added = Item(f"New {number}", {f"new-{number}.png": count + number})
        items[f"A{number}"].name += " renamed"
        items[f"A{number + 1}"].price += 1
        (replaced := items[f"A{number + 2}"]).pictures = {f"{number + 2}.png": count + number + 1}
        del items[f"A{number + 3}"]
        new += [added, replaced]
    return new


def run_import(api, folder):
    """Seconds, the command's peak MB, the server's rise in MB, and how many pictures were sent."""

    def originals():
        return len(list(Path(folder.parent, "data/files/originals").glob("*/*")))

    Path(f"/proc/{api.process.pid}/clear_refs").write_text("5")
    level, before, start, peak = megabytes(api.process, "VmRSS"), originals(), time.perf_counter(), 0
    command = [sys.executable, "-m", "texturefind.cli", "import", "shop", folder, "--sync", "--yes"]
    process = subprocess.Popen(
        command, env=environment(url=api.url), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(OSError, IndexError):
            peak = megabytes(process, "VmHWM")
        time.sleep(0.05)
    assert not process.returncode
    return time.perf_counter() - start, peak, megabytes(api.process, "VmHWM") - level, originals() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--format", choices=FORMATS[:-1], default="shopify")
    options = parser.parse_args()
    items = {
        f"A{n}": Item(f"Product {n}", {f"{n}.png": n}, n % 97 + 0.5, None, ["wood", "matt"])
        for n in range(options.count)
    }
    heading(
        f"{options.count:,} products", "Run", "Seconds", "Command, MB", "Server, more MB", "New originals"
    )
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "shop")).mkdir()
        settings = {
            "data_dir": Path(name, "data"),
            "descriptors": "lbp_riu2_grey",
            "output": subprocess.DEVNULL,
        }
        for label, edit in (
            ("First import", dict.values),
            ("1% changed", change),
            ("Nothing changed", lambda _: []),
        ):
            write_shop(folder, items, options.format, edit(items))
            with serving_process(**settings) as api:  # A new server, whose memory shows no earlier run.
                seconds, *rest = run_import(api, folder)
            line(label, f"{seconds:.1f}", *(f"{each:.0f}" for each in rest))
        start = time.perf_counter()
        for path in folder.iterdir():
            hashlib.sha256(path.read_bytes()).digest()
        line("Hashing every file", f"{time.perf_counter() - start:.1f}", "", "", "")


if __name__ == "__main__":
    main()
