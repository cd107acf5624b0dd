"""Importing this loads all that a server needs, so that a forked copy starts at once."""

from tests.serving import QUICK
from texturefind.api.server import prepared_server
from texturefind.api.startup import prepare
from texturefind.settings import Settings

prepare(QUICK)


def serve(folder, port):
    with prepared_server(Settings(data_dir=folder, port=port, descriptors=QUICK, threads=2)) as (
        server,
        listener,
    ):
        server.run([listener])
