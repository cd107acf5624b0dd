"""Everything between a process's start and its first request."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from app.catalogue.collections import bring_up_to_date
from app.catalogue.core import Catalogue, open_catalogue
from app.catalogue.runner import running_jobs
from app.features import thesis, warm_up
from app.settings import Settings

log = logging.getLogger(__name__)


@contextmanager
def running_catalogue(settings: Settings) -> Iterator[Catalogue]:
    """Open the catalogue, load its descriptors, and run its jobs."""
    threadpool_limits(1)  # The cores are shared out by picture, so native pools would only compete.
    sys.setswitchinterval(0.001)  # A request takes the GIL dozens of times, and must not wait 5 ms for each.
    with open_catalogue(settings) as catalogue:
        log.info("Loading descriptors. The first start also compiles them.")
        warm_up(row.name for row in thesis.DESCRIPTORS)  # A request may name any, and they need no weights.
        bring_up_to_date(catalogue)
        with running_jobs(catalogue):
            yield catalogue
