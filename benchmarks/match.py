"""How often `match` is true of a material that the catalogue lacks, and of one that it holds.

    python -m benchmarks.match FOLDER [FOLDER ...]

Each FOLDER holds material folders. Each draw stores one picture of each of some materials, and asks about
other pictures, of those and of the rest. Each picture is described once; the service's own code judges.
"""

import argparse
from pathlib import Path

import numpy as np

from app.catalogue.describing import read_for_describing
from app.evaluation.samples import matching
from app.features import describe, lookup
from app.index.confidence import RIVALS, judge
from app.index.dissimilarity import Measure
from app.index.statistics import statistics
from benchmarks.speed import heading, line

QUERIES = 50
"""Of stored materials in each draw, and as many of absent ones."""


def draw(measure, vectors, labels, storable, size, generator):
    """For each query of a stored material, then of an absent one: match, right first, and confidence."""
    held = generator.permutation(np.unique(labels))[:size]
    stored = np.array([generator.choice(np.flatnonzero(storable & (labels == label))) for label in held])
    others = np.setdiff1d(np.arange(len(labels)), stored)
    present = np.isin(labels[others], held)

    def ask(query):
        nearest = stored[measure.distances(vectors[[query]], vectors, stored)[0].argsort()[:RIVALS]]
        verdict = judge(measure, vectors[[query]], vectors[nearest], size)
        return verdict.match, labels[nearest[0]] == labels[query], verdict.confidences[0]

    return [[*map(ask, generator.choice(others[kind], QUERIES))] for kind in (present, ~present)]


def figures(draws):
    """The cells of a row, from draws×2×queries×3."""
    match, right, confidence = np.moveaxis(draws, -1, 0)
    bands = (confidence > 0.5) & (confidence <= 0.9), confidence > 0.9
    return [
        f"{match[:, 1].mean():.1%}",
        f"{(match * right)[:, 0].mean():.1%}",
        *(f"{confidence[band].mean():.2f}, {right[band].mean():.2f}" if band.any() else "" for band in bands),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--descriptor", default="robust", choices=("robust", "classic"))
    parser.add_argument("--materials", type=int, help="how many to store; by default, half")
    parser.add_argument("--only", action="append", default=[], help="a shell pattern for the pictures to use")
    parser.add_argument("--stored", default="*", help="a shell pattern for the pictures that may be stored")
    parser.add_argument("--draws", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    name = options.descriptor
    measure = Measure.choose(lookup(name), statistics(name))
    bands = "0.5 to 0.9: mean, right", "Over 0.9: mean, right"
    heading(name, "Folder", "Materials", "False", "Found", *bands)
    for folder in options.folders:
        paths, generator = matching(folder, options.only), np.random.default_rng(options.seed)
        pictures = (read_for_describing(path.read_bytes(), None).pixels for path in paths)
        vectors = np.array([describe(pixels, name) for pixels in pictures])
        materials, labels = np.unique([path.parent.name for path in paths], return_inverse=True)
        storable = np.array([path.match(options.stored) for path in paths])
        size = options.materials or len(materials) // 2
        draws = [draw(measure, vectors, labels, storable, size, generator) for _ in range(options.draws)]
        line(folder.name, f"{size} of {len(materials)}", *figures(np.array(draws)))


if __name__ == "__main__":
    main()
