"""The names of a collection's spaces, and which one answers a search.

A space is named after its descriptor. While a new version is filled in, the old one stays as a stand-in,
under a name such as `robust@2`, and answers in its place. Where no old one can, `classic` stands in.
"""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, bindparam, select

from ..errors import InvalidRequestError, ModelUnavailableError, StillFillingError, UnavailableError
from ..features import Descriptor, all_descriptors, lookup, why_unavailable
from ..storage.tables import Record, spaces

STAND_IN_SIGN = "@"
MODEL_FREE = "classic"
"""The descriptor that is filled in first when nothing can answer. It is quick, and needs no download."""
_SPACES = (
    select(spaces.c.key, spaces.c.descriptor, spaces.c.version, spaces.c.fingerprint, spaces.c.ready)
    .where(spaces.c.collection_key == bindparam("collection"))
    .order_by(spaces.c.position, spaces.c.key)
)


def spaces_of(connection: Connection, key: int, *, any_fit: bool = False) -> dict[str, Record]:
    """A collection's spaces in order, stand-ins included.

    Unless `any_fit`, they must be of this process's fit.
    """
    found = {row.descriptor: row for row in connection.execute(_SPACES, {"collection": key})}
    for space, row in found.items():
        name = descriptor_name(space)
        if not is_installed(space):
            continue
        if row.version > lookup(name).version:
            raise UnavailableError(
                f"The collection holds version {row.version} of {name}, which is newer than this "
                "server's. Upgrade it."
            )
        if not any_fit and row.fingerprint != descriptor_of(space).fingerprint():
            raise UnavailableError(
                f"The collection's {name} vectors are of another fit than this server's. "
                "Give all servers the same release and TEXTUREFIND_FIT_DIR, and restart them."
            )
    return found


def usable(stored: Mapping[str, Record]) -> dict[str, Record]:
    """The spaces whose vectors this process can make. It may lack a model or a plugin."""
    return {space: row for space, row in stored.items() if not why_unusable(space)}


def why_unusable(space: str) -> str | None:
    """The reason, if this process cannot make a space's vectors."""
    if is_installed(space) and (download := descriptor_of(space).download):
        return download.why_not_ready()
    may_lack = not is_installed(space) or descriptor_of(space).uses_network
    return why_unavailable(descriptor_name(space)) if may_lack else None


def is_installed(space: str) -> bool:
    """Whether this process has a space's descriptor. If not, the space is kept until it does."""
    return descriptor_name(space) in all_descriptors()


def descriptor_name(space: str) -> str:
    """The name of a space's descriptor."""
    return space.partition(STAND_IN_SIGN)[0]


def descriptor_names(stored: Iterable[str]) -> list[str]:
    """The descriptors that a collection with these spaces was asked to store."""
    return [space for space in stored if STAND_IN_SIGN not in space]


def descriptor_of(space: str) -> Descriptor:
    """The version of a descriptor that a space holds."""
    descriptor = lookup(descriptor_name(space))
    return descriptor.previous if descriptor.previous and STAND_IN_SIGN in space else descriptor


def uses_network(stored: Iterable[str]) -> bool:
    """Whether a collection with these spaces has the network, and so finds its surfaces with it."""
    return any(descriptor_of(space).uses_network for space in stored if is_installed(space))


def answering(stored: Mapping[str, Record]) -> dict[str, Record]:
    """The space that answers for each descriptor that can be searched, in order."""
    return {descriptor_name(space): row for space, row in usable(stored).items() if row.ready}


def choose_space(stored: Mapping[str, Record], descriptor: str | None) -> Record:
    """The space that answers for a descriptor, or else for the collection's first that can be searched."""
    ready, names = answering(stored), descriptor_names(stored)
    name = descriptor or next(iter(ready), names[0])
    if name in ready:
        return ready[name]
    if name not in names:
        lookup(name)  # An unknown name has a message of its own.
        raise InvalidRequestError(
            f"The collection does not store {name}. Use one of {', '.join(names)}, "
            "or add it to the collection's descriptors."
        )
    if reason := why_unusable(name):
        raise ModelUnavailableError(reason)
    raise StillFillingError(
        f"{name} is still being filled in from the originals. Wait for the collection's job to end, "
        "or see why it failed. Meanwhile, use another descriptor."
    )
