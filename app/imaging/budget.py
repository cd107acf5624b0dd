"""Limits on the size of one picture, and on the memory of all that are being decoded at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..errors import TooLargeError

MAX_PIXELS = 128_000_000
MAX_BYTES = 1_600_000_000
most_pixels = ContextVar("most_pixels", default=MAX_PIXELS)
"""A caller may lower the limit for the pictures that its own thread decodes."""

_room = threading.Condition()
_turn = threading.Lock()
_in_flight = 0


@contextmanager
def reserve(width: int, height: int, bytes_per_pixel: float) -> Iterator[None]:
    """Wait until the decodes in flight, this one included, need at most `MAX_BYTES` between them."""
    global _in_flight
    most = min(most_pixels.get(), MAX_BYTES / bytes_per_pixel)
    if width * height > most:
        raise TooLargeError(
            f"The picture is {width}×{height} px, over the limit of {most // 10**6:.0f} megapixels"
            + (". Send a smaller copy." if most == most_pixels.get() else " for its kind. Send it as a JPEG.")
        )
    needed = int(width * height * bytes_per_pixel)
    with _turn, _room:  # Taking turns keeps a stream of small pictures from starving a large one.
        _room.wait_for(lambda: _in_flight + needed <= MAX_BYTES)
        _in_flight += needed
    try:
        yield
    finally:
        with _room:
            _in_flight -= needed
            _room.notify_all()
