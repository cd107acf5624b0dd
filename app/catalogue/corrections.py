"""Let an owner correct an image's role, or the part of it that is searched."""

from collections.abc import Mapping

from sqlalchemy import Connection, update

from ..imaging.region import parse_mark
from ..index.spaces import spaces_of, usable, uses_network
from ..schemas import Image, ImageUpdate, Role
from ..storage.tables import Record, images
from . import backfill, originals, roles
from .core import Catalogue
from .images import find_image, present
from .indexing import Indexed, index_surface, replace_vectors, survey_image
from .lookups import collection_key, editing


def update_image(catalogue: Catalogue, *, collection: str, image_id: str, changes: ImageUpdate) -> Image:
    """Describe an image again with these changes. On return, searches heed them."""
    key = collection_key(catalogue, collection)
    while True:
        with catalogue.database.read() as connection:
            before, names = find_image(connection, key, image_id), list(usable(spaces_of(connection, key)))
        mark = before.mark if changes.mark is None else str(parse_mark(changes.mark) or "")
        with catalogue.workers.spare_core():
            indexed = _index(catalogue, before, mark, names)
        with editing(catalogue, key) as connection:
            row, spaces = find_image(connection, key, image_id), usable(spaces_of(connection, key))
            if list(spaces) != names or row.mark != before.mark:
                continue
            role = changes.role or (row.role if row.role_chosen else "auto")
            apply(connection, spaces, row, indexed, role=None if role == "auto" else role, mark=mark)
            return present(find_image(connection, key, image_id))


def _index(catalogue: Catalogue, row: Record, mark: str, spaces: list[str]) -> Indexed:
    original = originals.read(catalogue, row)
    return index_surface(*survey_image(original, row.region, mark, network=uses_network(spaces)), spaces)


def apply(
    connection: Connection,
    spaces: Mapping[str, Record],
    row: Record,
    indexed: Indexed,
    *,
    role: Role | None,
    mark: str,
) -> None:
    """Give a stored image its new description. With no `role`, the service decides."""
    chosen = {"role": "surface", "role_chosen": role is not None, "mark": mark}
    connection.execute(update(images).where(images.c.key == row.key).values(chosen))
    replace_vectors(connection, spaces, [(row, indexed)])
    if role == "display":
        roles.stop_searching(connection, row.collection_key, [row.key])
    backfill.settle_roles(connection, row.collection_key, [row.material_key])
