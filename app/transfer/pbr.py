"""Recognise the texture sets of a PBR library, where only the colour map shows the material as it looks."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from ..names import printable
from .listing import Listed

_KINDS = {
    "colour": "base_?colou?r|colou?r|col|albedo|diffuse|diff",
    "sure": "normal(?:_?(?:gl|dx|opengl|directx))?|nor(?:_(?:gl|dx))?|nrm"
    "|roughness|displacement|disp|ambient_?occlusion|ao",
    # These are also words for a finish or a size, so they count only beside a sure one.
    "other": "rough|gloss(?:iness)?|height|bump|metal(?:ness|lic)?|spec(?:ular)?"
    "|refl(?:ection)?|opacity|alpha|mask|emissi(?:on|ve)|arm|orm|cavity|translucency|preview",
}
_MAP = re.compile(
    "(?:(?P<set>.*?)_)??(?:"
    + "|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items())
    + r")(?:16)?(?:_(?:\d+k?|var\d|png|jpg))*",
    re.IGNORECASE,
)
_COMPANIONS = (
    ".mtlx",
    ".usd",
    ".usda",
    ".usdc",
    ".usdz",
    ".blend",
    ".tres",
    ".sbsar",
    ".gltf",
    ".bin",
    ".exr",
    ".json",
    ".txt",
)


def folder_materials(files: Sequence[Listed]) -> tuple[dict[Listed, str], list[Listed]]:
    """The material of each file to import, and the files that only accompany a colour map."""
    sets: dict[tuple[tuple[str, ...], str], dict[Listed, str]] = defaultdict(dict)
    for file in files:
        if found := _MAP.fullmatch(re.sub("[-. ]", "_", file.stem[:200])):
            kind = next(kind for kind in _KINDS if found[kind])
            sets[file.parts[:-1], file.stem[: len(found["set"] or "")]][file] = kind
    sets = {place: maps for place, maps in sets.items() if {"colour", "sure"} <= set(maps.values())}
    names = {file: file.default_material for file in files}
    if not sets:
        return names, []
    crowding = Counter(folder for folder, _ in sets)
    previews = {(folder, re.sub(r"[_-]\d+k\b.*", "", name.lower())) for folder, name in sets}
    skipped = {
        file
        for file in files
        if file.parts[-1].lower().endswith(_COMPANIONS) or (file.parts[:-1], file.stem.lower()) in previews
    }
    for (folder, name), maps in sets.items():
        home = folder[:-1] if folder and folder[-1].lower() == "textures" else folder
        material = printable(
            "/".join(home if home and crowding[folder] == 1 else (*home, name or "material"))
        )
        names |= dict.fromkeys(maps, material)
        skipped |= {file for file, kind in maps.items() if kind != "colour"}
    return {file: name for file, name in names.items() if file not in skipped}, [
        file for file in files if file in skipped
    ]
