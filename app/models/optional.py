"""A network that is fetched only when someone turns it on."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from .. import heaps
from .published import Progress, Published

_Loaded = TypeVar("_Loaded")


class Download(Generic[_Loaded]):
    """Fetches, prepares and loads a network once, on a thread of its own, so that no request has to."""

    def __init__(
        self, source: Published, load: Callable[[Progress], _Loaded], is_cached: Callable[[], bool]
    ) -> None:
        self.source, self._load, self._is_cached = source, load, is_cached
        self.fetched = 0.0
        """The share of the weights that has arrived."""
        self._loading: Future[_Loaded] | None = None
        self._starting = threading.Lock()

    def is_at_hand(self) -> bool:
        """Whether it can be had without a download."""
        return self._is_cached() or bool(
            self._loading and self._loading.done() and not self._loading.exception()
        )

    def start(self, *, retry: bool = False) -> Future[_Loaded]:
        """Begin, unless that has been done. With `retry`, begin again after a failure."""
        with self._starting:
            if self._loading is None or (retry and self._loading.done() and self._loading.exception()):
                self._loading, self.fetched = Future(), 0
                threading.Thread(target=self._run, args=[self._loading], name="download", daemon=True).start()
            return self._loading

    def why_not_ready(self) -> str | None:
        """The reason, if it cannot be used now. This waits for the cache, but not for a download."""
        loading = self.start()
        if not loading.done() and not wait([loading], None if self._is_cached() else 0).done:
            return f"{self.source.repository} is still being fetched. Try again in a minute."
        return str(error) if (error := loading.exception()) else None

    def _run(self, loading: Future[_Loaded]) -> None:
        def note(share: float) -> None:
            self.fetched = max(self.fetched, min(share, 1))

        try:
            loading.set_result(self._load(note))
        except Exception as error:
            loading.set_exception(error)
        heaps.trim()
