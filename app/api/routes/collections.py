"""Collections."""

from fastapi import APIRouter

from ...catalogue import collections
from ...schemas import Collection, CollectionCreate, CollectionUpdate, Page
from ..inputs import CollectionName, OpenCatalogue, PageWanted
from ..rules import Permission, needs

router = APIRouter(prefix="/collections", tags=["collections"])


@router.post("", status_code=201)
@needs(Permission.WRITE)
def create_collection(catalogue: OpenCatalogue, new: CollectionCreate) -> Collection:
    """Make an empty collection."""
    return collections.create_collection(catalogue, new=new)


@router.get("")
@needs(Permission.READ)
def list_collections(catalogue: OpenCatalogue, paging: PageWanted) -> Page[Collection]:
    """Collections, by name."""
    return collections.list_collections(catalogue, paging=paging)


@router.get("/{name}")
@needs(Permission.READ)
def get_collection(catalogue: OpenCatalogue, name: CollectionName) -> Collection:
    """One collection, with its counts."""
    return collections.get_collection(catalogue, name=name)


@router.patch("/{name}")
@needs(Permission.WRITE)
def update_collection(
    catalogue: OpenCatalogue, name: CollectionName, changes: CollectionUpdate
) -> Collection:
    """Rename it, or change its descriptors. Search goes on while new ones are filled in."""
    return collections.update_collection(catalogue, name=name, changes=changes)


@router.delete("/{name}", status_code=204)
@needs(Permission.WRITE)
def delete_collection(catalogue: OpenCatalogue, name: CollectionName) -> None:
    """Remove it with all its pictures."""
    collections.delete_collection(catalogue, name=name)
