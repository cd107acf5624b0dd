"""Everything between a process's start and its first request."""

import logging
import multiprocessing
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from threadpoolctl import threadpool_limits

from .. import boundaries, features, heaps
from ..catalogue.core import Catalogue, open_catalogue
from ..catalogue.upgrades import await_stand_ins, bring_up_to_date
from ..errors import TexturefindError
from ..features import palette, thesis
from ..index.local import backend as local
from ..models import fit_files
from ..settings import Settings
from ..surfaces import shapes
from .background import running_jobs

log = logging.getLogger(__name__)


def prepare(descriptors: Iterable[str]) -> None:
    """Compile or load every kernel that a request can reach, and the weights of these descriptors."""
    _prepare_thesis()
    _prepare_the_rest(descriptors)


def _prepare_thesis() -> None:
    features.warm_up(row.name for row in thesis.DESCRIPTORS)


def _prepare_the_rest(descriptors: Iterable[str]) -> None:
    if fitted := [name for name in descriptors if features.lookup(name) not in thesis.DESCRIPTORS]:
        features.warm_up(fitted)
        for part in ("confidence", "poses", "surfaces"):
            fit_files.in_use(part)
    boundaries.warm_up()
    local.warm_up()
    shapes.warm_up()
    palette.warm_up()


def fill_caches_aside(settings: Settings) -> None:
    """`prepare` in two processes that then end, since the compiler would keep 250 MB for good.

    Call it before any thread starts. Whatever fails there fails again here, where it is reported.
    """

    def the_rest() -> None:
        with suppress(TexturefindError):
            _prepare_the_rest(settings.descriptors)

    log.info("Loading descriptors. The first start also compiles them.")
    if sys.platform == "linux":  # Elsewhere, forking is not safe.
        fork = multiprocessing.get_context("fork")
        children = [fork.Process(target=part, daemon=True) for part in (_prepare_thesis, the_rest)]
        for child in children:
            child.start()
        for child in children:
            child.join()


@contextmanager
def running_catalogue(settings: Settings) -> Iterator[Catalogue]:
    """Open the catalogue, load its descriptors, and run its jobs."""
    _tune_process(settings.threads)
    with open_catalogue(settings) as catalogue:
        prepare(settings.descriptors)
        bring_up_to_date(catalogue)
        with running_jobs(catalogue):
            await_stand_ins(catalogue)
            yield catalogue


def _tune_process(threads: int) -> None:
    threadpool_limits(1)  # The cores are shared out by picture, so native pools would only compete.
    sys.setswitchinterval(0.001)  # A request takes the GIL dozens of times, and must not wait 5 ms for each.
    heaps.limit(threads)
