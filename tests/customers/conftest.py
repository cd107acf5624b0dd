"""A locked service with two collections, whose private values all have SECRET in them."""

import pytest

from tests.conftest import BACK_ENDS, new_stores
from tests.customers.shop import OWNER, stock
from tests.serving import serving


@pytest.fixture(scope="module", params=BACK_ENDS)
def owner(request, tmp_path_factory):
    with (
        new_stores(request.param, tmp_path_factory.mktemp("data")) as stores,
        serving(
            api_key=OWNER, descriptors=["classic"], customer_rate=10**6, public_rate=10**6, **stores
        ) as api,
    ):
        yield stock(api)
