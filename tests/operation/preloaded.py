"""Importing this loads all that a server needs, so that a forked copy starts at once."""

from app.api.server import prepared_server
from app.catalogue.startup import prepare
from app.settings import Settings
from tests.serving import QUICK

prepare(QUICK)


def serve(folder, port):
    with prepared_server(Settings(data_dir=folder, port=port, descriptors=QUICK, threads=2)) as (
        server,
        listener,
    ):
        server.run([listener])
