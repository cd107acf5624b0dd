"""A typed client for every route. It speaks only HTTP."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, Literal
from urllib.parse import quote

import httpx

from .. import schemas
from .transport import ApiError, File, Transport

__all__ = ["ApiError", "Client", "File"]

Numbers = str | Sequence[float]
"""Such as `(100, 50, 400, 300)` or `"100,50,400,300"`."""
Names = str | Sequence[str]
Filter = schemas.Metadata | str
"""Conditions on metadata, such as `{"kind": "tile", "price": {"lt": 30}}`, or the same as JSON."""


class Client(Transport):
    """Talks to a texturefind service. A refusal raises `ApiError`; a busy service is first asked again.

    Args:
        url: Default: `TEXTUREFIND_URL`, or else the local service.
        key: Default: `TEXTUREFIND_API_KEY`.
        timeout: How many seconds to wait for a reply.

    A file is a path or bytes. An option left as None takes the service's default.

    Example::

        with Client() as client:
            best = client.search("tiles", "photo.jpg", k=5).results[0]
    """

    # Collections

    def create_collection(self, name: str, descriptors: Sequence[str] | None = None) -> schemas.Collection:
        """Make an empty collection."""
        return self._call(
            schemas.Collection, "POST", _path(), json={"name": name, "descriptors": descriptors}
        )

    def ensure_collection(self, name: str, descriptors: Sequence[str] | None = None) -> schemas.Collection:
        """The collection with this name, made if need be."""
        try:
            return self.create_collection(name, descriptors)
        except ApiError as error:
            if error.code != "conflict":
                raise
        return self.collection(name)

    def collections(self) -> Iterator[schemas.Collection]:
        """Every collection."""
        return self._pages(schemas.Page[schemas.Collection], _path())

    def collection(self, name: str) -> schemas.Collection:
        """One collection."""
        return self._call(schemas.Collection, "GET", _path(name))

    def update_collection(
        self, collection: str, *, name: str | None = None, descriptors: Sequence[str] | None = None
    ) -> schemas.Collection:
        """Rename a collection, or replace its list of descriptors."""
        return self._call(
            schemas.Collection, "PATCH", _path(collection), json={"name": name, "descriptors": descriptors}
        )

    def delete_collection(self, name: str) -> None:
        """Remove a collection with all its pictures."""
        self._send("DELETE", _path(name))

    # Materials

    def materials(self, collection: str, *, contains: str | None = None) -> Iterator[schemas.Material]:
        """A collection's materials, by name."""
        return self._pages(schemas.Page[schemas.Material], _path(collection, "materials"), contains=contains)

    def material(self, collection: str, material: str) -> schemas.Material:
        """One material."""
        return self._call(schemas.Material, "GET", _path(collection, "materials", material))

    def update_material(
        self,
        collection: str,
        material: str,
        *,
        name: str | None = None,
        metadata: schemas.Metadata | None = None,
    ) -> schemas.Material:
        """Rename a material, or merge in metadata; None removes a key."""
        changes = {"name": name, "metadata": metadata}
        return self._call(schemas.Material, "PATCH", _path(collection, "materials", material), json=changes)

    def delete_material(self, collection: str, material: str) -> None:
        """Remove a material with all its images."""
        self._send("DELETE", _path(collection, "materials", material))

    def fields(self, collection: str) -> list[schemas.MetadataField]:
        """The metadata fields that a search can filter on."""
        return [
            schemas.MetadataField(**item) for item in self._send("GET", _path(collection, "fields")).json()
        ]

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
            schemas.Image, "POST", _path(collection, "images"), [file], data=options | {"material": material}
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
            _path(collection, "images"),
            material=material,
            sha256=list(sha256),
            unreadable=unreadable,
        )

    def image(self, collection: str, image_id: str) -> schemas.Image:
        """One image's record."""
        return self._call(schemas.Image, "GET", _path(collection, "images", image_id))

    def update_image(
        self, collection: str, image_id: str, *, role: str | None = None, mark: str | None = None
    ) -> schemas.Image:
        """Correct an image's `role` (`surface`, `display` or `auto`), or the part that is searched.

        `mark` is `x,y` for the surface there, `x,y,width,height` for a rectangle, or empty to undo that.
        """
        changes = {"role": role, "mark": mark}
        return self._call(schemas.Image, "PATCH", _path(collection, "images", image_id), json=changes)

    def original(self, collection: str, image_id: str) -> bytes:
        """The bytes that were uploaded."""
        return self._send("GET", _path(collection, "images", image_id, "file")).content

    def thumbnail(self, collection: str, image_id: str) -> bytes:
        """A small JPEG."""
        return self._send("GET", _path(collection, "images", image_id, "thumbnail")).content

    def vectors(self, collection: str, image_id: str) -> schemas.Vectors:
        """An image's stored descriptors."""
        return self._call(schemas.Vectors, "GET", _path(collection, "images", image_id, "descriptors"))

    def delete_image(self, collection: str, image_id: str) -> None:
        """Remove an image."""
        self._send("DELETE", _path(collection, "images", image_id))

    # Searching

    def search(
        self,
        collection: str,
        *files: File,
        k: int | None = None,
        descriptor: str | None = None,
        metric: str | None = None,
        filter: Filter | None = None,
        colour: float | None = None,
        exact: bool | None = None,
        region: Numbers | None = None,
        point: Numbers | None = None,
    ) -> schemas.Ranking:
        """Rank a collection's materials by one or more photos of one material.

        Args:
            collection: Its name.
            files: The photos.
            k: How many materials to return. Default: 10.
            descriptor: One that the collection stores. Default: its first.
            metric: `l1`, `l0.2`, `fc3`, or the descriptor's own, which is the default.
            filter: Return only the materials whose metadata meets these conditions.
            colour: From 0 (this pattern in any colour) to 1 (in this colour).
            exact: Scan every vector, however large the collection.
            region: Search this rectangle: x, y, width and height in pixels of the upright photo.
            point: Search the surface under this x, y.
        """
        options = {
            "k": k,
            "descriptor": descriptor,
            "metric": metric,
            "filter": filter,
            "colour": colour,
            "exact": exact,
            "region": region,
            "point": point,
        }
        return self._call(schemas.Ranking, "POST", _path(collection, "search"), files, data=options)

    def similar(
        self,
        collection: str,
        image_id: str,
        *,
        k: int | None = None,
        descriptor: str | None = None,
        metric: str | None = None,
        filter: Filter | None = None,
        colour: float | None = None,
        exact: bool | None = None,
    ) -> schemas.Ranking:
        """Rank the other materials by a stored image. The options are those of `search`."""
        options = {
            "k": k,
            "descriptor": descriptor,
            "metric": metric,
            "filter": filter,
            "colour": colour,
            "exact": exact,
        }
        return self._call(
            schemas.Ranking, "GET", _path(collection, "images", image_id, "similar"), params=options
        )

    def identify(
        self,
        collection: str,
        file: File,
        *,
        k: int | None = None,
        descriptor: str | None = None,
        metric: str | None = None,
        filter: Filter | None = None,
        colour: float | None = None,
        exact: bool | None = None,
    ) -> schemas.Scene:
        """Find each large surface of a photo, and search each. The options are those of `search`."""
        options = {
            "k": k,
            "descriptor": descriptor,
            "metric": metric,
            "filter": filter,
            "colour": colour,
            "exact": exact,
        }
        return self._call(schemas.Scene, "POST", _path(collection, "identify"), [file], data=options)

    def duplicates(
        self,
        collection: str,
        *,
        descriptor: str | None = None,
        confidence: float | None = None,
    ) -> Iterator[schemas.Duplicate]:
        """Pairs of materials that are the same with at least this `confidence`. Default: 0.9."""
        options = {"descriptor": descriptor, "confidence": confidence}
        return self._pages(schemas.Page[schemas.Duplicate], _path(collection, "duplicates"), **options)

    # Pictures that are not stored

    def descriptors(self) -> list[schemas.DescriptorInfo]:
        """Every descriptor that the service knows."""
        return [schemas.DescriptorInfo(**item) for item in self._send("GET", "/descriptors").json()]

    def describe(
        self,
        file: File,
        *,
        descriptor: Names | None = None,
        region: Numbers | None = None,
    ) -> schemas.Vectors:
        """A picture's vectors, by one or more descriptors. Nothing is stored."""
        options = {"descriptor": descriptor, "region": region}
        return self._call(schemas.Vectors, "POST", "/describe", [file], data=options)

    def compare(
        self,
        first: File,
        second: File,
        *,
        descriptor: Names | None = None,
    ) -> schemas.Distances:
        """How unlike two pictures are, by each metric of one or more descriptors."""
        options = {"descriptor": descriptor}
        return self._call(schemas.Distances, "POST", "/compare", [first, second], data=options)

    def boundaries(
        self,
        file: File,
        *,
        method: str | None = None,
        format: str | None = None,
        textons: int | None = None,
        brightness_bins: int | None = None,
        scales: Numbers | None = None,
        radii: Numbers | None = None,
        orientations: int | None = None,
        mean: str | None = None,
    ) -> bytes:
        """A boundary map, as a file.

        `method` is `pb`, `pb_lite`, `canny` or `sobel`. `format` is `png`, `overlay`, `npy` or `layers`.
        The other options are for `pb_lite`.
        """
        options = {
            "method": method,
            "format": format,
            "textons": textons,
            "brightness_bins": brightness_bins,
            "scales": scales,
            "radii": radii,
            "orientations": orientations,
            "mean": mean,
        }
        return self._send("POST", "/boundaries", [file], data=options).content

    def preview(self, file: File) -> bytes:
        """A JPEG of a picture as the service sees it."""
        return self._send("POST", "/preview", [file]).content

    # Imports, exports and jobs

    def start_import(
        self, collection: str, archive: File, *, manifest: File | None = None, encoding: str | None = None
    ) -> schemas.Job:
        """Send a ZIP, perhaps with a CSV manifest that it does not hold, or the code page of its names."""
        return self._call(
            schemas.Job,
            "POST",
            _path(collection, "imports"),
            [archive],
            manifest=manifest,
            data={"encoding": encoding},
        )

    def jobs(self, collection: str, *, unfinished: bool = False) -> Iterator[schemas.Job]:
        """A collection's jobs, oldest first: all, or those that have not ended."""
        return self._pages(schemas.Page[schemas.Job], _path(collection, "jobs"), unfinished=unfinished)

    def job(self, job_id: str) -> schemas.Job:
        """A job's progress and failures."""
        return self._call(schemas.Job, "GET", f"/jobs/{quote(job_id, safe='')}")

    def wait(
        self, job: schemas.Job, progress: Callable[[schemas.Job], object] = lambda _: None
    ) -> schemas.Job:
        """Follow a job until it ends."""
        while not job.finished:
            progress(job)
            time.sleep(0.1)
            job = self.job(job.id)
        progress(job)
        return job

    def cancel_job(self, job_id: str) -> schemas.Job:
        """Stop an import."""
        return self._call(schemas.Job, "POST", f"/jobs/{quote(job_id, safe='')}/cancel")

    def export(
        self,
        collection: str,
        out: IO[bytes],
        kind: Literal["zip", "csv", "npz"] = "zip",
        *,
        descriptor: Names | None = None,
    ) -> None:
        """Write a collection to an open file. For `npz`, `descriptor` chooses the vectors."""
        fields = {"format": kind, "descriptor": descriptor}
        download = partial(self._reply, "GET", _path(collection, "export"), params=fields)
        with download() as reply, suppress(httpx.RemoteProtocolError, httpx.ReadError):
            return out.writelines(reply.iter_bytes())
        with download():  # By now the service may know why it broke off, and say so.
            raise ApiError(503, "unavailable", "The download broke off. Try again.")

    def number(self, text: str) -> int | float | None:
        """Read text as a number, by the rule for a sheet's cells."""
        return self._call(schemas.TypedNumber, "GET", "/number", params={"text": text}).number

    # The demo

    def make_demo(self) -> schemas.Demo:
        """Fill a new collection with generated materials, unless there is one."""
        return self._call(schemas.Demo, "POST", "/demo")

    def demo(self) -> schemas.Demo:
        """Which collection is the demo, and its sample photos."""
        return self._call(schemas.Demo, "GET", "/demo")

    def demo_sample(self, name: str) -> bytes:
        """A sample photo, as a JPEG."""
        return self._send("GET", f"/demo/samples/{quote(name, safe='')}").content

    # The service

    def health(self) -> schemas.Health:
        """Raises unless the service can serve searches."""
        return self._call(schemas.Health, "GET", "/healthz")

    def session(self) -> schemas.Session:
        """What this client's key may do."""
        return self._call(schemas.Session, "GET", "/session")

    def open_session(self) -> schemas.Session:
        """Trade this client's key for a cookie, as the page does."""
        return self._call(schemas.Session, "POST", "/session")

    def close_session(self) -> None:
        """Make that cookie worthless."""
        self._send("DELETE", "/session")

    def metrics(self) -> str:
        """Prometheus text."""
        return self._send("GET", "/metrics").text


def _path(*parts: str) -> str:
    # Dots too, so that no name can be taken for a step up the path.
    return "/".join(["/collections", *(quote(part, safe="").replace(".", "%2E") for part in parts)])
