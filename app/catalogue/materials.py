"""Materials and their metadata."""

import json
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from ..errors import ConflictError, InvalidRequestError, NotFoundError
from ..limits import MAX_NAME_CHARACTERS
from ..names import checked_name, folded, name_columns, tidy
from ..schemas import Material, MaterialUpdate, Merge, Metadata, Page
from ..storage.tables import Record, attributes, images, materials
from . import words
from .core import Catalogue
from .images import move_image, remove_images
from .lookups import collection_key, count, editing, find_collection
from .metadata import as_number, checked, flatten, indexed
from .pages import Paging

KEY_FIELDS = ("sku", "handle")
_BY_NAME = select(materials).where(
    materials.c.collection_key == bindparam("collection"), materials.c.name == bindparam("material")
)
_UPDATE = update(materials).where(materials.c.key == bindparam("material")).returning(materials)
_OWN = images.c.material_key == materials.c.key
_SUMMARIES = select(
    materials.c.key.label("id"),
    materials.c.shop_key.label("key"),
    materials.c.name,
    materials.c.sort_key,
    materials.c.metadata,
    select(func.count()).where(_OWN).scalar_subquery().label("images"),
    select(images.c.id)
    .where(_OWN)
    .order_by(images.c.position, images.c.key)
    .limit(1)
    .scalar_subquery()
    .label("image_id"),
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
    """Change a material's name or key, or its metadata field by field; null removes a field."""
    key = collection_key(catalogue, collection)
    with editing(catalogue, key) as connection:
        row = find_material(connection, key, material)
        if changes.name is not None and (name := checked_name(changes.name)) != row.name:
            if named(connection, key, name):
                raise ConflictError(f"There is already a material {name!r}. Choose another name.")
            rename(connection, row, name)
        if changes.key is not None:
            shop_key = checked_name(changes.key, "key") if changes.key.strip() else ""
            if (other := keyed(connection, key, shop_key)) and other.key != row.key:
                raise ConflictError(f"{other.name!r} already has the key {shop_key!r}. Choose another key.")
            set_shop_key(connection, row, shop_key)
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


def delete_materials(catalogue: Catalogue, *, collection: str, names: Sequence[str]) -> None:
    """Remove materials with all their images, all at once. A name that no material has is passed over."""
    key = collection_key(catalogue, collection)
    with editing(catalogue, key) as connection:
        for name in names:
            if row := named(connection, key, tidy(name)):
                remove_images(connection, key, images.c.material_key == row.key)
    catalogue.sweep()


def merge_materials(catalogue: Catalogue, *, collection: str, merge: Merge) -> Material:
    """Move one material's images to another, which also takes the fields and the key that it lacks."""
    key = collection_key(catalogue, collection)
    with editing(catalogue, key) as connection:
        source, target = (find_material(connection, key, name) for name in (merge.material, merge.into))
        if source.key == target.key:
            raise InvalidRequestError("A material cannot be merged into itself. Name two materials.")
        set_metadata(connection, target, target.metadata | source.metadata | target.metadata)
        for image in connection.execute(select(images).filter_by(material_key=source.key)).all():
            move_image(connection, image, target.key)
        set_shop_key(connection, target, target.shop_key or source.shop_key or "")
        return _summary(connection, target.key)


def find_by_key(connection: Connection, collection_key: int, shop_key: str) -> Record | None:
    """The material with this key, or else the first with this SKU or handle among its metadata."""
    if row := keyed(connection, collection_key, tidy(shop_key)):
        return row
    spellings = [indexed(tidy(shop_key)), *([shop_key] if shop_key.isascii() and shop_key.isdigit() else [])]
    coded = attributes.c.field.in_([indexed(field) for field in KEY_FIELDS]) & attributes.c.value.in_(
        spellings
    )
    owners = select(attributes.c.material_key).where(attributes.c.collection_key == collection_key, coded)
    return connection.execute(
        select(materials).where(materials.c.key.in_(owners)).order_by(materials.c.key)
    ).first()


def named(connection: Connection, collection_key: int, name: str) -> Record | None:
    """The row of the material with exactly this name."""
    return connection.execute(_BY_NAME, {"collection": collection_key, "material": name}).first()


def keyed(connection: Connection, collection_key: int, shop_key: str) -> Record | None:
    """The row of the material with this key of the shop's."""
    return connection.execute(
        select(materials).filter_by(collection_key=collection_key, shop_key=shop_key)
    ).first()


def rename(connection: Connection, material: Record, name: str) -> None:
    """Give a material a name that is free."""
    _change(connection, material, name_columns(name))


def set_shop_key(connection: Connection, material: Record, shop_key: str) -> None:
    """Give a material a key that is free or, if that is empty, none."""
    _change(connection, material, {"shop_key": shop_key or None})


def _change(connection: Connection, material: Record, values: Mapping[str, object]) -> None:
    words.index(connection, connection.execute(_UPDATE, {"material": material.key, **values}).all())
    count(connection, material.collection_key, revisions=1)


def find_material(connection: Connection, collection_key: int, name: str) -> Record:
    """The material's row."""
    row = named(connection, collection_key, tidy(name))
    if row is None:
        raise NotFoundError(f"The collection has no material {name!r}. Upload a picture of it first.")
    return row


def merge_material(connection: Connection, collection_key: int, name: str, metadata: Metadata) -> int:
    """The key of the material with this name, made if need be, with `metadata` merged into its own."""
    if (row := named(connection, collection_key, name)) is None:
        values = {"collection_key": collection_key, "metadata": {}} | name_columns(name)
        row = connection.execute(insert(materials).returning(materials), values).one()
        count(connection, collection_key, materials=1, revisions=1)
        if not metadata:
            words.index(connection, [row])
    set_metadata(connection, row, row.metadata | metadata)
    return int(row.key)


def set_metadata(connection: Connection, material: Record, metadata: Metadata) -> None:
    """Replace a material's metadata. Metadata past the limits is refused before anything is written."""
    if json.dumps(checked(metadata)) == json.dumps(material.metadata):
        return
    _change(connection, material, {"metadata": metadata})
    connection.execute(delete(attributes).where(attributes.c.material_key == material.key))
    owner = {"material_key": material.key, "collection_key": material.collection_key}
    values = {(indexed(field), indexed(value)): as_number(value) for field, value in flatten(metadata)}
    if rows := [
        owner | {"field": field, "value": value, "number": values[field, value]} for field, value in values
    ]:
        connection.execute(insert(attributes), rows)


def _summary(connection: Connection, key: int) -> Material:
    return _present(connection.execute(_SUMMARIES.where(materials.c.key == key)).one())


def _present(row: Record) -> Material:
    return Material.model_validate(dict(row._mapping))
