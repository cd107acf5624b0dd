"""API keys, and the sessions that the page trades them for. Only digests are stored."""

import hashlib
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import bindparam, delete, exists, insert, select, update

from ..errors import ConflictError, NotFoundError, UnauthorisedError
from ..names import checked_name, tidy
from ..settings import Settings, is_loopback
from ..storage.database import Database
from ..storage.tables import api_keys, sessions

SESSION_SECONDS = 30 * 24 * 3600

_LIVE = ~api_keys.c.revoked
_ANY = select(exists().select_from(api_keys))
_CAN_WRITE = select(api_keys.c.can_write).where(api_keys.c.digest == bindparam("digest"), _LIVE)


@dataclass(frozen=True)
class Key:
    """What is known of a key, short of the key."""

    name: str
    can_write: bool
    revoked: bool
    created: datetime


@dataclass(frozen=True)
class Caller:
    """Whoever was let in. With no `key_digest`, the service has no keys."""

    can_write: bool
    key_digest: str | None


def _digest(secret: str) -> str:
    # Generated keys have 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add_key(database: Database, *, name: str, can_write: bool) -> str:
    """Make a key and return it. It cannot be shown again."""
    name, secret = checked_name(name, "key"), f"tf_{secrets.token_urlsafe(32)}"
    with database.write("keys") as connection:
        if connection.scalar(select(exists().where(api_keys.c.name == name, _LIVE))):
            raise ConflictError(f"There is already a key {name!r}. Revoke it, or choose another name.")
        values = {"name": name, "digest": _digest(secret), "can_write": can_write, "revoked": False}
        connection.execute(insert(api_keys).values(created=time.time(), **values))
    return secret


def list_keys(database: Database) -> list[Key]:
    """Every key that was ever made, oldest first."""
    with database.read() as connection:
        rows = connection.execute(select(api_keys).order_by(api_keys.c.key))
        return [
            Key(row.name, row.can_write, row.revoked, datetime.fromtimestamp(row.created, UTC))
            for row in rows
        ]


def revoke_key(database: Database, *, name: str) -> None:
    """Shut a key and its sessions out at once. Its row stays, so the service never falls open."""
    with database.write("keys") as connection:
        revoked = update(api_keys).where(api_keys.c.name == tidy(name), _LIVE).values(revoked=True)
        if not connection.execute(revoked).rowcount:
            raise NotFoundError(f"There is no live key {name!r}. See texturefind keys list.")


def first_key(database: Database, settings: Settings) -> str | None:
    """Make a key if the service is about to listen beyond loopback and has never had one."""
    if settings.api_key or is_loopback(settings.host) or list_keys(database):
        return None
    try:
        return add_key(database, name="first", can_write=True)
    except ConflictError:
        return None  # Another replica was quicker.


def identify_caller(
    database: Database, settings: Settings, *, key: str | None, tokens: Collection[str]
) -> Caller:
    """Check a key, or else the session among `tokens` that is this service's."""
    with database.read() as connection:
        digest, session = _digest(key) if key else None, None
        if tokens and not key:
            own = select(sessions).where(sessions.c.digest.in_(map(_digest, tokens)))
            session = connection.execute(own.order_by(sessions.c.expires.desc())).first()
            digest = session.key_digest if session and session.expires > time.time() else None
        if (
            digest
            and settings.api_key
            and secrets.compare_digest(digest, _digest(settings.api_key.get_secret_value()))
        ):
            return Caller(True, digest)
        if digest and (can_write := connection.scalar(_CAN_WRITE, {"digest": digest})) is not None:
            return Caller(can_write, digest)
        if not settings.api_key and is_loopback(settings.host) and not connection.scalar(_ANY):
            return Caller(True, None)
    if session:
        cause = "The key that you signed in with has been revoked" if digest else "Your session has expired"
        raise UnauthorisedError(f"{cause}. Sign in again.")
    cause = "The key is wrong or revoked" if key else "This service needs a key"
    raise UnauthorisedError(f"{cause}. Send one as `Authorization: Bearer KEY`, or set TEXTUREFIND_API_KEY.")


def open_session(database: Database, *, key_digest: str) -> str:
    """A token that stands for a key, until it expires or the key is revoked."""
    token, now = secrets.token_urlsafe(32), time.time()
    with database.write("keys") as connection:
        connection.execute(delete(sessions).where(sessions.c.expires < now))
        values = {"digest": _digest(token), "key_digest": key_digest, "expires": now + SESSION_SECONDS}
        connection.execute(insert(sessions), values)
    return token


def close_session(database: Database, *, token: str) -> bool:
    """Make a token worthless, and say whether it was this service's."""
    with database.write("keys") as connection:
        return bool(connection.execute(delete(sessions).where(sessions.c.digest == _digest(token))).rowcount)
