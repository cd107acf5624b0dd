"""Plans and jobs."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from ..errors import TexturefindError

JobState = Literal["queued", "running", "done", "failed", "cancelled"]
Layout = Literal["folders", "sheet", "shopify", "woocommerce", "export", "manifest", "undo"]
Use = Literal[
    "name",
    "key",
    "picture",
    "field",
    "list",
    "ignore",
    "region",
    "role",
    "mark",
    "variant picture",
    "option",
    "published",
    "parent",
    "position",
]
"""What a sheet's column is for. The last five occur only in shops' exports."""


class Failure(BaseModel):
    """A file that a job could not use."""

    file: str
    code: str = Field(examples=["not_a_picture"])
    detail: str

    @classmethod
    def of(cls, file: str, error: TexturefindError) -> Self:
        """Report an error as this file's."""
        return cls(file=file, code=error.code, detail=str(error))


class Summary(BaseModel):
    """How many materials an import adds, renames, changes and removes.

    One may be both renamed and changed.
    """

    added: int = 0
    renamed: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    pictures_added: int = 0
    pictures_moved: int = 0
    pictures_removed: int = 0


class Column(BaseModel):
    """A column of a sheet, and what it was taken for."""

    heading: str
    use: Use
    field: str | None = Field(description="The metadata field that it fills, if any.")
    example: str


class Change(BaseModel):
    """What an import does to one material."""

    material: str
    action: Literal["add", "rename", "change", "remove"]
    was: str | None = Field(None, description="Its name until now, if that changes.")
    key: str | None = Field(None, description="Its new key, if that changes.")
    fields: dict[str, tuple[Any, Any]] = Field({}, description="Each changed field's old and new value.")
    pictures_added: list[str] = []
    pictures_moved: list[str] = Field([], description="Those that it takes over from another material.")
    pictures_removed: list[str] = []
    image_id: str | None = Field(None, description="A stored image that shows it.")
    place: int | None = Field(
        None, description="A file of the ZIP that shows it, for the plan's `thumbnail`."
    )


class Plan(BaseModel):
    """What an import would do. Nothing changes until it is started."""

    id: str
    layout: Layout = Field(description="What the source was taken for.")
    columns: list[Column]
    summary: Summary
    changes: list[Change] = Field(description="Removals first, and no more than `shown`.")
    failures: list[Failure]
    warnings: list[Failure]
    refusal: str | None = Field(description="Why it cannot be started as it is.")
    too_many_removals: bool = Field(description="Whether that is the reason. `allow_removals` then lifts it.")
    may_be_one_material: bool = Field(
        description="Whether it is only loose pictures, which `material` would join."
    )
    downloads: list[str] = Field(description="URLs whose digests the `listing` should give.")
    missing: list[str] = Field(description="Digests of the pictures to send before it is started.")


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
    warnings: list[Failure] = Field(description="What was skipped, or may not be as it was meant.")
    summary: Summary | None = Field(description="What an import was planned to do.")
    error: str | None = Field(description="Why the whole job failed.")
    created: datetime

    @property
    def finished(self) -> bool:
        """Whether the job has ended, in any way."""
        return self.state not in ("queued", "running")
