"""Remember what was worked out from a collection's metadata, until that changes."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached

from ..storage.tables import Record

_Answer = TypeVar("_Answer")
_REMEMBERED = 32


class Answers:
    """The latest answers. Threads that ask the same question at once wait for one of them to work it out."""

    def __init__(self, size: int = _REMEMBERED) -> None:
        @cached(LRUCache(size), key=lambda question, _: question, condition=threading.Condition())
        def answer(_: Hashable, work: Callable[[], Any]) -> Any:
            return work()

        self._answer = answer

    def get(self, collection: Record, question: Hashable, work: Callable[[], _Answer]) -> _Answer:
        """What `work` gives, or gave for this question at this revision of the collection's metadata."""
        return cast("_Answer", self._answer((collection.key, collection.metadata_revision, question), work))
