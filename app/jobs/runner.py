"""Threads that take tasks from the database and run them."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import select, update

from ..errors import StorageFullError, TexturefindError, UnavailableError
from ..storage import tables
from ..storage.database import Database
from ..storage.tables import tasks
from . import queue
from .workers import Workers

log = logging.getLogger(__name__)

_POLL_SECONDS = 1
_MAX_ATTEMPTS = 25
"""A task that has been taken this often without an end is probably what kills its workers."""
_NEXT = (
    select(tasks, tables.jobs.c.id, tables.jobs.c.kind, tables.jobs.c.collection_key)
    .join(tables.jobs)
    .order_by(tasks.c.job_key, tasks.c.key)
    .limit(1)
)


class _StoppingError(Exception):
    pass


class Runner:
    """Runs tasks by their kind's handler, on any number of threads that call `work`."""

    def __init__(
        self,
        database: Database,
        workers: Workers,
        handlers: Mapping[queue.Kind, Callable[[queue.Task, queue.Heartbeat], None]],
        lease_seconds: float,
    ) -> None:
        self._database, self._workers, self._handlers, self._lease = (
            database,
            workers,
            handlers,
            lease_seconds,
        )
        self._last_job = 0
        self.stopping = threading.Event()
        if database.is_sqlite:  # No other process can hold a lease.
            with database.write("tasks") as connection:
                connection.execute(update(tasks).where(tasks.c.leased_until > 0).values(leased_until=0))

    def work(self, new_tasks: threading.Event) -> None:
        """Run tasks until `stopping` is set. One that is unfinished then goes back into the queue."""
        while not self.stopping.is_set():
            try:
                if task := self._claim():
                    self._run(task)
                    continue
                if new_tasks.wait(_POLL_SECONDS) and not self.stopping.is_set():
                    new_tasks.clear()
            except TexturefindError as error:
                log.warning("Jobs are paused: %s", error)
                self.stopping.wait(_POLL_SECONDS)

    def _claim(self) -> queue.Task | None:
        free = _NEXT.where(tasks.c.leased_until < time.time())
        with self._database.read() as connection:
            if connection.execute(free).first() is None:
                return None
        with self._database.write("tasks") as connection:
            # Jobs take turns, so a small one never waits for a large one to end.
            following = connection.execute(free.where(tasks.c.job_key > self._last_job)).first()
            if (row := following or connection.execute(free).first()) is None:
                return None
            self._last_job = row.job_key
            until = time.time() + self._lease
            connection.execute(
                update(tasks)
                .where(tasks.c.key == row.key)
                .values(leased_until=until, attempts=row.attempts + 1)
            )
        return queue.Task(row.key, row.job_key, row.id, row.kind, row.collection_key, row.items, row.attempts)

    def _run(self, task: queue.Task) -> None:
        lease = self._lease
        renewed = time.time()

        @contextmanager
        def heartbeat() -> Iterator[None]:
            nonlocal renewed
            if self.stopping.is_set():
                raise _StoppingError
            if time.time() > renewed + lease / 3:
                renewed = time.time()
                self._update(task, leased_until=renewed + lease)
            with self._workers.spare_core():
                yield

        if task.attempts >= _MAX_ATTEMPTS:
            self._fail(task, "Workers keep stopping on the same pictures. Check the host's memory and logs.")
            return
        try:
            self._handlers[task.kind](task, heartbeat)
        except queue.TaskGoneError:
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

    def _update(self, task: queue.Task, **values: float) -> None:
        with self._database.write("tasks") as connection:
            connection.execute(update(tasks).where(tasks.c.key == task.key).values(values))

    def _fail(self, task: queue.Task, reason: str) -> None:
        with self._database.write(f"collection {task.collection_key}") as connection:
            queue.end(connection, task.job_key, "failed", reason)
