"""Collections, materials and images."""

from collections.abc import Iterator, Sequence

from .. import schemas
from .transport import ApiError, File, Numbers, Transport, path_of


class CatalogueMethods(Transport):
    """Part of `Client`."""

    def create_collection(self, name: str, descriptors: Sequence[str] | None = None) -> schemas.Collection:
        """Make an empty collection."""
        return self._call(
            schemas.Collection, "POST", path_of(), json={"name": name, "descriptors": descriptors}
        )

    def ensure_collection(self, name: str, descriptors: Sequence[str] | None = None) -> schemas.Collection:
        """The collection with this name, made if need be."""
        try:
            return self.collection(name)
        except ApiError as error:
            if error.code != "not_found":
                raise
        try:
            return self.create_collection(name, descriptors)
        except ApiError as error:
            if error.code != "conflict":
                raise
        return self.collection(name)

    def collections(self) -> Iterator[schemas.Collection]:
        """Every collection."""
        return self._pages(schemas.Page[schemas.Collection], path_of())

    def collection(self, name: str) -> schemas.Collection:
        """One collection."""
        return self._call(schemas.Collection, "GET", path_of(name))

    def update_collection(
        self,
        collection: str,
        *,
        name: str | None = None,
        descriptors: Sequence[str] | None = None,
        photo_days: int | None = None,
    ) -> schemas.Collection:
        """Rename a collection, replace its list of descriptors, or set how long it keeps searches' photos."""
        changes = {"name": name, "descriptors": descriptors, "photo_days": photo_days}
        return self._call(schemas.Collection, "PATCH", path_of(collection), json=changes)

    def delete_collection(self, name: str) -> None:
        """Remove a collection with all its pictures."""
        self._send("DELETE", path_of(name))

    # Materials

    def materials(self, collection: str, *, contains: str | None = None) -> Iterator[schemas.Material]:
        """A collection's materials, by name."""
        return self._pages(
            schemas.Page[schemas.Material], path_of(collection, "materials"), contains=contains
        )

    def material(self, collection: str, material: str) -> schemas.Material:
        """One material."""
        return self._call(schemas.Material, "GET", path_of(collection, "materials", material))

    def update_material(
        self,
        collection: str,
        material: str,
        *,
        name: str | None = None,
        key: str | None = None,
        metadata: schemas.Metadata | None = None,
    ) -> schemas.Material:
        """Change a material's name or key, or merge in metadata; None removes a field."""
        changes = {"name": name, "key": key, "metadata": metadata}
        return self._call(schemas.Material, "PATCH", path_of(collection, "materials", material), json=changes)

    def delete_material(self, collection: str, material: str) -> None:
        """Remove a material with all its images."""
        self._send("DELETE", path_of(collection, "materials", material))

    def delete_materials(self, collection: str, materials: Sequence[str]) -> None:
        """Remove up to 1,000 materials at once."""
        self._send("POST", path_of(collection, "deletions"), json={"materials": list(materials)})

    def merge_materials(self, collection: str, material: str, into: str) -> schemas.Material:
        """Move all of `material`'s images to `into`, which also gains the fields that it lacks."""
        merge = {"material": material, "into": into}
        return self._call(schemas.Material, "POST", path_of(collection, "merges"), json=merge)

    def fields(self, collection: str) -> list[schemas.MetadataField]:
        """The metadata fields that a search can filter on."""
        return [
            schemas.MetadataField(**item) for item in self._send("GET", path_of(collection, "fields")).json()
        ]

    def values(self, collection: str, field: str, *, contains: str | None = None) -> list[str]:
        """Up to 50 of a field's words, as a filter must spell them."""
        return list(
            self._send(
                "GET", path_of(collection, "values"), params={"field": field, "contains": contains}
            ).json()
        )

    # Images

    def upload(
        self,
        collection: str,
        file: File,
        material: str,
        *,
        metadata: schemas.Metadata | str | None = None,
        region: Numbers | None = None,
        role: str | None = None,
    ) -> schemas.Image:
        """Add a picture of a material. A new name makes a new material.

        `metadata` is merged into the material's. `region` is x, y, width and height in pixels. `role` is
        `surface` or `display`; left out, the service decides.
        """
        options = {"metadata": metadata, "region": region, "role": role}
        return self._call(
            schemas.Image,
            "POST",
            path_of(collection, "images"),
            [file],
            data=options | {"material": material},
        )

    def images(
        self,
        collection: str,
        *,
        material: str | None = None,
        sha256: Sequence[str] = (),
        unreadable: bool = False,
    ) -> Iterator[schemas.Image]:
        """A collection's images: all, or one material's, or those with these contents or with a fault."""
        return self._pages(
            schemas.Page[schemas.Image],
            path_of(collection, "images"),
            material=material,
            sha256=list(sha256),
            unreadable=unreadable,
        )

    def image(self, collection: str, image_id: str) -> schemas.Image:
        """One image's record."""
        return self._call(schemas.Image, "GET", path_of(collection, "images", image_id))

    def update_image(
        self,
        collection: str,
        image_id: str,
        *,
        material: str | None = None,
        role: str | None = None,
        mark: str | None = None,
    ) -> schemas.Image:
        """Move an image to another `material`, or correct its `role` or the part that is searched.

        `role` is `surface`, `display` or `auto`.
        `mark` is `x,y` for the surface there, `x,y,width,height` for a rectangle, or empty to undo that.
        """
        changes = {"material": material, "role": role, "mark": mark}
        return self._call(schemas.Image, "PATCH", path_of(collection, "images", image_id), json=changes)

    def original(self, collection: str, image_id: str) -> bytes:
        """The bytes that were uploaded."""
        return self._send("GET", path_of(collection, "images", image_id, "file")).content

    def thumbnail(self, collection: str, image_id: str, *, size: int | None = None) -> bytes:
        """A JPEG of about `size`² pixels. Default: 256."""
        return self._send(
            "GET", path_of(collection, "images", image_id, "thumbnail"), params={"size": size}
        ).content

    def vectors(self, collection: str, image_id: str) -> schemas.Vectors:
        """An image's stored descriptors."""
        return self._call(schemas.Vectors, "GET", path_of(collection, "images", image_id, "descriptors"))

    def delete_image(self, collection: str, image_id: str) -> None:
        """Remove an image."""
        self._send("DELETE", path_of(collection, "images", image_id))
