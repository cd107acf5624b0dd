"""Materials and their metadata."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.api.inputs import CollectionName, OpenCatalogue, PageWanted
from app.catalogue import fields, materials
from app.schemas import Material, MaterialUpdate, MetadataField, Page

router = APIRouter(prefix="/collections/{name}", tags=["materials"])


@router.get("/materials")
def list_materials(
    catalogue: OpenCatalogue,
    name: CollectionName,
    paging: PageWanted,
    contains: Annotated[str | None, Query(description="Only names that hold this text.")] = None,
) -> Page[Material]:
    """Materials, by name."""
    return materials.list_materials(catalogue, collection=name, contains=contains, paging=paging)


@router.get("/materials/{material:path}")
def get_material(catalogue: OpenCatalogue, name: CollectionName, material: str) -> Material:
    """One material."""
    return materials.get_material(catalogue, collection=name, material=material)


@router.patch("/materials/{material:path}")
def update_material(
    catalogue: OpenCatalogue, name: CollectionName, material: str, changes: MaterialUpdate
) -> Material:
    """Rename it, or change its metadata."""
    return materials.update_material(catalogue, collection=name, material=material, changes=changes)


@router.delete("/materials/{material:path}", status_code=204)
def delete_material(catalogue: OpenCatalogue, name: CollectionName, material: str) -> None:
    """Remove it with all its images."""
    materials.delete_material(catalogue, collection=name, material=material)


@router.get("/fields")
def list_fields(catalogue: OpenCatalogue, name: CollectionName) -> list[MetadataField]:
    """The metadata fields that a search can filter on, with what they hold."""
    return fields.list_fields(catalogue, collection=name)
