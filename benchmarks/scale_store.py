"""Fill a real catalogue with bare vectors, one material each, and time a real server on it."""

import subprocess
import time
from pathlib import Path

import numpy as np
from sqlalchemy import delete, func, insert, select

from tests.serving import serving_process
from texturefind.arrays import Floats, Integers
from texturefind.catalogue.collections import create_collection
from texturefind.catalogue.core import Catalogue
from texturefind.catalogue.indexing import Surveyed
from texturefind.catalogue.lookups import collection_key, count, editing
from texturefind.index import vectors
from texturefind.index.interface import Rows
from texturefind.index.spaces import spaces_of
from texturefind.names import name_columns
from texturefind.schemas import CollectionCreate
from texturefind.storage import tables

COLLECTION = "scale-benchmark"
_BATCH = 20_000


def load(catalogue: Catalogue, descriptor: str, values: Floats) -> Integers:
    """Make the collection, and return the key that each vector's image and material share."""
    create_collection(catalogue, new=CollectionCreate(name=COLLECTION, descriptors=[descriptor]))
    owner = collection_key(catalogue, COLLECTION)
    picture = {"region": "", "filename": "", "media_type": "", "width": 256, "height": 256, "created": 0}
    picture["surveyed"] = Surveyed.wanted([descriptor])
    with editing(catalogue, owner) as connection:
        if connection.scalar(select(func.count()).select_from(tables.images)):
            raise SystemExit("The database holds pictures. Give the benchmark an empty one.")
        keys = np.arange(1, len(values) + 1)
        space = spaces_of(connection, owner)[descriptor].key
        for start in range(0, len(keys), _BATCH):
            part = keys[start : start + _BATCH]
            names = {key: f"{key:032x}" for key in part.tolist()}
            connection.execute(
                insert(tables.materials).values(collection_key=owner, metadata={}),
                [{"key": key} | name_columns(name) for key, name in names.items()],
            )
            connection.execute(
                insert(tables.images).values(collection_key=owner, **picture),
                [
                    {"key": key, "material_key": key, "id": name, "sha256": name}
                    for key, name in names.items()
                ],
            )
            vectors.add(connection, space, Rows(part, part, values[start : start + _BATCH]))
        count(connection, owner, materials=len(keys), images=len(keys))
        connection.exec_driver_sql("ANALYZE" if not catalogue.database.is_sqlite else "SELECT 1")
    return keys


def remove(catalogue: Catalogue, space_key: int, keys: Integers) -> None:
    """Delete at most 30,000 materials."""
    owner = collection_key(catalogue, COLLECTION)
    with editing(catalogue, owner) as connection:
        vectors.remove(connection, space_key, keys.tolist())
        connection.execute(delete(tables.materials).where(tables.materials.c.key.in_(keys.tolist())))
        count(connection, owner, materials=-len(keys), images=-len(keys))


def restart(data_dir: Path, descriptor: str, pictures: list[Path], until: Path | None) -> tuple[float, float]:
    """Start a server, and search until a file appears or the pictures run out, then once with `exact`.

    Returns the seconds to its first answer, and its peak resident gigabytes, mapped files included.
    """
    started = time.monotonic()
    with serving_process(data_dir=data_dir, descriptors=descriptor, output=subprocess.DEVNULL) as client:

        def search(picture: Path, **options: bool) -> None:
            files = {"file": picture.read_bytes()}
            client.post(f"/collections/{COLLECTION}/search", files=files, data=options).raise_for_status()

        search(pictures[0])
        seconds = time.monotonic() - started
        while until and not until.exists():
            time.sleep(0.5)
            search(pictures[0])
        for picture in pictures:
            search(picture)
        search(pictures[0], exact=True)
        status = Path(f"/proc/{client.process.pid}/status").read_text()
    return seconds, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
