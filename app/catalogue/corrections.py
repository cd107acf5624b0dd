"""Let an owner correct an image's material, its role, or the part of it that is searched."""

from collections.abc import Mapping

from sqlalchemy import Connection, update

from ..imaging.region import parse_mark
from ..index.spaces import spaces_of, usable, uses_network
from ..names import checked_name
from ..schemas import Image, ImageUpdate, Role
from ..storage.tables import Record, images
from . import originals, roles
from .core import Catalogue
from .images import IMAGES, find_image, move_image, present, settle_material
from .indexing import Indexed, index_surface, replace_vectors, survey_image
from .lookups import collection_key, editing
from .materials import merge_material


def update_image(catalogue: Catalogue, *, collection: str, image_id: str, changes: ImageUpdate) -> Image:
    """Move an image, or describe it again with these changes. On return, searches heed them."""
    key = collection_key(catalogue, collection)
    if changes.material is not None and changes.role is None and changes.mark is None:
        with editing(catalogue, key) as connection:
            return _moved(connection, find_image(connection, key, image_id), changes.material)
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
            row = find_image(connection, key, image_id)
            return present(row) if changes.material is None else _moved(connection, row, changes.material)


def _moved(connection: Connection, image: Record, material: str) -> Image:
    target = merge_material(connection, image.collection_key, checked_name(material), {})
    move_image(connection, image, target)
    same = images.c.material_key == target, images.c.sha256 == image.sha256, images.c.region == image.region
    return present(connection.execute(IMAGES.where(*same)).one())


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
    settle_material(connection, row.collection_key, row.material_key)
