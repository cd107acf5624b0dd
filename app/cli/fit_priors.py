"""`texturefind fit-priors`: refit the typical values that small collections lean on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from ..errors import NotAPictureError


def fit_priors(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Pictures of many materials.")],
    descriptors: Annotated[
        list[str] | None, typer.Argument(help="Which to fit. Default: the thesis's.")
    ] = None,
    match: Annotated[
        list[str] | None,
        typer.Option(help="Use only the files that fit a pattern, such as 'color.*'. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Where NAME.npy goes. Default: over the package's own."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the crops.")] = 0,
) -> None:
    """For developers: fit each descriptor's prior mean and deviation on crops of a folder's pictures."""
    import numpy as np

    from ..arrays import Pixels
    from ..evaluation.samples import matching
    from ..features import lookup, thesis
    from ..features.priors import PRIORS
    from ..imaging.decode import decode
    from ..training import priors

    def pictures() -> Iterator[Pixels]:
        for path in track(matching(folder, match or ()), "Describing"):
            try:
                yield decode(path.read_bytes(), area=1024 * 1024).pixels
            except NotAPictureError as error:
                raise NotAPictureError(f"{path}: {error} Or leave it out with --match.") from error

    names = [row.name for row in (map(lookup, descriptors) if descriptors else thesis.DESCRIPTORS)]
    out = out or PRIORS
    for name, values in priors.fit_priors(pictures(), names, seed).items():
        out.mkdir(parents=True, exist_ok=True)
        np.save(out / f"{name}.npy", values)
        typer.echo(out / f"{name}.npy")
