"""Descriptors, distances, boundary maps and experiments as plain functions. None needs a server.

A *picture* is a path, a file's bytes, a PIL image or an array. An array is H×W (grey) or H×W×C (grey and
alpha, RGB or RGBA), in sRGB. Floats run from 0 to 1, `uint16` to 65,535, and other integers to 255.

A *batch* is a list or other iterable of pictures, an array with a first axis of pictures, or a folder, whose
files are taken in order of path. A batch is shared out among all cores.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from . import boundaries
from .arrays import Doubles, Floats
from .boundaries.formats import enlarge
from .caches import cache_folder
from .cores import available_cores
from .errors import InvalidRequestError, TexturefindError
from .evaluation import experiment
from .evaluation.methods import Choice, parse_methods
from .evaluation.results import Protocol, Results
from .features import Descriptor, lookup
from .features.own import as_descriptor
from .features.picture import SMALLEST_SIDE, Picture, read_whole
from .imaging.decode import decode
from .imaging.sources import Source, Sources, as_batch, encoded
from .index.dissimilarity import Measure
from .index.statistics import statistics, statistics_of
from .surfaces.describing import Described
from .surfaces.survey import Survey

_Result = TypeVar("_Result")


def describe(picture: Sources, name: Choice = "robust") -> Floats:
    """Turn a picture into a vector, as `POST /describe` does.

    The picture is taken as it is, margins and all. A large one is first reduced to 65,536 pixels.

    Args:
        picture: A path, bytes, a PIL image or an array, at least 48 pixels a side. Or a batch of them.
        name: A descriptor's name, such as `robust`, `classic`, `car2d_kl` or `lbp_rgb`, or your own function.
            `robust` downloads its network on first use.

    Returns:
        A `float32` vector, or an N×size array for a batch.

    Example:
        >>> noise = np.random.default_rng(0).random((64, 64, 3))
        >>> describe(noise, "car2d_kl").shape
        (260,)

    References:
        P. Vácha and M. Haindl, "Image retrieval measures based on illumination invariant textural MRF
        features", CIVR 2007, doi:10.1145/1282280.1282346.
    """
    chosen, (sources, is_batch) = _descriptor(name), as_batch(picture)
    vectors = _stacked(_each(lambda source: chosen.describe(_as_it_is(source)), sources), chosen.size)
    return vectors if is_batch else vectors[0]


def distances(
    a: Sources,
    b: Sources,
    descriptor: Choice = "robust",
    metric: str | None = None,
    *,
    colour: float | None = None,
) -> Doubles:
    """Measure how unlike pictures are, by the distances that the service ranks by.

    `b` stands for a collection and `a` for the photos that it is searched with. So each picture's material is
    found first, as in the service, and the scaled metrics use the statistics of `b`.

    Either may instead be vectors from `describe`, which are compared as they are. A `float32` array with as
    many columns as the descriptor has values counts as vectors.

    Args:
        a: A picture or a batch of Q pictures, or their vectors.
        b: A picture or a batch of N pictures, or their vectors.
        descriptor: As `name` in `describe`.
        metric: `l1`, `l0.2`, `fc3`, or the descriptor's own, which is the default.
        colour: For `robust` and `classic`, the weight of colour, from 0 (ignore it) to 1. Default: 0.5.

    Returns:
        Q×N distances, where smaller is more alike. A single picture has no axis, so two give one number.
        Equal pictures are at 0, except by `fc3`.

    Example:
        >>> noise = list(np.random.default_rng(0).random((3, 64, 64, 3)))
        >>> distances(noise, noise, "car2d_kl").argmin(axis=1)
        array([0, 1, 2])
    """
    chosen = _descriptor(descriptor)
    if colour is not None and not 0 <= colour <= 1:
        raise InvalidRequestError(f"`colour` runs from 0 to 1, not {colour}.")
    Measure.choose(chosen, statistics(chosen), metric, colour)  # Refuse a wrong choice before the slow part.
    queries, many_queries = _vectors(a, chosen, Described.query)
    stored, many_stored = _vectors(b, chosen, Described.stored)
    measure = Measure.choose(chosen, statistics_of(chosen, stored), metric, colour)
    matrix = np.empty((len(queries), len(stored)))
    with ThreadPoolExecutor(available_cores()) as pool:
        measure.fill(matrix, queries, stored, pool)
    picked: Doubles = matrix[slice(None) if many_queries else 0, slice(None) if many_stored else 0]
    return picked


def boundary_map(
    picture: Sources,
    method: boundaries.Method = "pb",
    options: boundaries.LiteOptions | dict[str, Any] | None = None,
) -> Floats | list[Floats]:
    """Find where one thing ends and another begins, as `POST /boundaries` does.

    Args:
        picture: A path, bytes, a PIL image or an array. Or a batch of them.
        method: `pb` is the best. `pb_lite`, `canny` and `sobel` are there to compare with.
        options: For `pb_lite`: any of `textons`, `brightness_bins`, `scales`, `radii`, `orientations` and
            `mean`.

    Returns:
        An H×W `float32` map of the upright picture, with thin lines from 0 (none) to 1 (certain). A batch
        gives a list of maps.

    Example:
        >>> halves = np.zeros((64, 96))
        >>> halves[:, 48:] = 1
        >>> bool(abs(boundary_map(halves)[32].argmax() - 48) <= 1)
        True

    References:
        P. Arbeláez, M. Maire, C. Fowlkes and J. Malik, "Contour detection and hierarchical image
        segmentation", IEEE TPAMI 33(5), 2011, doi:10.1109/TPAMI.2010.161.
    """
    if options and method != "pb_lite":
        raise InvalidRequestError("Only pb_lite takes options. Leave them out, or pass method='pb_lite'.")
    lite, (sources, is_batch) = boundaries.LiteOptions.model_validate(options or {}), as_batch(picture)

    def draw(source: Source) -> Floats:
        photo = decode(encoded(source), boundaries.WORKING_AREA)
        return np.array(enlarge(boundaries.detect(photo.pixels, method, lite), photo.size))

    maps = _each(draw, sources)
    return maps if is_batch else maps[0]


def evaluate(
    folder: str | os.PathLike[str],
    methods: Choice | Iterable[Choice] = "all",
    *,
    out: str | os.PathLike[str] | None = None,
    match: str | Sequence[str] = (),
    draws: int = Protocol.draws,
    seed: int = Protocol.seed,
    recall_at: int = Protocol.retrieved,
    count_self: bool = False,
    native: bool = False,
    cache: bool = True,
) -> Results:
    """Measure how well descriptors tell the materials in a folder apart, as `texturefind evaluate` does.

    Accuracy is that of naming each picture by the nearest of one random training picture of each material.

    Args:
        folder: Has a subfolder of pictures for each material. Files that cannot be read are skipped and
            listed.
        methods: One or more of `NAME`, `NAME:METRIC`, `thesis`, `all`, `module:function`, a function from
            H×W×3 `uint8` pixels to a vector, or a result of `texturefind.descriptor`.
        out: A folder to write the HTML report to, with CSV and JSON files.
        match: Use only the files that fit one of these patterns, such as `*tv000*`.
        draws: How many times the training pictures are drawn.
        seed: Fixes those draws.
        recall_at: How many pictures each query retrieves. With no more pictures than this, recall is left
            out.
        count_self: Let a query retrieve itself, as the thesis does.
        native: Do not reduce pictures to 65,536 pixels.
        cache: Keep the built-in descriptors' vectors for the next run.

    Returns:
        The scores, in per cent. Print it for a table, or read `.best` and `.methods`.
    """
    if not Path(folder).is_dir():
        raise InvalidRequestError(f"{folder} is not a folder.")
    results = experiment.evaluate(
        Path(folder),
        parse_methods(
            methods if isinstance(methods, Iterable) and not isinstance(methods, str) else [methods]
        ),
        Protocol(draws=draws, seed=seed, retrieved=recall_at, count_self=count_self, native=native),
        patterns=[match] if isinstance(match, str) else match,
        cache=cache_folder() if cache else None,
        workers=available_cores(),
    )
    if out is not None:
        from .evaluation import report  # Matplotlib is slow to import.

        Path(out).mkdir(parents=True, exist_ok=True)
        report.write(results, Path(folder), Path(out))
    return results


def _descriptor(choice: Choice) -> Descriptor:
    return lookup(choice) if isinstance(choice, str) else as_descriptor(choice)


def _as_it_is(source: Source) -> Picture:
    is_pixels = isinstance(source, np.ndarray) and source.dtype == np.uint8 and source.shape[2:] == (3,)
    return Picture(np.asarray(source) if is_pixels else read_whole(encoded(source)))


@cache
def _native_threads() -> ThreadpoolController:
    return ThreadpoolController()


def _each(work: Callable[[Source], _Result], sources: Sequence[Source]) -> list[_Result]:
    """Do the work for each picture, one to a core. An error says which picture it is about."""

    def attempt(place: int) -> _Result:
        try:
            return work(source := sources[place])
        except TexturefindError as error:
            if isinstance(source, str | os.PathLike):
                error.args = (f"{source}: {error}",)
            elif len(sources) > 1:
                error.args = (f"Picture {place}: {error}",)
            raise

    with _native_threads().limit(limits=1):
        if len(sources) == 1:
            return [attempt(0)]
        with ThreadPoolExecutor(available_cores()) as pool:
            return list(pool.map(attempt, range(len(sources))))


def _stacked(vectors: Sequence[Floats], size: int) -> Floats:
    return np.stack(vectors) if len(vectors) else np.empty((0, size), np.float32)


def _vectors(
    given: Sources, descriptor: Descriptor, vector_of: Callable[[Described, Descriptor], Floats]
) -> tuple[Floats, bool]:
    """One row for each picture or vector, and whether they were given as a batch."""

    def of_material(source: Source) -> Floats:
        survey = Survey.of_file(encoded(source), None, network=descriptor.uses_network)
        return vector_of(Described(survey, survey.subject()), descriptor)

    if isinstance(given, np.ndarray) and _holds_vectors(given, descriptor):
        return _finite(np.atleast_2d(given)), given.ndim == 2
    sources, is_batch = as_batch(given)
    if sources and all(isinstance(each, np.ndarray) and each.shape == (descriptor.size,) for each in sources):
        return _finite(np.array(sources)), True
    return _stacked(_each(of_material, sources), descriptor.size), is_batch


def _holds_vectors(array: NDArray[Any], descriptor: Descriptor) -> bool:
    if array.shape[-1:] != (descriptor.size,) or array.ndim > 2:
        return False
    if array.dtype == np.float32 or array.ndim == 1 or min(array.shape) < SMALLEST_SIDE:
        return True
    if array.dtype.kind == "f":
        raise InvalidRequestError(
            f"An array of {array.shape} could be vectors or a grey picture. "
            "Pass vectors as float32, or a picture as array[..., None]."
        )
    return False


def _finite(vectors: NDArray[Any]) -> Floats:
    if not np.isfinite(vectors).all():
        raise InvalidRequestError("The vectors hold NaN or infinity.")
    return np.asarray(vectors, np.float32)
