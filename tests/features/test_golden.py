"""A descriptor whose values change must get a new version, or stored vectors would meet different ones.

After raising a version, `python -m tests.features.test_golden` records it. It never replaces a record.
"""

from pathlib import Path

import numpy as np
import pytest

from tests.pictures import texture
from texturefind.features.picture import Picture
from texturefind.features.registry import BUILT_IN

GOLDEN = Path(__file__).with_name("golden.npz")
ROWS = {
    f"{row.name}@{row.version}{row.fingerprint() and '-' + row.fingerprint()}": row
    for latest in BUILT_IN.values()
    for row in (latest, latest.previous)
    if row
}


def vector(row):
    return row.describe(Picture(texture(7, size=(310, 250))))


@pytest.mark.parametrize(
    "key", [pytest.param(key, marks=[pytest.mark.slow] * bool(row.download)) for key, row in ROWS.items()]
)
def test_a_version_keeps_its_values(key):
    with np.load(GOLDEN) as recorded:
        expected = recorded[key]
    # Processors with and without VNNI run the 8-bit network differently.
    tolerance = 0.1 if ROWS[key].uses_network or ROWS[key].download else 1e-3
    assert np.linalg.norm(vector(ROWS[key]) - expected) <= tolerance * np.linalg.norm(expected)


if __name__ == "__main__":
    np.savez_compressed(GOLDEN, **{key: vector(row) for key, row in ROWS.items()} | dict(np.load(GOLDEN)))
