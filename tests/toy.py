"""A toy in place of SigLIP, which needs no download and sees only a picture's mean colour."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from tests.pictures import GREEN, RED
from texturefind.features import all_descriptors, lookup
from texturefind.models import siglip
from texturefind.models.optional import Download


def toy_vector(colour):
    vector = np.resize(np.asarray(colour, np.float32) - 100, siglip.WIDTH)
    return vector / np.linalg.norm(vector)


@pytest.fixture
def toy(monkeypatch):
    """Its download stops halfway until `arrives` is set, and fails once for each of `faults`."""

    def load(progress):
        progress(0.5)
        load.arrives.wait()
        if load.faults:
            raise load.faults.pop()

    load.arrives, load.faults = threading.Event(), []
    row = replace(
        lookup("siglip"),
        download=Download(siglip.SOURCE, load, lambda: False),
        extract=lambda picture: toy_vector(picture.pixels.mean((0, 1))),
        encode_text=lambda text: toy_vector({"meadow": GREEN, "embers": RED}[text]),
    )
    monkeypatch.setitem(all_descriptors(), "siglip", row)
    yield load
    load.arrives.set()
