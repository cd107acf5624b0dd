"""What the API takes and gives. The service and the client share these."""

from datetime import datetime
from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from .errors import TexturefindError

Metadata = dict[str, Any]
JobState = Literal["queued", "running", "done", "failed", "cancelled"]
Role = Literal["surface", "display"]
Verdict = Literal["found", "possibly", "absent"]
_Item = TypeVar("_Item")


class Problem(BaseModel):
    """An error."""

    code: str = Field(description="Stable; branch on this.", examples=["not_found"])
    detail: str = Field(description="The cause and the cure.", examples=["There is no collection 'tiles'."])


class Page(BaseModel, Generic[_Item]):
    """Part of a list."""

    items: list[_Item]
    next: str | None = Field(None, description="Pass it as `?cursor=` to go on. Null on the last page.")


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class CollectionCreate(_Request):
    """A new collection."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "tiles"}]})

    name: str
    descriptors: list[str] | None = Field(
        None, min_length=1, description="What to store, search default first. Left out: the server's list."
    )


class CollectionUpdate(_Request):
    """Changes to a collection. What is left out stays."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"descriptors": ["robust", "lbp_rgb"]}]})

    name: str | None = None
    descriptors: list[str] | None = Field(
        None, min_length=1, description="The whole new list. New ones are filled in from the originals."
    )


class Collection(BaseModel):
    """A set of materials that are searched together."""

    name: str = Field(examples=["tiles"])
    descriptors: list[str] = Field(examples=[["robust", "car2d_kl"]])
    default_descriptor: str | None = Field(description="The first that can be searched.", examples=["robust"])
    filling: list[str] = Field(
        description="Descriptors whose vectors are still being made. A new one cannot be searched yet.",
        examples=[[]],
    )
    unavailable: list[str] = Field(description="Descriptors whose model this server lacks.", examples=[[]])
    materials: int
    images: int
    unreadable_images: int = Field(description="How many have a `fault`. Searches may miss them.")
    created: datetime


class MaterialUpdate(_Request):
    """Changes to a material. What is left out stays."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"metadata": {"price": 24.5, "sale": None}}]})

    name: str | None = None
    metadata: Metadata | None = Field(None, description="Merged key by key; null removes a key.")


class Material(BaseModel):
    """Something in the catalogue, shown by one or more images."""

    name: str = Field(examples=["Oak 12"])
    metadata: Metadata = Field(examples=[{"kind": "wood", "price": 24.5}])
    images: int
    image_id: str = Field(description="Its first image.")


class MetadataField(BaseModel):
    """A metadata key that a search can filter on."""

    name: str = Field(examples=["finish"])
    values: list[Any] = Field(description="Up to 50 of its commonest values other than numbers.")
    least: float | None = Field(description="Its smallest number, if it has any.")
    most: float | None


class TypedNumber(BaseModel):
    """Text, read as a number."""

    number: int | float | None = Field(description="Null if the text is not a number.", examples=[1250.5])


class Surface(BaseModel):
    """The part of a picture that shows one material, in pixels of the whole upright picture."""

    outline: list[tuple[int, int]] = Field(description="The outer polygon, as x, y.")
    point: tuple[int, int] = Field(description="An x, y well inside it. Send it as `point` to search it.")
    area: float = Field(description="Its share of the picture.", examples=[0.42])


class ImageUpdate(_Request):
    """Corrections to an image. What is left out stays."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"role": "surface", "mark": "320,540"}]})

    role: Role | Literal["auto"] | None = Field(None, description="`auto` lets the service decide again.")
    mark: str | None = Field(
        None,
        description="`x,y`: index the surface under that pixel. `x,y,width,height`: index that rectangle. "
        "Empty: let the service find the surface again.",
    )


class Image(BaseModel):
    """A stored picture, or a region of one."""

    id: str = Field(examples=["5f0c1d6e9b7a4c2f8e3d1a0b6c7d8e9f"])
    material: str = Field(examples=["Oak 12"])
    metadata: Metadata = Field(description="The material's.")
    filename: str = Field(examples=["oak-12.jpg"])
    media_type: str = Field(examples=["image/jpeg"])
    sha256: str
    width: int = Field(description="Of the whole upright picture.")
    height: int
    region: str | None = Field(examples=["100,50,400,300"])
    role: Role = Field(description="A `display` picture is shown, and never searched.")
    role_chosen: bool = Field(description="Whether a user chose the role, not the service.")
    mark: str | None = Field(description="The point or rectangle by which a user corrected the surface.")
    surface: Surface | None = Field(description="What was described. Null until an upgrade has reached it.")
    fault: str | None = Field(description="Why its original could not be read, if it could not.")
    created: datetime


class Result(BaseModel):
    """A material, at the distance of its best image."""

    material: str = Field(examples=["Oak 12"])
    image_id: str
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


class Ranking(Findings):
    """The reply to a search."""

    descriptor: str = Field(examples=["robust"])
    metric: str = Field(examples=["cosine"])
    colour: float | None = Field(description="The weight that colour had.")
    unreadable_images: int = Field(description="How many of the collection's images this may have missed.")
    surface: Surface | None = Field(None, description="What was searched, in the first picture.")
    other_surfaces: list[Surface] = Field([], description="What else could be, the likeliest first.")


class SceneRegion(Findings, Surface):
    """A large part of a photo that shows one material."""


class Scene(BaseModel):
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


class Vectors(BaseModel):
    """Descriptors of one picture."""

    descriptors: dict[str, list[float]] = Field(examples=[{"car2d_kl": [1.02, -0.31, 0.07]}])


class Distances(BaseModel):
    """How unlike two pictures are, by descriptor and metric."""

    distances: dict[str, dict[str, float]] = Field(examples=[{"car2d_kl": {"fc3": 201.4, "l1": 12.9}}])


class Failure(BaseModel):
    """A file that a job could not use."""

    file: str
    code: str = Field(examples=["not_a_picture"])
    detail: str

    @classmethod
    def of(cls, file: str, error: TexturefindError) -> Self:
        """Report an error as this file's."""
        return cls(file=file, code=error.code, detail=str(error))


class Job(BaseModel):
    """Work in the background: an import, or a descriptor being filled in."""

    id: str
    kind: Literal["import", "fill"]
    collection: str
    state: JobState
    total: int = Field(description="Files in all.")
    processed: int = Field(description="Files dealt with so far: added, unchanged or failed.")
    added: int
    failed: int
    failures: list[Failure] = Field(description="Each failed file. Left empty in lists of jobs.")
    warnings: list[Failure] = Field(description="Files without a manifest row, and rows that disagree.")
    error: str | None = Field(description="Why the whole job failed.")
    created: datetime

    @property
    def finished(self) -> bool:
        """Whether the job has ended, in any way."""
        return self.state not in ("queued", "running")


class DemoSample(BaseModel):
    """A simulated photo to search the demo with."""

    name: str = Field(examples=["floor"])
    title: str
    materials: list[str] = Field(description="What it shows. Empty if the demo lacks it; several in a scene.")


class Demo(BaseModel):
    """A collection of generated materials."""

    collection: str | None = Field(description="Null until the demo is made.", examples=["demo"])
    samples: list[DemoSample]


class Health(BaseModel):
    """The service can serve searches."""

    status: Literal["ok"] = "ok"


class Session(BaseModel):
    """What the caller may do."""

    key_required: bool
    can_write: bool
