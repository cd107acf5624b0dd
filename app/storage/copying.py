"""Copy the files that a database needs."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from tempfile import SpooledTemporaryFile

from sqlalchemy import Connection, inspect, select

from ..errors import DamagedError
from . import orphans
from .files import Files, archive_name
from .tables import UNFINISHED, collections, held_files, images, jobs, materials

_AT_ONCE = 8
_MAX_BYTES_IN_MEMORY = 20_000_000


@dataclass
class Report:
    """Sentences on what was found wrong."""

    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """On what the service repairs by itself."""


def owned_files(connection: Connection) -> dict[str, str | None]:
    """The name of every file that a row needs, with its digest if it is an original. Any format will do."""
    rows = connection.execute(select(images.c.id, images.c.sha256))
    owned = dict(file for row in rows for file in orphans.files_of(*row))
    if inspect(connection).has_table(held_files.name):
        return owned | dict(connection.execute(select(held_files.c.name, held_files.c.sha256)).all())
    waiting = connection.scalars(select(jobs.c.id).where(jobs.c.kind == "import", UNFINISHED))
    return owned | dict.fromkeys(map(archive_name, waiting))


def explained(connection: Connection, fault: str, sha256: str | None) -> str:
    """A file's fault, with what the file is and the cure."""
    if sha256 is None:
        return f"{fault} It is a waiting import, which must be started again, or the photo of a search."
    owners = select(images.c.filename, materials.c.name, collections.c.name).join_from(images, materials)
    owners = owners.join(collections, collections.c.key == images.c.collection_key)
    if (owner := connection.execute(owners.where(images.c.sha256 == sha256)).first()) is None:
        return (
            f"{fault} It is a picture that an import is waiting with, or has kept so that it can be undone."
        )
    filename, material, collection = owner
    return f"{fault} It is {filename!r} of {material!r} in {collection!r}. Upload it again."


def copy_files(connection: Connection, source: Files, target: Files) -> Report:
    """Copy every file that this database needs.

    A damaged one is reported, and what is left of it is copied.
    """
    owned, report = owned_files(connection), Report()

    def copy(name: str) -> DamagedError | None:
        fault, sha256 = None, owned[name]
        with SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY) as content:
            try:
                for piece in source.checked(sha256) if sha256 else source.stream(name):
                    content.write(piece)
            except DamagedError as error:
                fault = error
            if length := content.tell():
                content.seek(0)
                target.write(
                    name, content.read() if length < _MAX_BYTES_IN_MEMORY else content, durable=False
                )
        return fault

    names = iter(owned)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        while batch := list(islice(names, 1000)):
            for name, fault in zip(batch, pool.map(copy, batch), strict=True):
                if fault and name.startswith("thumbnails/"):
                    report.notes.append(f"{fault} It will be made again when it is needed.")
                elif fault:
                    report.faults.append(explained(connection, str(fault), owned[name]))
    os.sync()
    return report
