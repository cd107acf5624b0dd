"""Who a request is from: by a key, by the session that the page traded one for, or by a signed link."""

import hmac
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, delete, exists, insert, select

from ..errors import UnauthorisedError
from ..schemas import Grant
from ..settings import Settings, is_loopback
from ..storage import tables
from ..storage.database import Database
from ..storage.tables import Record, api_keys, sessions
from .keys import LIVE, digest_of

SESSION_SECONDS = 30 * 24 * 3600

_ANY = select(exists().select_from(api_keys))
_BY_DIGEST = select(api_keys).where(api_keys.c.digest == bindparam("digest"), LIVE)


@dataclass(frozen=True)
class Caller:
    """Whoever was let in. With no `key_digest`, the service has no keys."""

    can_write: bool
    key_digest: str | None
    grant: Grant = field(default_factory=Grant)
    key_number: int = 0
    """0 stands for the key in the settings, or for none."""

    def may_see(self, collection: str) -> bool:
        """Whether the key covers a collection."""
        return not self.grant.collections or collection in self.grant.collections


def identify_caller(
    database: Database, settings: Settings, *, key: str | None, tokens: Collection[str]
) -> Caller:
    """Check a key, or else the session among `tokens` that is this service's."""
    with database.read() as connection:
        digest, session = digest_of(key) if key else None, None
        if tokens and not key:
            own = select(sessions).where(sessions.c.digest.in_([*map(digest_of, tokens)]))
            session = connection.execute(own.order_by(sessions.c.expires.desc())).first()
            digest = session.key_digest if session and session.expires > time.time() else None
        if digest and (row := connection.execute(_BY_DIGEST, {"digest": digest}).first()):
            return _of_row(row)
        host = _host(connection, settings)
        if host and (host.key_digest is None or secrets.compare_digest(digest or "", host.key_digest)):
            return host
    if session:
        cause = "The key that you signed in with has been revoked" if digest else "Your session has expired"
        raise UnauthorisedError(f"{cause}. Sign in again.")
    cause = "The key is wrong or revoked" if key else "This service needs a key"
    raise UnauthorisedError(f"{cause}. Send one as `Authorization: Bearer KEY`, or set TEXTUREFIND_API_KEY.")


def _of_row(row: Record) -> Caller:
    return Caller(row.can_write, row.digest, Grant.model_construct(**row.grant or {}), row.key)


def _host(connection: Connection, settings: Settings) -> Caller | None:
    """Whoever has the key in the settings or, while there are no keys, is on this machine."""
    if settings.api_key:
        return Caller(True, digest_of(settings.api_key.get_secret_value()))
    return Caller(True, None) if is_loopback(settings.host) and not connection.scalar(_ANY) else None


def open_session(database: Database, *, key_digest: str) -> str:
    """A token that stands for a key, until it expires or the key is revoked."""
    token, now = secrets.token_urlsafe(32), time.time()
    with database.write("keys") as connection:
        connection.execute(delete(sessions).where(sessions.c.expires < now))
        values = {"digest": digest_of(token), "key_digest": key_digest, "expires": now + SESSION_SECONDS}
        connection.execute(insert(sessions), values)
    return token


def close_session(database: Database, *, token: str) -> bool:
    """Make a token worthless, and say whether it was this service's."""
    with database.write("keys") as connection:
        return bool(
            connection.execute(delete(sessions).where(sessions.c.digest == digest_of(token))).rowcount
        )


class Links:
    """Signs links to single images. A link works for as long as the key that it was made for."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        with database.write("keys") as connection:
            if not (secret := connection.scalar(select(tables.secrets.c.value).filter_by(name="links"))):
                connection.execute(
                    insert(tables.secrets).values(name="links", value=(secret := secrets.token_hex()))
                )
        self._secret = secret.encode()

    def sign(self, caller: Caller, image_id: str) -> str:
        """The token for one image."""
        signature = hmac.digest(
            self._secret, f"{caller.key_digest} {image_id}".encode(errors="replace"), "sha256"
        )
        return f"{caller.key_number}-{signature[:16].hex()}"

    def signer(self, token: str, image_id: str) -> Caller:
        """Whom a token for this image was made for."""
        number = token.partition("-")[0]
        with self._database.read() as connection:
            caller = _host(connection, self._settings)
            if number != "0" and number.isascii() and number.isdigit() and len(number) < 10:
                row = connection.execute(select(api_keys).where(api_keys.c.key == int(number), LIVE)).first()
                caller = _of_row(row) if row else None
        if caller and secrets.compare_digest(
            self.sign(caller, image_id).encode(), token.encode(errors="replace")
        ):
            return caller
        raise UnauthorisedError("The link is wrong, or its key has been revoked. Search again.")
