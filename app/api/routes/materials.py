"""Materials and their metadata."""

from typing import Annotated

from fastapi import APIRouter, Query

from ...catalogue import fields, materials
from ...schemas import Deletion, Material, MaterialUpdate, Merge, MetadataField, Page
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
    """Change its name, key or metadata."""
    return materials.update_material(catalogue, collection=name, material=material, changes=changes)


@router.delete("/materials/{material:path}", status_code=204)
@needs(Permission.WRITE)
def delete_material(catalogue: OpenCatalogue, name: CollectionName, material: str) -> None:
    """Remove it with all its images."""
    materials.delete_material(catalogue, collection=name, material=material)


@router.post("/merges")
@needs(Permission.WRITE)
def merge_materials(catalogue: OpenCatalogue, name: CollectionName, merge: Merge) -> Material:
    """Join two materials. The one that stays keeps its own values, and gains the fields that it lacks."""
    return materials.merge_materials(catalogue, collection=name, merge=merge)


@router.post("/deletions", status_code=204)
@needs(Permission.WRITE)
def delete_materials(catalogue: OpenCatalogue, name: CollectionName, deletion: Deletion) -> None:
    """Remove several materials at once."""
    materials.delete_materials(catalogue, collection=name, names=deletion.materials)


@router.get("/fields")
@needs(Permission.READ)
def list_fields(catalogue: OpenCatalogue, name: CollectionName) -> list[MetadataField]:
    """The metadata fields that a search can filter on, with what they hold."""
    return fields.list_fields(catalogue, collection=name)


@router.get("/values")
@needs(Permission.READ)
def find_values(
    catalogue: OpenCatalogue,
    name: CollectionName,
    field: Annotated[str, Query(max_length=1000, examples=["finish"])],
    contains: Annotated[str, Query(max_length=1000, description="In any letter case.")] = "",
) -> list[str]:
    """Up to 50 of a field's words, as a filter must spell them."""
    return fields.find_values(catalogue, collection=name, field=field, text=contains)
