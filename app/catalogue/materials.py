"""Materials and their metadata."""

import json

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from ..errors import ConflictError, NotFoundError
from ..limits import MAX_NAME_CHARACTERS
from ..names import checked_name, folded, name_columns, tidy
from ..schemas import Material, MaterialUpdate, Metadata, Page
from ..storage.tables import Record, attributes, images, materials
from .core import Catalogue
from .images import remove_images
from .lookups import collection_key, count, editing, find_collection
from .metadata import as_number, checked, flatten, indexed
from .pages import Paging

_BY_NAME = select(materials).where(
    materials.c.collection_key == bindparam("collection"), materials.c.name == bindparam("material")
)
_OWN = images.c.material_key == materials.c.key
_SUMMARIES = select(
    materials.c.name,
    materials.c.sort_key,
    materials.c.metadata,
    select(func.count()).where(_OWN).scalar_subquery().label("images"),
    select(images.c.id).where(_OWN).order_by(images.c.key).limit(1).scalar_subquery().label("image_id"),
)


def get_material(catalogue: Catalogue, *, collection: str, material: str) -> Material:
    """One material."""
    with catalogue.database.read() as connection:
        return _summary(
            connection, find_material(connection, find_collection(connection, collection).key, material).key
        )


def list_materials(
    catalogue: Catalogue, *, collection: str, contains: str | None, paging: Paging
) -> Page[Material]:
    """Materials in natural order; with `contains`, those whose folded name has each of its words."""
    with catalogue.database.read() as connection:
        wanted = _SUMMARIES.where(materials.c.collection_key == find_collection(connection, collection).key)
        text = tidy(contains or "")[:MAX_NAME_CHARACTERS]
        words = [materials.c.folded_name.contains(word, autoescape=True) for word in folded(text).split()]
        if text:
            wanted = wanted.where(*words or [materials.c.name.contains(text, autoescape=True)])
        return paging.page(connection, wanted, materials.c.sort_key, _present)


def update_material(
    catalogue: Catalogue, *, collection: str, material: str, changes: MaterialUpdate
) -> Material:
    """Rename a material, or change its metadata key by key; null removes a key."""
    key = collection_key(catalogue, collection)
    with editing(catalogue, key) as connection:
        row = find_material(connection, key, material)
        if changes.name is not None and (name := checked_name(changes.name)) != row.name:
            if connection.execute(_BY_NAME, {"collection": key, "material": name}).first():
                raise ConflictError(f"There is already a material {name!r}. Choose another name.")
            connection.execute(update(materials).where(materials.c.key == row.key).values(name_columns(name)))
        if changes.metadata:
            removed = {field for field, value in changes.metadata.items() if value is None}
            merged = row.metadata | changes.metadata
            set_metadata(connection, row, {field: merged[field] for field in merged if field not in removed})
        return _summary(connection, row.key)


def delete_material(catalogue: Catalogue, *, collection: str, material: str) -> None:
    """Remove a material and all its images."""
    key = collection_key(catalogue, collection)
    with editing(catalogue, key) as connection:
        remove_images(connection, key, images.c.material_key == find_material(connection, key, material).key)
    catalogue.sweep()


def find_material(connection: Connection, collection_key: int, name: str) -> Record:
    """The material's row."""
    row = connection.execute(_BY_NAME, {"collection": collection_key, "material": tidy(name)}).first()
    if row is None:
        raise NotFoundError(f"The collection has no material {name!r}. Upload a picture of it first.")
    return row


def merge_material(connection: Connection, collection_key: int, name: str, metadata: Metadata) -> int:
    """The key of the material with this name, made if need be, with `metadata` merged into its own."""
    row = connection.execute(_BY_NAME, {"collection": collection_key, "material": name}).first()
    if row is None:
        values = {"collection_key": collection_key, "metadata": {}} | name_columns(name)
        row = connection.execute(insert(materials).returning(materials), values).one()
        count(connection, collection_key, materials=1)
    set_metadata(connection, row, row.metadata | metadata)
    return int(row.key)


def set_metadata(connection: Connection, material: Record, metadata: Metadata) -> None:
    """Replace a material's metadata. Metadata past the limits is refused before anything is written."""
    if json.dumps(checked(metadata)) == json.dumps(material.metadata):
        return
    connection.execute(update(materials).where(materials.c.key == material.key), {"metadata": metadata})
    connection.execute(delete(attributes).where(attributes.c.material_key == material.key))
    owner = {"material_key": material.key, "collection_key": material.collection_key}
    values = {(indexed(field), indexed(value)): as_number(value) for field, value in flatten(metadata)}
    if rows := [
        owner | {"field": field, "value": value, "number": values[field, value]} for field, value in values
    ]:
        connection.execute(insert(attributes), rows)
    count(connection, material.collection_key, revisions=1)


def _summary(connection: Connection, key: int) -> Material:
    return _present(connection.execute(_SUMMARIES.where(materials.c.key == key)).one())


def _present(row: Record) -> Material:
    return Material.model_validate(dict(row._mapping))
