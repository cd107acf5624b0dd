"""The names of a collection's spaces, and which one answers a search.

A space is named after its descriptor. While a new version is filled in, the old one stays as a stand-in,
under a name such as `robust@2`, and answers in its place.
"""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, bindparam, select

from app.catalogue.store.tables import Record, spaces
from app.errors import InvalidRequestError, StillFillingError, UnavailableError
from app.features import DESCRIPTORS, Descriptor, lookup

STAND_IN_SIGN = "@"
_SPACES = (
    select(spaces.c.key, spaces.c.descriptor, spaces.c.version, spaces.c.ready)
    .where(spaces.c.collection_key == bindparam("collection"))
    .order_by(spaces.c.position, spaces.c.key)
)


def spaces_of(connection: Connection, key: int) -> dict[str, Record]:
    """A collection's spaces in order, stand-ins included, as rows of key, descriptor, version and ready."""
    found = {row.descriptor: row for row in connection.execute(_SPACES, {"collection": key})}
    for space, row in found.items():
        name = descriptor_name(space)
        if name not in DESCRIPTORS or row.version > DESCRIPTORS[name].version:
            raise UnavailableError(
                f"The collection holds version {row.version} of {name}, which is newer than this "
                "texturefind. Upgrade it."
            )
    return found


def descriptor_name(space: str) -> str:
    """The name of a space's descriptor."""
    return space.partition(STAND_IN_SIGN)[0]


def descriptor_names(stored: Iterable[str]) -> list[str]:
    """The descriptors of these spaces, each once."""
    return list(dict.fromkeys(map(descriptor_name, stored)))


def descriptor_of(space: str) -> Descriptor:
    """The version of a descriptor that a space holds."""
    descriptor = lookup(descriptor_name(space))
    return descriptor.previous if descriptor.previous and STAND_IN_SIGN in space else descriptor


def uses_network(stored: Iterable[str]) -> bool:
    """Whether a collection with these spaces has the network, and so finds its surfaces with it."""
    return any(descriptor_of(space).uses_network for space in stored)


def answering(stored: Mapping[str, Record]) -> dict[str, Record]:
    """The space that answers for each descriptor that can be searched, in order."""
    return {descriptor_name(space): row for space, row in stored.items() if row.ready}


def choose_space(stored: Mapping[str, Record], descriptor: str | None) -> Record:
    """The space that answers for a descriptor, or else for the collection's first that can be searched."""
    ready, names = answering(stored), descriptor_names(stored)
    name = descriptor or next(iter(ready), names[0])
    if lookup(name).name not in names:
        raise InvalidRequestError(
            f"The collection does not store {name}. Use one of {', '.join(names)}, "
            "or add it to the collection's descriptors."
        )
    if name not in ready:
        raise StillFillingError(
            f"{name} is still being filled in from the originals. Wait for the collection's job to end, "
            "or use another descriptor."
        )
    return ready[name]
