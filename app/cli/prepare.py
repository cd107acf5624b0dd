"""`texturefind prepare`: do ahead of time what would otherwise delay the first start."""

from typing import Annotated

import typer


def prepare(
    descriptors: Annotated[list[str] | None, typer.Argument(help="Which to prepare. Default: all.")] = None,
) -> None:
    """Fetch and prepare robust's network and compile the descriptors, so that serving needs no internet."""
    from app.features import DESCRIPTORS, lookup, warm_up
    from app.features.fitted import network

    for name in [lookup(name).name for name in descriptors or DESCRIPTORS]:
        typer.echo(f"Preparing {name}")
        warm_up([name])
        if name == "robust":
            typer.echo(f"Its network is in {network.prepare()}")
