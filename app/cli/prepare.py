"""`texturefind prepare`: do ahead of time what would otherwise delay the first start."""

from typing import Annotated

import typer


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
    typer.echo(f"Ready. The network is in {network.prepare()}" if "robust" in names else "Ready.")
