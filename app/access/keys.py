"""Make, list and revoke API keys. Of a key that is not public, only a digest is stored."""

import hashlib
import secrets
import time
from datetime import UTC, datetime
from urllib.parse import urlsplit

from sqlalchemy import Connection, exists, insert, select, update

from ..errors import ConflictError, InvalidRequestError, NotFoundError
from ..names import checked_name, printable, tidy
from ..schemas import Grant, Key
from ..settings import Settings, is_loopback
from ..storage.database import Database
from ..storage.tables import Record, api_keys

PUBLIC_PREFIX = "tfp_"
"""By this, a customer's request is told from the owner's before the database is asked."""
LIVE = ~api_keys.c.revoked


def digest_of(secret: str) -> str:
    """Generated keys have 256 random bits, so a slow password hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def origin_of(url: str) -> str:
    """The origin of a URL, as a browser would send it. Empty if it has none."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return ""
    usual = {"http": 80, "https": 443}.get(parts.scheme)
    if not (usual and host) or "*" in host:
        return ""
    origin = f"{parts.scheme}://[{host}]" if ":" in host else f"{parts.scheme}://{host}"
    return origin if port in (None, usual) else f"{origin}:{port}"


def add_key(database: Database, *, name: str, can_write: bool, grant: Grant | None = None) -> str:
    """Make a key and return it. Unless it is public, it cannot be shown again."""
    name, grant = checked_name(name, "key"), _checked(grant or Grant())
    secret = (PUBLIC_PREFIX if grant.public else "tf_") + secrets.token_urlsafe(32)
    values = {
        "name": name,
        "digest": digest_of(secret),
        "can_write": can_write and not grant.public,
        "grant": grant.model_dump() if grant.collections else None,
        "published": secret if grant.public else None,
    }
    with database.write("keys") as connection:
        if connection.scalar(select(exists().where(api_keys.c.name == name, LIVE))):
            raise ConflictError(f"There is already a key {name!r}. Revoke it, or choose another name.")
        connection.execute(insert(api_keys).values(created=time.time(), revoked=False, **values))
    return secret


def _checked(grant: Grant) -> Grant:
    if grant.public and not (grant.collections and grant.origins):
        raise InvalidRequestError(
            "A public key needs a collection, and the origin of the site that will use it."
        )
    if not grant.public and (grant.origins or grant.fields or grant.filter):
        raise InvalidRequestError("Only a public key has origins, fields or a filter.")
    for url in (url for url in grant.origins if not origin_of(url)):
        raise InvalidRequestError(
            f"{url!r} is not an origin. Give each site in full, such as https://shop.example."
        )
    return Grant(
        collections=[checked_name(name, "collection") for name in grant.collections],
        public=grant.public,
        origins=[*map(origin_of, grant.origins)],
        fields=[*map(printable, grant.fields)],
        filter=grant.filter or None,
    )


def list_keys(database: Database) -> list[Key]:
    """Every key that was ever made, oldest first."""
    with database.read() as connection:
        return [_present(row) for row in connection.execute(select(api_keys).order_by(api_keys.c.key))]


def _present(row: Record) -> Key:
    created = datetime.fromtimestamp(row.created, UTC)
    return Key(
        name=row.name,
        can_write=row.can_write,
        revoked=row.revoked,
        created=created,
        key=row.published,
        **row.grant or {},
    )


def revoke_key(database: Database, *, name: str) -> None:
    """Shut a key, its sessions and its links out at once. Its row stays, so the service never falls open."""
    with database.write("keys") as connection:
        revoked = update(api_keys).where(api_keys.c.name == tidy(name), LIVE).values(revoked=True)
        if not connection.execute(revoked).rowcount:
            raise NotFoundError(f"There is no live key {name!r}. See texturefind keys list.")


def follow_rename(connection: Connection, old: str, new: str) -> None:
    """Keep the keys that are limited to a collection with it, under its new name."""
    for key, grant in connection.execute(select(api_keys.c.key, api_keys.c.grant).where(LIVE)).all():
        if grant and old in grant["collections"]:
            names = [new if name == old else name for name in grant["collections"]]
            connection.execute(
                update(api_keys).filter_by(key=key).values(grant=grant | {"collections": names})
            )


def is_public_origin(database: Database, origin: str) -> bool:
    """Whether any public key may be used from there."""
    with database.read() as connection:
        grants = connection.scalars(select(api_keys.c.grant).where(LIVE, api_keys.c.published.is_not(None)))
        return any(origin in grant["origins"] for grant in grants)


def first_key(database: Database, settings: Settings) -> str | None:
    """Make a key if the service is about to listen beyond loopback and has had none but public ones."""
    if settings.api_key or is_loopback(settings.host) or not all(key.public for key in list_keys(database)):
        return None
    try:
        return add_key(database, name="first", can_write=True)
    except ConflictError:
        return None  # Another replica was quicker.
