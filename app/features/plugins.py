"""Descriptors that installed packages register, so that the service can store and search them."""

import logging
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points

import numpy as np

from ..arrays import Floats
from ..errors import UnusablePictureError
from .descriptor import MAX_VALUE, Descriptor
from .own import as_descriptor
from .picture import Picture

log = logging.getLogger(__name__)

GROUP = "texturefind.descriptors"


def registered(taken: Container[str]) -> Iterator[Descriptor]:
    """A descriptor for each entry point. One that cannot be used is logged, and does not stop the others."""
    for entry in entry_points(group=GROUP):
        if entry.name in taken or not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", entry.name):
            log.warning("The descriptor %r is left out. It needs a new name of a–z, 0–9 and _.", entry.name)
            continue
        try:
            yield _load(entry)
        except Exception as error:  # It runs another package's code.
            log.warning("The descriptor %r is left out, because it cannot be loaded: %r", entry.name, error)


def _load(entry: EntryPoint) -> Descriptor:
    own = as_descriptor(entry.load(), entry.name)

    def extract(picture: Picture) -> Floats:
        values = own.extract(picture)
        if np.abs(values).max() > MAX_VALUE:
            raise UnusablePictureError(f"{entry.name} gave a value beyond ±{MAX_VALUE:,}. Scale its values.")
        return values

    # With the size as its fingerprint, vectors of two lengths never meet, even if the version was not raised.
    return replace(
        own, name=entry.name, extract=extract, fingerprint=lambda: f"{own.fingerprint()}{own.size}"
    )
