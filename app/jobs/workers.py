"""Share the cores between requests and background jobs."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Workers:
    """A bounded pool for the pixel work of searches.

    Uploads and jobs get the cores that it leaves, and always one.
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads, "pixels")
        self._changed = threading.Condition()
        self._turn = threading.Lock()
        self._for_requests = 0
        self._for_jobs = 0

    def run(
        self,
        work: Callable[_Parameters, _Result],
        *arguments: _Parameters.args,
        **options: _Parameters.kwargs,
    ) -> _Result:
        """Call `work` in the pool, and wait for it. Never call this from inside the pool."""
        with self._requesting(1):
            return self._pool.submit(work, *arguments, **options).result()

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
        """`run` for each item, side by side."""
        items = list(items)
        with self._requesting(len(items)):
            return list(self._pool.map(work, items))

    @contextmanager
    def spare_core(self) -> Iterator[None]:
        """Wait until work that no search should queue behind may use a core."""
        with self._turn, self._changed:  # Or a job could take its core back before a waiting upload woke.
            self._changed.wait_for(lambda: self._for_jobs < max(1, self._threads - self._for_requests))
            self._for_jobs += 1
        try:
            yield
        finally:
            with self._changed:
                self._for_jobs -= 1
                self._changed.notify_all()

    @contextmanager
    def _requesting(self, cores: int) -> Iterator[None]:
        with self._changed:
            self._for_requests += cores
        try:
            yield
        finally:
            with self._changed:
                self._for_requests -= cores
                self._changed.notify_all()

    def close(self) -> None:
        """Finish what was begun."""
        self._pool.shutdown()


class OwnThread(Workers):
    """The same cores, for a request that must not queue for the pool or keep others waiting for it."""

    def __init__(self, shared: Workers) -> None:
        self._shared = shared

    def run(
        self,
        work: Callable[_Parameters, _Result],
        *arguments: _Parameters.args,
        **options: _Parameters.kwargs,
    ) -> _Result:
        """Call `work` here."""
        with self._shared._requesting(1):
            return work(*arguments, **options)

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
        """`run` for each item, one after the other."""
        return [self.run(work, item) for item in items]

    @contextmanager
    def spare_core(self) -> Iterator[None]:
        """The request has its core already."""
        with self._shared._requesting(1):
            yield
