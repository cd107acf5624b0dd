"""What several routes take."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from fastapi import Depends, Path, Query, Request, UploadFile
from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema, model_validator

from ..access.callers import Caller
from ..catalogue.core import Catalogue
from ..catalogue.metadata import parse_object
from ..catalogue.pages import Paging
from ..errors import InvalidRequestError
from ..imaging.budget import most_pixels
from ..imaging.region import Region
from ..jobs.workers import OwnThread
from ..limits import MAX_PAGE_ITEMS, MAX_PUBLIC_PIXELS, MAX_RESULTS, MAX_TEXT_CHARACTERS
from ..names import tidy
from ..search.scope import SearchOptions
from .customers import is_customer
from .rules import Body, rule_of


async def _catalogue(request: Request) -> AsyncIterator[Catalogue]:
    """This runs once the body has arrived, so a slow upload holds no customer's turn."""
    catalogue: Catalogue = request.app.state.catalogue
    if not is_customer(request.scope):
        yield catalogue
        return
    rule = rule_of(request.scope)
    before = most_pixels.set(MAX_PUBLIC_PIXELS if rule.body is Body.PICTURES else most_pixels.get())
    try:
        async with request.app.state.lane.turn(request.state.address, rule.is_light):
            yield replace(catalogue, workers=OwnThread(catalogue.workers))
    finally:
        most_pixels.reset(before)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _paging(
    cursor: Annotated[str | None, Query(description="The last page's `next`.")] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ITEMS)] = 100,
) -> Paging:
    return Paging(cursor, limit)


async def refuse_repeats(request: Request) -> None:
    """Of a field that takes one value and is sent twice, FastAPI would keep the last without a word."""
    is_form = (
        request.headers.get("content-type", "").lower().startswith(("multipart/", "application/x-www-form"))
    )
    route = request.scope["route"]
    for fields in (
        (request.query_params, await request.form())
        if is_form and route.body_field
        else (request.query_params,)
    ):
        for name, times in Counter(name for name, _ in fields.multi_items()).items():
            if times > 1 and name not in _repeatable(route.endpoint):
                raise InvalidRequestError(
                    f"`{name}` was sent {times} times, but takes one value. Send one request for each."
                )


def _repeatable(endpoint: Callable[..., object]) -> set[str]:
    hints = get_type_hints(endpoint)
    for hint in list(hints.values()):
        hints |= {name: field.annotation for name, field in getattr(hint, "model_fields", {}).items()}
    return {
        name
        for name, hint in hints.items()
        if any(get_origin(each) in (list, tuple) for each in (hint, *get_args(hint)))
    }


OpenCatalogue = Annotated[Catalogue, Depends(_catalogue, scope="function")]
Asker = Annotated[Caller, Depends(_caller)]
PageWanted = Annotated[Paging, Depends(_paging)]
CollectionName = Annotated[str, Path(description="The collection.", examples=["tiles"])]
File = Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]
"""Swagger UI shows a file picker only for `format: binary`."""
MULTIPART = "multipart/form-data"


def optional_text(description: str) -> str:
    """A form field that Swagger UI leaves empty, where it would otherwise send the word "string"."""
    return Field("", description=description, examples=[""])


def _required_first(schema: dict[str, Any]) -> None:
    """Swagger UI lists fields in order, and inherited options would otherwise push the file to the end."""
    required = ["file", *schema.get("required", ())]
    schema["properties"] = dict(
        sorted(schema["properties"].items(), key=lambda item: item[0] not in required)
    )


class Options(BaseModel):
    """Form or query fields. An unknown one is refused; an empty one counts as left out."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, json_schema_extra=_required_first)

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        return {
            name: value
            for name, value in fields.items()
            if value not in ("", [""]) or name not in cls.model_fields
        }


class RegionOption(Options):
    """For routes that can work on part of a picture."""

    region: str = optional_text(
        "`x,y,width,height` in pixels of the upright picture, such as `100,50,400,300`."
    )

    def parsed_region(self) -> Region | None:
        """The region, if one was given."""
        return Region.parse(self.region) if self.region else None


class RankingOptions(Options):
    """For routes that rank materials."""

    text: str = Field(
        "",
        max_length=MAX_TEXT_CHARACTERS,
        examples=[""],
        description="Words: a name, a key, details, a colour or `#rrggbb`.",
    )
    k: int = Field(10, ge=1, le=MAX_RESULTS, description="How many materials.")
    descriptor: str = optional_text("One that the collection stores. Default: its first.")
    metric: str = optional_text("`l1`, `l0.2`, `fc3`, or the descriptor's own, which is the default.")
    filter: str = optional_text(
        'JSON, such as `{"kind": "tile", "finish": {"in": ["matt"]}, "price": {"lt": 30}}`.'
    )
    colour: float | None = Field(
        None, ge=0, le=1, examples=[""], description="0: this pattern in any colour. 1: in this colour."
    )
    group_by: str = optional_text(
        "A field, such as `range`. Only the best material with each value is listed."
    )
    exact: bool = Field(False, description="Scan every vector, however large the collection.")

    def search_options(self, caller: Caller) -> SearchOptions:
        """These options, as the catalogue takes them."""
        wanted = parse_object(self.filter, "filter") if self.filter else None
        return SearchOptions(
            self.k,
            self.descriptor or None,
            self.metric or None,
            wanted,
            self.colour,
            self.exact,
            self.group_by or None,
            caller.grant if caller.grant.public else None,
            tidy(self.text),
        )
