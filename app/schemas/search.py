"""Search results, and pictures that are not stored."""

from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from .catalogue import Surface
from .common import Metadata

Verdict = Literal["found", "possibly", "absent"]


class Result(BaseModel):
    """A material, at the distance of its best image."""

    material: str = Field(examples=["Oak 12"])
    key: str | None = Field(description="The shop's own SKU or handle.")
    image_id: str
    thumbnail_url: str = Field("", description="It needs no header. Add `&size=` for another size.")
    distance: float = Field(examples=[0.21])
    confidence: float | None = Field(description="The probability that it is the one.", examples=[0.97])
    metadata: Metadata


class Findings(BaseModel):
    """Materials, best first, and what to make of them."""

    match: bool | None = Field(description="Whether the first is probably the same. Null if not calibrated.")
    verdict: Verdict | None = Field(
        description="`found` goes with `match`. `possibly`: it may well be among the first results. "
        "`absent`: it probably is not. Null if not calibrated."
    )
    hidden_by_filter: bool = Field(description="Whether the filter left out a likely answer.")
    results: list[Result]


class _Recorded(BaseModel):
    search_id: SkipJsonSchema[str | None] = Field(None, exclude=True)
    """For the client: the reply's header `Search-ID`, which names the search in the history."""


class Ranking(Findings, _Recorded):
    """The reply to a search."""

    descriptor: str = Field(examples=["robust"])
    metric: str = Field(examples=["cosine"])
    colour: float | None = Field(description="The weight that colour had.")
    unreadable_images: int = Field(description="How many of the collection's images this may have missed.")
    surface: Surface | None = Field(None, description="What was searched, in the first picture.")
    other_surfaces: list[Surface] = Field([], description="What else could be, the likeliest first.")


class SceneRegion(Findings, Surface):
    """A large part of a photo that shows one material."""


class Scene(_Recorded):
    """The regions of a photo, largest first."""

    descriptor: str = Field(examples=["robust"])
    metric: str = Field(examples=["cosine"])
    width: int = Field(description="Of the upright photo.")
    height: int
    regions: list[SceneRegion]


class Duplicate(BaseModel):
    """Two materials that are probably the same."""

    materials: tuple[str, str]
    image_ids: tuple[str, str]
    distance: float
    confidence: float


class Download(BaseModel):
    """The network of an optional descriptor."""

    source: str
    licence: str
    megabytes: int
    fetched: float = Field(
        description="The share that has arrived. At 1, it is prepared, which takes seconds."
    )
    ready: bool


class DescriptorInfo(BaseModel):
    """A way to describe a picture."""

    name: str = Field(examples=["car2d_kl"])
    version: int
    size: int
    metrics: list[str] = Field(examples=[["fc3", "l1", "l0.2"]])
    default_metric: str
    default_colour: float | None = Field(description="Null if it cannot weigh colour.")
    invariant_to: list[str]
    summary: str
    download: Download | None = Field(None, description="What turning it on fetches, if it is optional.")


class Vectors(BaseModel):
    """Descriptors of one picture."""

    descriptors: dict[str, list[float]] = Field(examples=[{"car2d_kl": [1.02, -0.31, 0.07]}])


class Distances(BaseModel):
    """How unlike two pictures are, by descriptor and metric."""

    distances: dict[str, dict[str, float]] = Field(examples=[{"car2d_kl": {"fc3": 201.4, "l1": 12.9}}])
