"""The steps that undo a collection's last import.

Whatever was changed by hand since, and not by it, stays.
"""

from sqlalchemy import Connection, select

from ..errors import NotFoundError
from ..jobs import journal
from ..storage.tables import undo_steps
from .products import Notes
from .steps import Step
from .stored import Stored, keys_like, read_stored


def undo_steps_of(
    connection: Connection, collection_key: int, notes: Notes
) -> tuple[list[Step], dict[int, Stored]]:
    """One step for each material that the import touched, and those materials as they are now."""
    if (job := journal.latest(connection, collection_key)) is None:
        raise NotFoundError(
            f"No import has changed the collection in the last {journal.UNDO_DAYS} days, "
            "so there is nothing to undo."
        )
    merged: dict[int | None, Step] = {}
    removed = set()
    for stored in connection.scalars(
        select(undo_steps.c.step).filter_by(job_key=job).order_by(undo_steps.c.key.desc())
    ):
        earlier = Step.from_json(stored)
        if earlier.remove:  # In the journal, this says that the import removed it.
            removed.add(earlier.material)
        _precede(merged.setdefault(earlier.material, Step(earlier.material)), earlier)

    names = {step.name for step in merged.values()}
    now = read_stored(
        connection,
        collection_key,
        keys_like(connection, collection_key, names, (), ()) | {key for key in merged if key},
    )
    holders, steps = {material.name: material.key for material in now.values()}, []
    for key, step in reversed(merged.items()):
        if material := now.get(key or 0):
            ids = {image.id for image in material.images}
            step.drop = [image_id for image_id in step.drop if image_id in ids]
            step.name = step.name if step.name != material.name else ""
            steps.append(Step(key, remove=True) if ids == set(step.drop) and not step.add else step)
        elif key in removed:
            step.material, step.displaces, step.drop = None, holders.get(step.name), []
            steps.append(step)
        elif step.add:
            notes.warn(step.add[0].label, "deleted", "Its material has been deleted since, and stays so.")
    return steps, now


def _precede(step: Step, earlier: Step) -> None:
    """Make a step go back further, to before `earlier`'s change."""
    step.name = earlier.name or step.name
    step.shop_key = step.shop_key if earlier.shop_key is None else earlier.shop_key
    step.metadata = {
        name: value for name, value in step.metadata.items() if name not in earlier.unset
    } | earlier.metadata
    step.unset = [name for name in dict.fromkeys(step.unset + earlier.unset) if name not in earlier.metadata]
    step.add += earlier.add
    step.drop += earlier.drop
    step.relabel |= earlier.relabel
