"""Plan an import: its steps, whether they make sense, and what to show of them."""

import hashlib
import json
from collections.abc import Container
from dataclasses import dataclass
from functools import cache

from sqlalchemy import Connection, select

from ..catalogue.fields import field_names
from ..schemas import Change, Summary
from ..storage.files import original_name
from ..storage.tables import Record, held_files, images
from .comparing import compare
from .inventory import Choices, Inventory
from .matching import match
from .pictures import StoredFinder
from .products import Source
from .sources import read_source
from .steps import Step
from .stored import Stored, StoredImage, among, keys_like, read_stored
from .undoing import undo_steps_of

_FEW_REMOVALS = 5


@dataclass
class Planned:
    """The steps of an import, with the source and the materials that they were worked out from."""

    source: Source
    stored: dict[int, Stored]
    steps: list[Step]
    unchanged: int = 0
    too_many_removals: bool = False

    def digest(self) -> str:
        """It differs if any step does."""
        digest = hashlib.sha256()
        for step in self.steps:
            digest.update(json.dumps(step.to_json()).encode())
        return digest.hexdigest()

    def changes(self) -> tuple[Summary, list[Change]]:
        """What users are shown of the steps: removals, then renames, other changes and additions."""
        leaving = {image.picture.identity for step in self.steps for image in self._dropped(step)}
        arriving = {picture.identity for step in self.steps for picture in step.add}
        summary, changes = Summary(unchanged=self.unchanged), []
        for step in filter(lambda step: step.is_visible, self.steps):
            change = self._change(step)
            change.pictures_added = [each.label for each in step.add if each.identity not in leaving]
            change.pictures_moved = [each.label for each in step.add if each.identity in leaving]
            change.pictures_removed = [
                each.picture.label for each in self._dropped(step) if each.picture.identity not in arriving
            ]
            summary.added += change.action == "add"
            summary.removed += change.action == "remove"
            summary.renamed += change.action == "rename"
            summary.changed += change.action == "change" or (
                change.action == "rename" and bool(change.fields or step.add or step.drop)
            )
            summary.pictures_added += len(change.pictures_added)
            summary.pictures_moved += len(change.pictures_moved)
            summary.pictures_removed += len(change.pictures_removed)
            changes.append(change)
        return summary, sorted(
            changes, key=lambda change: ("remove", "rename", "change", "add").index(change.action)
        )

    def _dropped(self, step: Step) -> list[StoredImage]:
        material = self.stored.get(step.material or 0)
        return (
            [image for image in material.images if step.remove or image.id in step.drop] if material else []
        )

    def _change(self, step: Step) -> Change:
        material = self.stored.get(step.material or 0)
        old = material.metadata if material else {}
        return Change(
            material=step.name or (material.name if material else ""),
            action="add"
            if not material
            else "remove"
            if step.remove
            else "rename"
            if step.name
            else "change",
            was=material.name if material and step.name else None,
            key=step.shop_key,
            fields={name: (old.get(name), step.metadata.get(name)) for name in (*step.metadata, *step.unset)},
            image_id=min(material.images, key=lambda image: image.picture.position).id if material else None,
            place=step.add[0].place if step.add else None,
        )


def make_plan(
    connection: Connection, collection: Record, sheet: bytes | None, inventory: Inventory, choices: Choices
) -> Planned:
    """Compare a source with a collection as it is in this transaction."""
    if choices.undo:
        source = Source("undo")
        steps, touched = undo_steps_of(connection, collection.key, source.notes)
        return Planned(source, touched, steps)

    everything = cache(lambda: read_stored(connection, collection.key))
    finder = cache(
        lambda: StoredFinder(
            image.picture for each in everything().values() for image in each.images if not image.is_damaged
        )
    )
    source = read_source(
        sheet, inventory, choices, field_names(connection, collection.key) if sheet else (), finder
    )
    products = source.products
    if choices.sync or everything.cache_info().currsize or 4 * len(products) > collection.material_count:
        stored = everything()
    else:
        names, keys = {product.name for product in products}, {product.key for product in products}
        digests = {picture.sha256 for product in products for picture in product.pictures}
        stored = read_stored(
            connection, collection.key, keys_like(connection, collection.key, names, keys, digests)
        )
    matches = match(products, stored.values(), total=collection.material_count, is_whole=choices.sync)
    steps = compare(source, stored, matches, choices)
    changed = {step.material for step in steps if step.is_visible}
    planned = Planned(
        source, stored, steps, sum(material.key not in changed for material in matches.values())
    )
    source.refusal = source.refusal or _nonsense(source, matches.keys())
    removals, before = sum(step.remove for step in steps), collection.material_count
    if not source.refusal and removals > max(
        choices.allow_removals, min(before / 2, max(_FEW_REMOVALS, before / 4))
    ):
        planned.too_many_removals = True
        source.refusal = (
            f"This would remove {removals:,} of {before:,} materials, so the source may be cut off. "
            f"If it is whole, allow {removals} removals."
        )
    return planned


def _nonsense(source: Source, matched: Container[int]) -> str | None:
    """Why a source cannot be what the user meant to import, if it cannot."""
    products = source.products
    usable = [product for place, product in enumerate(products) if product.pictures or place in matched]
    first = next((f" First: {note.file}: {note.detail}" for note in source.notes.failures), "")
    if source.layout == "folders":
        return (
            None
            if any(not each.is_skipped for each in usable)
            else f"There are no pictures to import.{first}"
        )
    if not any(product.line for product in products):
        return "The sheet lists no published product. Export it again."
    if not any(product.line and not product.is_skipped for product in usable):
        return f"No row of the sheet matches a picture or a stored material. Check its columns.{first}"
    return None


def missing_digests(connection: Connection, collection_key: int, steps: list[Step]) -> list[str]:
    """The pictures that the steps add, and that the collection neither has nor has been sent."""
    wanted = {picture.sha256 for step in steps for picture in step.add if picture.place is None}
    stored = list(
        among(
            connection,
            select(images.c.sha256, images.c.collection_key, images.c.fault_code),
            images.c.sha256,
            wanted,
        )
    )
    held = among(
        connection,
        select(held_files.c.sha256, held_files.c.collection_key),
        held_files.c.name,
        [*map(original_name, wanted)],
    )
    wanted -= {row.sha256 for row in stored if row.collection_key == collection_key and not row.fault_code}
    return sorted(wanted - {row.sha256 for row in held if row.collection_key == collection_key})
