"""Hosts that are set up otherwise than a developer's."""

import os
import shutil
import subprocess
import sys
import uuid

import pytest
from sqlalchemy import create_engine, make_url

from tests.pictures import png
from tests.serving import eventually, free_port, run_command, serving
from texturefind.errors import UnavailableError


def test_windows_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr("texturefind.storage.database.sys", type("Windows", (), {"platform": "win32"}))
    with pytest.raises(UnavailableError, match="Windows"), serving(data_dir=tmp_path):
        pass


def test_a_key_can_be_added_before_the_first_start(tmp_path):
    status, key = run_command("keys", "add", "first", data_dir=tmp_path / "new")
    with serving(data_dir=tmp_path / "new") as api:
        assert (status, api.get("/collections").status_code) == (0, 401)
        assert api.get("/collections", headers={"Authorization": f"Bearer {key.strip()}"}).is_success


def test_descriptors_work_with_no_folder_to_write_to():
    script = "import numpy, texturefind; print(texturefind.describe(numpy.ones((64, 64)), 'lbp_grey').size)"
    bare = {"HOME": "/proc/nowhere", "XDG_CACHE_HOME": "", "TEXTUREFIND_CACHE_DIR": ""}
    assert subprocess.check_output([sys.executable, "-c", script], env=os.environ | bare) == b"512\n"


def test_a_wrong_bucket_is_refused_at_start_by_name(shared_stores):
    wrong = shared_stores | {"files_url": "s3://no-such-bucket/pictures"}
    with pytest.raises(UnavailableError, match="no-such-bucket"), serving(**wrong):
        pass


def test_a_user_who_may_not_create_tables_is_told_what_to_grant(postgres_url, tmp_path):
    url, user = make_url(postgres_url), f"user_{uuid.uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE ROLE {user} LOGIN")
    engine.dispose()
    with (
        pytest.raises(UnavailableError, match=f'CREATE ON SCHEMA public TO "{user}"'),
        serving(data_dir=tmp_path, database_url=url.set(username=user).render_as_string()),
    ):
        pass


def test_behind_a_transaction_pooler(postgres_url, tmp_path):
    url, port = make_url(postgres_url), free_port()
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(
        "needs pgbouncer"
    )
    (tmp_path / "pooler.ini").write_text(
        f"[databases]\n* = host={url.host} port={url.port} user={url.username}\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        "pool_mode = transaction\nserver_round_robin = 1\n"
    )
    as_user = ["-u", "nobody"] * (os.geteuid() == 0)
    with subprocess.Popen([program, "-q", *as_user, tmp_path / "pooler.ini"]) as pooler:
        try:
            pooled = url.set(port=port).render_as_string()
            eventually(lambda: run_command("keys", "list", database_url=pooled, data_dir=tmp_path)[0] == 0)
            with serving(data_dir=tmp_path, database_url=pooled) as api:
                api.fill(api.create("c"), 12)
                assert [api.ranked("c", png(n))[0] for n in range(12)] == [f"m{n}" for n in range(12)]
        finally:
            pooler.kill()
