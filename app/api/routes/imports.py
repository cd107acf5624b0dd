"""Imports, and their plans."""

from typing import Annotated, get_args

from fastapi import APIRouter, Form, Query, Response
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from ...catalogue.core import Catalogue
from ...catalogue.metadata import parse_object
from ...errors import InvalidRequestError
from ...limits import MAX_MANIFEST_ROWS, MAX_PATTERNS
from ...schemas import Job, Plan, Use
from ...transfer import imports, receiving
from ...transfer.inventory import Choices, read_inventory
from .. import downloads
from ..inputs import MULTIPART, CollectionName, File, OpenCatalogue, Options, optional_text
from ..rules import Body, Permission, needs

router = APIRouter(prefix="/collections/{name}", tags=["import and export"])
_Pattern = Annotated[str, Field(max_length=255)]


class _Choices(Options):
    sync: bool = Field(False, description="Also remove the materials that the source no longer has.")
    allow_removals: int = Field(
        0, ge=0, description="Let a sync remove this many, however large a share that is."
    )
    columns: str = optional_text(
        'JSON that says what columns are for, such as `{"Artikel": "name", "Notes": "ignore"}`.'
    )
    include: list[_Pattern] = Field(
        [], max_length=MAX_PATTERNS, examples=[[]], description="Only files that match, such as `*.jpg`."
    )
    exclude: list[_Pattern] = Field(
        [], max_length=MAX_PATTERNS, examples=[[]], description="No files that match."
    )
    material: str = optional_text("Take all the pictures for this one material.")
    undo: bool = Field(False, description="In place of a source: undo the last import.")

    def choices(self) -> Choices:
        columns = parse_object(self.columns, "columns") if self.columns else {}
        if any(use not in get_args(Use) for use in columns.values()):
            raise InvalidRequestError(f"A column is for one of: {', '.join(get_args(Use))}.")
        return Choices(**{name: getattr(self, name) for name in Choices.model_fields} | {"columns": columns})


class _Source(_Choices):
    file: File | SkipJsonSchema[None] = Field(None, description="A ZIP, or a sheet alone.")
    manifest: File | SkipJsonSchema[None] = Field(
        None, description="A CSV or `.xlsx`, if the ZIP does not hold it."
    )
    encoding: str = optional_text(
        "The code page of the ZIP's file names, such as `cp850`, if they are not Unicode."
    )

    def received(self, catalogue: Catalogue, listing: File | None = None) -> receiving.Received:
        return receiving.receive(
            catalogue,
            file=self.file.file if self.file else None,
            name=(self.file.filename if self.file else None) or "",
            manifest=self.manifest.file if self.manifest else None,
            listing=listing.file if listing else None,
            encoding=self.encoding or None,
        )


class ImportForm(_Source):
    """A source, and how to import it."""


class ReplanForm(_Choices):
    """All the choices anew."""

    listing: File | SkipJsonSchema[None] = Field(
        None,
        description='In place of a ZIP, JSON: `{"files": [[path, sha256], …], "urls": [[url, sha256], …]}`.',
    )
    shown: int = Field(1000, ge=0, le=2 * MAX_MANIFEST_ROWS, description="How many changes to list.")


class PlanForm(ReplanForm, _Source):
    """A source, and how to import it."""


class PicturesForm(Options):
    """Pictures whose digests a plan lists as `missing`."""

    file: list[File] = Field(min_length=1)


@router.post("/imports", status_code=202)
@needs(Permission.WRITE, Body.ARCHIVE)
def start_import(
    catalogue: OpenCatalogue, name: CollectionName, form: Annotated[ImportForm, Form(media_type=MULTIPART)]
) -> Job:
    """Plan an import and start it in the background.

    Without a sheet, a folder or a loose file is a material.
    """
    return imports.import_now(
        catalogue, collection=name, choices=form.choices(), received=form.received(catalogue)
    )


@router.post("/plans", status_code=201)
@needs(Permission.WRITE, Body.ARCHIVE)
def create_plan(
    catalogue: OpenCatalogue, name: CollectionName, form: Annotated[PlanForm, Form(media_type=MULTIPART)]
) -> Plan:
    """Say what an import would do. The plan is kept for a day, and nothing changes until it is started."""
    choices, received = form.choices(), form.received(catalogue, form.listing)
    return imports.create_plan(
        catalogue, collection=name, received=received, choices=choices, shown=form.shown
    )


@router.put("/plans/{plan_id}")
@needs(Permission.WRITE, Body.PICTURES)
def update_plan(
    catalogue: OpenCatalogue,
    name: CollectionName,
    plan_id: str,
    form: Annotated[ReplanForm, Form(media_type=MULTIPART)],
) -> Plan:
    """Plan the same source again, with other choices."""
    inventory = read_inventory(receiving.read_limited(form.listing.file)) if form.listing else None
    return imports.update_plan(
        catalogue,
        collection=name,
        plan_id=plan_id,
        inventory=inventory,
        choices=form.choices(),
        shown=form.shown,
    )


@router.post("/plans/{plan_id}/pictures", status_code=204)
@needs(Permission.WRITE, Body.PICTURES)
def send_pictures(
    catalogue: OpenCatalogue,
    name: CollectionName,
    plan_id: str,
    form: Annotated[PicturesForm, Form(media_type=MULTIPART)],
) -> None:
    """Send up to 16 of the pictures that a plan is missing."""
    imports.send_pictures(
        catalogue, collection=name, plan_id=plan_id, files=[each.file for each in form.file]
    )


@router.get(
    "/plans/{plan_id}/thumbnail", response_class=Response, responses=downloads.documented("image/jpeg")
)
@needs(Permission.WRITE)
def get_plan_thumbnail(
    catalogue: OpenCatalogue,
    name: CollectionName,
    plan_id: str,
    place: Annotated[int, Query(ge=0, description="A change's `place`.")],
) -> Response:
    """A small JPEG of a picture in the plan's ZIP."""
    content = imports.read_thumbnail(catalogue, collection=name, plan_id=plan_id, place=place)
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "no-store"})


@router.post("/plans/{plan_id}/start", status_code=202)
@needs(Permission.WRITE)
def start_plan(catalogue: OpenCatalogue, name: CollectionName, plan_id: str) -> Job:
    """Do what the plan says, in the background.

    If the catalogue has changed so that it no longer fits: 409.
    """
    return imports.start_plan(catalogue, collection=name, plan_id=plan_id)


@router.delete("/plans/{plan_id}", status_code=204)
@needs(Permission.WRITE)
def discard_plan(catalogue: OpenCatalogue, name: CollectionName, plan_id: str) -> None:
    """Forget a plan."""
    imports.discard_plan(catalogue, collection=name, plan_id=plan_id)
