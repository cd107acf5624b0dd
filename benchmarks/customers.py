"""What a flood on a public key costs everyone else, and what the history costs a search.

    python -m benchmarks.customers

The flood comes from a process of its own on the same machine, over 32 connections, and ignores `Retry-After`.
"""

import io
import multiprocessing
import statistics
import subprocess
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from benchmarks.speed import figure, heading, line
from tests.customers.shop import OWNER, visiting
from tests.scenes import MATERIALS, jpeg, room, swatch
from tests.serving import serving, serving_process
from texturefind.history.recorder import Asked, Recorder
from texturefind.schemas import Ranking

PHOTO = jpeg(room(MATERIALS[0]))


def flood(url, headers, route):
    def ask(_):
        with httpx.Client(headers=headers, trust_env=False, timeout=60) as client:
            while True:
                with suppress(httpx.TransportError):
                    client.post(f"{url}/collections/tiles/{route}", files={"file": PHOTO})

    list(ThreadPoolExecutor(32).map(ask, range(32)))


def latencies(api, address):
    times = []
    for _ in range(20):
        start = time.perf_counter()
        api.post(
            "/collections/tiles/search", files={"file": PHOTO}, headers={"X-Forwarded-For": address}
        ).raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
        time.sleep(0.05)
    return times


def measure_flood():
    heading("A search during a flood", "Flood of", "Searcher", "Idle, ms", "Median", "Slowest")
    settings = {
        "api_key": OWNER,
        "trusted_proxies": "127.0.0.1",
        "descriptors": "robust",
        "output": subprocess.DEVNULL,
    }
    with tempfile.TemporaryDirectory() as folder, serving_process(data_dir=folder, **settings) as owner:
        owner.headers["Authorization"] = f"Bearer {OWNER}"
        owner.create("tiles", None)
        for material in MATERIALS:
            owner.add("tiles", jpeg(swatch(material)), material)
        with visiting(owner) as customer:
            searchers = {"The owner": owner, "Another customer": customer}
            idle = {who: statistics.median(latencies(api, "203.0.113.1")) for who, api in searchers.items()}
            for number, route in enumerate(("search", "identify"), 2):
                headers = dict(customer.headers) | {"x-forwarded-for": f"203.0.113.{number}"}
                (process := multiprocessing.Process(target=flood, args=(owner.url, headers, route))).start()
                time.sleep(3)
                for who, api in searchers.items():
                    times = [each / idle[who] for each in latencies(api, "203.0.113.1")]
                    line(
                        route,
                        who,
                        figure(idle[who]),
                        f"{statistics.median(times):.1f}×",
                        f"{max(times):.1f}×",
                    )
                process.kill()


def measure_history():
    heading("The history, for each search", "Photos", "In the request, ms", "In the background, ms")
    with tempfile.TemporaryDirectory() as folder, serving(data_dir=folder) as api:
        api.add(api.create("tiles"), PHOTO, "m")
        ranking, recorder = Ranking(**api.search("tiles", PHOTO).json()), Recorder(api.catalogue)
        asked = Asked(io.BytesIO(PHOTO), None, ranking.surface)
        for days in (7, 0):
            api.patch("/collections/tiles", json={"photo_days": days})
            noting = timeit.timeit(
                lambda: recorder.record("tiles", asked, ranking, by_customer=True), number=100
            )
            line(
                "Kept" if days else "Not kept",
                figure(10 * noting),
                figure(10 * timeit.timeit(recorder.flush, number=1)),
            )


if __name__ == "__main__":
    measure_flood()
    measure_history()
