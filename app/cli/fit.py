"""`texturefind fit`: refit `robust` and `classic` from a folder of material maps."""

from pathlib import Path
from typing import Annotated

import typer


def fit(
    maps: Annotated[
        Path,
        typer.Argument(
            exists=True,
            file_okay=False,
            help="A subfolder for each material: color, normal and roughness maps.",
        ),
    ],
    out: Annotated[
        Path, typer.Argument(file_okay=False, help="Where the fit goes. Finished stages are kept.")
    ],
    materials: Annotated[
        int, typer.Option(min=1, help="How many to simulate. Each takes 1.2 MB of memory.")
    ] = 5500,
    steps: Annotated[int, typer.Option(min=1, help="How long to fit the network.")] = 300,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the materials and shots.")] = 0,
) -> None:
    """Refit robust and classic on simulated shots. Needs PyTorch, and is slow without a graphics card."""
    from ..training.refit import refit

    refit(maps, out, materials, steps, seed)
    typer.echo(f"Done. To use this fit in a new data folder, set TEXTUREFIND_FIT_DIR={out}")
