"""How the page's files are served. These need no browser."""

import pytest

from tests.serving import refusal, serving


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with serving(data_dir=tmp_path_factory.mktemp("data"), api_key="sesame") as client:
        yield client


def test_the_page_needs_no_key_and_allows_only_its_own_scripts(locked):
    policy = locked.get("/").raise_for_status().headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "require-trusted-types-for 'script'"} <= set(policy)


def test_a_browser_checks_its_copy_at_every_load(locked):
    first = locked.get("/static/js/main.js").raise_for_status()
    assert first.headers["cache-control"] == "no-cache"
    copy = {"If-None-Match": first.headers["etag"]}
    assert locked.get("/static/js/main.js", headers=copy).status_code == 304
    assert locked.get("/static/js/api.js", headers=copy).status_code == 200


@pytest.mark.parametrize("name", ["js", "missing.js", "%2E%2E/evaluation/report.html", "%00"])
def test_no_other_file_is_served(locked, name):
    assert refusal(locked.get(f"/static/{name}")) == (404, "not_found")
