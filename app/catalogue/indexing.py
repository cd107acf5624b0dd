"""What a collection keeps of a picture for searching: its surface, and the vectors of that surface."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
from sqlalchemy import Connection, update

from ..arrays import Floats
from ..imaging.region import Mark, Point, Region, parse_mark
from ..index import vectors, views
from ..index.interface import Rows
from ..index.spaces import descriptor_of, usable, uses_network
from ..storage.tables import Record, images
from ..surfaces.describing import Described
from ..surfaces.kinds import Layout
from ..surfaces.survey import Survey
from .lookups import count


class Surveyed(IntEnum):
    """How an image's surface was found. Stored in `images.surveyed`, so the numbers must not change."""

    NOT_YET = 0
    BY_MARGINS = 1
    BY_NETWORK = 2

    @classmethod
    def outdated(cls, stored: Mapping[str, Record]) -> set["Surveyed"]:
        """The ways that call for describing an image again.

        A process that lacks the network redoes nothing.
        """
        return set(cls) - {cls.wanted(stored)} if len(usable(stored)) == len(stored) else {cls.NOT_YET}

    @classmethod
    def wanted(cls, spaces: Iterable[str]) -> "Surveyed":
        """The way of a collection with these spaces. Its images and its queries must all go the same way."""
        return cls.BY_NETWORK if uses_network(spaces) else cls.BY_MARGINS


@dataclass(frozen=True)
class Indexed:
    """Values for an image's row, and its stored vectors by the name of their space."""

    columns: dict[str, Any]
    vectors: dict[str, Floats]
    views: dict[str, Floats] = field(default_factory=dict)
    """For the spaces that give a second opinion."""


def index_surface(survey: Survey, mark: Mark | None, spaces: Sequence[str]) -> Indexed:
    """Describe the surface that a catalogue picture is of, for each of these spaces."""
    described = Described(survey, survey.subject(mark))
    columns = {
        "width": survey.photo.size[0],
        "height": survey.photo.size[1],
        "fault_code": "",
        "fault_detail": "",
        "surface": survey.outlined(described.surface).model_dump(),
        "palette": described.palette(),
        "is_room": not isinstance(mark, Point) and survey.probability(Layout.ROOM) > 0.5,
        "surveyed": Surveyed.BY_NETWORK if survey.network else Surveyed.BY_MARGINS,
    }
    rows = {name: descriptor_of(name) for name in spaces}
    return Indexed(
        columns,
        {name: described.stored(row) for name, row in rows.items()},
        {name: described.further_views(row) for name, row in rows.items() if row.opinion_weight},
    )


def survey_image(original: bytes, region: str, mark: str, *, network: bool) -> tuple[Survey, Mark | None]:
    """Survey an image's original. An owner's `mark` overrides the `region` that it was uploaded with."""
    chosen = parse_mark(mark) or (Region.parse(region) if region else None)
    return Survey.of_file(original, chosen, network=network), chosen


def add_vectors(
    connection: Connection, spaces: Mapping[str, Record], found: Sequence[tuple[Record, Indexed]]
) -> None:
    """Store the vectors of images that have none in those spaces. Each comes with its row of `images`."""
    for name, space in spaces.items():
        if chosen := [
            (row.key, row.material_key, each.vectors[name]) for row, each in found if name in each.vectors
        ]:
            vectors.add(connection, space.key, Rows(*map(np.array, zip(*chosen, strict=True))))
        views.store(
            connection, space.key, {row.key: each.views[name] for row, each in found if name in each.views}
        )


def replace_vectors(
    connection: Connection, spaces: Mapping[str, Record], found: Sequence[tuple[Record, Indexed]]
) -> None:
    """Store what was made of images that are in the collection already."""
    for row, indexed in found:
        connection.execute(update(images).where(images.c.key == row.key).values(indexed.columns))
    for name, space in spaces.items():
        vectors.remove(connection, space.key, [row.key for row, each in found if name in each.vectors])
    add_vectors(connection, spaces, found)
    if found:
        count(connection, found[0][0].collection_key, revisions=1)
