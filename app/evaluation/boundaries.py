"""Score boundary maps against people's drawings: ODS, OIS and precision against recall."""

import csv
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from rich.console import Console
from rich.progress import track
from rich.table import Table

from ..arrays import Doubles, Integers
from ..boundaries import METHODS, detect
from ..boundaries.formats import enlarge
from ..boundaries.pb import WEIGHTS
from ..imaging.drawings import Drawn, drawn_pictures
from .boundaries_matching import count_matches

THRESHOLDS = np.arange(1, 20) / 20


@dataclass(frozen=True)
class BoundaryScores:
    """One method's F-scores, and its curve over all the pictures."""

    ods: float
    """With the best threshold for the whole set."""
    ois: float
    """With the best threshold for each picture."""
    best_threshold: float
    thresholds: list[float]
    recall: list[float]
    precision: list[float]


def evaluate_boundaries(
    folder: Path, out: Path | None = None, methods: Sequence[str] = METHODS, weights: Path = WEIGHTS
) -> dict[str, BoundaryScores]:
    """Score each method on a BSDS-style folder, on all cores, and print a table.

    `out` gets boundaries.json, boundaries.csv and the plot boundaries.png.
    """
    pictures = drawn_pictures(folder)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        work = pool.map(partial(_counts, methods=methods, weights=weights), pictures)
        counts = np.array(list(track(work, "Scoring", len(pictures), console=Console(stderr=True))))
    scores = {method: score(counts[:, index]) for index, method in enumerate(methods)}
    table = Table("Method", "ODS", "OIS", "Best threshold", caption=f"{len(pictures)} pictures")
    for method, each in scores.items():
        table.add_row(method, f"{each.ods:.3f}", f"{each.ois:.3f}", f"{each.best_threshold:.2f}")
    Console().print(table)
    if out:
        _write(scores, out)
    return scores


def score(counts: Integers, thresholds: Doubles = THRESHOLDS) -> BoundaryScores:
    """Scores from pictures×thresholds×4 of `count_matches`. ODS is interpolated between thresholds."""
    recall, precision = _rates(counts.sum(axis=0))
    fine = np.linspace(thresholds[0], thresholds[-1], 100 * (len(thresholds) - 1) + 1)
    along = _f_score(np.interp(fine, thresholds, recall), np.interp(fine, thresholds, precision))
    at_own_best = counts[np.arange(len(counts)), _f_score(*_rates(counts)).argmax(axis=1)]
    return BoundaryScores(
        ods=float(along.max()),
        ois=float(_f_score(*_rates(at_own_best.sum(axis=0)))),
        best_threshold=float(fine[along.argmax()]),
        thresholds=thresholds.tolist(),
        recall=recall.tolist(),
        precision=precision.tolist(),
    )


def _counts(drawn: Drawn, methods: Sequence[str], weights: Path) -> list[Integers]:
    pixels, drawings = drawn.read()
    size = pixels.shape[1], pixels.shape[0]
    maps = (np.asarray(enlarge(detect(pixels, method, weights=weights), size)) for method in methods)
    return [count_matches(each, drawings, THRESHOLDS) for each in maps]


def _rates(counts: Integers) -> tuple[Doubles, Doubles]:
    return counts[..., 0] / counts[..., 1].clip(1), counts[..., 2] / counts[..., 3].clip(1)


def _f_score(recall: Doubles, precision: Doubles) -> Doubles:
    return np.divide(2 * recall * precision, np.maximum(recall + precision, 1e-12))


def _write(scores: dict[str, BoundaryScores], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / "boundaries.json").write_text(json.dumps({name: asdict(each) for name, each in scores.items()}))
    with (out / "boundaries.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["method", "threshold", "recall", "precision"])
        for name, each in scores.items():
            rows = zip(each.thresholds, each.recall, each.precision, strict=True)
            writer.writerows((name, *row) for row in rows)
    _plot(scores).savefig(out / "boundaries.png")


def _plot(scores: dict[str, BoundaryScores]) -> Figure:
    figure = Figure((5, 5), layout="constrained")
    axes = figure.subplots()
    grid = np.linspace(0.01, 1, 100)
    levels = np.arange(1, 10) / 10
    equal_f = axes.contour(grid, grid, _f_score(grid, grid[:, None]), levels, colors="0.8", linewidths=0.6)
    axes.clabel(equal_f, fmt="F = %.1f", fontsize=7, colors="0.5")
    for name, each in scores.items():
        recall, precision = np.array(each.recall), np.array(each.precision)
        axes.plot(recall[recall > 0], precision[recall > 0], label=f"{name}: ODS {each.ods:.3f}")
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Recall", ylabel="Precision", aspect="equal")
    axes.legend(loc="lower left")
    return figure
