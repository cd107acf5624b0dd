"""A rectangle of an upright picture."""

import re
from typing import NamedTuple, Self

from app.errors import InvalidRequestError

_FORM = re.compile(r"\s*,\s*".join([r"(\d{1,9}(?:\.\d*)?)"] * 4), re.ASCII)


class Region(NamedTuple):
    """In pixels, from the top left corner."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `x,y,width,height`. Fractions of a pixel are rounded."""
        form = _FORM.fullmatch(text.strip())
        numbers = [round(float(part)) for part in form.groups()] if form else []
        if not numbers or min(numbers[2:]) < 1:
            raise InvalidRequestError(
                "A region is x,y,width,height in pixels, such as 100,50,400,300, with no side of zero."
            )
        return cls(*numbers)

    def __str__(self) -> str:
        return ",".join(map(str, self))

    def box(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        """Its (left, top, right, bottom), which must lie within a picture of this (width, height)."""
        right, bottom = self.x + self.width, self.y + self.height
        if right > size[0] or bottom > size[1]:
            raise InvalidRequestError(
                f"The region {self} reaches outside the picture, which is {size[0]}×{size[1]} px upright."
            )
        return self.x, self.y, right, bottom
