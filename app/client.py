"""A typed client for every route. It speaks only HTTP.

with Client() as client:
    best = client.search("tiles", "photo.jpg").results[0]
"""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal, Self, TypeVar
from urllib.parse import quote, urlsplit

import httpx
from pydantic import BaseModel, ValidationError

from app import schemas
from app.errors import TexturefindError

File = str | os.PathLike[str] | bytes
"""A path, or a file's content."""
_Reply = TypeVar("_Reply", bound=BaseModel)
_BUSY_RETRIES = 5


class ApiError(TexturefindError):
    """The service refused a request, or could not be reached (code `unreachable`)."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


class Client:
    """`url` and `key` default to TEXTUREFIND_URL and TEXTUREFIND_API_KEY.

    `**options` are a route's own fields, as docs/api.md lists them. A `filter` or `metadata` is a dict.
    """

    def __init__(self, url: str | None = None, key: str | None = None, *, timeout: float = 600) -> None:
        url = (
            url
            or os.environ.get("TEXTUREFIND_URL")
            or f"http://127.0.0.1:{os.environ.get('TEXTUREFIND_PORT') or 8000}"
        )
        key = key or os.environ.get("TEXTUREFIND_API_KEY")
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=10),
            trust_env=urlsplit(url).hostname
            not in ("127.0.0.1", "localhost", "::1"),  # No proxy to ourselves.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections."""
        self._http.close()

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

    def upload(self, collection: str, file: File, material: str, **options: object) -> schemas.Image:
        """Add a picture of a material. Options: `metadata`, `region`, `role`."""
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

    def search(self, collection: str, *files: File, **options: object) -> schemas.Ranking:
        """Rank materials by one or more shots of one."""
        return self._call(schemas.Ranking, "POST", _path(collection, "search"), files, data=options)

    def similar(self, collection: str, image_id: str, **options: object) -> schemas.Ranking:
        """Rank the other materials by a stored image."""
        return self._call(
            schemas.Ranking, "GET", _path(collection, "images", image_id, "similar"), params=options
        )

    def identify(self, collection: str, file: File, **options: object) -> schemas.Scene:
        """Split a photo into its materials, and search for each."""
        return self._call(schemas.Scene, "POST", _path(collection, "identify"), [file], data=options)

    def duplicates(self, collection: str, **options: object) -> Iterator[schemas.Duplicate]:
        """Pairs of materials that are probably the same. Options: `descriptor`, `confidence`."""
        return self._pages(schemas.Page[schemas.Duplicate], _path(collection, "duplicates"), **options)

    # Pictures that are not stored

    def descriptors(self) -> list[schemas.DescriptorInfo]:
        """Every descriptor that the service knows."""
        return [schemas.DescriptorInfo(**item) for item in self._send("GET", "/descriptors").json()]

    def describe(self, file: File, **options: object) -> schemas.Vectors:
        """A picture's vectors. Options: `descriptor` (a name or a list), `region`."""
        return self._call(schemas.Vectors, "POST", "/describe", [file], data=options)

    def compare(self, first: File, second: File, **options: object) -> schemas.Distances:
        """How unlike two pictures are. Option: `descriptor`."""
        return self._call(schemas.Distances, "POST", "/compare", [first, second], data=options)

    def boundaries(self, file: File, **options: object) -> bytes:
        """A boundary map, as a file in the chosen `format`."""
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

    def jobs(self, collection: str) -> Iterator[schemas.Job]:
        """A collection's jobs."""
        return self._pages(schemas.Page[schemas.Job], _path(collection, "jobs"))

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
        self, collection: str, out: IO[bytes], kind: Literal["zip", "csv", "npz"] = "zip", **options: object
    ) -> None:
        """Write a collection to an open file. Option for `npz`: `descriptor`."""
        fields = _fields(options | {"format": kind})
        download = partial(self._http.stream, "GET", _path(collection, "export"), params=fields)
        with self._reaching():
            with download() as reply, suppress(httpx.RemoteProtocolError, httpx.ReadError):
                return out.writelines(_checked(reply).iter_bytes())
            with download() as reply:  # By now the service may know why it broke off, and say so.
                _checked(reply)
        raise ApiError(503, "unavailable", "The download broke off. Try again.")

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

    def metrics(self) -> str:
        """Prometheus text."""
        return self._send("GET", "/metrics").text

    def _call(
        self, reply: type[_Reply], method: str, path: str, files: Sequence[File] = (), **rest: Any
    ) -> _Reply:
        return reply.model_validate_json(self._send(method, path, files, **rest).content)

    def _pages(self, reply: type[schemas.Page[_Reply]], path: str, **options: object) -> Iterator[_Reply]:
        cursor = None
        while True:
            page = self._call(reply, "GET", path, params=options | {"limit": 1000, "cursor": cursor})
            yield from page.items
            if (cursor := page.next) is None:
                return

    def _send(
        self, method: str, path: str, files: Sequence[File] = (), manifest: File | None = None, **rest: Any
    ) -> httpx.Response:
        parts = [("file", file) for file in files] + ([] if manifest is None else [("manifest", manifest)])
        rest |= {name: _fields(rest[name]) for name in ("data", "params") if name in rest}
        with self._reaching(), ExitStack() as stack:
            opened = [(field, _opened(file, stack)) for field, file in parts]
            for _ in range(_BUSY_RETRIES):
                try:
                    return _checked(reply := self._http.request(method, path, files=opened, **rest))
                except ApiError as error:
                    if error.code != "busy":
                        raise
                    time.sleep(float(reply.headers["Retry-After"]))
            return _checked(self._http.request(method, path, files=opened, **rest))

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.TransportError as error:
            detail = (
                f"No answer from {self._http.base_url} ({error}). "
                "Start it with texturefind serve, or give its --url."
            )
            raise ApiError(503, "unreachable", detail) from error


def _path(*parts: str) -> str:
    # Dots too, so that no name can be taken for a step up the path.
    return "/".join(["/collections", *(quote(part, safe="").replace(".", "%2E") for part in parts)])


def _opened(file: File, stack: ExitStack) -> tuple[str, bytes | IO[bytes]]:
    if isinstance(file, bytes):
        return "upload", file
    return os.fsencode(Path(file).name).decode(errors="replace"), stack.enter_context(Path(file).open("rb"))


def _fields(options: Mapping[str, object]) -> dict[str, Any]:
    def field(name: str, value: object) -> object:
        if name == "region" and isinstance(value, tuple | list):
            return ",".join(map(str, value))
        return json.dumps(value) if isinstance(value, dict) else value

    return {name: field(name, value) for name, value in options.items() if value is not None}


def _checked(reply: httpx.Response) -> httpx.Response:
    if reply.is_success:
        return reply
    try:
        problem = schemas.Problem.model_validate_json(reply.read())
    except ValidationError:
        detail = f"{reply.url.host} replied {reply.status_code}, and not as texturefind does. Check the URL."
        raise ApiError(reply.status_code, "unexpected_reply", detail) from None
    raise ApiError(reply.status_code, problem.code, problem.detail)
