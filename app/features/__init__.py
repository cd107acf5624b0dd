"""Texture descriptors: pixels in, vectors out."""

from .descriptor import Descriptor
from .picture import WORKING_AREA
from .registry import (
    all_descriptors,
    always_at_hand,
    describe,
    describe_many,
    lookup,
    warm_up,
    why_unavailable,
)

__all__ = [
    "WORKING_AREA",
    "Descriptor",
    "all_descriptors",
    "always_at_hand",
    "describe",
    "describe_many",
    "lookup",
    "warm_up",
    "why_unavailable",
]
