"""The thesis's three protocols, as functions of a matrix of dissimilarities.

Throughout, `distances[stored, query]` is N×N, and `labels` gives each picture's material as 0, 1, 2 …
in rising order. Ties go to the earlier picture, so to the first material by name, as in the service.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Doubles, Floats, Integers, Mask, kernel

_DRAWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Classification:
    """The outcome of many draws of training pictures."""

    accuracies: Doubles
    """For each draw, the share of the other pictures that were named rightly."""
    confusion: Integers
    """[true material, named material], counted over all draws."""


@kernel
def _classify(distances: Floats, labels: Integers, training: Integers, confusion: Integers) -> Mask:
    """D×N: whether each picture is named rightly, for D×M training pictures. Those count as not right."""
    right = np.zeros((len(training), len(labels)), np.bool_)
    nearest, named = np.empty(len(labels), np.float32), np.zeros(len(labels), np.int32)
    for draw in range(len(training)):
        nearest[:] = np.inf
        for material in range(training.shape[1]):
            row = distances[training[draw, material]]
            for query in range(len(row)):
                named[query] = material if row[query] < nearest[query] else named[query]
                nearest[query] = min(row[query], nearest[query])
        for query in range(len(labels)):
            if query != training[draw, labels[query]]:
                confusion[labels[query], named[query]] += 1
                right[draw, query] = named[query] == labels[query]
    return right


def one_picture(distances: Floats, labels: Integers, draws: int, seed: int) -> Classification:
    """Train on one random picture of each material and name the rest by the nearest, `draws` times."""
    counts = np.bincount(labels)
    stops, random = counts.cumsum(), np.random.default_rng(seed)
    confusion, hits = np.zeros((len(counts), len(counts)), np.int64), []
    for done in range(0, draws, _DRAWS_AT_ONCE):
        training = random.integers(stops - counts, stops, (min(_DRAWS_AT_ONCE, draws - done), len(counts)))
        hits.append(np.count_nonzero(_classify(distances, labels, training, confusion), axis=1))
    return Classification(np.concatenate(hits) / (len(labels) - len(counts)), confusion)


def fixed_training(distances: Floats, labels: Integers, training: Integers) -> Mask:
    """Whether each picture is named rightly, given each material's training picture (which is not)."""
    confusion = np.zeros((len(training), len(training)), np.int64)
    right: Mask = _classify(distances, labels, training[None], confusion)[0]
    return right


def retrieval(distances: Floats, labels: Integers, retrieved: int, count_self: bool) -> tuple[float, float]:
    """Mean recall among the first `retrieved`, and mean average precision, with each picture as a query.

    Unless `count_self`, the query is not in its own ranking, and one with nothing left to find is left out.
    """
    recalls, precisions = [], []
    for query, label in enumerate(labels):
        order = distances[:, query].argsort(kind="stable")
        ranks = np.flatnonzero(labels[order if count_self else order[order != query]] == label) + 1
        if len(ranks):
            recalls.append(np.mean(ranks <= retrieved))
            precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return float(np.mean(recalls)), float(np.mean(precisions))
