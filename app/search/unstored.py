"""Describe and compare pictures that are not stored."""

from collections.abc import Sequence
from typing import IO

from ..arrays import Floats
from ..catalogue import downloads
from ..catalogue.core import Catalogue
from ..errors import InvalidRequestError
from ..features import all_descriptors, describe_many, lookup
from ..features.picture import read_whole
from ..imaging.decode import decode
from ..imaging.encode import to_jpeg
from ..imaging.region import Region
from ..index.dissimilarity import Measure
from ..index.metrics import metrics_of
from ..index.statistics import statistics
from ..schemas import DescriptorInfo, Distances, Vectors

_PREVIEW_AREA = 1200 * 900


def describe_files(
    catalogue: Catalogue, files: Sequence[IO[bytes]], names: Sequence[str], region: Region | None = None
) -> list[dict[str, Floats]]:
    """The named descriptors of each file, worked out in the pool."""

    for name in names:
        if (download := lookup(name).download) and not download.is_at_hand():
            raise InvalidRequestError(
                f"{name} needs a download of {download.source.megabytes} MB. "
                "Turn it on for a collection first."
            )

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
            metrics=metrics_of(row),
            default_metric=row.metric,
            default_colour=row.colour,
            invariant_to=list(row.invariant_to),
            summary=row.summary,
            download=row.download and downloads.present(row.download),
        )
        for row in all_descriptors().values()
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
        measure = Measure.choose(lookup(name), statistics(lookup(name)), metric)
        return float(measure.distances(first[name][None], second[name][None])[0, 0])

    return Distances(
        distances={
            name: {metric: distance(name, metric) for metric in metrics_of(lookup(name))} for name in first
        }
    )


def preview(catalogue: Catalogue, *, file: IO[bytes]) -> tuple[bytes, tuple[int, int]]:
    """A JPEG of screen size, and the (width, height) of the whole upright picture."""

    def render() -> tuple[bytes, tuple[int, int]]:
        picture = decode(file.read(), _PREVIEW_AREA)
        return to_jpeg(picture.pixels), picture.size

    return catalogue.workers.run(render)
