"""Read and delete stored images."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from ..errors import NotFoundError
from ..index import vectors
from ..index.spaces import descriptor_name, descriptor_of, is_installed, spaces_of
from ..names import printable, tidy
from ..schemas import Grant, Image, Page, Vectors
from ..storage import orphans, tables
from ..storage.tables import LAST_POSITION, Record, images, materials, spaces
from . import backfill, filters, originals, thumbnails
from .core import Catalogue
from .lookups import collection_key, count, editing, find_collection
from .pages import Paging

CUSTOMERS_PHOTO = "customer-photo.jpg"
"""The filename of a photo that came from a search. It is searched, but never shown to other customers."""
IMAGES = select(images, materials.c.name.label("material"), materials.c.metadata).join(materials)


def get_image(catalogue: Catalogue, *, collection: str, image_id: str) -> Image:
    """One image's record."""
    return present(_look_up(catalogue, collection, image_id))


def list_images(
    catalogue: Catalogue,
    *,
    collection: str,
    material: str | None,
    digests: Sequence[str],
    unreadable: bool,
    paging: Paging,
) -> Page[Image]:
    """Images in order of upload: all, or those of a material, with these SHA-256 digests, or with a fault."""
    with catalogue.database.read() as connection:
        key = find_collection(connection, collection).key
        narrow = []
        if material is not None:
            narrow.append(materials.c.name == tidy(material))
        if digests:
            narrow.append(images.c.sha256.in_([printable(digest).lower() for digest in digests]))
        # Naming the collection on the side that is narrow leads the planner to the right index.
        wanted = IMAGES.where((materials if narrow else images).c.collection_key == key, *narrow)
        wanted = wanted.where(images.c.fault_code > "") if unreadable else wanted
        return paging.page(connection, wanted, images.c.key, present)


def read_original(catalogue: Catalogue, *, collection: str, image_id: str) -> tuple[Image, Iterator[bytes]]:
    """An image's record, and the bytes that were uploaded."""
    row = _look_up(catalogue, collection, image_id)
    return present(row), originals.stream(catalogue, row)


def read_thumbnail(
    catalogue: Catalogue, *, collection: str, image_id: str, size: int, public: Grant | None
) -> bytes:
    """A JPEG of the picture, or of the region that was uploaded, with about `size`² pixels.

    A `public` key gets only those that its searches could show.
    """
    with catalogue.database.read() as connection:
        row = find_collection(connection, collection)
        image = find_image(connection, row.key, image_id)
        allowed = (
            filters.allowed(catalogue, connection, row, public.filter) if public and public.filter else None
        )
    if public and (
        image.filename == CUSTOMERS_PHOTO or (allowed is not None and image.material_key not in allowed)
    ):
        raise _no_image(image_id)
    return thumbnails.resized(catalogue, image, size)


def _look_up(catalogue: Catalogue, collection: str, image_id: str) -> Record:
    with catalogue.database.read() as connection:
        return find_image(connection, find_collection(connection, collection).key, image_id)


def read_vectors(catalogue: Catalogue, *, collection: str, image_id: str) -> Vectors:
    """The first stored vector of each descriptor, which is of the image's surface as it is seen."""
    with catalogue.database.read() as connection:
        image = find_image(connection, find_collection(connection, collection).key, image_id)
        own = (
            select(spaces.c.descriptor, tables.vectors.c.data)
            .join(spaces)
            .order_by(spaces.c.position, spaces.c.key)
        )
        found = connection.execute(own.where(tables.vectors.c.image_key == image.key))
        firsts = {
            descriptor_name(space): vectors.to_matrix([data])[0, : descriptor_of(space).size].tolist()
            for space, data in found
            if is_installed(space)
        }
        return Vectors(descriptors=firsts)


def delete_image(catalogue: Catalogue, *, collection: str, image_id: str) -> None:
    """Remove an image everywhere. A material goes with its last image."""
    key = collection_key(catalogue, collection)
    with editing(catalogue, key) as connection:
        remove_images(connection, key, images.c.key == find_image(connection, key, image_id).key)
    catalogue.sweep()


def remove_images(connection: Connection, collection_key: int, which: ColumnElement[bool]) -> None:
    """Remove one or more images of one material, and the material if it has no others."""
    rows = connection.execute(select(images).where(which)).all()
    for space in spaces_of(connection, collection_key).values():
        vectors.remove(connection, space.key, [row.key for row in rows])
    connection.execute(delete(images).where(which))
    orphans.release(connection, [file for row in rows for file in orphans.files_of(row.id, row.sha256)])
    count(connection, collection_key, images=-len(rows))
    settle_material(connection, collection_key, rows[0].material_key)
    if any(row.fault_code for row in rows):  # It may have kept a descriptor from being ready.
        backfill.schedule(connection, collection_key, restart=False)


def move_image(connection: Connection, image: Record, material_key: int) -> None:
    """Give an image to another material of its collection. If that has the same picture, the image goes."""
    this = images.c.key == image.key
    same = select(images.c.key).filter_by(material_key=material_key, sha256=image.sha256, region=image.region)
    if image.material_key == material_key:
        return
    if connection.scalar(same):
        remove_images(connection, image.collection_key, this)
        return
    # With no known source, an import may move it back, but never deletes it.
    moved = {
        "material_key": material_key,
        "source": "" if image.source == "" else None,
        "position": LAST_POSITION,
    }
    connection.execute(update(images).where(this).values(moved))
    own = select(tables.vectors.c.space_key, tables.vectors.c.data).filter_by(image_key=image.key)
    for space, data in connection.execute(own).all():
        vectors.remove(connection, space, [image.key])
        vectors.add(connection, space, vectors.to_rows([(image.key, material_key, data)]))
    for material in (image.material_key, material_key):
        settle_material(connection, image.collection_key, material)


def settle_material(connection: Connection, collection_key: int, material_key: int) -> None:
    """After a change to a material's images: delete it if it has none left, and settle their roles."""
    emptied = delete(materials).where(
        materials.c.key == material_key, ~exists().where(images.c.material_key == material_key)
    )
    count(connection, collection_key, materials=-connection.execute(emptied).rowcount, revisions=1)
    backfill.settle_roles(connection, collection_key, [material_key])


def find_image(connection: Connection, collection_key: int, image_id: str) -> Record:
    """The image's row of `IMAGES`."""
    row = connection.execute(IMAGES.where(images.c.id == printable(image_id))).first()
    if row is None or row.collection_key != collection_key:
        raise _no_image(image_id)
    return row


def _no_image(image_id: str) -> NotFoundError:
    return NotFoundError(f"The collection has no image {image_id!r}. It may have been deleted.")


def present(row: Record) -> Image:
    """A row of `IMAGES`, as a reply."""
    created = datetime.fromtimestamp(row.created, UTC)
    optional = {"region": row.region or None, "mark": row.mark or None, "fault": row.fault_detail or None}
    return Image.model_validate({**row._mapping, **optional, "created": created})
