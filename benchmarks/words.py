"""The time of a search by words in a large simulated catalogue, beside a plain scan of the names with LIKE.

    python -m benchmarks.words [--count 100000] [--siglip] [--database-url URL]

Times are whole HTTP requests. The text tower's answers are cached, so its own time is left out.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import growth_store
from benchmarks.growth_store import COLLECTION
from benchmarks.speed import figure, heading, line
from tests.serving import serving_process

KINDS = ["oak", "walnut", "marble", "slate", "linen", "velvet", "terrazzo", "brick", "granite", "wool"]
LAYS = ["plank", "herringbone", "chevron", "hexagon", "square", "mosaic", "plain"]
TEXTS = ("S-054321", "oak", "herr", "grey herringbone oak", "green", "matt walnut", "kind", "woven basket")


def milliseconds(task, rounds=21):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        task().raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--siglip", action="store_true")
    parser.add_argument("--database-url")
    options = parser.parse_args()
    settings = {"database_url": options.database_url} if options.database_url else {}
    with tempfile.TemporaryDirectory() as folder:
        growth_store.fill(
            Path(folder),
            options.count,
            ["robust", *["siglip"] * options.siglip],
            lambda key: f"{KINDS[key % len(KINDS)]} {LAYS[key % len(LAYS)]} {key}",
            **settings,
        )
        with serving_process(
            data_dir=folder, descriptors="robust", output=subprocess.DEVNULL, **settings
        ) as api:
            heading("Search by words", "Text", "ms", "Times as fast as the scan")
            line(
                "The first after a change",
                figure(milliseconds(partial(api.search, COLLECTION, text="oak"), 1)),
                "",
            )
            api.search(COLLECTION, text=TEXTS[-1])
            time.sleep(30 * options.siglip)  # Its index is built meanwhile.
            scan = milliseconds(partial(api.get, f"/collections/{COLLECTION}/materials?contains=oak+54321"))
            for text in TEXTS:
                ours = milliseconds(partial(api.search, COLLECTION, text=text))
                line(text, figure(ours), f"{scan / ours:.1f}")


if __name__ == "__main__":
    main()
