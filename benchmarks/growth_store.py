"""A data folder with any number of materials, each with metadata, a file and simulated vectors."""

import hashlib
import json

import numpy as np
from sqlalchemy import insert

from benchmarks.speed import as_jpeg, generated
from texturefind.catalogue import words
from texturefind.catalogue.collections import create_collection
from texturefind.catalogue.core import open_catalogue
from texturefind.catalogue.indexing import Surveyed
from texturefind.catalogue.lookups import collection_key, count, editing
from texturefind.catalogue.metadata import as_number, indexed
from texturefind.features import lookup, palette
from texturefind.index import vectors, views
from texturefind.index.interface import Rows
from texturefind.index.spaces import spaces_of
from texturefind.names import name_columns
from texturefind.schemas import CollectionCreate
from texturefind.settings import Settings
from texturefind.storage import tables
from texturefind.storage.files import FILES_FOLDER, original_name

COLLECTION = "large"
TWIN_EVERY = 100
"""One material in this many is a near copy of the one before."""
_BATCH = 10_000
_RANK = 48


def original(number):
    """A small JPEG. Bytes after its end make each one a file of its own."""
    return _JPEG + str(number).encode()


_JPEG = as_jpeg(generated((64, 64)))


def metadata(number):
    return {
        "sku": f"S-{number:06}",
        "kind": f"kind {number % 40}",
        "finish": ("matt", "gloss")[number % 2],
        "price": number % 997 / 4,
    }


def simulated(descriptor, number, rng):
    """Vectors that vary mostly along a few dozen axes, as real ones do."""
    axes = np.random.default_rng(0).normal(size=(_RANK, descriptor.size)).astype(np.float32)
    first = rng.standard_normal((number, _RANK), np.float32) @ axes
    first[1::TWIN_EVERY] = first[::TWIN_EVERY]
    rows = first[:, None] + 0.5 * rng.standard_normal(
        (number, descriptor.stored_vectors, descriptor.size), np.float32
    )
    pattern, colour, shade = descriptor.split(rows)
    for part in (pattern, colour):
        part /= np.linalg.norm(part, axis=-1, keepdims=True)
    shade *= np.array([0.02, 0.005, 0.005, 0], np.float32)[: descriptor.shade_size]
    return descriptor.rounded(rows.reshape(number, -1))


def fill(folder, total, descriptors=("robust",), name_of="Material {}".format, **settings):
    """Write the rows directly, since describing so many pictures would take hours."""
    rng = np.random.default_rng(1)
    palettes = [
        palette.measure(rng.integers(0, 60, (8, 8, 3), np.uint8) + rng.integers(0, 196, 3, np.uint8))
        for _ in range(997)
    ]
    picture = {
        "region": "",
        "filename": "a.jpg",
        "media_type": "image/jpeg",
        "width": 64,
        "height": 64,
        "created": 0,
    }
    with open_catalogue(Settings(data_dir=folder, **settings)) as catalogue:
        create_collection(catalogue, new=CollectionCreate(name=COLLECTION, descriptors=descriptors))
        owner = collection_key(catalogue, COLLECTION)
        for first in range(256):
            (folder / FILES_FOLDER / f"originals/{first:02x}").mkdir(parents=True)
        for keys in np.split(np.arange(1, total + 1), range(_BATCH, total, _BATCH)):
            digests = {key: hashlib.sha256(original(key)).hexdigest() for key in keys.tolist()}
            for key, digest in digests.items():
                (folder / FILES_FOLDER / original_name(digest)).write_bytes(original(key))
            rows = {
                tables.materials: [
                    {"key": key, "metadata": metadata(key)} | name_columns(name_of(key)) for key in digests
                ],
                tables.attributes: [
                    {
                        "material_key": key,
                        "field": json.dumps(field),
                        "value": indexed(value),
                        "number": as_number(value),
                    }
                    for key in digests
                    for field, value in metadata(key).items()
                ],
                tables.images: [
                    picture
                    | {
                        "key": key,
                        "material_key": key,
                        "id": f"{key:032x}",
                        "sha256": digest,
                        "surveyed": Surveyed.BY_NETWORK,
                        "palette": palettes[key % len(palettes)],
                    }
                    for key, digest in digests.items()
                ],
            }
            with editing(catalogue, owner) as connection:
                for table, values in rows.items():
                    connection.execute(insert(table).values(collection_key=owner), values)
                for name, space in spaces_of(connection, owner).items():
                    made = simulated(lookup(name), len(keys), rng)
                    vectors.add(connection, space.key, Rows(keys, keys, made))
                    if lookup(name).opinion_weight:
                        views.store(
                            connection,
                            space.key,
                            dict(zip(keys.tolist(), np.hstack([made, made]), strict=True)),
                        )
                count(connection, owner, materials=len(keys), images=len(keys))
        with editing(catalogue, owner) as connection:
            words.index_the_rest(connection, owner)
