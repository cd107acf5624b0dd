"""How often a running service finds the right product in shops' own pictures.

    python -m benchmarks.shops FOLDER [FOLDER ...]

Each FOLDER has a subfolder for each product, with its catalogue picture as `reference.*` and its photos.
Each becomes a collection with default settings, and is searched over HTTP with every photo, whole.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.speed import heading, line, send, server
from texturefind.imaging.folders import pictures_in


def score(client, name, folder):
    """For each photo: whether its product is first, is among the first five, and whether it got a `match`."""
    paths = pictures_in(folder)

    def store(path):
        send(client, f"/collections/{name}/images", path.read_bytes(), material=path.parent.name)

    def ask(path):
        reply = client.post(
            f"/collections/{name}/search", files={"file": path.read_bytes()}, data={"k": 5}
        ).json()
        found = [result["material"] for result in reply["results"]]
        return found[0] == path.parent.name, path.parent.name in found, reply["match"]

    client.post("/collections", json={"name": name})
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(store, (path for path in paths if path.stem == "reference")))
        return np.array(list(pool.map(ask, (path for path in paths if path.stem != "reference"))))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    heading("In %", "Folder", "First", "In five", "Get a match", "Matches that are right")
    with server(0) as client:
        for number, folder in enumerate(parser.parse_args().folders):
            first, five, match = score(client, f"set-{number}", folder).T
            shares = (
                f"{100 * each.mean():.1f}" if len(each) else "" for each in (first, five, match, first[match])
            )
            line(folder.name, *shares)


if __name__ == "__main__":
    main()
