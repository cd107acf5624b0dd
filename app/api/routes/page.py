"""The files of the web page and of the widget."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response

from ...errors import NotFoundError
from .. import downloads
from ..rules import Permission, needs

router = APIRouter()

_FOLDER = Path(__file__).parents[2] / "web"
# Not from `mimetypes`, which on Windows may call a script plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    # With Trusted Types and no policy, the browser refuses to read any string as markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # So that no browser mixes the modules of two releases.
}
_FOR_ANY_SITE = {
    "Access-Control-Allow-Origin": "*",
    "Cross-Origin-Resource-Policy": "cross-origin",
    "Cache-Control": "public, max-age=3600",
    "Vary": "Accept-Encoding",
}
_WIDGET_MODULES = (
    "dom",
    "http",
    "surface",
    "widget/texts",
    "widget/products",
    "widget/search",
    "widget/similar",
)
_MODULE_SYNTAX = re.compile(r"^import [^;]*;|^export ", re.MULTILINE)


@cache
def _files() -> dict[str, bytes]:
    found = (path for path in _FOLDER.rglob("*") if path.suffix in _MEDIA_TYPES)
    return {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in found}


@router.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
@needs(Permission.NONE)
async def page(request: Request) -> Response:
    """The page."""
    return await page_file(request, "index.html")


@router.get("/static/{name:path}", include_in_schema=False)
@needs(Permission.NONE)
async def page_file(request: Request, name: str) -> Response:
    """One of the page's files. The name is looked up, never opened."""
    if (content := _files().get(name)) is None:
        raise NotFoundError("The page has no such file. Load it again.")
    return downloads.revalidated(request, content, _MEDIA_TYPES[Path(name).suffix], _HEADERS)


@router.get(
    "/widget.js",
    tags=["service"],
    response_class=Response,
    responses=downloads.documented("text/javascript"),
    openapi_extra={"security": []},
)
@needs(Permission.NONE)
async def get_widget(request: Request) -> Response:
    """The script that defines `<texturefind-search>` and `<texturefind-similar>`. It needs no key."""
    plain, compressed = _widget()
    headers = _FOR_ANY_SITE | (
        {"Content-Encoding": "gzip"} if "gzip" in request.headers.get("accept-encoding", "") else {}
    )
    return downloads.revalidated(
        request, compressed if "Content-Encoding" in headers else plain, "text/javascript", headers
    )


@cache
def _widget() -> tuple[bytes, bytes]:
    """The widget's modules as one script, plain and compressed.

    They share one scope, so their names must differ.
    """
    modules = (_MODULE_SYNTAX.sub("", _files()[f"js/{name}.js"].decode()) for name in _WIDGET_MODULES)
    styles = json.dumps(_files()["css/widget.css"].decode())
    script = "\n".join(['(() => {"use strict";', f"const STYLES = {styles};", *modules, "})();"]).encode()
    return script, gzip.compress(script, mtime=0)


@router.get("/docs", include_in_schema=False)
@needs(Permission.NONE)
async def api_docs(request: Request) -> Response:
    """Swagger UI. It needs inline styles, so it has no content policy."""
    return downloads.revalidated(request, _files()["docs.html"], "text/html", {"Cache-Control": "no-cache"})
