"""A rectangle or a point of an upright picture."""

import re
from typing import NamedTuple, Self

from ..errors import InvalidRequestError

_NUMBER = re.compile(r"\s*\d{1,9}(?:\.\d*)?\s*", re.ASCII)


def _numbers(text: str) -> list[int]:
    """The numbers between commas, rounded. Empty if there is anything else."""
    parts = text.strip().split(",")
    return [round(float(part)) for part in parts] if all(map(_NUMBER.fullmatch, parts)) else []


class Point(NamedTuple):
    """A pixel, counted from the top left corner."""

    x: int
    y: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `x,y`. Fractions of a pixel are rounded."""
        if len(numbers := _numbers(text)) != 2:
            raise InvalidRequestError("A point is x,y in pixels, such as 320,540.")
        return cls(*numbers)

    def __str__(self) -> str:
        return f"{self.x},{self.y}"

    def check(self, size: tuple[int, int]) -> None:
        """Refuse a point beyond the edges of a picture of this (width, height)."""
        if self.x > size[0] or self.y > size[1]:
            raise InvalidRequestError(
                f"The point {self} lies outside the picture, which is {size[0]}×{size[1]} px upright."
            )


class Region(NamedTuple):
    """In pixels, from the top left corner."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `x,y,width,height`. Fractions of a pixel are rounded."""
        if len(numbers := _numbers(text)) != 4 or min(numbers[2:]) < 1:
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


Mark = Point | Region
"""How a user says which part of a picture is meant: the surface under a point, or a rectangle as it is."""


def parse_mark(text: str | None) -> Mark | None:
    """Read `x,y` or `x,y,width,height`. Empty text gives None."""
    if not text:
        return None
    return Point.parse(text) if text.count(",") < 2 else Region.parse(text)
