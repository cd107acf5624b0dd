"""The further views of images that a second opinion needs."""

from collections.abc import Mapping, Sequence

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from ..arrays import Floats
from ..storage.tables import vectors, views
from .vectors import to_matrix


def store(connection: Connection, space_key: int, by_image: Mapping[int, Floats]) -> None:
    """Keep these images' views×size vectors, in place of any that they had."""
    if by_image:
        connection.execute(
            delete(views).where(views.c.space_key == space_key, views.c.image_key.in_(by_image))
        )
        rows = [{"image_key": key, "data": each.astype("<f2").tobytes()} for key, each in by_image.items()]
        connection.execute(insert(views).values(space_key=space_key), rows)


def read(connection: Connection, space_key: int, image_keys: Sequence[int]) -> dict[int, Floats]:
    """The stored vector and then the further views of each of these images that has them."""
    same = (views.c.image_key == vectors.c.image_key) & (views.c.space_key == vectors.c.space_key)
    both = select(views.c.image_key, vectors.c.data, views.c.data).join_from(views, vectors, same)
    found = {}
    for key, first, rest in connection.execute(
        both.where(views.c.space_key == space_key, views.c.image_key.in_(image_keys))
    ):
        vector = to_matrix([first])
        found[key] = np.vstack([vector, np.frombuffer(rest, "<f2").reshape(-1, vector.shape[1])])
    return found
