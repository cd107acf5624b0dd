"""Tell a folder's own files from what operating systems leave in it."""

from collections.abc import Sequence
from pathlib import Path

_LITTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "@eadir", "$recycle.bin"}


def is_litter(parts: Sequence[str]) -> bool:
    """Whether the path with these parts is hidden, a lock file of Office, or a system's cache."""
    return any(part.startswith((".", "~$")) or part.lower() in _LITTER for part in parts)


def pictures_in(folder: Path) -> list[Path]:
    """Every file below `folder` but litter, sorted. Only decoding can tell which are sound pictures."""
    found = (path for path in folder.rglob("*") if not is_litter(path.relative_to(folder).parts))
    return sorted(path for path in found if path.is_file())
