"""Tell a folder's own files from what operating systems leave in it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

_LITTER = {
    "__macosx",
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "icon\r",
    "@eadir",
    "$recycle.bin",
    "lost+found",
    "system volume information",
    *("#recycle", "#snapshot", "@recycle", "@recently-snapshot", "@sharebin", "@tmp", "~snapshot"),
    *("recycler", "recycled", "network trash folder", "temporary items", "found.000"),
}
_SIDECARS = (".aae", ".xmp", ".mov", ".mp4", ".thm", ".pp3", ".dop", ".on1", ".arp", ".cos", ".lnk")
"""What cameras, phones and photo editors keep beside a picture. A Live Photo's film is one."""


def is_litter(parts: Sequence[str]) -> bool:
    """Whether the path with these parts is hidden, a sidecar, a lock file, or in a system's cache or bin."""
    return parts[-1].lower().endswith(_SIDECARS) or any(
        part.startswith((".", "~$")) or part.lower() in _LITTER for part in parts
    )


def pictures_in(folder: Path) -> list[Path]:
    """Every file below `folder` but litter, sorted. Only decoding can tell which are sound pictures."""
    return sorted(_files_in(folder, frozenset()))


def _files_in(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Links are followed, but never in a circle."""
    if (real := folder.resolve()) in above:
        return
    for path in folder.iterdir():
        if is_litter([path.name]):
            continue
        if path.is_dir():
            yield from _files_in(path, above | {real})
        elif path.is_file():
            yield path
