"""Take the steps of an import, and note how to take each back."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import cast

from sqlalchemy import Connection, select, update

from ..catalogue import materials, uploads
from ..catalogue.core import Catalogue
from ..catalogue.images import remove_images
from ..catalogue.metadata import checked
from ..catalogue.uploads import OvertakenError, Prepared, Upload, prepare, storing
from ..errors import NotFoundError, TexturefindError, UnavailableError
from ..imaging.region import Region
from ..jobs import journal, queue
from ..limits import MAX_NAME_CHARACTERS
from ..schemas import Role
from ..storage import tables
from ..storage.tables import Record, images
from .comparing import other_names
from .products import Notes
from .receiving import archived_file
from .spools import scratch_file
from .steps import Step
from .stored import picture_of


def run_task(catalogue: Catalogue, task: queue.Task, heartbeat: queue.Heartbeat) -> None:
    """Describe a task's pictures, each within a `heartbeat`, and then take its steps in one transaction."""
    while True:
        with suppress(OvertakenError), ExitStack() as files:
            steps, notes = [Step.from_json(item) for item in task.items], Notes()
            prepared = [_prepare(catalogue, task, step, heartbeat, notes, files) for step in steps]
            with storing(
                catalogue, task.collection_key, [item for items in prepared for item in items]
            ) as connection:
                applier = _Applier(connection, task, notes)
                added = sum(map(applier.take, steps, prepared))
                queue.finish_task(
                    connection,
                    task,
                    files=sum(step.files for step in steps),
                    added=added,
                    failures=notes.failures,
                )
            return


def _prepare(
    catalogue: Catalogue,
    task: queue.Task,
    step: Step,
    heartbeat: queue.Heartbeat,
    notes: Notes,
    files: ExitStack,
) -> list[Prepared]:
    prepared = []
    for picture in step.add:
        region, role = (
            Region.parse(picture.region) if picture.region else None,
            cast("Role", picture.role) or None,
        )
        upload = Upload(
            step.name or "?",
            {},
            region,
            picture.filename,
            role,
            picture.mark,
            picture.source,
            picture.position,
        )
        try:
            with heartbeat():
                file = files.enter_context(scratch_file(catalogue.settings.data_dir))
                file.writelines(
                    catalogue.files.checked(picture.sha256)
                    if picture.place is None
                    else [archived_file(catalogue, task.job_id, picture.place)]
                )
                prepared.append(prepare(catalogue, task.collection_key, file, upload, afresh=True))
        except UnavailableError:
            raise
        except TexturefindError as error:
            notes.fail(picture.label, error)
    return prepared


@dataclass
class _Applier:
    connection: Connection
    task: queue.Task
    notes: Notes

    def take(self, step: Step, prepared: list[Prepared]) -> int:
        """Take a step whole, or report why not. Gives how many images it added."""
        connection, collection = self.connection, self.task.collection_key
        row = self._material(step)
        if row is None and (step.remove or (step.add and not prepared)):
            return 0
        try:
            if row is None and (step.material or not prepared):
                raise NotFoundError("The material has been deleted since the import was planned.")
            old = row.metadata if row else {}
            metadata = checked(
                {name: value for name, value in old.items() if name not in step.unset} | step.metadata
            )
        except TexturefindError as error:
            self.notes.fail(step.name or (row.name if row else f"material {step.material}"), error)
            uploads.discard(connection, prepared)
            return 0

        if step.name and (row is None or row.name != step.name):
            self._make_room(step.name)
        if row is None:
            materials.merge_material(connection, collection, step.name, {})
            row = materials.find_material(connection, collection, step.name)
            back = Step(row.key)
        else:
            back = _reverse(step, row)
        if step.name not in ("", row.name):
            materials.rename(connection, row, step.name)
        if step.shop_key not in (None, row.shop_key or ""):
            self._set_shop_key(row, step.shop_key or "")
        materials.set_metadata(connection, row, metadata)
        if prepared:
            named = [
                replace(item, upload=replace(item.upload, material=step.name or row.name))
                for item in prepared
            ]
            back.drop = uploads.insert_images(connection, collection, row.key, named)
        # If a new picture failed, those that it was to replace stay.
        self._change_images(step, back, drop=set(step.drop) if len(prepared) == len(step.add) else set())
        if back.is_visible:
            self._record(back)
        return len(back.drop)

    def _material(self, step: Step) -> Record | None:
        if step.material:
            return self.connection.execute(select(tables.materials).filter_by(key=step.material)).first()
        row = materials.named(self.connection, self.task.collection_key, step.name)
        return row if row and row.key != step.displaces else None

    def _make_room(self, name: str) -> None:
        """Rename the material that has a name. If it has a step of its own, that gives it its real one."""
        connection, collection = self.connection, self.task.collection_key
        if holder := materials.named(connection, collection, name):
            names = other_names(name, holder.shop_key or "")
            materials.rename(
                connection,
                holder,
                next(each for each in names if not materials.named(connection, collection, each)),
            )
            self._record(Step(holder.key, name))

    def _set_shop_key(self, row: Record, shop_key: str) -> None:
        if holder := materials.keyed(self.connection, row.collection_key, shop_key):
            materials.set_shop_key(self.connection, holder, "")
            self._record(Step(holder.key, shop_key=shop_key))
        materials.set_shop_key(self.connection, row, shop_key)

    def _change_images(self, step: Step, back: Step, drop: set[str]) -> None:
        if not (step.relabel or drop or step.remove):
            return
        own = self.connection.execute(
            select(images).filter_by(material_key=back.material).order_by(images.c.key)
        ).all()
        for image in own:
            if picture := step.relabel.get(image.id):
                labels = {
                    "source": picture.source,
                    "filename": picture.filename[-MAX_NAME_CHARACTERS:],
                    "position": picture.position,
                }
                self.connection.execute(update(images).where(images.c.key == image.key).values(labels))
                back.relabel[image.id] = picture_of(image)
        going = [image for image in own if step.remove or image.id in drop]
        if going and (step.remove or len(going) < len(own)):
            back.add = [picture_of(image) for image in going]
            which = images.c.material_key == back.material if step.remove else images.c.id.in_(drop)
            remove_images(self.connection, self.task.collection_key, which)

    def _record(self, back: Step) -> None:
        digests = [picture.sha256 for picture in back.add]
        journal.record(self.connection, self.task.job_key, self.task.collection_key, back.to_json(), digests)


def _reverse(step: Step, row: Record) -> Step:
    """What would put back a material's name, key and metadata."""
    if step.remove:
        return Step(row.key, row.name, None, row.shop_key, row.metadata, remove=True)
    return Step(
        row.key,
        name=row.name if step.name not in ("", row.name) else "",
        shop_key=None if step.shop_key is None else row.shop_key or "",
        metadata={name: row.metadata[name] for name in (*step.metadata, *step.unset) if name in row.metadata},
        unset=[name for name in step.metadata if name not in row.metadata],
    )
