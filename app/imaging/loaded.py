"""A file's pixels as a format's reader gives them, before they are cut, reduced and converted to sRGB."""

from dataclasses import dataclass

from PIL import Image

from .code_points import CodePoints

_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass
class Loaded:
    """8 bits a sample. A JPEG may already be reduced."""

    image: Image.Image
    size: tuple[int, int]
    """The (width, height) before any reduction."""
    media_type: str
    colour_space: bytes | CodePoints | None
    """Bytes are an ICC profile."""
    orientation: object
    """The EXIF tag that turns `image` upright."""

    def turn_upright(self) -> None:
        """Apply the orientation, if it is one of the eight."""
        if isinstance(self.orientation, int) and self.orientation in _UPRIGHTING:
            self.image = self.image.transpose(_UPRIGHTING[self.orientation])
            self.size = self.size[::-1] if self.orientation > 4 else self.size
        self.orientation = None
