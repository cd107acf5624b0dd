"""Threads that take tasks from the database and run them."""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import select, update

from app.catalogue import collections, filling, jobs
from app.catalogue.access import editing
from app.catalogue.core import Catalogue
from app.catalogue.store import tables
from app.catalogue.store.tables import tasks
from app.catalogue.transfer.imports import Importer
from app.errors import NotFoundError, StorageFullError, TexturefindError, UnavailableError

log = logging.getLogger(__name__)

_POLL_SECONDS = 1
_TIDY_SECONDS = 60
_RESUME_SECONDS = 600
_LONGEST_PROBE_SECONDS = 16
_MOST_ATTEMPTS = 25
"""A task that has been taken this often without an end is probably what kills its workers."""
_NEXT = (
    select(tasks, tables.jobs.c.id, tables.jobs.c.kind, tables.jobs.c.collection_key)
    .join(tables.jobs)
    .order_by(tasks.c.job_key, tasks.c.key)
    .limit(1)
)


class _StoppingError(Exception):
    pass


@contextmanager
def running_jobs(catalogue: Catalogue) -> Iterator[None]:
    """Run jobs and sweep loose files in the background. On exit, unfinished tasks are handed back."""
    if catalogue.database.is_sqlite:  # No other process can hold a lease.
        with catalogue.database.write("tasks") as connection:
            connection.execute(update(tasks).where(tasks.c.leased_until > 0).values(leased_until=0))
    runner = _Runner(catalogue)
    count = catalogue.settings.threads if catalogue.settings.run_jobs else 0
    threads = [threading.Thread(target=runner.work, name=f"job-{number}") for number in range(count)]
    threads += [threading.Thread(target=chore, name=chore.__name__) for chore in (runner.sweep, runner.watch)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        runner.stopping.set()
        catalogue.new_tasks.set()
        for thread in threads:
            thread.join()


class _Runner:
    def __init__(self, catalogue: Catalogue) -> None:
        self.stopping = threading.Event()
        self._catalogue = catalogue
        self._importer = Importer(catalogue)
        self._last_job = 0

    def sweep(self) -> None:
        """Clear away deleted collections and files that nothing owns. The pause lets other writers in."""
        while not self.stopping.wait(
            0.02 if self._try(collections.purge) | self._catalogue.sweep() else _POLL_SECONDS
        ):
            pass

    def watch(self) -> None:
        """Look for lost files that are back, fills that stopped, and indexes that are no longer used."""
        pause = next_probe = 1
        for second in itertools.count(1):
            if self.stopping.wait(1):
                return
            if second >= next_probe:
                pause = min(2 * pause, _LONGEST_PROBE_SECONDS) if self._try(filling.retry_recovered) else 2
                next_probe = second + pause
            if second % _TIDY_SECONDS == 0:
                self._try(Catalogue.drop_unused_indexes)
            if second % _RESUME_SECONDS == 0:
                self._try(filling.resume_all)

    def _try(self, chore: Callable[[Catalogue], bool | None]) -> bool:
        try:
            return bool(chore(self._catalogue))
        except TexturefindError as error:
            log.warning("Background work is put off: %s", error)
            return False

    def work(self) -> None:
        while not self.stopping.is_set():
            try:
                if task := self._claim():
                    self._run(task)
                    continue
                self._importer.rest()
                if self._catalogue.new_tasks.wait(_POLL_SECONDS) and not self.stopping.is_set():
                    self._catalogue.new_tasks.clear()
            except TexturefindError as error:
                log.warning("Jobs are paused: %s", error)
                self.stopping.wait(_POLL_SECONDS)

    def _claim(self) -> jobs.Task | None:
        free = _NEXT.where(tasks.c.leased_until < time.time())
        with self._catalogue.database.read() as connection:
            if connection.execute(free).first() is None:
                return None
        with self._catalogue.database.write("tasks") as connection:
            # Jobs take turns, so a small one never waits for a large one to end.
            following = connection.execute(free.where(tasks.c.job_key > self._last_job)).first()
            if (row := following or connection.execute(free).first()) is None:
                return None
            self._last_job = row.job_key
            until = time.time() + self._catalogue.settings.lease_seconds
            connection.execute(
                update(tasks)
                .where(tasks.c.key == row.key)
                .values(leased_until=until, attempts=row.attempts + 1)
            )
        return jobs.Task(row.key, row.job_key, row.id, row.kind, row.collection_key, row.items, row.attempts)

    def _run(self, task: jobs.Task) -> None:
        lease = self._catalogue.settings.lease_seconds
        renewed = time.time()

        @contextmanager
        def turn() -> Iterator[None]:
            nonlocal renewed
            if self.stopping.is_set():
                raise _StoppingError
            if time.time() > renewed + lease / 3:
                renewed = time.time()
                self._update(task, leased_until=renewed + lease)
            with self._catalogue.workers.spare_core():
                yield

        if task.attempts >= _MOST_ATTEMPTS:
            self._fail(task, "Workers keep stopping on the same pictures. Check the host's memory and logs.")
            return
        try:
            if task.kind == "fill":
                filling.run_task(self._catalogue, task, turn)
            else:
                self._importer.run_task(task, turn)
        except jobs.TaskGoneError:
            pass
        except (_StoppingError, UnavailableError) as error:
            if (
                isinstance(error, StorageFullError) and task.kind == "import"
            ):  # Its ZIP may be what fills the disk.
                self._fail(task, str(error))
                return
            self._update(task, leased_until=0, attempts=task.attempts)
            if isinstance(error, UnavailableError):
                raise
        except TexturefindError as error:
            self._fail(task, str(error))
        except Exception:
            log.exception("Job %s failed", task.job_id)
            self._fail(task, "An internal error stopped the job. The server's log has the details.")

    def _update(self, task: jobs.Task, **values: float) -> None:
        with self._catalogue.database.write("tasks") as connection:
            connection.execute(update(tasks).where(tasks.c.key == task.key).values(values))

    def _fail(self, task: jobs.Task, reason: str) -> None:
        with suppress(NotFoundError), editing(self._catalogue, task.collection_key) as connection:
            jobs.end(connection, task.job_key, "failed", reason)
