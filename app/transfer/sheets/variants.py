"""Make materials of a product that is sold in several variants."""

from dataclasses import dataclass, field, replace
from typing import Any

from ...schemas import Metadata
from ..products import Picture, Product

FIELDS = frozenset({"variants", "options"})
"""The fields that variants add to a sheet's own."""


@dataclass
class Variant:
    """One way to buy a product, such as a size or a colourway."""

    metadata: Metadata
    options: dict[str, str] = field(default_factory=dict)
    picture: str = ""


def with_variants(product: Product, variants: list[Variant]) -> list[Product]:
    """One material or, if the variants have several pictures of their own, one for each of those."""
    groups: dict[str, list[Variant]] = {}
    for variant in variants:
        groups.setdefault(variant.picture, []).append(variant)
    if len(groups.keys() - {""}) < 2:
        pictures = product.pictures + [Picture(source) for source in groups if source]
        return [replace(product, metadata=_joined(product.metadata, variants), pictures=pictures)]

    shared = [picture for picture in product.pictures if picture.source not in groups]
    materials = []
    for number, (source, members) in enumerate(groups.items(), 1):
        label = _label(members, variants) or str(number)
        own = (
            replace(
                product,
                name=f"{product.name} – {label}",
                key=product.key and f"{product.key}/{label}",
                pictures=[Picture(source)],
            )
            if source
            else replace(product, pictures=shared)
        )
        materials.append(replace(own, metadata=_joined(product.metadata, members)))
    if "" not in groups:  # Nothing says which colourway the other pictures show.
        materials[0].pictures += [replace(picture, role="display") for picture in shared]
    return materials


def _label(members: list[Variant], everyone: list[Variant]) -> str:
    """The values of the options that these variants share, and that others lack."""
    return " / ".join(
        value
        for name, value in members[0].options.items()
        if all(each.options.get(name) == value for each in members)
        and any(each.options.get(name) != value for each in everyone)
    )


def _joined(common: Metadata, variants: list[Variant]) -> Metadata:
    """A field in which the variants differ becomes a list, and `variants` says which value is whose."""
    metadata, differing = dict(common), []
    for name in dict.fromkeys(name for variant in variants for name in variant.metadata):
        values = [variant.metadata.get(name, common.get(name)) for variant in variants]
        metadata[name] = _one_or_many(values)
        if any(value != values[0] for value in values):
            differing.append(name)
    if names := dict.fromkeys(name for variant in variants for name in variant.options):
        own = {name: _one_or_many([variant.options.get(name) for variant in variants]) for name in names}
        metadata["options"] = common.get("options", {}) | own
    if len(variants) > 1:
        metadata["variants"] = [
            variant.options | {name: variant.metadata[name] for name in differing if name in variant.metadata}
            for variant in variants
        ]
    return metadata


def _one_or_many(values: list[Any]) -> Any:
    distinct = list({repr(value): value for value in values if value is not None}.values())
    return distinct[0] if len(distinct) == 1 else distinct
