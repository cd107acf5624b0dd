"""Vectors for the scale benchmark: descriptors of real crops, perturbed to reach any count."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from texturefind.arrays import Floats, Integers, Pixels
from texturefind.errors import TexturefindError
from texturefind.features import Descriptor, describe
from texturefind.imaging.decode import decode
from texturefind.imaging.encode import to_jpeg
from texturefind.imaging.folders import pictures_in
from texturefind.surfaces.describing import Described
from texturefind.surfaces.survey import Survey

QUERY_EVERY = 10
"""One picture in this many gives a query, and nothing to the collection."""
_BATCH = 20_000


@dataclass(frozen=True)
class Crops:
    """The collection's real vectors in order of picture, and the queries."""

    vectors: Floats
    pictures: Integers
    queries: Floats


def describe_crops(folder: Path, descriptor: Descriptor, count: int, cache: Path) -> Crops:
    """Describe about `count` random crops of a folder's pictures, or read them from `cache`."""
    if not cache.exists():
        paths = pictures_in(folder)
        each = max(2, round(count / (len(paths) * (1 - 1 / QUERY_EVERY))))
        random = np.random.default_rng(0)
        vectors, pictures, queries = [], [], []
        for number, path in enumerate(paths):
            try:
                pixels = decode(path.read_bytes(), 512 * 512).pixels
                if number % QUERY_EVERY == 0:
                    queries.append(describe(_crop(pixels, random), descriptor.name))
                else:
                    vectors += [_stored(_crop(pixels, random), descriptor) for _ in range(each)]
                    pictures += [number] * each
            except TexturefindError as error:
                print(f"Skipped {path}: {error}")
        np.savez(cache, vectors=vectors, pictures=pictures, queries=queries)
    with np.load(cache) as saved:
        return Crops(**saved)


def _stored(pixels: Pixels, descriptor: Descriptor) -> Floats:
    """All the vectors that a collection would store of a picture that is one material."""
    if descriptor.stored_vectors == 1:
        return describe(pixels, descriptor.name)
    survey = Survey(decode(to_jpeg(pixels, 95)), network=True, as_it_is=True)
    return Described(survey, survey.whole).stored(descriptor)


def _crop(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """A square of half to all of the shorter side, at most 256 px, in one of its eight orientations."""
    longest = min(256, *pixels.shape[:2])
    side = random.integers(longest // 2, longest + 1)
    top, left = (random.integers(length - side + 1) for length in pixels.shape[:2])
    square = np.rot90(pixels[top : top + side, left : left + side], random.integers(4))
    return square[:: random.choice((1, -1))]


def perturbed(crops: Crops, descriptor: Descriptor, count: int) -> Iterator[Floats]:
    """Batches of `count` vectors in all: the real ones in random order, then perturbed ones.

    A perturbed vector is a real one plus half of each of two differences, each between two crops of
    some picture. So it strays from its original as far as a crop strays from its picture's mean, and
    in the same directions.
    """
    random = np.random.default_rng(1)
    real = random.permutation(crops.vectors)[:count]
    yield from np.array_split(real, range(_BATCH, len(real), _BATCH))
    pairs = np.flatnonzero(crops.pictures[1:] == crops.pictures[:-1])
    differences = (crops.vectors[pairs + 1] - crops.vectors[pairs]) / 2
    for done in range(len(real), count, _BATCH):
        size = min(_BATCH, count - done)
        batch = (
            random.choice(real, size) + random.choice(differences, size) - random.choice(differences, size)
        )
        if descriptor.metric == "cosine":
            for part in descriptor.split(batch.reshape(-1, descriptor.size))[:2]:
                part /= np.linalg.norm(part, axis=1, keepdims=True)
        yield descriptor.rounded(batch)
