"""Boundary maps: pixels in, arrays out."""

from .methods import METHODS, WORKING_AREA, detect, layers, warm_up
from .options import Format, LiteOptions, Method

__all__ = ["METHODS", "WORKING_AREA", "Format", "LiteOptions", "Method", "detect", "layers", "warm_up"]
