"""What a picture, or a part of one, can show."""

from enum import IntEnum


class Kind(IntEnum):
    """The classes that the surface head tells apart."""

    MATERIAL = 0
    BACKDROP = 1
    """Paper, a sheet or a table behind a sample, a painted wall, or a frame."""
    LETTERING = 2
    """Captions, labels, logos and watermarks."""
    CLUTTER = 3
    """Furniture, windows, plants and hands."""


class Layout(IntEnum):
    """What a picture is as a whole."""

    TEXTURE = 0
    """One material from edge to edge."""
    PACKSHOT = 1
    """A piece of material on a backdrop."""
    ROOM = 2
    COLLAGE = 3
    """Several materials side by side, as on a sample board."""
