"""Limits on the size of one picture, and of all that are being decoded at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from app.errors import TooLargeError

MOST_PIXELS = 128_000_000

_room = threading.Condition()
_turn = threading.Lock()
_in_flight = 0


@contextmanager
def reserve(width: int, height: int, weight: int = 1) -> Iterator[None]:
    """Wait until the pictures in flight, this one included, have at most `MOST_PIXELS` between them.

    `weight` is how many ordinary pixels' memory each of this picture's takes.
    """
    global _in_flight
    if width * height > MOST_PIXELS:
        raise TooLargeError(
            f"The picture is {width}×{height} px, over the limit of {MOST_PIXELS // 10**6} megapixels. "
            "Send a smaller copy."
        )
    pixels = min(width * height * weight, MOST_PIXELS)
    with _turn, _room:  # Taking turns keeps a stream of small pictures from starving a large one.
        _room.wait_for(lambda: _in_flight + pixels <= MOST_PIXELS)
        _in_flight += pixels
    try:
        yield
    finally:
        with _room:
            _in_flight -= pixels
            _room.notify_all()
