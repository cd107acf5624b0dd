"""Exports and jobs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from ...catalogue import jobs
from ...schemas import Job, Page, TypedNumber
from ...transfer import exports, vector_export
from ...transfer.sheets import numbers
from .. import downloads
from ..inputs import (
    Asker,
    CollectionName,
    OpenCatalogue,
    PageWanted,
)
from ..rules import Permission, Reach, needs

router = APIRouter(tags=["import and export"])
_MEDIA_TYPES = {"zip": "application/zip", "csv": "text/csv", "npz": "application/octet-stream"}


@router.get("/collections/{name}/jobs")
@needs(Permission.READ)
def list_jobs(
    catalogue: OpenCatalogue, name: CollectionName, paging: PageWanted, unfinished: bool = False
) -> Page[Job]:
    """A collection's imports and fills, oldest first."""
    return jobs.list_jobs(catalogue, collection=name, unfinished=unfinished, paging=paging)


@router.get("/jobs/{job_id}")
@needs(Permission.READ, reach=Reach.LIMITED)
def get_job(catalogue: OpenCatalogue, caller: Asker, job_id: str) -> Job:
    """A job's progress, and each file that failed."""
    return jobs.get_job(catalogue, job_id=job_id, only=caller.grant.collections)


@router.post("/jobs/{job_id}/cancel")
@needs(Permission.WRITE, reach=Reach.LIMITED)
def cancel_job(catalogue: OpenCatalogue, caller: Asker, job_id: str) -> Job:
    """Stop an import. What it has stored stays."""
    return jobs.cancel_job(catalogue, job_id=job_id, only=caller.grant.collections)


@router.get(
    "/collections/{name}/export",
    response_class=Response,
    responses=downloads.documented(*_MEDIA_TYPES.values()),
)
@needs(Permission.READ)
def export_collection(
    catalogue: OpenCatalogue,
    name: CollectionName,
    kind: Annotated[Literal["zip", "csv", "npz"], Query(alias="format")] = "zip",
    descriptor: Annotated[
        list[str] | None, Query(description="For `npz`. Default: all that are ready.")
    ] = None,
) -> Response:
    """`zip`: originals and manifests, ready to import again. `csv`: the spreadsheet alone. `npz`: vectors."""
    if kind == "zip":
        content = exports.export_archive(catalogue, collection=name)
    elif kind == "npz":
        content = vector_export.export_vectors(catalogue, collection=name, descriptors=descriptor or ())
    else:
        content = exports.export_sheet(catalogue, collection=name)
    return StreamingResponse(
        content, media_type=_MEDIA_TYPES[kind], headers=downloads.named(f"{name}.{kind}")
    )


@router.get("/number")
@needs(Permission.READ, reach=Reach.LIMITED)
async def read_number(text: Annotated[str, Query(max_length=100, examples=["1 250,50"])]) -> TypedNumber:
    """Read typed text as a number, by the rule for a sheet's cells."""
    return TypedNumber(number=numbers.typed_number(text))
