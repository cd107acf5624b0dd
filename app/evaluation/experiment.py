"""Run the thesis's comparison on a folder of material folders."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..arrays import Floats, Integers
from ..errors import InvalidRequestError, NotAPictureError, TooLargeError, UnusablePictureError
from ..features import WORKING_AREA
from ..index.dissimilarity import Measure
from ..index.statistics import statistics_of
from . import scores
from .methods import Method
from .mistakes import Mistakes
from .results import MethodResult, Protocol, Results, Scores, ViewpointScores
from .samples import Sample, Viewpoint, matching, readable, sample_at
from .vectors import Describer

MAX_PICTURES = 20_000
"""At one viewpoint. Their dissimilarities take 1.6 GB."""
LIGHTS = {"0–30°": (0, 30), "31–65°": (31, 65), "66–90°": (66, 90), "all": (0, 90)}

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes items on while showing them under a title, out of a total."""
Described = dict[Sample, dict[str, Floats]]


def _by_viewpoint(samples: Iterable[Sample]) -> dict[Viewpoint | None, list[Sample]]:
    groups: dict[Viewpoint | None, list[Sample]] = {}
    for sample in sorted(samples, key=lambda sample: (sample.viewpoint or (-1, -1), sample.material)):
        groups.setdefault(sample.viewpoint, []).append(sample)
    return groups


def _can_be_scored(samples: Sequence[Sample]) -> bool:
    return 2 <= len({sample.material for sample in samples}) < len(samples)


def _check(folder: Path, samples: Iterable[Sample], skipped: dict[Path, str]) -> None:
    groups = _by_viewpoint(samples).values()
    if not any(map(_can_be_scored, groups)):
        example = next((f" {readable(path.name)} was skipped: {why}" for path, why in skipped.items()), "")
        raise InvalidRequestError(
            f"{readable(str(folder))} has too few usable pictures. It needs a subfolder for each of at "
            f"least two materials, and two pictures of one of them from the same viewpoint.{example}"
        )
    if (most := max(map(len, groups))) > MAX_PICTURES:
        raise TooLargeError(
            f"{most:,} pictures share a viewpoint; the limit is {MAX_PICTURES:,}. Choose some with --match."
        )


def _attempt(describer: Describer, sample: Sample) -> dict[str, Floats] | str:
    try:
        return describer(sample.path)
    except (NotAPictureError, UnusablePictureError, TooLargeError, OSError) as error:
        return str(error)


def _distances(method: Method, vectors: Floats, pool: Executor) -> Floats:
    """[stored, query], by the service's own measure, with the statistics of all these vectors."""
    measure = Measure.choose(method.descriptor, statistics_of(method.descriptor, vectors), method.metric)
    distances = np.empty((len(vectors), len(vectors)), np.float32)
    measure.fill(distances.T, vectors, vectors, pool)
    return distances


def _by_light(distances: Floats, labels: Integers, samples: Sequence[Sample]) -> dict[str, float]:
    lights = np.array([-1 if sample.light is None else sample.light for sample in samples])
    overhead = np.flatnonzero(lights == 0)
    materials, firsts = np.unique(labels[overhead], return_index=True)
    if len(materials) <= labels[-1]:
        return {}
    right = scores.fixed_training(distances, labels, overhead[firsts])
    lights[overhead[firsts]] = -1
    groups = {name: right[(low <= lights) & (lights <= high)] for name, (low, high) in LIGHTS.items()}
    return {name: 100 * float(group.mean()) for name, group in groups.items() if len(group)}


def _score(
    distances: Floats, samples: Sequence[Sample], protocol: Protocol, pool: Executor
) -> tuple[Scores, Integers]:
    names = list(dict.fromkeys(sample.material for sample in samples))
    labels = np.searchsorted(names, [sample.material for sample in samples])
    drawing = pool.submit(scores.one_picture, distances, labels, protocol.draws, protocol.seed)
    recall, precision = scores.retrieval(distances, labels, protocol.retrieved, protocol.count_self)
    drawn = drawing.result()
    return Scores(
        accuracy=100 * float(drawn.accuracies.mean()),
        deviation=100 * float(drawn.accuracies.std()),
        by_light=_by_light(distances, labels, samples),
        recall=100 * recall if len(samples) - (not protocol.count_self) > protocol.retrieved else None,
        mean_average_precision=100 * precision,
    ), drawn.confusion


def _mean(rows: Sequence[Scores]) -> Scores:
    lit = {name: [row.by_light[name] for row in rows if name in row.by_light] for name in LIGHTS}
    recalls = [row.recall for row in rows if row.recall is not None]
    return Scores(
        accuracy=fmean(row.accuracy for row in rows),
        deviation=fmean(row.deviation for row in rows),
        by_light={name: fmean(values) for name, values in lit.items() if values},
        recall=fmean(recalls) if len(recalls) == len(rows) else None,
        mean_average_precision=fmean(row.mean_average_precision for row in rows),
    )


def _run(method: Method, described: Described, protocol: Protocol, pool: Executor) -> MethodResult:
    viewpoints, mistakes = [], Mistakes()
    for viewpoint, samples in _by_viewpoint(described).items():
        vectors = np.array([described[sample][method.descriptor.name] for sample in samples])
        distances = _distances(method, vectors, pool)
        found, confusion = _score(distances, samples, protocol, pool)
        viewpoints.append(ViewpointScores(viewpoint, found))
        mistakes.add(samples, distances, confusion)
    return MethodResult(
        descriptor=method.descriptor.name,
        metric=method.metric,
        mean=_mean([row.scores for row in viewpoints]),
        viewpoints=viewpoints,
        confusions=mistakes.worst(),
    )


def evaluate(
    folder: Path,
    methods: Sequence[Method],
    protocol: Protocol,
    *,
    patterns: Sequence[str] = (),
    cache: Path | None = None,
    workers: int = 1,
    progress: Progress = lambda items, title, total: items,
) -> Results:
    """Score each method on the pictures below `folder`, each viewpoint apart. Bad files are skipped."""
    paths = matching(folder, patterns)
    skipped = {path: "It is not in a material's folder." for path in paths if path.parent == folder}
    samples = [sample_at(path, folder) for path in paths if path not in skipped]
    _check(folder, samples, skipped)
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        area = None if protocol.native else WORKING_AREA
        describer = stack.enter_context(closing(Describer([row.descriptor for row in methods], area, cache)))
        pool = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)

        described: Described = {}
        outcomes = progress(pool.map(partial(_attempt, describer), samples), "Describing", len(samples))
        for sample, outcome in zip(samples, outcomes, strict=True):
            if isinstance(outcome, str):
                skipped[sample.path] = outcome
            else:
                described[sample] = outcome
        _check(folder, described, skipped)
        for group in _by_viewpoint(described).values():
            for sample in () if _can_be_scored(group) else group:
                skipped[sample.path] = "Too few pictures share its viewpoint."
                del described[sample]
        rows = [
            _run(method, described, protocol, pool) for method in progress(methods, "Scoring", len(methods))
        ]
    return Results(
        name=readable(folder.resolve().name),
        materials=len({sample.material for sample in described}),
        pictures=len(described),
        protocol=protocol,
        methods=rows,
        skipped={
            readable(path.relative_to(folder).as_posix()): readable(why) for path, why in skipped.items()
        },
    )
