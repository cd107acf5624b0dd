"""What was searched for."""

from datetime import datetime

from pydantic import BaseModel, Field

from .common import Request
from .search import Verdict


class Search(BaseModel):
    """A search that was made."""

    id: str
    created: datetime
    by_customer: bool = Field(description="Whether it came with a public key.")
    with_photo: bool
    text: str
    verdict: Verdict | None
    results: list[str] = Field(description="The first five materials, under the names that they had.")
    chosen: str | None
    photo_kept: bool


class Choice(Request):
    """A material that a search was for."""

    material: str = Field(examples=["Oak 12"])


class Wanted(BaseModel):
    """A material, and how many searches were for it."""

    material: str
    searches: int
    chosen: int = Field(description="In how many of those it was chosen, and not only found.")


class SearchSummary(BaseModel):
    """How the searches of some days went."""

    searches: int
    found: int = Field(description="How many had the verdict `found`, or ended in a choice.")
    absent: int = Field(description="How many found nothing, and ended in no choice.")
    chosen: int
    wanted: list[Wanted] = Field(description="The twenty most wanted materials.")


class Notice(BaseModel):
    """What customers should be told before they search."""

    photo_days: int = Field(description="How long their photos are kept. 0: not at all.")
