"""A step changes one material, in one transaction. An import is a list of steps, and so is its undoing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from ..schemas import Metadata
from .products import Picture

PICTURES_A_STEP = 16


@dataclass(slots=True)
class Step:
    """Stored as JSON in `tasks.items` and `undo_steps`. Steps may be taken in any order."""

    material: int | None = None
    """The material's key. With none, it is the material called `name`, which is made if need be."""
    name: str = ""
    """Its name from now on. Empty leaves it."""
    displaces: int | None = None
    """For a new material: another that has its name so far, and must give way."""
    shop_key: str | None = None
    """None leaves it, and empty removes it."""
    metadata: Metadata = field(default_factory=dict)
    unset: list[str] = field(default_factory=list)
    add: list[Picture] = field(default_factory=list)
    relabel: dict[str, Picture] = field(default_factory=dict)
    """Images that stay, by id, with their new source, filename and position."""
    drop: list[str] = field(default_factory=list)
    remove: bool = False

    @property
    def is_visible(self) -> bool:
        """Whether it does more than note where pictures come from."""
        return bool(
            self.name
            or self.shop_key is not None
            or self.metadata
            or self.unset
            or self.add
            or self.drop
            or self.remove
        )

    @property
    def files(self) -> int:
        """How much it counts in a job's progress."""
        return max(1, len(self.add))

    def split(self) -> Iterator["Step"]:
        """Steps with few enough pictures for one task.

        Images go only in the last, once it has added its own.
        """
        starts = range(0, self.files, PICTURES_A_STEP)
        for start in starts[:-1]:
            yield replace(self, add=self.add[start : start + PICTURES_A_STEP], relabel={}, drop=[])
        yield replace(self, add=self.add[starts[-1] :])

    def to_json(self) -> dict[str, Any]:
        """Without what is left at its default."""
        return dict(_STEP.dump_python(self, mode="json", exclude_defaults=True))

    @staticmethod
    def from_json(stored: object) -> "Step":
        """The inverse of `to_json`."""
        return _STEP.validate_python(stored)


_STEP = TypeAdapter(Step)
