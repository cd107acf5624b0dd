"""Which of a material's pictures are searched.

A floor in a room looks more like other floors in rooms than like its own swatch. So, unless a user has chosen
its role, a room picture is searched only while its material has nothing better.
"""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, exists, select, update

from ..index import vectors
from ..index.spaces import spaces_of
from ..storage.tables import images
from .indexing import Surveyed

_OWN = images.c.material_key == bindparam("material")
_UNDECIDED = images.c.is_room & ~images.c.role_chosen
_ROOMS = select(images.c.key, images.c.role).where(_OWN, _UNDECIDED)
_HAS_BETTER = select(exists().where(_OWN, images.c.role == "surface", ~_UNDECIDED))


def settle(connection: Connection, collection_key: int, material_keys: Iterable[int]) -> bool:
    """Give these materials' room pictures their roles. Says whether any of them now awaits its vectors."""
    demoted, promoted = [], []
    for material in set(material_keys):
        if rooms := connection.execute(_ROOMS, {"material": material}).all():
            if connection.scalar(_HAS_BETTER, {"material": material}):
                demoted += [room.key for room in rooms if room.role == "surface"]
            else:
                promoted += [room.key for room in rooms if room.role == "display"]
    if demoted:
        stop_searching(connection, collection_key, demoted)
    if promoted:
        due = {"role": "surface", "surveyed": Surveyed.NOT_YET}
        connection.execute(update(images).where(images.c.key.in_(promoted)).values(due))
    return bool(promoted)


def stop_searching(connection: Connection, collection_key: int, image_keys: list[int]) -> None:
    """Make these images `display` pictures, which have no vectors."""
    connection.execute(update(images).where(images.c.key.in_(image_keys)).values(role="display"))
    for space in spaces_of(connection, collection_key).values():
        vectors.remove(connection, space.key, image_keys)
