"""Imports, exports and jobs."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, Literal
from urllib.parse import quote

import httpx

from .. import schemas
from .transport import ApiError, File, Names, Transport, path_of


class TransferMethods(Transport):
    """Part of `Client`."""

    def start_import(
        self,
        collection: str,
        archive: File | None = None,
        *,
        manifest: File | None = None,
        encoding: str | None = None,
        sync: bool = False,
        allow_removals: int | None = None,
        columns: Mapping[str, str] | None = None,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        material: str | None = None,
        undo: bool = False,
    ) -> schemas.Job:
        """Plan an import and start it.

        Args:
            collection: Its name.
            archive: A ZIP of pictures, perhaps with a sheet.
            manifest: A CSV or `.xlsx` sheet, beside the ZIP or alone.
            encoding: The code page of the ZIP's file names, if they are not Unicode.
            sync: Also remove the materials that the source no longer has.
            allow_removals: Let a sync remove this many, however large a share that is.
            columns: The use of each heading that is misread, such as `{"Artikel": "name"}`.
            include: Take only the files that match one of these patterns.
            exclude: Take no files that match one of these.
            material: Take all the pictures for this one material.
            undo: In place of a source, undo the last import.
        """
        data = _choices(sync, allow_removals, columns, include, exclude, material, undo) | {
            "encoding": encoding
        }
        files = {"file": archive, "manifest": manifest}
        return self._call(schemas.Job, "POST", path_of(collection, "imports"), named=files, data=data)

    def create_plan(
        self,
        collection: str,
        archive: File | None = None,
        *,
        manifest: File | None = None,
        listing: File | None = None,
        encoding: str | None = None,
        sync: bool = False,
        allow_removals: int | None = None,
        columns: Mapping[str, str] | None = None,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        material: str | None = None,
        undo: bool = False,
        shown: int | None = None,
    ) -> schemas.Plan:
        """Say what `start_import` would do, listing up to `shown` changes.

        In place of a ZIP, `listing` is JSON with each file's path and digest. The plan then says which are
        `missing`.
        """
        data = _choices(sync, allow_removals, columns, include, exclude, material, undo) | {
            "encoding": encoding,
            "shown": shown,
        }
        files = {"file": archive, "manifest": manifest, "listing": listing}
        return self._call(schemas.Plan, "POST", path_of(collection, "plans"), named=files, data=data)

    def update_plan(
        self,
        collection: str,
        plan_id: str,
        *,
        listing: File | None = None,
        sync: bool = False,
        allow_removals: int | None = None,
        columns: Mapping[str, str] | None = None,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        material: str | None = None,
        undo: bool = False,
        shown: int | None = None,
    ) -> schemas.Plan:
        """Plan the same source again. These choices replace all the earlier ones."""
        data = _choices(sync, allow_removals, columns, include, exclude, material, undo) | {"shown": shown}
        return self._call(
            schemas.Plan, "PUT", path_of(collection, "plans", plan_id), named={"listing": listing}, data=data
        )

    def send_pictures(self, collection: str, plan_id: str, *files: File) -> None:
        """Send up to 16 of the pictures that a plan is missing."""
        self._send("POST", path_of(collection, "plans", plan_id, "pictures"), files)

    def plan_thumbnail(self, collection: str, plan_id: str, place: int) -> bytes:
        """A small JPEG of a picture in a plan's ZIP."""
        return self._send(
            "GET", path_of(collection, "plans", plan_id, "thumbnail"), params={"place": place}
        ).content

    def start_plan(self, collection: str, plan_id: str) -> schemas.Job:
        """Do what a plan says."""
        return self._call(schemas.Job, "POST", path_of(collection, "plans", plan_id, "start"))

    def discard_plan(self, collection: str, plan_id: str) -> None:
        """Forget a plan."""
        self._send("DELETE", path_of(collection, "plans", plan_id))

    def jobs(self, collection: str, *, unfinished: bool = False) -> Iterator[schemas.Job]:
        """A collection's jobs, oldest first: all, or those that have not ended."""
        return self._pages(schemas.Page[schemas.Job], path_of(collection, "jobs"), unfinished=unfinished)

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
        download = partial(self._reply, "GET", path_of(collection, "export"), params=fields)
        with download() as reply, suppress(httpx.RemoteProtocolError, httpx.ReadError):
            return out.writelines(reply.iter_bytes())
        with download():  # By now the service may know why it broke off, and say so.
            raise ApiError(503, "unavailable", "The download broke off. Try again.")

    def number(self, text: str) -> int | float | None:
        """Read text as a number, by the rule for a sheet's cells."""
        return self._call(schemas.TypedNumber, "GET", "/number", params={"text": text}).number


def _choices(*values: object) -> dict[str, object]:
    names = "sync", "allow_removals", "columns", "include", "exclude", "material", "undo"
    return dict(zip(names, values, strict=True))
