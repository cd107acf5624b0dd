"""The demo, health and sessions."""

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
