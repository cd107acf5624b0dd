"""Serve the application until told to stop."""

import logging
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from ..access.keys import first_key
from ..errors import UnavailableError
from ..settings import Settings
from .app import create_app
from .startup import fill_caches_aside, running_catalogue

log = logging.getLogger(__name__)

_GRACE_SECONDS = 25


@contextmanager
def prepared_server(settings: Settings) -> Iterator[tuple[uvicorn.Server, socket.socket]]:
    """A server that is ready to run, and its socket. The port is taken first, so a clash shows at once."""
    with _bind(settings) as listener, running_catalogue(settings) as catalogue:
        if key := first_key(catalogue.database, settings):
            print(
                f"\nThis address needs a key. Keep this one, which is shown only now:\n\n    {key}\n",
                file=sys.stderr,
            )
        config = uvicorn.Config(
            create_app(catalogue),
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        listener.listen()
        yield uvicorn.Server(config), listener


def serve(settings: Settings, listening: Callable[[], None] = lambda: None) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests in flight and hand back unfinished jobs."""
    fill_caches_aside(settings)
    # uvicorn raises the signal again once it has stopped. As an exception, it lets the catalogue close.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with prepared_server(settings) as (server, listener):
        host, port = listener.getsockname()[:2]
        log.info("Serving %s at http://%s:%d", settings.data_dir, f"[{host}]" if ":" in host else host, port)
        listening()
        server.run([listener])


def _bind(settings: Settings) -> socket.socket:
    listener = socket.socket(
        socket.AF_INET6 if ":" in settings.host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise UnavailableError(
            f"Cannot listen on {settings.host}:{settings.port} ({error.strerror}). "
            "Choose another --host or --port."
        ) from error
    return listener
