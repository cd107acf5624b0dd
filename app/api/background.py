"""The threads that work beside a server's requests: jobs, sweeping, and looking after backfills."""

import itertools
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ..catalogue import backfill, collections
from ..catalogue.core import Catalogue
from ..errors import TexturefindError
from ..history import expiry
from ..jobs.runner import Runner
from ..transfer import applying, imports, receiving

log = logging.getLogger(__name__)

_TIDY_SECONDS = 60
_RESUME_SECONDS = 600
_LONGEST_PROBE_SECONDS = 16
_NICENESS = 5


@contextmanager
def running_jobs(catalogue: Catalogue) -> Iterator[None]:
    """Work in the background until the exit, when unfinished tasks are handed back."""
    settings = catalogue.settings
    runner = Runner(
        catalogue.database,
        catalogue.workers,
        {"fill": partial(backfill.run_task, catalogue), "import": partial(applying.run_task, catalogue)},
        settings.lease_seconds,
    )
    loops = [partial(runner.work, catalogue.new_tasks)] * settings.threads * settings.run_jobs
    loops += [partial(loop, catalogue, runner.stopping) for loop in (_sweep, _watch)]
    threads = [threading.Thread(target=_yielding, args=[loop], name=loop.func.__name__) for loop in loops]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        runner.stopping.set()
        catalogue.new_tasks.set()
        for thread in threads:
            thread.join()


def _yielding(loop: Callable[[], None]) -> None:
    """Give way to searches on a shared core. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        os.nice(_NICENESS)
    loop()


def _sweep(catalogue: Catalogue, stopping: threading.Event) -> None:
    """Clear away deleted collections, and files that nothing owns. The pause lets other writers in."""
    while not stopping.wait(0.02 if _attempt(collections.purge, catalogue) | catalogue.sweep() else 1):
        pass


def _watch(catalogue: Catalogue, stopping: threading.Event) -> None:
    """Look for lost files that are back, backfills that stopped, and whatever is no longer needed."""
    pause = next_probe = 1
    for second in itertools.count(1):
        if stopping.wait(1):
            return
        if second >= next_probe:
            pause = (
                min(2 * pause, _LONGEST_PROBE_SECONDS) if _attempt(backfill.retry_recovered, catalogue) else 2
            )
            next_probe = second + pause
        if second % _TIDY_SECONDS == 0:
            _attempt(Catalogue.drop_unused_indexes, catalogue)
            _attempt(imports.expire, catalogue)
            _attempt(expiry.expire, catalogue)
            receiving.forget_directories()
        if second % _RESUME_SECONDS == 0:
            _attempt(backfill.resume_all, catalogue)


def _attempt(chore: Callable[[Catalogue], bool | None], catalogue: Catalogue) -> bool:
    try:
        return bool(chore(catalogue))
    except TexturefindError as error:
        log.warning("Background work is put off: %s", error)
        return False
