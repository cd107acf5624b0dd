"""Request ids, the access log and Prometheus metrics."""

import logging
import re
import time
import uuid
from contextvars import ContextVar
from urllib.parse import quote

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import TexturefindError
from .problems import problem

log = logging.getLogger(__name__)

_request_id = ContextVar("request_id", default="-")
_SOUND_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_SAFETY = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def start_logging() -> None:
    """Log to standard error, with the id of the request that each line belongs to."""

    def add_request_id(record: logging.LogRecord) -> bool:
        record.request_id = _request_id.get()
        return True

    handler = logging.StreamHandler()
    handler.addFilter(add_request_id)
    logging.basicConfig(format="%(asctime)s %(levelname)s [%(request_id)s] %(message)s", handlers=[handler])
    logging.getLogger("texturefind").setLevel(logging.INFO)


class Observer:
    """The outermost layer: it sees every reply, and turns a bug into a 500 that can be found in the log."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        ProcessCollector(registry=registry)
        labels = ["method", "route"]
        self._replies = Counter(
            "texturefind_requests", "Replies sent", [*labels, "status"], registry=registry
        )
        self._seconds = Histogram(
            "texturefind_request_seconds", "Time to reply", labels, buckets=_BUCKETS, registry=registry
        )
        self._in_flight = Gauge(
            "texturefind_requests_in_flight", "Requests not yet answered", registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if _SOUND_ID.fullmatch(given) else uuid.uuid4().hex[:12]
        _request_id.set(request_id)
        start, status = time.perf_counter(), 0

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in {"X-Request-ID": request_id, **_SAFETY}.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            with self._in_flight.track_inprogress():
                await self._app(scope, receive, stamped)
        except Exception as error:
            if (
                status
            ):  # Part of the reply is out. Left unfinished, its connection breaks, which tells the client.
                cause = error.__cause__ or error
                log.warning(
                    "The reply broke off: %r",
                    cause,
                    exc_info=not isinstance(cause, TexturefindError | OSError),
                )
                return None
            log.exception("Unexpected error")
            bug = TexturefindError(
                f"Something went wrong. The server's log has the details under {request_id}."
            )
            await problem(bug)(scope, receive, stamped)
        finally:
            self._record(scope, status, time.perf_counter() - start)
        return None

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other")
        self._replies.labels(scope["method"], route, status).inc()
        self._seconds.labels(scope["method"], route).observe(seconds)
        if route not in ("/healthz", "/metrics"):
            log.info("%s %s %d %.0f ms", scope["method"], quote(scope["path"]), status, 1000 * seconds)
