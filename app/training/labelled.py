"""Describe folders of labelled photos as the service would store them and search by them."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..arrays import Floats
from ..errors import InvalidRequestError
from ..features import Descriptor
from ..imaging.folders import pictures_in
from ..surfaces.describing import Described
from ..surfaces.survey import Survey

_CATALOGUE_PICTURES = 3
_MAX_QUERIES = 300


class LabelledSet(NamedTuple):
    """One folder by one descriptor. A material may have several pictures that could be its catalogue's."""

    stored: Floats
    stored_materials: NDArray[np.str_]
    queries: Floats
    query_materials: NDArray[np.str_]


def split(folder: Path) -> tuple[list[Path], list[Path]]:
    """Catalogue pictures and queries, from a folder with a subfolder for each material.

    A material's catalogue picture is its `reference.*`. With none, up to three pictures take turns.
    """
    stored: list[Path] = []
    asked: list[Path] = []
    for _, group in groupby(sorted(pictures_in(folder)), lambda path: path.parent):
        paths = list(group)
        count = min(_CATALOGUE_PICTURES, max(1, len(paths) // 3))
        spread = [paths[len(paths) * (2 * turn + 1) // (2 * count)] for turn in range(count)]
        chosen = [path for path in paths if path.stem == "reference"] or spread
        stored += chosen
        asked += [path for path in paths if path not in chosen]
    if len({path.parent for path in asked}) < 2:
        raise InvalidRequestError(
            f"{folder} needs subfolders for two or more materials, with two or more pictures each."
        )
    return stored, [
        asked[at] for at in np.linspace(0, len(asked) - 1, min(len(asked), _MAX_QUERIES), dtype=int)
    ]


def describe_set(folder: Path, descriptors: Sequence[Descriptor]) -> list[LabelledSet]:
    """A folder by each of these descriptors, worked out on every core."""
    network = any(row.uses_network for row in descriptors)

    def describe(path: Path, storing: bool) -> list[Floats]:
        survey = Survey.of_file(path.read_bytes(), None, network=network)
        surface = Described(survey, survey.subject())
        return [surface.stored(row) if storing else surface.query(row) for row in descriptors]

    stored_paths, query_paths = split(folder)
    with ThreadPoolExecutor(os.cpu_count()) as pool, threadpool_limits(1):
        stored = list(pool.map(lambda path: describe(path, True), stored_paths))
        queries = list(pool.map(lambda path: describe(path, False), query_paths))
    names = [np.array([path.parent.name for path in paths]) for paths in (stored_paths, query_paths)]
    return [
        LabelledSet(np.array(held), names[0], np.array(asked), names[1])
        for held, asked in zip(zip(*stored, strict=True), zip(*queries, strict=True), strict=True)
    ]
