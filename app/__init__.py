"""Which material is in this photo? Texture descriptors, their distances, boundary maps, and a search service.

`describe`, `distances`, `boundary_map` and `evaluate` need no server. `Client` talks to one.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .client import ApiError, Client
    from .errors import TexturefindError
    from .features import Descriptor
    from .features.own import descriptor
    from .library import boundary_map, describe, distances, evaluate

__all__ = [
    "ApiError",
    "Client",
    "Descriptor",
    "TexturefindError",
    "boundary_map",
    "describe",
    "descriptor",
    "distances",
    "evaluate",
]
_HOMES = {
    "ApiError": "client",
    "Client": "client",
    "Descriptor": "features",
    "descriptor": "features.own",
    "TexturefindError": "errors",
}


def __getattr__(name: str) -> object:
    """Import each name when it is first used, so that the command and the client start without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES.get(name, 'library')}", __name__), name)


def __dir__() -> list[str]:
    return __all__
