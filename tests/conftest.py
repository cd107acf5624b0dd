"""Fixtures. API tests run on SQLite with a folder and, under `.ci/services`, on PostgreSQL with S3."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager

import pytest
from sqlalchemy import create_engine, make_url

from tests.serving import is_own_setting, serving
from tests.toy import toy as toy

BACK_ENDS = ["sqlite", "postgres"]

for _name in filter(is_own_setting, list(os.environ)):
    del os.environ[_name]


def _service(variable):
    return os.environ.get(variable) or pytest.skip("needs PostgreSQL and S3; see docs/architecture.md#tests")


@contextmanager
def _new_database():
    server, name = make_url(_service("TEXTUREFIND_TEST_POSTGRES")), f"test_{uuid.uuid4().hex}"
    engine = create_engine(
        server.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", pool_pre_ping=True
    )
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    try:
        yield server.set(database=name).render_as_string(hide_password=False)
    finally:
        with engine.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
        engine.dispose()


@contextmanager
def new_stores(back_end, folder):
    if back_end == "sqlite":
        yield {"data_dir": folder}
        return
    files_url = f"{_service('TEXTUREFIND_TEST_S3')}/{uuid.uuid4().hex}"
    with _new_database() as url:
        yield {"data_dir": folder, "database_url": url, "files_url": files_url}


@pytest.fixture
def postgres_url():
    """An empty database."""
    with _new_database() as url:
        yield url


@pytest.fixture
def shared_stores(tmp_path):
    """Settings for an empty PostgreSQL database and S3 prefix."""
    with new_stores("postgres", tmp_path / "data") as settings:
        yield settings


@pytest.fixture(params=BACK_ENDS)
def stores(request, tmp_path):
    """Settings for empty stores, for a test that starts its own servers."""
    with new_stores(request.param, tmp_path / "data") as settings:
        yield settings


@pytest.fixture(scope="session", params=BACK_ENDS)
def api(request, tmp_path_factory):
    """A keyless server that tests share. Its default descriptors are `QUICK`."""
    with (
        new_stores(request.param, tmp_path_factory.mktemp("data")) as settings,
        serving(**settings) as client,
    ):
        yield client


@pytest.fixture
def collection(api):
    """The name of an empty collection on `api`."""
    return api.create(f"c{uuid.uuid4().hex[:10]}")


@pytest.fixture
def small_disk(tmp_path):
    """A folder with room for 8 MB."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small tmpfs")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)
