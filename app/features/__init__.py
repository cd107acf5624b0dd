"""Texture descriptors: pixels in, vectors out."""

from app.features.descriptor import Descriptor
from app.features.picture import WORKING_AREA
from app.features.registry import DESCRIPTORS, describe, describe_many, lookup, warm_up, why_unavailable

__all__ = [
    "DESCRIPTORS",
    "WORKING_AREA",
    "Descriptor",
    "describe",
    "describe_many",
    "lookup",
    "warm_up",
    "why_unavailable",
]
