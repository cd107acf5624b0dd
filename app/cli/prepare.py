"""`texturefind prepare`: do ahead of time what would otherwise delay the first start."""

from typing import Annotated

import typer

from ..caches import cache_folder
from ..errors import UnavailableError


def prepare(
    descriptors: Annotated[
        list[str] | None, typer.Argument(help="Which to prepare. Default: all but siglip.")
    ] = None,
) -> None:
    """Fetch and prepare the networks and compile the kernels, so that serving needs no internet."""
    from ..api import startup
    from ..features import always_at_hand
    from ..models import adapted

    names = descriptors or list(always_at_hand())
    typer.echo("Preparing. The first time, this takes up to a minute.")
    startup.prepare(names)
    if "robust" in names and not adapted.cached_path().exists():
        raise UnavailableError(
            f"Cannot write to {cache_folder()}. Set TEXTUREFIND_CACHE_DIR to a writable folder."
        )
    typer.echo(f"Ready. The cache is in {cache_folder()}")
