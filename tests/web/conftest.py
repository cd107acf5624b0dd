"""A real Chromium, whose pages fail their test if they log an error or reach outside the service."""

import os
import shutil
import uuid
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import serving
from tests.web.visitor import Visitor

_QUIET = (
    "--disable-background-networking --disable-component-update --disable-sync "
    "--disable-gpu --disable-quic --no-first-run"
)
_DESCRIPTORS = ["classic", "car2d_kl"]
"""The first gives confidences, and needs no download."""
_PATIENCE_MILLISECONDS = 60_000


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium on PATH")
    expect.set_options(timeout=_PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET.split())


@pytest.fixture(scope="package")
def api(browser, tmp_path_factory):
    with serving(data_dir=tmp_path_factory.mktemp("data"), descriptors=_DESCRIPTORS) as client:
        yield client


@pytest.fixture
def collection(api):
    return api.create(f"c{uuid.uuid4().hex[:10]}", _DESCRIPTORS)


@pytest.fixture
def own_server(tmp_path):
    """Starts a server with its own data and settings. Ask for it before `visit`, so that it stops last."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(serving(data_dir=tmp_path / "data", **settings))


@pytest.fixture
def visit(browser):
    """Opens a server's page in a new profile, and gives a `Visitor`."""
    visitors = []

    def open_page(server, collection=None, view="search", *, path=None, **device):
        context = browser.new_context(**device)
        context.set_default_timeout(_PATIENCE_MILLISECONDS)
        visitors.append(visitor := Visitor(context.new_page(), server.url))
        visitor.open(path or (f"/#collection={collection}&view={view}" if collection else "/"))
        return visitor

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    for visitor in visitors:
        visitor.assert_clean()
