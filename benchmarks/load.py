"""Many clients search, upload and delete at once; every answer is checked, and memory is watched.

    python -m benchmarks.load [--clients 32] [--minutes 10]

It starts its own server, with the default descriptors, on generated textures. Linux only.
"""

import argparse
import itertools
import random
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from tests.pictures import encoded, texture
from tests.serving import Api, serving_process
from texturefind.catalogue.checks import check
from texturefind.settings import DEFAULT_DESCRIPTORS, Settings

LASTING = 200
OWN = 6
"""How many materials each client keeps adding and deleting."""


@cache
def photo(number):
    return encoded(texture(number, size=(256, 256)), "JPEG", quality=90)


def resident_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6


def client(url, number, deadline):
    """Its own materials are touched by nobody else, so it knows what each search must show."""
    probability, tally, stored = random.Random(number), Counter(), {}
    own = range(LASTING + OWN * number, LASTING + OWN * (number + 1))
    with Api(url) as api:
        while time.monotonic() < deadline:
            action = probability.choice(["search lasting", "search own", "search own", "change"])
            shown = probability.randrange(LASTING) if action == "search lasting" else probability.choice(own)
            name = f"m{shown}"
            if action != "change":
                reply = api.search(
                    "c", photo(shown), descriptor=probability.choice(["", "", "classic", "lbp_rgb"])
                )
                names = [result["material"] for result in reply.json().get("results", [])]
                present = shown < LASTING or shown in stored
                right = len(set(names)) == 10 and (names[0] == name if present else name not in names)
                action = "search"
            elif shown in stored:
                action, reply = "delete", api.delete(f"/collections/c/images/{stored.pop(shown)}")
                right = reply.status_code == 204
            else:
                action, reply = "upload", api.upload("c", photo(shown), name)
                stored[shown], right = reply.json().get("id"), reply.status_code == 201
            tally[action, reply.status_code, "right" if right else "WRONG"] += 1
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    settings = {"descriptors": ",".join(DEFAULT_DESCRIPTORS), "output": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder, serving_process(data_dir=folder, **settings) as api:
        api.create("c", None)
        for number in range(LASTING):
            api.add("c", photo(number), f"m{number}")
        deadline, memory = time.monotonic() + 60 * options.minutes, []
        with ThreadPoolExecutor(options.clients) as pool:
            tallies = pool.map(
                client, itertools.repeat(api.url), range(options.clients), itertools.repeat(deadline)
            )
            for _ in range(10):
                time.sleep(6 * options.minutes)
                memory.append(round(resident_mb(api.process)))
            for outcome, count in sorted(sum(tallies, Counter()).items()):
                print(*outcome, count)
        print("Resident MB at each tenth of the run:", *memory)
        print(
            "Faults found by check:", len(check(Settings(data_dir=folder, database_url=None, files_url=None)))
        )


if __name__ == "__main__":
    main()
