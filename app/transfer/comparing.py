"""Work out the steps that make a collection equal to a source."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

from ..errors import NotFoundError
from ..limits import MAX_NAME_CHARACTERS
from .inventory import Choices
from .pictures import path_of
from .products import Picture, Product, Source
from .steps import Step
from .stored import Stored, StoredImage


def other_names(name: str, shop_key: str) -> Iterator[str]:
    """Names for a material whose own is taken."""
    for suffix in (
        f" ({each})" for part in ([shop_key[:100]] if shop_key else [], count(2)) for each in part
    ):
        yield name[: MAX_NAME_CHARACTERS - len(suffix)] + suffix


def compare(
    source: Source, stored: Mapping[int, Stored], matches: Mapping[int, Stored], choices: Choices
) -> list[Step]:
    """A step for each material that differs.

    `matches` has each product's material, by the product's place.
    """
    _settle_names(source.products, matches)
    comparison, steps = _Comparison(source, stored, choices), []
    for place, product in enumerate(source.products):
        if product.is_skipped:
            continue
        if material := matches.get(place):
            step = comparison.change(product, material)
            steps += [step] if step.is_visible or step.relabel else []
        elif product.pictures:
            steps.append(comparison.addition(product))
        elif source.names_pictures and source.layout != "manifest" and not product.lacks_pictures:
            source.notes.warn(product.label, "no_picture", "It has no picture, so it is skipped.")
        elif not product.lacks_pictures:
            source.notes.fail(
                product.label,
                NotFoundError("The collection has no such material, and the source no picture of it."),
            )

    matched = {material.key for material in matches.values()}
    wanted = {step.name for step in steps}
    taken = wanted | {material.name for material in stored.values()}
    for material in (material for material in stored.values() if material.key not in matched):
        if (
            choices.sync
            and not material.is_handmade
            and all(comparison.covers(image) for image in material.images)
        ):
            steps.append(Step(material.key, remove=True))
        elif material.name in wanted:
            taken.add(
                name := next(
                    each for each in other_names(material.name, material.shop_key) if each not in taken
                )
            )
            steps.append(Step(material.key, name))
    return steps


def _settle_names(products: list[Product], matches: Mapping[int, Stored]) -> None:
    """Products with different keys may have one name. The first keeps it."""
    kept = {place for place in matches if products[place].is_skipped or not products[place].is_named}
    for place in kept:
        products[place].name = matches[place].name
    given, reserved = {products[place].name for place in kept}, {product.name for product in products}
    for place, product in enumerate(products):
        if place in kept or not (product.pictures or place in matches):
            continue
        if product.name in given:
            product.name = next(
                each for each in other_names(product.name, product.key) if each not in reserved
            )
            reserved.add(product.name)
        given.add(product.name)


class _Comparison:
    def __init__(self, source: Source, stored: Mapping[int, Stored], choices: Choices) -> None:
        self._source, self._choices = source, choices
        self._holders = {material.name: material.key for material in stored.values()}
        self._known = {
            image.picture.identity: image.picture for material in stored.values() for image in material.images
        }
        self._listed = {picture.identity for product in source.products for picture in product.pictures}

    def covers(self, image: StoredImage) -> bool:
        """Whether an image is within what `include` and `exclude` let the import touch."""
        return self._choices.wants(path_of(image.picture.label))

    def addition(self, product: Product) -> Step:
        pictures = [self._with_corrections(picture) for picture in product.pictures]
        return Step(
            None,
            product.name,
            self._holders.get(product.name),
            product.key or None,
            product.metadata,
            add=pictures,
        )

    def change(self, product: Product, material: Stored) -> Step:
        step, old = Step(material.key), material.metadata
        step.name = product.name if product.name != material.name else ""
        step.shop_key = product.key if product.key not in ("", material.shop_key) else None
        step.metadata = {
            name: value
            for name, value in product.metadata.items()
            if name not in old or not _same(old[name], value)
        }
        if product.line or self._choices.sync:
            step.unset = [
                name for name in old if name in self._source.fields and name not in product.metadata
            ]

        images = {image.picture.identity: image for image in material.images}
        for picture in product.pictures:
            if (image := images.pop(picture.identity, None)) is None:
                step.add.append(self._with_corrections(picture))
            elif (
                image.is_damaged
                or picture.role not in ("", image.picture.role)
                or picture.mark not in ("", image.picture.mark)
            ):
                step.add.append(replace(picture, mark=picture.mark or image.picture.mark))
            elif (
                picture.source
                and self._source.layout != "export"
                and _labels(picture) != _labels(image.picture)
            ):
                step.relabel[image.id] = picture
        if product.pictures and not product.lacks_pictures:
            sources = {picture.source for picture in product.pictures}
            step.drop = [
                image.id
                for image in images.values()
                if self.covers(image) and self._goes(image.picture, product, sources)
            ]
        return step

    def _goes(self, picture: Picture, product: Product, sources: set[str | None]) -> bool:
        """Whether a material loses a stored picture that its product does not list."""
        if picture.source == "":
            return self._source.layout == "export" and picture.identity in self._listed
        if picture.identity in self._listed or picture.sha256 in self._source.other_maps:
            return True
        lists_all = self._choices.sync or (bool(product.line) and self._source.layout != "manifest")
        return picture.source is not None and (lists_all or picture.source in sources)

    def _with_corrections(self, picture: Picture) -> Picture:
        """A picture that moves keeps the mark that its owner gave it."""
        known = self._known.get(picture.identity)
        return replace(picture, mark=picture.mark or known.mark) if known else picture


def _labels(picture: Picture) -> tuple[str | None, str, int]:
    return picture.source, picture.filename[-MAX_NAME_CHARACTERS:], picture.position


def _same(one: object, other: object) -> bool:
    """As `==`, but true is not 1."""
    if one != other or isinstance(one, bool) != isinstance(other, bool):
        return False
    return not isinstance(one, dict | list) or json.dumps(one, sort_keys=True) == json.dumps(
        other, sort_keys=True
    )
