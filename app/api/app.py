"""Put the application together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import anyio
from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from prometheus_client import CollectorRegistry

from ..access.callers import Links
from ..catalogue.core import Catalogue
from ..history.recorder import Recorder
from ..limits import MAX_SHOTS
from .addresses import Subpath
from .admission import BodyLimit, QueueLimit
from .customers import Customers, Lane
from .gate import Gate
from .inputs import refuse_repeats
from .observe import Observer
from .problems import DOCUMENTED, handle_errors
from .routes import (
    boundaries,
    collections,
    demo,
    describe,
    history,
    images,
    imports,
    keys,
    materials,
    page,
    search,
    service,
    transfer,
)
from .rules import SWAGGER_FILES, RuleFinder, declared_rules

_ROUTES = (
    search,
    collections,
    images,
    materials,
    imports,
    transfer,
    history,
    keys,
    describe,
    boundaries,
    demo,
    service,
    page,
)


def create_app(catalogue: Catalogue) -> FastAPI:
    """The ASGI application over an open catalogue."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        threads = anyio.to_thread.current_default_thread_limiter()
        threads.total_tokens = (
            catalogue.settings.most_requests + catalogue.settings.threads + 8
        )  # So none waits for a thread.
        with recorder.running():
            yield {"health_thread": anyio.CapacityLimiter(1)}

    app = FastAPI(
        title="texturefind",
        summary="Which material is in this photo?",
        version=version("texturefind"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        servers=[{"url": "."}],  # Wherever the document itself is, also below a subpath.
        redirect_slashes=False,
        responses=DOCUMENTED,
        dependencies=[Depends(refuse_repeats)],
        form_limits={"max_files": MAX_SHOTS, "max_fields": 100},
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    for module in _ROUTES:
        app.include_router(module.router)
    app.mount(SWAGGER_FILES, StaticFiles(packages=[("fastapi_offline", "static")]))
    handle_errors(app)
    app.state.catalogue = catalogue
    app.state.history = recorder = Recorder(catalogue)
    app.state.lane = Lane(catalogue.settings)
    app.state.links = Links(catalogue.database, catalogue.settings)
    app.state.registry = CollectorRegistry()
    # Innermost first.
    app.add_middleware(BodyLimit, catalogue.settings)
    app.add_middleware(Gate)
    app.add_middleware(QueueLimit, catalogue.settings)
    app.add_middleware(Customers, catalogue.settings, app.state.lane)
    app.add_middleware(RuleFinder, declared_rules(module.router for module in _ROUTES))
    app.add_middleware(Subpath, catalogue.settings)
    app.add_middleware(Observer, app.state.registry)
    _document_key(app)
    return app


def _document_key(app: FastAPI) -> None:
    """`Gate` checks the key outside any route, so the schema has to be told of it."""
    generate = app.openapi

    def with_key() -> dict[str, Any]:
        schema = generate()
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"key": []}]
        return schema

    app.openapi = with_key  # type: ignore[method-assign]
