"""Run the service or a worker, and ask how one is doing."""

import signal
import threading
from typing import Annotated

import typer

from ..client import Client
from ..errors import InvalidRequestError
from .options import DataDir, Key, Url, settings_from
from .output import say


def serve(
    data_dir: DataDir = None,
    host: Annotated[
        str | None,
        typer.Option(
            envvar="TEXTUREFIND_HOST", show_default="127.0.0.1", help="Any but loopback needs a key."
        ),
    ] = None,
    port: Annotated[int | None, typer.Option(envvar="TEXTUREFIND_PORT", show_default="8000")] = None,
) -> None:
    """Serve the web page and the API."""
    from ..api import observe, server

    observe.start_logging()
    server.serve(settings_from(data_dir=data_dir, host=host, port=port))


def worker(data_dir: DataDir = None) -> None:
    """Share the import and fill jobs of a PostgreSQL installation."""
    from ..api.observe import start_logging
    from ..api.startup import running_catalogue

    settings = settings_from(data_dir=data_dir, run_jobs=True)
    if not settings.database_url:
        raise InvalidRequestError("A worker needs TEXTUREFIND_DATABASE_URL. With SQLite, just serve.")
    start_logging()
    with running_catalogue(settings):
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        say("Waiting for jobs.")
        stop.wait()


def status(
    metrics: Annotated[bool, typer.Option("--metrics", help="Print its Prometheus metrics.")] = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Say whether the service is up, and what the key may do."""
    with Client(url, key) as client:
        client.health()
        if metrics:
            print(client.metrics(), end="")
        else:
            say(f"It is up. You may {'read and write' if client.session().can_write else 'only read'}.")
