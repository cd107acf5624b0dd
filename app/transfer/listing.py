"""The files of a ZIP or folder. Their names are only ever text, never paths to open."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ..errors import InvalidRequestError, NotFoundError
from ..imaging.folders import is_litter
from ..names import printable

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
"""The last two are only recognised, so that the user is told to save them otherwise."""
_PICTURE_NAME = re.compile(r"\.(jpe?g|png|webp|tiff?|hei[cf]|avif|bmp|gif)(\?\S*)?$", re.IGNORECASE)
_EXPORTED_PATH = re.compile(r"originals/([0-9a-f]{64})\.\w+")
_LONGEST_ENDING = 8
_LONGEST_PATH = 64


@dataclass(frozen=True, slots=True)
class Listed:
    """A file, with its place in the list that it came from."""

    place: int
    parts: tuple[str, ...]

    @property
    def path(self) -> str:
        return printable("/".join(self.parts))

    @property
    def stem(self) -> str:
        return self.parts[-1].rpartition(".")[0] or self.parts[-1]

    @property
    def is_sheet(self) -> bool:
        return self.parts[-1].lower().endswith(SHEET_SUFFIXES)

    @property
    def default_material(self) -> str:
        """Its folder, or for a loose file its own name."""
        return printable("/".join(self.parts[:-1]) or self.stem)


def is_picture_name(text: str) -> bool:
    """Whether text ends as the name or URL of a picture file does."""
    return bool(_PICTURE_NAME.search(text.strip()[-500:]))


def digest_in(path: str) -> str | None:
    """The digest of an original, if this is its path in an export."""
    return found[1] if (found := _EXPORTED_PATH.fullmatch(path)) else None


def decoded_name(raw: bytes, encoding: str | None) -> str:
    """A file's name as text. Nothing in the bytes tells one code page from another, so none is guessed."""
    try:
        return raw.decode(encoding or "utf-8")
    except LookupError:
        raise InvalidRequestError(f"{encoding!r} is not a code page. Give one such as cp850.") from None
    except ValueError:
        raise InvalidRequestError(
            f"The name {raw.decode('ascii', 'backslashreplace')} is not in {encoding or 'UTF-8'}, but in an "
            "older code page. Give that as the `encoding`: cp850 for a ZIP from Windows in western Europe, "
            "cp852 in central Europe, cp866 for Cyrillic, or cp1252 for a folder."
        ) from None


def _parts(name: str) -> tuple[str, ...]:
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _folded(parts: Iterable[str]) -> str:
    return unicodedata.normalize("NFC", "/".join(parts)).casefold()


class Listing:
    """Files without litter, and a way to find the one that a manifest means."""

    def __init__(self, names: Sequence[str], archive_name: str | None = None) -> None:
        found = (Listed(place, _parts(name)) for place, name in enumerate(names) if not name.endswith("/"))
        self.files = [file for file in found if file.parts and not is_litter(file.parts)]
        if archive_name is not None and self._is_wrapped(PurePosixPath(archive_name).stem):
            self.files = [Listed(file.place, file.parts[1:] or file.parts) for file in self.files]

    def _is_wrapped(self, archive_stem: str) -> bool:
        """Whether one folder holds everything, and is the zipped folder itself and no material."""
        pictures = [file for file in self.files if len(file.parts) > 1 or not file.is_sheet]
        tops = {file.parts[0] for file in pictures}
        if len(tops) != 1 or any(len(file.parts) == 1 for file in pictures):
            return False
        has_structure = any(len(file.parts) > 2 or file.is_sheet for file in pictures)
        return has_structure or _folded(tops) == _folded([archive_stem])

    @cached_property
    def _exact(self) -> dict[tuple[str, ...], Listed]:
        return {file.parts: file for file in self.files}

    @cached_property
    def _by_ending(self) -> dict[str, list[Listed]]:
        endings = defaultdict(list)
        for file in self.files:
            for start in {0, *range(len(file.parts))[-_LONGEST_ENDING:]}:
                folders = file.parts[start:-1]
                for name in {file.parts[-1], file.stem}:
                    endings[_folded([*folders, name])].append(file)
        return endings

    @cached_property
    def _by_path(self) -> dict[str, list[Listed]]:
        paths = defaultdict(list)
        for file in self.files:
            for name in {file.parts[-1], file.stem}:
                paths[_folded([*file.parts[:-1], name])].append(file)
        return paths

    def find(self, name: str) -> Listed:
        """The file whose path ends most like `name`, in any letter case, with or without its extension."""
        parts = _parts(name)[-_LONGEST_PATH:]
        if file := self._exact.get(parts):
            return file
        for start in range(len(parts)):
            whole = self._by_path.get(ending := _folded(parts[start:]), [])
            exact = [file for file in whole if file.path == printable("/".join(parts[start:]))]
            # The manifest may have more folders in front, but no other folder than the file has.
            matches = whole if start or exact else self._by_ending.get(ending, [])
            if exact or len(matches) == 1:
                return (exact or matches)[0]
            if matches:
                raise InvalidRequestError(
                    f"It could be {matches[0].path} or {matches[1].path}. Give its whole path."
                )
        raise NotFoundError("The sheet names this file, but it is not there. Add it, or correct the name.")
