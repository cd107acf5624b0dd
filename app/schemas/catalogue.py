"""Collections, materials and images."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ..limits import MAX_HISTORY_DAYS, MAX_PAGE_ITEMS
from .common import Metadata, Request

Role = Literal["surface", "display"]


class CollectionCreate(Request):
    """A new collection."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "tiles"}]})

    name: str
    descriptors: list[str] | None = Field(
        None, min_length=1, description="What to store, search default first. Left out: the server's list."
    )


class CollectionUpdate(Request):
    """Changes to a collection. What is left out stays."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"descriptors": ["robust", "lbp_rgb"]}]})

    name: str | None = None
    descriptors: list[str] | None = Field(
        None, min_length=1, description="The whole new list. New ones are filled in from the originals."
    )
    photo_days: int | None = Field(
        None, ge=0, le=MAX_HISTORY_DAYS, description="How long to keep the photos of searches. 0: not at all."
    )


class Collection(BaseModel):
    """A set of materials that are searched together."""

    id: int = Field(description="It stays the same when the collection is renamed.")
    name: str = Field(examples=["tiles"])
    revision: int = Field(description="It rises whenever a material is added, changed or removed.")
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
    photo_days: int
    created: datetime


class MaterialUpdate(Request):
    """Changes to a material. What is left out stays."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"metadata": {"price": 24.5, "sale": None}}]})

    name: str | None = None
    key: str | None = Field(None, description="The shop's own SKU or handle. Empty removes it.")
    metadata: Metadata | None = Field(None, description="Merged key by key; null removes a key.")


class Material(BaseModel):
    """Something in the catalogue, shown by one or more images."""

    id: int = Field(description="It stays the same when the material is renamed.")
    name: str = Field(examples=["Oak 12"])
    key: str | None = Field(description="The shop's own SKU or handle.", examples=["OAK-12"])
    metadata: Metadata = Field(examples=[{"kind": "wood", "price": 24.5}])
    images: int
    image_id: str = Field(description="Its first image.")


class Merge(Request):
    """Two materials that are one."""

    material: str = Field(description="The one that goes.", examples=["Oak 12 copy"])
    into: str = Field(description="The one that stays, and gets all the pictures.", examples=["Oak 12"])


class Deletion(Request):
    """Materials to remove."""

    materials: list[str] = Field(max_length=MAX_PAGE_ITEMS, examples=[["Oak 12"]])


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


class ImageUpdate(Request):
    """Corrections to an image. What is left out stays."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"role": "surface", "mark": "320,540"}]})

    material: str | None = Field(None, description="Move it there. A new name makes a new material.")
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
    source: str | None = Field(
        description="The path or URL that it was imported from. Empty if added by hand."
    )
    fault: str | None = Field(description="Why its original could not be read, if it could not.")
    created: datetime
