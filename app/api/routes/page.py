"""The web page's files."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response

from ...errors import NotFoundError
from .. import downloads
from ..rules import Permission, needs

router = APIRouter(include_in_schema=False)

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


@cache
def _files() -> dict[str, bytes]:
    found = (path for path in _FOLDER.rglob("*") if path.suffix in _MEDIA_TYPES)
    return {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in found}


@router.api_route("/", methods=["GET", "HEAD"])
@needs(Permission.NONE)
async def page(request: Request) -> Response:
    """The page."""
    return await page_file(request, "index.html")


@router.get("/static/{name:path}")
@needs(Permission.NONE)
async def page_file(request: Request, name: str) -> Response:
    """One of the page's files. The name is looked up, never opened."""
    if (content := _files().get(name)) is None:
        raise NotFoundError("The page has no such file. Load it again.")
    return downloads.revalidated(request, content, _MEDIA_TYPES[Path(name).suffix], _HEADERS)


@router.get("/docs")
@needs(Permission.NONE)
async def api_docs(request: Request) -> Response:
    """Swagger UI. It needs inline styles, so it has no content policy."""
    return downloads.revalidated(request, _files()["docs.html"], "text/html", {"Cache-Control": "no-cache"})
