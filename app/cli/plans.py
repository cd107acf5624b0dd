"""Print what an import would do."""

import json
from collections.abc import Iterator, Sequence

from ..schemas import Change, Failure, Plan
from .output import print_table, say

_LAYOUTS = {
    "sheet": "a plain sheet",
    "shopify": "a Shopify export",
    "woocommerce": "a WooCommerce export",
    "export": "a texturefind export",
}
_LONGEST_VALUE = 40


def print_plan(plan: Plan) -> None:
    """The columns, the changes that the plan lists, and the totals."""
    if plan.columns:
        say(f"Read as {_LAYOUTS[plan.layout]}. To correct a column, pass --column HEADING=USE.")
        rows = [(each.heading, each.use, each.field, each.example[:_LONGEST_VALUE]) for each in plan.columns]
        print_table(["column", "use", "field", "example"], rows)
    if plan.changes:
        print_table(
            ["plan", "material", "what"],
            [(each.action, each.material, "; ".join(_details(each))) for each in plan.changes],
        )
    total = plan.summary
    say(
        f"Materials: {total.added} to add, {total.renamed} to rename, {total.changed} to change, "
        f"{total.removed} to remove, {total.unchanged} unchanged. Pictures: {total.pictures_added} to add, "
        f"{total.pictures_moved} to move, {total.pictures_removed} to remove."
    )
    if plan.may_be_one_material:
        say("Each picture is a material of its own. If they all show one, pass --material NAME.")


def print_notes(warnings: Sequence[Failure], failures: Sequence[Failure]) -> None:
    """What was skipped, and what failed."""
    for heading, notes in (("warning", warnings), ("failed", failures)):
        if notes:
            print_table([heading, "why"], [(note.file, note.detail) for note in notes])


def _details(change: Change) -> Iterator[str]:
    if change.was:
        yield f"was {change.was}"
    if change.key:
        yield f"key {change.key}"
    if change.action != "add":
        yield from (f"{name}: {_value(old)} → {_value(new)}" for name, (old, new) in change.fields.items())
    for verb, pictures in (
        ("add", change.pictures_added),
        ("move here", change.pictures_moved),
        ("remove", change.pictures_removed),
    ):
        if pictures:
            yield f"{verb} {', '.join(pictures)}"


def _value(value: object) -> str:
    text = "none" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
