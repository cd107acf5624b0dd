"""`texturefind prepare`: do ahead of time what would otherwise delay the first start."""

from typing import Annotated

import typer

from app.caches import cache_folder
from app.errors import UnavailableError


def prepare(
    descriptors: Annotated[list[str] | None, typer.Argument(help="Which to prepare. Default: all.")] = None,
) -> None:
    """Fetch and prepare robust's network and compile the kernels, so that serving needs no internet."""
    from app.catalogue import startup
    from app.features import DESCRIPTORS
    from app.features.fitted import network

    names = descriptors or list(DESCRIPTORS)
    typer.echo("Preparing. The first time, this takes up to a minute.")
    startup.prepare(names)
    if "robust" in names and not network.cached_path().exists():
        raise UnavailableError(
            f"Cannot write to {cache_folder()}. Set TEXTUREFIND_CACHE_DIR to a writable folder."
        )
    typer.echo(f"Ready. The cache is in {cache_folder()}")
