"""The demo, health, sessions and keys."""

from collections.abc import Sequence
from urllib.parse import quote

from .. import schemas
from .transport import Transport


class ServiceMethods(Transport):
    """Part of `Client`."""

    def make_demo(self) -> schemas.Demo:
        """Fill a new collection with generated materials, unless there is one."""
        return self._call(schemas.Demo, "POST", "/demo")

    def demo(self) -> schemas.Demo:
        """Which collection is the demo, and its sample photos."""
        return self._call(schemas.Demo, "GET", "/demo")

    def demo_sample(self, name: str) -> bytes:
        """A sample photo, as a JPEG."""
        return self._send("GET", f"/demo/samples/{quote(name, safe='')}").content

    def health(self) -> schemas.Health:
        """Raises unless the service can serve searches."""
        return self._call(schemas.Health, "GET", "/healthz")

    def session(self) -> schemas.Session:
        """What this client's key may do."""
        return self._call(schemas.Session, "GET", "/session")

    def open_session(self) -> schemas.Session:
        """Trade this client's key for a cookie, as the page does."""
        return self._call(schemas.Session, "POST", "/session")

    def close_session(self) -> None:
        """Make that cookie worthless."""
        self._send("DELETE", "/session")

    def metrics(self) -> str:
        """Prometheus text."""
        return self._send("GET", "/metrics").text

    def widget(self) -> str:
        """The widget's script."""
        return self._send("GET", "/widget.js").text

    def create_key(
        self,
        name: str,
        *,
        read_only: bool = False,
        collections: Sequence[str] = (),
        public: bool = False,
        origins: Sequence[str] = (),
        fields: Sequence[str] = (),
        filter: schemas.Metadata | None = None,
    ) -> schemas.Key:
        """Make a key, for all collections or only these. A `public` one has origins, fields and a filter."""
        grant = {
            "collections": collections,
            "public": public,
            "origins": origins,
            "fields": fields,
            "filter": filter,
        }
        return self._call(schemas.Key, "POST", "/keys", json=grant | {"name": name, "read_only": read_only})

    def keys(self) -> list[schemas.Key]:
        """Every key that was ever made."""
        return [schemas.Key(**item) for item in self._send("GET", "/keys").json()]

    def revoke_key(self, name: str) -> None:
        """Shut a key out at once."""
        self._send("DELETE", f"/keys/{quote(name, safe='')}")
