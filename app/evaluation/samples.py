"""The pictures of an experiment, and what their paths say about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ..imaging.folders import pictures_in

_ANGLE = re.compile(r"(?<![a-z])(tl|tv|pv)_?(\d{3})(?!\d)", re.IGNORECASE)

Viewpoint = tuple[int, int]
"""The camera's declination and azimuth, in degrees."""


@dataclass(frozen=True)
class Sample:
    """One picture of a material. Angles are None where its path does not give them."""

    path: Path
    name: str
    """Its path below the experiment's folder."""
    material: str
    light: int | None = None
    """The light's declination from the surface's normal, in degrees."""
    viewpoint: Viewpoint | None = None


def matching(folder: Path, patterns: Sequence[str] = ()) -> list[Path]:
    """The files below `folder` whose name or relative path fits any pattern; with no patterns, all."""
    return [
        path
        for path in pictures_in(folder)
        if any(
            fnmatch(path.name, pattern) or fnmatch(path.relative_to(folder).as_posix(), pattern)
            for pattern in patterns or ["*"]
        )
    ]


def sample_at(path: Path, folder: Path) -> Sample:
    """Read the material from the first subfolder, and Bonn's `tl045 pl060 tv030 pv000` from the rest."""
    material, *rest = path.relative_to(folder).parts
    angles = {key.lower(): int(degrees) for key, degrees in _ANGLE.findall("/".join(rest))}
    viewpoint = (angles["tv"], angles.get("pv", 0)) if "tv" in angles else None
    return Sample(path, "/".join([material, *rest]), readable(material), angles.get("tl"), viewpoint)


def readable(name: str) -> str:
    """A file's name as text that can be printed and saved, even if its bytes are not UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
