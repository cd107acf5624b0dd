"""`texturefind fit-confidence`: calibrate `confidence` on labelled photos."""

from pathlib import Path
from typing import Annotated

import typer


def fit_confidence(
    folders: Annotated[
        list[Path],
        typer.Argument(
            exists=True, file_okay=False, help="Each has a subfolder of photos for each material."
        ),
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="Where confidence.safetensors goes.")],
    seed: Annotated[int, typer.Option(min=0, help="Fixes the catalogues that are drawn.")] = 0,
) -> None:
    """Calibrate confidence on photos of known materials. Files named reference.* are the catalogue."""
    from rich.progress import track

    from ..features import fitted
    from ..models import fit_files
    from ..training.confidence import calibrate
    from ..training.labelled import describe_set

    described = [describe_set(folder, fitted.CALIBRATED) for folder in track(folders, "Describing")]
    tables = {
        descriptor.calibration: calibrate(descriptor, sets, seed)
        for descriptor, sets in zip(fitted.CALIBRATED, zip(*described, strict=True), strict=True)
    }
    fit_files.save(fit_files.load("confidence") | tables, "confidence", out)
    typer.echo(fit_files.path_of("confidence", out))
