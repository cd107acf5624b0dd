"""Real browsers, whose pages fail their test if they log an error or reach outside the service."""

import os
import shutil
import uuid
from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import serving
from tests.web.proxy import proxying
from tests.web.visitor import Visitor

_QUIET = (
    "--disable-background-networking --disable-component-update --disable-sync "
    "--disable-gpu --disable-quic --no-first-run"
)
_DESCRIPTORS = ["classic", "car2d_kl"]
"""The first gives confidences, and needs no download."""
_PATIENCE_MILLISECONDS = int(os.environ.get("TEXTUREFIND_TEST_PATIENCE", "60")) * 1000


def _program(*names):
    if program := next(filter(None, map(shutil.which, names)), None):
        return program
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {names[0]} on PATH")


@pytest.fixture(scope="package")
def launch():
    """Gives the browser of an engine. Firefox takes a finger for its pointer only as a whole."""
    expect.set_options(timeout=_PATIENCE_MILLISECONDS)

    @cache
    def browser(engine, touch):
        if engine == "chromium":
            program = _program("chromium", "chromium-browser", "google-chrome")
            return playwright.chromium.launch(executable_path=program, args=_QUIET.split())
        pointer = dict.fromkeys(
            ["ui.primaryPointerCapabilities", "ui.allPointerCapabilities"], 1 if touch else 6
        )
        program = _program("firefox-esr", "firefox")
        return playwright.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=pointer
        )

    with sync_playwright() as playwright:
        yield lambda engine, touch: browser(engine, touch and engine == "firefox")


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def engine(request):
    return request.param


@pytest.fixture(scope="package")
def api(tmp_path_factory):
    with serving(data_dir=tmp_path_factory.mktemp("data"), descriptors=_DESCRIPTORS) as client:
        yield client


@pytest.fixture
def proxy(api):
    """A proxy in front of `api` that can be made to fail. Ask for it before `visit`."""
    with proxying(api) as running:
        yield running


@pytest.fixture
def collection(api):
    return api.create(f"c{uuid.uuid4().hex[:10]}", _DESCRIPTORS)


@pytest.fixture
def own_server(tmp_path):
    """Starts a server with its own data and settings. Ask for it before `visit`, so that it stops last."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(serving(data_dir=tmp_path / "data", **settings))


@pytest.fixture
def visit(launch, engine):
    """Opens a server's page in a new profile, and gives a `Visitor`."""
    visitors = []

    def open_page(server, collection=None, view="search", *, path=None, **device):
        context = launch(engine, device.get("has_touch", False)).new_context(**device)
        context.set_default_timeout(_PATIENCE_MILLISECONDS)
        visitors.append(visitor := Visitor(context.new_page(), server.url, engine))
        visitor.open(path or (f"/#collection={collection}&view={view}" if collection else "/"))
        return visitor

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    for visitor in visitors:
        visitor.assert_clean()
