"""The demo, health and sessions."""

from typing import Literal

from pydantic import BaseModel, Field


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
    manages_keys: bool
