"""Bring a catalogue in, and take it out."""

import zipfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..client import Client
from ..errors import InvalidRequestError
from ..transfer.archive import open_archive
from ..transfer.manifest import MANIFEST_FILE, read_manifest
from .folder_import import FolderImport, Outcome
from .options import Collection, Descriptors, Key, Url
from .output import print_table, progress_bar, say

_KINDS: dict[str, Literal["zip", "csv", "npz"]] = {".zip": "zip", ".csv": "csv", ".npz": "npz"}


def import_(
    collection: Collection,
    source: Annotated[Path, typer.Argument(exists=True, help="A folder or a ZIP.")],
    manifest: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A CSV, if it is not in the source.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The code page of file names that are not Unicode, such as cp850.")
    ] = None,
    descriptors: Descriptors = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Import pictures, making the collection if need be. A subfolder is a material; so is a loose file.

    Run it again to add what is new and apply corrected metadata. Ctrl-C cancels; a failed file exits 1.
    """
    with Client(url, key) as client, progress_bar() as bar:
        if source.is_dir():
            folder = FolderImport(client, collection, source, manifest, encoding)
            client.ensure_collection(collection, descriptors or folder.plan.descriptors)
            task = bar.add_task("Importing", total=len(folder.plan.entries))
            outcome = folder.run(lambda files: bar.advance(task, files))
        else:
            client.ensure_collection(collection, descriptors or _exported_descriptors(source))
            task = bar.add_task("Importing", total=None)
            job, outcome = (
                client.start_import(collection, source, manifest=manifest, encoding=encoding),
                Outcome(),
            )
            try:
                outcome.include(
                    client.wait(job, lambda now: bar.update(task, total=now.total, completed=now.processed))
                )
            except KeyboardInterrupt:
                client.cancel_job(job.id)
                raise
        after = client.collection(collection)
    for heading, notes in (("warning", outcome.warnings), ("failed", outcome.failures)):
        if notes:
            print_table([heading, "why"], [(note.file, note.detail) for note in notes])
    say(
        f"Added {outcome.added}, failed {len(outcome.failures)}. "
        f"{after.name} has {after.images} images of {after.materials} materials."
    )
    raise typer.Exit(bool(outcome.failures))


def _exported_descriptors(source: Path) -> list[str] | None:
    with source.open("rb") as file:
        manifest = zipfile.Path(open_archive(file), MANIFEST_FILE)
        return read_manifest(manifest.read_bytes()).descriptors if manifest.exists() else None


def export(
    collection: Collection,
    out: Annotated[
        Path, typer.Argument(dir_okay=False, help="Ends in .zip (everything), .csv, or .npz (vectors).")
    ],
    descriptors: Descriptors = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Save a collection. The ZIP imports again to an equal one."""
    if out.suffix.lower() not in _KINDS:
        raise InvalidRequestError(f"The file's name must end in one of {', '.join(_KINDS)}.")
    unfinished = out.with_name(f"{out.name}.part")
    try:
        with Client(url, key) as client, unfinished.open("wb") as file:
            client.export(collection, file, _KINDS[out.suffix.lower()], descriptor=descriptors)
        unfinished.replace(out)
    finally:
        unfinished.unlink(missing_ok=True)
    say(f"Saved {out}.")
