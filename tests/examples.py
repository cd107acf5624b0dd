"""The manual's Python examples, and the files that they name."""

import re
from pathlib import Path

from tests.pictures import encoded, texture

DOCS = Path(__file__).parents[1] / "docs"


def examples_in(page):
    return re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def lay_out_materials(folder):
    for number, material in enumerate(["oak", "slate", "linen"]):
        (folder / "materials" / material).mkdir(parents=True)
        for shot in range(3):
            (folder / "materials" / material / f"{shot}.jpg").write_bytes(
                encoded(texture(number, shot), "JPEG")
            )
    (folder / "oak.jpg").write_bytes(encoded(texture(0), "JPEG"))
    (folder / "photo.jpg").write_bytes(encoded(texture(0, 5), "JPEG"))
