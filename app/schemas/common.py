"""What all replies and requests share."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

Metadata = dict[str, Any]
_Item = TypeVar("_Item")


class Problem(BaseModel):
    """An error."""

    code: str = Field(description="Stable; branch on this.", examples=["not_found"])
    detail: str = Field(description="The cause and the cure.", examples=["There is no collection 'tiles'."])


class Page(BaseModel, Generic[_Item]):
    """Part of a list."""

    items: list[_Item]
    next: str | None = Field(None, description="Pass it as `?cursor=` to go on. Null on the last page.")


class Request(BaseModel):
    """A JSON body. An unknown field is refused."""

    model_config = ConfigDict(extra="forbid")
