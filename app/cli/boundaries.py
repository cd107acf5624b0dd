"""Draw a photo's boundaries."""

from pathlib import Path
from typing import Annotated

import typer

from ..client import Client
from ..errors import InvalidRequestError
from .options import Key, Photo, Url
from .output import say

_ENDINGS = {
    "png": "boundaries.png",
    "overlay": "overlay.png",
    "npy": "boundaries.npy",
    "layers": "layers.zip",
}
_BY_SUFFIX = {".npy": "npy", ".zip": "layers", ".npz": "layers"}
_LITE = "Options of pb_lite"


def boundaries(
    photo: Photo,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", dir_okay=False, help="Default: here, named after the photo."),
    ] = None,
    method: Annotated[str, typer.Option(help="pb, pb_lite, canny or sobel.")] = "pb",
    form: Annotated[
        str | None,
        typer.Option("--format", help="png, overlay, npy or layers. Default: as --out ends, or png."),
    ] = None,
    textons: Annotated[int | None, typer.Option(help="k-means clusters.", rich_help_panel=_LITE)] = None,
    brightness_bins: Annotated[
        int | None, typer.Option(help="Histogram bins.", rich_help_panel=_LITE)
    ] = None,
    scales: Annotated[str | None, typer.Option(help="Filters' σ, as 0.7,2.", rich_help_panel=_LITE)] = None,
    radii: Annotated[str | None, typer.Option(help="Discs' radii, as 10,20.", rich_help_panel=_LITE)] = None,
    orientations: Annotated[
        int | None, typer.Option(help="Ways to halve a disc.", rich_help_panel=_LITE)
    ] = None,
    mean: Annotated[str | None, typer.Option(help="plain or squared.", rich_help_panel=_LITE)] = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Write a map of the boundaries in a photo."""
    if out and out.exists() and out.samefile(photo):
        raise InvalidRequestError(f"That would overwrite {photo}. Choose another --out.")
    form = form or _BY_SUFFIX.get(out.suffix.lower() if out else "", "png")
    with Client(url, key) as client:
        content = client.boundaries(
            photo,
            method=method,
            format=form,
            textons=textons,
            brightness_bins=brightness_bins,
            scales=scales,
            radii=radii,
            orientations=orientations,
            mean=mean,
        )
    out = out or Path(f"{photo.stem}-{_ENDINGS[form]}")
    out.write_bytes(content)
    say(f"Wrote {out}.")
