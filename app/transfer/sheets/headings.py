"""The headings that shops give their columns."""

import re

from ...names import folded
from ...schemas import Use

NAMES = (
    *("productname", "producttitle", "itemname", "articlename", "name", "title", "product"),
    *(
        "materialname",
        "material",
        "produktname",
        "artikelname",
        "bezeichnung",
        "nom",
        "nombre",
        "nome",
        "naam",
    ),
)
"""The first of these that a sheet has is the name.

Beside a product's name, `material` is what it is made of.
"""
KEYS = (
    *(
        "materialkey",
        "handle",
        "urlhandle",
        "key",
        "sku",
        "variantsku",
        "productcode",
        "itemcode",
        "itemnumber",
    ),
    *("itemno", "articlenumber", "articleno", "artikelnummer", "code"),
)
_PICTURES = (
    *(
        "file",
        "filename",
        "filepath",
        "path",
        "image",
        "imagefile",
        "imagename",
        "imageurl",
        "imagelink",
        "imagesrc",
    ),
    *("productimage", "productimageurl", "mainimage", "additionalimagelink", "picture", "photo"),
)
USES: dict[str, Use] = {
    **dict.fromkeys(NAMES, "name"),
    **dict.fromkeys(KEYS, "key"),
    **dict.fromkeys((*_PICTURES, *(f"{heading}s" for heading in _PICTURES)), "picture"),
    **dict.fromkeys(("tags", "tag", "keywords", "categories", "labels"), "list"),
    "imageregion": "region",
    "imagerole": "role",
    "imagemark": "mark",
}


def plain(heading: str) -> str:
    """A heading's letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", folded(heading[:200]))
