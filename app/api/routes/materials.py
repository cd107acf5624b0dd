"""Materials and their metadata."""

from typing import Annotated

from fastapi import APIRouter, Query

from ...catalogue import fields, materials
from ...schemas import Material, MaterialUpdate, MetadataField, Page
from ..inputs import CollectionName, OpenCatalogue, PageWanted
from ..rules import Permission, needs

router = APIRouter(prefix="/collections/{name}", tags=["materials"])


@router.get("/materials")
@needs(Permission.READ)
def list_materials(
    catalogue: OpenCatalogue,
    name: CollectionName,
    paging: PageWanted,
    contains: Annotated[str | None, Query(description="Only names that hold this text.")] = None,
) -> Page[Material]:
    """Materials, by name."""
    return materials.list_materials(catalogue, collection=name, contains=contains, paging=paging)


@router.get("/materials/{material:path}")
@needs(Permission.READ)
def get_material(catalogue: OpenCatalogue, name: CollectionName, material: str) -> Material:
    """One material."""
    return materials.get_material(catalogue, collection=name, material=material)


@router.patch("/materials/{material:path}")
@needs(Permission.WRITE)
def update_material(
    catalogue: OpenCatalogue, name: CollectionName, material: str, changes: MaterialUpdate
) -> Material:
    """Rename it, or change its metadata."""
    return materials.update_material(catalogue, collection=name, material=material, changes=changes)


@router.delete("/materials/{material:path}", status_code=204)
@needs(Permission.WRITE)
def delete_material(catalogue: OpenCatalogue, name: CollectionName, material: str) -> None:
    """Remove it with all its images."""
    materials.delete_material(catalogue, collection=name, material=material)


@router.get("/fields")
@needs(Permission.READ)
def list_fields(catalogue: OpenCatalogue, name: CollectionName) -> list[MetadataField]:
    """The metadata fields that a search can filter on, with what they hold."""
    return fields.list_fields(catalogue, collection=name)
