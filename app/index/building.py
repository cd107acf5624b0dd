"""The one background thread on which an index back end builds things."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, ThreadPoolExecutor

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 30


class Builder:
    """Runs jobs in turn. A job that is already waiting or running, or has just failed, is not added."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "index")
        self._changed = threading.Condition()
        self._pending: set[Hashable] = set()
        self._paused_until: dict[Hashable, float] = {}
        self._closed = False

    def ask(self, name: Hashable, job: Callable[[], object]) -> None:
        """Have `job` run, without waiting for it. It may raise `CancelledError` to stop quietly."""
        with self._changed:
            if self._closed or name in self._pending or time.monotonic() < self._paused_until.get(name, 0):
                return
            self._paused_until.pop(name, None)
            self._pending.add(name)
            self._pool.submit(self._run, name, job)

    def wait(self) -> None:
        """Return when no job is left."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or not self._pending)

    def close(self) -> None:
        """Drop the jobs that wait, and let the running one end."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._pool.shutdown(cancel_futures=True)

    def _run(self, name: Hashable, job: Callable[[], object]) -> None:
        try:
            job()
        except CancelledError:
            pass
        except Exception:
            log.exception("Work on an index failed. Searches go on without it, and it will be tried again.")
            self._paused_until[name] = time.monotonic() + _PAUSE_SECONDS
        finally:
            with self._changed:
                self._pending.remove(name)
                self._changed.notify_all()
