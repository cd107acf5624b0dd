"""Limit how often each of many clients may ask."""

import math
import time
from collections.abc import Hashable

from cachetools import LRUCache

from ..errors import RateLimitedError

_MINUTE = 60
_CLIENTS = 100_000


class Rates:
    """A token bucket for each client, which holds one minute's allowance. Use it from one thread."""

    def __init__(self, per_minute: float) -> None:
        self._interval = _MINUTE / per_minute
        self._full_at: LRUCache[Hashable, float] = LRUCache(_CLIENTS)

    def take(self, client: Hashable) -> None:
        """Count a request, or refuse it with the time until one is allowed."""
        now = time.monotonic()
        full_at = max(self._full_at.get(client, now), now) + self._interval
        if (wait := full_at - now - _MINUTE) > 1e-6:
            raise RateLimitedError(math.ceil(wait))
        self._full_at[client] = full_at
