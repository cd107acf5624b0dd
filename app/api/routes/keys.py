"""Keys. Only a read-write key for all collections may manage them."""

from fastapi import APIRouter

from ...access import keys
from ...catalogue import filters
from ...errors import ConflictError
from ...names import tidy
from ...schemas import Key, KeyCreate
from ..inputs import Asker, OpenCatalogue
from ..rules import Permission, needs

router = APIRouter(prefix="/keys", tags=["keys"])


@router.post("", status_code=201)
@needs(Permission.WRITE)
def create_key(catalogue: OpenCatalogue, caller: Asker, new: KeyCreate) -> Key:
    """Make a key. Unless it is public, this reply is the only time that it is shown."""
    if caller.key_digest is None and (new.public or new.read_only or new.collections):
        raise ConflictError("The first key locks the service, so make a read-write key for yourself first.")
    filters.check(new.filter or {})
    secret = keys.add_key(catalogue.database, name=new.name, can_write=not new.read_only, grant=new)
    made = next(
        key for key in keys.list_keys(catalogue.database) if key.name == tidy(new.name) and not key.revoked
    )
    return made.model_copy(update={"key": secret})


@router.get("")
@needs(Permission.WRITE)
def list_keys(catalogue: OpenCatalogue) -> list[Key]:
    """Every key that was ever made, oldest first."""
    return keys.list_keys(catalogue.database)


@router.delete("/{key_name:path}", status_code=204)
@needs(Permission.WRITE)
def revoke_key(catalogue: OpenCatalogue, key_name: str) -> None:
    """Shut a key out at once, with its sessions and links."""
    keys.revoke_key(catalogue.database, name=key_name)
