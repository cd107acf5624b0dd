"""How often `match` is right, and how often a material that the catalogue lacks gets one.

    python -m benchmarks.match FOLDER [FOLDER ...]

Each FOLDER holds material folders, as for `texturefind fit-confidence`. Confidence is calibrated on the other
folders, so no folder is scored on what was fitted on it. Folders of one maker, joined by commas, are
left out together. Each draw stores one picture of each of half of the materials.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.speed import heading, line
from texturefind.features import lookup
from texturefind.index.dissimilarity import Measure
from texturefind.index.statistics import statistics
from texturefind.search.confidence import FOUND
from texturefind.training.calibration import Searches
from texturefind.training.confidence import Trial, calibrate
from texturefind.training.labelled import describe_set

DRAWS = 500


def figures(searches, coefficients):
    """The cells of a row."""
    confidence, right, present = (
        searches.probabilities(coefficients)[:, 0],
        searches.right[:, 0],
        searches.present,
    )
    match = confidence > FOUND
    bands = (confidence > 0.3) & ~match, match & (confidence <= 0.9), confidence > 0.9
    return [
        f"{match[~present].mean():.1%}",
        f"{(match & right)[present].mean():.1%}",
        *(f"{confidence[band].mean():.2f}, {right[band].mean():.2f}" if band.any() else "" for band in bands),
    ]


def report(descriptor, makers):
    """`makers` has, for each, its labelled sets by name."""
    measure = Measure.choose(descriptor, statistics(descriptor))
    bands = (f"{band}: mean, right" for band in (f"0.3 to {FOUND}", f"{FOUND} to 0.9", "Over 0.9"))
    heading(descriptor.name, "Folder", "False", "Found", *bands)
    for maker in makers:
        others = [each for other in makers if other is not maker for each in other.values()]
        coefficients = calibrate(descriptor, others)[1]
        for name, own in maker.items():
            trial, rng = Trial(measure, own), np.random.default_rng(0)
            half = len(set(own.stored_materials)) // 2
            line(name, *figures(Searches.joined([trial.draw(half, rng) for _ in range(DRAWS)]), coefficients))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("makers", nargs="+", metavar="FOLDER")
    parser.add_argument("--descriptor", default="robust", choices=("robust", "classic"))
    options = parser.parse_args()
    if len(options.makers) < 2:
        parser.error("give two or more folders: one to score, and one to calibrate on")
    descriptor = lookup(options.descriptor)
    folders = [map(Path, maker.split(",")) for maker in options.makers]
    report(
        descriptor, [{path.name: describe_set(path, [descriptor])[0] for path in paths} for paths in folders]
    )


if __name__ == "__main__":
    main()
