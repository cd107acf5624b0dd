"""Boundary maps: pixels in, arrays out."""

from app.boundaries.methods import METHODS, WORKING_AREA, detect, layers, warm_up
from app.boundaries.options import Format, LiteOptions, Method

__all__ = ["METHODS", "WORKING_AREA", "Format", "LiteOptions", "Method", "detect", "layers", "warm_up"]
