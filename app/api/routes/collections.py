"""Collections."""

from fastapi import APIRouter, Request

from ...catalogue import collections
from ...errors import ForbiddenError
from ...history import expiry
from ...names import tidy
from ...schemas import Collection, CollectionCreate, CollectionUpdate, Page
from ..inputs import Asker, CollectionName, OpenCatalogue, PageWanted
from ..rules import Permission, Reach, needs

router = APIRouter(prefix="/collections", tags=["collections"])


@router.post("", status_code=201)
@needs(Permission.WRITE)
def create_collection(catalogue: OpenCatalogue, new: CollectionCreate) -> Collection:
    """Make an empty collection."""
    return collections.create_collection(catalogue, new=new)


@router.get("")
@needs(Permission.READ, reach=Reach.LIMITED)
def list_collections(catalogue: OpenCatalogue, caller: Asker, paging: PageWanted) -> Page[Collection]:
    """Collections, by name."""
    return collections.list_collections(catalogue, only=caller.grant.collections, paging=paging)


@router.get("/{name}")
@needs(Permission.READ)
def get_collection(catalogue: OpenCatalogue, name: CollectionName) -> Collection:
    """One collection, with its counts."""
    return collections.get_collection(catalogue, name=name)


@router.patch("/{name}")
@needs(Permission.WRITE)
def update_collection(
    catalogue: OpenCatalogue, caller: Asker, request: Request, name: CollectionName, changes: CollectionUpdate
) -> Collection:
    """Change its name, `photo_days` or descriptors. Search goes on while new ones are filled in."""
    if changes.name is not None and not caller.may_see(tidy(changes.name)):
        raise ForbiddenError("A key that is limited to a collection cannot rename it.")
    collection = collections.update_collection(catalogue, name=name, changes=changes)
    if changes.photo_days is not None:
        request.app.state.history.reconsider()
        expiry.expire(catalogue)
    return collection


@router.delete("/{name}", status_code=204)
@needs(Permission.WRITE)
def delete_collection(catalogue: OpenCatalogue, name: CollectionName) -> None:
    """Remove it with all its pictures."""
    collections.delete_collection(catalogue, name=name)
