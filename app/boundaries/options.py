"""The choices that a caller of the boundary detectors has, and their bounds."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

Method = Literal["pb", "pb_lite", "canny", "sobel"]
Format = Literal["png", "overlay", "npy", "layers"]


def _split(value: object) -> object:
    """Accept "5,10,20" as well as a list, and a form's list of such texts."""
    parts = [value] if isinstance(value, str) else value
    if not isinstance(parts, list | tuple):
        return value
    return [piece for part in parts for piece in (part.split(",") if isinstance(part, str) else [part])]


_LIST = BeforeValidator(_split)
_RISING = AfterValidator(lambda values: tuple(sorted(set(values))))
_Radius = Annotated[int, Field(ge=2, le=24)]
_Sigma = Annotated[float, Field(ge=0.5, le=8)]


class LiteOptions(BaseModel):
    """The parameters of `pb_lite`. Lengths are in pixels of the working size."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    textons: int = Field(24, ge=2, le=64, description="`pb_lite`: the number of k-means clusters.")
    brightness_bins: int = Field(16, ge=2, le=64, description="`pb_lite`: bins of the brightness histograms.")
    scales: Annotated[tuple[_Sigma, ...], _LIST, _RISING] = Field(
        (0.7, 2.0), min_length=1, max_length=4, description="`pb_lite`: the filters' Gaussian σ, as `0.7,2`."
    )
    radii: Annotated[tuple[_Radius, ...], _LIST, _RISING] = Field(
        (10, 20), min_length=1, max_length=4, description="`pb_lite`: the discs' radii, as `10,20`."
    )
    orientations: int = Field(8, ge=4, le=16, description="`pb_lite`: the number of ways to halve each disc.")
    mean: Literal["plain", "squared"] = Field(
        "plain", description="`pb_lite`: use the gradients' mean as it is, or squared for more contrast."
    )
