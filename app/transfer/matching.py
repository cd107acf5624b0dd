"""Decide which stored material each product is."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from .products import Product
from .stored import Stored


def match(
    products: Sequence[Product], stored: Collection[Stored], *, total: int, is_whole: bool
) -> dict[int, Stored]:
    """Find products' materials by key, by name, and then by pictures. Gives them by the product's place.

    Args:
        products: What the source lists.
        stored: At least every material that shares a key, a name or a picture with one of them.
        total: How many materials the collection has.
        is_whole: Whether the user says that the source is the whole catalogue.
    """
    matches: dict[int, Stored] = {}
    by_key = {material.shop_key: material for material in stored if material.shop_key}
    for place, product in enumerate(products):
        if product.key in by_key:
            matches[place] = by_key.pop(product.key)
    taken = {material.key for material in matches.values()}
    by_name = {material.name: material for material in stored if material.key not in taken}
    for place, product in enumerate(products):
        if place not in matches and product.name in by_name:
            matches[place] = by_name.pop(product.name)

    pairs = _sharing_pictures(
        {place: each for place, each in enumerate(products) if place not in matches}, by_name.values()
    )
    # A few files that are also in the catalogue may be copies. If most of it is here, what is not has moved.
    is_whole = is_whole or 2 * (len(matches) + len(pairs)) >= total
    for place, material in pairs.items():
        sources = {picture.source for picture in products[place].pictures if picture.source}
        same_file = any(image.picture.source in sources for image in material.images)
        both_keyed = products[place].key and material.shop_key
        if (same_file and is_whole) if both_keyed else (same_file or is_whole):
            matches[place] = material
    return matches


def _sharing_pictures(products: dict[int, Product], stored: Collection[Stored]) -> dict[int, Stored]:
    """Products and materials that have a picture in common, where neither has one in common with another.

    A picture that several have, such as a placeholder, says nothing.
    """
    listed, held = defaultdict(list), defaultdict(list)
    for place, product in products.items():
        for picture in product.pictures:
            listed[picture.identity].append(place)
    for material in stored:
        for image in material.images:
            if image.picture.source != "":
                held[image.picture.identity].append(material)
    pairs = {
        (places[0], held[identity][0].key): held[identity][0]
        for identity, places in listed.items()
        if len(places) == 1 == len(held[identity])
    }
    by_product, by_material = Counter(place for place, _ in pairs), Counter(key for _, key in pairs)
    return {
        place: material
        for (place, key), material in pairs.items()
        if by_product[place] == 1 == by_material[key]
    }
