"""Describe and compare pictures that are not stored."""

from collections.abc import Sequence
from typing import IO

from app.arrays import Floats, Pixels
from app.catalogue.core import Catalogue
from app.errors import InvalidRequestError
from app.features import DESCRIPTORS, WORKING_AREA, describe_many, lookup
from app.imaging.decode import decode
from app.imaging.encode import to_jpeg
from app.imaging.region import Region
from app.index.dissimilarity import Measure
from app.index.statistics import statistics
from app.schemas import DescriptorInfo, Distances, Vectors

_PREVIEW_AREA = 1200 * 900


def read_whole(data: bytes, region: Region | None) -> Pixels:
    """A picture or a region as it is, at the descriptors' working size."""
    return decode(data, WORKING_AREA, region, trim=True).pixels


def describe_files(
    catalogue: Catalogue, files: Sequence[IO[bytes]], names: Sequence[str], region: Region | None = None
) -> list[dict[str, Floats]]:
    """The named descriptors of each file, worked out in the pool."""

    def describe_one(file: IO[bytes]) -> dict[str, Floats]:
        return describe_many(read_whole(file.read(), region), names)

    return catalogue.workers.map(describe_one, files)


def list_descriptors() -> list[DescriptorInfo]:
    """The registry."""
    return [
        DescriptorInfo(
            name=row.name,
            version=row.version,
            size=row.size,
            metrics=list(row.metrics),
            default_metric=row.metric,
            default_colour=row.colour,
            invariant_to=list(row.invariant_to),
            summary=row.summary,
        )
        for row in DESCRIPTORS.values()
    ]


def describe(
    catalogue: Catalogue, *, file: IO[bytes], descriptors: Sequence[str], region: Region | None
) -> Vectors:
    """The named descriptors of a picture, or else the server's default ones."""
    [vectors] = describe_files(catalogue, [file], descriptors or catalogue.settings.descriptors, region)
    return Vectors(descriptors={name: vector.tolist() for name, vector in vectors.items()})


def compare(catalogue: Catalogue, *, files: Sequence[IO[bytes]], descriptors: Sequence[str]) -> Distances:
    """The dissimilarities from the first picture to the second, scaled by each descriptor's prior."""
    if len(files) != 2:
        raise InvalidRequestError(f"Comparing takes two pictures, not {len(files)}. Send `file` twice.")
    first, second = describe_files(catalogue, files, descriptors or catalogue.settings.descriptors)

    def distance(name: str, metric: str) -> float:
        measure = Measure.choose(lookup(name), statistics(name), metric)
        return float(measure.distances(first[name][None], second[name][None])[0, 0])

    return Distances(
        distances={
            name: {metric: distance(name, metric) for metric in lookup(name).metrics} for name in first
        }
    )


def preview(catalogue: Catalogue, *, file: IO[bytes]) -> tuple[bytes, tuple[int, int]]:
    """A JPEG of screen size, and the (width, height) of the whole upright picture."""

    def render() -> tuple[bytes, tuple[int, int]]:
        picture = decode(file.read(), _PREVIEW_AREA)
        return to_jpeg(picture.pixels), picture.size

    return catalogue.workers.run(render)
