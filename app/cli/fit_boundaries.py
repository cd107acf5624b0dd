"""`texturefind fit-boundaries`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InvalidRequestError


def fit_boundaries(
    folder: Annotated[Path, typer.Argument(help="A BSDS-style folder.", exists=True, file_okay=False)],
    out: Annotated[Path, typer.Option(help="Where to write the weights.", dir_okay=False)] = Path(
        "combiner.onnx"
    ),
    materials: Annotated[
        Path | None,
        typer.Option(help="A folder of material folders, to make collages of.", exists=True, file_okay=False),
    ] = None,
    steps: Annotated[int, typer.Option(help="Batches of eight crops.", min=1)] = 6000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fit pb's combiner on your own pictures and drawings. Needs PyTorch."""
    if not find_spec("torch"):
        raise InvalidRequestError("Fitting needs PyTorch. Install it with `pip install '.[fit]'`.")
    from ..training.boundaries.folders import fit_on_folder

    fit_on_folder(folder, out, materials, steps, seed)
    typer.echo(f"Wrote {out}. To use it, put it in place of app/boundaries/combiner.onnx.")
