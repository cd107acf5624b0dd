import pytest

from tests.scenes import MATERIALS, jpeg, swatch


@pytest.fixture(scope="session")
def swatches(api):
    """A collection with the network, and a swatch of each of `MATERIALS`. Tests leave it as it is."""
    name = api.create("swatches", ["robust", "classic", "car2d_kl"])
    for number, material in enumerate(MATERIALS):
        api.add(name, jpeg(swatch(material)), material, metadata={"number": number})
    return name
