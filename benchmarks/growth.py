"""The time and peak memory of every route and command, as a collection grows. Linux only.

    python -m benchmarks.growth [--count 2000 --count 20000 --count 200000]

A route's memory is the server's peak above its level just before; a command's is its own whole peak. The last
rows are searches during other work, as multiples of an idle search.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from benchmarks import growth_store
from benchmarks.growth_store import COLLECTION
from benchmarks.speed import as_jpeg, figure, generated, heading, line
from tests.pictures import zipped
from tests.serving import environment, eventually, serving_process

PHOTO = as_jpeg(generated((256, 256), 7))
HERE = f"/collections/{COLLECTION}"


def requests():
    """Each route but those of keys and downloads: its method, its path with `{…}` left in, and what to send.

    Deletes come last.
    """
    photo, batch = {"files": {"file": PHOTO}}, zipped({"new.jpg": as_jpeg(generated((256, 256), 8))})
    narrow = {"filter": '{"kind": "kind 7", "price": {"lt": 100}}'}
    one, image, material = (
        "/collections/{name}",
        "/collections/{name}/images/{image_id}",
        "/collections/{name}/materials/{material}",
    )
    for path in (
        "/healthz",
        "/metrics",
        "/widget.js",
        "/session",
        "/descriptors",
        "/demo",
        "/demo/samples/{sample}",
        "/collections",
    ):
        yield "GET", path, {}
    yield "GET", "/number", {"params": {"text": "1,5"}}
    yield "GET", f"{one}/values", {"params": {"field": "sku", "contains": "999"}}
    for path in ("", "/images", "/materials", "/fields", "/fields", "/jobs", "/duplicates"):
        yield "GET", one + path, {}
    for path in ("", "/file", "/thumbnail", "/descriptors", "/similar"):
        yield "GET", image + path, {}
    yield from (("GET", material, {}), ("GET", f"{one}/materials", {"params": {"contains": "999"}}))
    yield from (("GET", f"{one}/export", {"params": {"format": kind}}) for kind in ("csv", "zip", "npz"))
    yield from (("POST", path, photo) for path in ("/describe", "/preview", "/boundaries", f"{one}/identify"))
    yield from (("POST", f"{one}/search", photo | {"data": data}) for data in ({}, narrow, {"exact": True}))
    yield "POST", f"{one}/search", {"data": {"text": "green gloss"}}
    yield "GET", f"{one}/similar", {"params": {"material": "Material 30"}}
    yield from (
        ("GET", one + path, {}) for path in ("/searches", "/searches/summary", "/searches/export", "/notice")
    )
    search, choice = "/collections/{name}/searches/{search_id}", {"json": {"material": "Material 30"}}
    yield from (
        ("POST", f"{search}/choice", choice),
        ("GET", f"{search}/photo", {}),
        ("POST", f"{search}/confirm", choice),
    )
    yield "POST", "/compare", {"files": [("file", PHOTO)] * 2}
    yield "POST", f"{one}/images", photo | {"data": {"material": "New"}}
    yield "POST", f"{one}/imports", {"files": {"file": batch}}
    yield from (("GET", "/jobs/{job_id}", {}), ("POST", "/jobs/{job_id}/cancel", {}))
    plan = "/collections/{name}/plans/{plan_id}"
    yield "POST", f"{one}/plans", {"files": {"file": batch}}
    yield from (("PUT", plan, {"data": {"material": "Planned"}}), ("POST", f"{plan}/pictures", photo))
    yield from (("GET", f"{plan}/thumbnail", {"params": {"place": "0"}}), ("POST", f"{plan}/start", {}))
    yield "DELETE", plan, {}
    yield "POST", f"{one}/merges", {"json": {"material": "Material 20", "into": "Material 21"}}
    yield "POST", f"{one}/deletions", {"json": {"materials": [f"Material {n}" for n in range(100, 200)]}}
    yield "PATCH", image, {"json": {"role": "display"}}
    yield "PATCH", material, {"json": {"metadata": {"price": 1}}}
    yield "PATCH", one, {"json": {"name": COLLECTION}}
    yield "POST", "/collections", {"json": {"name": "other"}}
    yield from (("POST", "/demo", {}), ("POST", "/session", {}), ("DELETE", "/session", {}))
    yield from (("DELETE", image, {}), ("DELETE", material, {}))


def commands(folder):
    """Every command whose work can depend on the size of a collection."""
    (folder / "photo.jpg").write_bytes(PHOTO)
    yield ["search", COLLECTION, folder / "photo.jpg"]
    yield from ([group, "list", COLLECTION] for group in ("materials", "images"))
    yield ["duplicates", COLLECTION]
    yield ["export", COLLECTION, folder / "export.csv"]
    yield ["check"]
    yield ["restore", folder / "backup", "--data-dir", folder / "restored"]


def megabytes(process, field):
    return int(Path(f"/proc/{process.pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1000


class Run:
    """One server on one collection. `cells` collects a text for each row of the table."""

    def __init__(self, api, folder):
        self.api, self.folder, self.cells = api, folder, {}

    def route(self, method, template, options, **names):
        names |= {"name": COLLECTION, "image_id": f"{5:032x}", "material": "Material 9", "sample": "floor"}
        Path(f"/proc/{self.api.process.pid}/clear_refs").write_text("5")
        before, start = megabytes(self.api.process, "VmRSS"), time.perf_counter()
        with self.api.stream(method, template.format(**names), **options) as reply:
            sum(map(len, reply.raise_for_status().iter_raw()))
        variant = [*options.get("params", {}).values(), *options.get("data", ())]
        label = " ".join([f"`{method} {template.replace('/collections/{name}', '…')}`", *variant])
        label += ", again" * (label in self.cells)
        self.cells[label] = (
            f"{figure(1000 * (time.perf_counter() - start))} ms, "
            f"{megabytes(self.api.process, 'VmHWM') - before:.0f} MB"
        )

    def command(self, *arguments):
        settings, start = environment(url=self.api.url, data_dir=self.folder / "data"), time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "texturefind.cli", *arguments], env=settings, stdout=subprocess.DEVNULL
        )
        peak = 0
        while process.poll() is None:  # The usage that `wait4` gives would include this process's own peak.
            with suppress(OSError, IndexError):
                peak = megabytes(process, "VmHWM")
            time.sleep(0.02)
        assert not process.returncode, arguments
        label = " ".join(word for word in arguments[:2] if isinstance(word, str) and word != COLLECTION)
        self.cells[f"`texturefind {label}`"] = f"{figure(time.perf_counter() - start)} s, {peak:.0f} MB"

    def search_seconds(self, collection):
        start = time.perf_counter()
        self.api.search(collection, PHOTO).raise_for_status()
        return time.perf_counter() - start

    def during(self, label, collection, work):
        """Search five times a second until `work` ends."""
        idle, times = statistics.median(self.search_seconds(collection) for _ in range(9)), []
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(work)
            while not (times and running.done()):
                times.append(self.search_seconds(collection) / idle)
                time.sleep(0.2)
            running.result()
        times.sort()
        self.cells[f"A search during {label}: median, 95th percentile"] = (
            f"{statistics.median(times):.1f}×, {times[len(times) * 95 // 100]:.1f}×"
        )

    def delete_under_load(self):
        def is_cleared():
            return not any(
                path
                for path in (self.folder / "data/files/originals/00").iterdir()
                if path.stat().st_size < 4000
            )

        with ThreadPoolExecutor(45) as pool:
            writes = [
                pool.submit(self.api.add, "other", as_jpeg(generated((256, 256), n)), "m") for n in range(45)
            ]
            self.route("DELETE", "/collections/{name}", {})
            [write.result() for write in writes]
        eventually(lambda: time.sleep(0.5) or is_cleared(), seconds=3600)

    def everything(self):
        self.api.timeout = None
        self.api.get(f"{HERE}/duplicates").raise_for_status()
        self.api.patch(HERE, json={"photo_days": 1})
        search_id = self.api.search(COLLECTION, PHOTO).raise_for_status().headers["search-id"]
        self.api.get(f"{HERE}/duplicates").raise_for_status()  # This waits for the search's index too.
        job = self.api.import_all(COLLECTION, zipped({"first.jpg": PHOTO}))
        planned = list(requests())
        real = {
            (method.upper(), path)
            for path, methods in self.api.read("/openapi.json")["paths"].items()
            for method in methods
        }
        untimed = {
            each
            for each in real - {each[:2] for each in planned}
            if not each[1].startswith(("/keys", "/descriptors/"))
        }
        assert untimed == {("DELETE", "/collections/{name}")}
        for request in planned:
            if "{plan_id}" in request[1]:
                archive = zipped({"planned.jpg": as_jpeg(generated((256, 256), 9))})
                job["plan"] = self.api.send_files(f"{HERE}/plans", archive).json()["id"]
            self.route(*request, job_id=job["id"], plan_id=job.get("plan"), search_id=search_id)
        self.during("a backup", COLLECTION, lambda: self.command("backup", self.folder / "backup"))
        for arguments in commands(self.folder):
            self.command(*arguments)
        batch = zipped({f"{n}.jpg": as_jpeg(generated((256, 256), n)) for n in range(100, 160)})
        self.during("an import", COLLECTION, lambda: self.api.import_all(COLLECTION, batch))
        self.api.add("other", PHOTO, "m")
        self.during("a delete, with 45 uploads waiting", "other", self.delete_under_load)
        return self.cells


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, action="append")
    counts, rows = parser.parse_args().count or [2000, 20_000, 200_000], defaultdict(list)
    for count in counts:
        with tempfile.TemporaryDirectory() as name:
            growth_store.fill(Path(name, "data"), count)
            with serving_process(
                data_dir=Path(name, "data"), descriptors="robust", output=subprocess.DEVNULL
            ) as api:
                for label, cell in Run(api, Path(name)).everything().items():
                    rows[label].append(cell)
    heading("Time and memory", "Materials", *(f"{count:,}" for count in counts))
    for label, cells in rows.items():
        line(label, *cells)


if __name__ == "__main__":
    main()
