import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.pictures import png, zipped
from tests.serving import eventually, refusal, run_command, serving, unlinked
from texturefind.access import keys
from texturefind.catalogue.checks import check
from texturefind.errors import ConflictError, DamagedError
from texturefind.settings import Settings
from texturefind.storage import backups
from texturefind.storage.files import original_name
from texturefind.storage.moving import move


def test_a_backup_made_while_images_are_deleted_restores_whole(tmp_path, monkeypatch):
    with serving(data_dir=tmp_path / "live") as api:
        images, before, copy_files = (
            api.fill(api.create("c"), 5),
            unlinked(api.search("c", png(2, 1))),
            backups.copy_files,
        )

        def delete_then_copy(*given):
            assert api.delete("/collections/c/materials/m2").status_code == 204
            return copy_files(*given)

        with monkeypatch.context() as patch:
            patch.setattr(backups, "copy_files", delete_then_copy)
            backups.back_up(api.settings, tmp_path / "backup")
        eventually(lambda: original_name(images[2]["sha256"]) not in set(api.catalogue.files.names()))
        with pytest.raises(ConflictError, match="not empty"):
            backups.restore(tmp_path / "backup", api.settings)
    backups.restore(tmp_path / "backup", Settings(data_dir=tmp_path / "restored"))
    with serving(data_dir=tmp_path / "restored") as api:
        assert unlinked(api.search("c", png(2, 1))) == before
        assert api.get(f"/collections/c/images/{images[2]['id']}/file").content == png(2)


def test_check_names_each_fault(stores):
    with serving(**stores) as api:
        images = api.fill(api.create("c"), 3)
        assert check(api.settings) == []
        api.catalogue.files.write(original_name(images[0]["sha256"]), b"rot")
        api.catalogue.files.delete([original_name(images[1]["sha256"])])
        api.catalogue.files.write("originals/00/stray", b"x")
        with api.catalogue.database.write("test") as connection:
            connection.exec_driver_sql("DELETE FROM vectors WHERE sequence = 3")
        faults = check(api.settings)
    for cause in ("is damaged", "is missing", "Nothing refers", "car2d_kl vectors", "lbp_rgb vectors"):
        assert sum(cause in fault for fault in faults) == 1
    assert len(faults) == 5


def test_a_backup_with_a_damaged_database_is_not_restored(tmp_path):
    with serving(data_dir=tmp_path / "live") as api:
        api.add(api.create("c"), png(1), "Oak 12")
    backups.back_up(api.settings, tmp_path / "backup")
    database = tmp_path / "backup/catalogue.sqlite3"
    for content in (database.read_bytes().replace(b"Oak 12", b"Oak 13"), b"rot" * 5000):
        database.write_bytes(content)
        assert "damaged" in check(Settings(data_dir=tmp_path / "backup"))[0]
        with pytest.raises(DamagedError, match="database"):
            backups.restore(tmp_path / "backup", Settings(data_dir=tmp_path / "new"))
    assert not (tmp_path / "new").exists()


def test_moving_to_postgres_keeps_everything_and_describes_nothing_again(shared_stores):
    with serving(data_dir=shared_stores["data_dir"], run_jobs=False) as api:
        images = api.fill(api.create("c"), 6)
        api.add("c", png(1), "m1", metadata={"price": 3})
        api.delete("/collections/c/materials/m5")
        job = api.start_import(api.create("later"), zipped({"m9.png": png(9)})).json()
        api.headers["Authorization"] = key = (
            f"Bearer {keys.add_key(api.catalogue.database, name='k', can_write=True)}"
        )
        before = [unlinked(api.search("c", png(2, 1), filter=wanted)) for wanted in ({}, {"price": 3})]
        with pytest.raises(ConflictError, match="Stop it"):
            move(Settings(**shared_stores))
    with closing(sqlite3.connect(shared_stores["data_dir"] / "catalogue.sqlite3")) as database:
        vectors = database.execute("SELECT data FROM vectors ORDER BY image_key, space_key").fetchall()
    move(Settings(**shared_stores))
    with pytest.raises(ConflictError, match="already holds"):
        move(Settings(**shared_stores))
    shutil.rmtree(shared_stores["data_dir"])

    with serving(**shared_stores) as api:
        api.headers["Authorization"] = key
        assert [
            unlinked(api.search("c", png(2, 1), filter=wanted)) for wanted in ({}, {"price": 3})
        ] == before
        assert api.get(f"/collections/c/images/{images[0]['id']}/file").content == png(0)
        assert (api.items("/collections/c/jobs"), api.finish(job)["added"]) == ([], 1)
        api.add("c", png(7), "m7")
        with api.catalogue.database.read() as connection:
            moved = connection.exec_driver_sql("SELECT data FROM vectors ORDER BY image_key, space_key").all()
        assert moved[: len(vectors)] == vectors
        assert check(api.settings) == []


@pytest.mark.parametrize("free", [0, 30_000, 100_000])
def test_a_full_disk_gives_a_clear_error_and_leaves_the_store_sound(small_disk, free):
    with serving(data_dir=small_disk / "data") as api:
        api.fill(api.create("c"), 2)
        (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - free))
        assert refusal(api.upload("c", png(2), "m2")) == (503, "storage_full")
        assert api.ranked("c", png(1, 1)) == ["m1", "m0"]
        (small_disk / "ballast").unlink()
        assert api.upload("c", png(2), "m2").status_code == 201
        assert check(api.settings) == []


def test_read_only_lock_files_stop_no_backup(tmp_path):
    with serving(data_dir=tmp_path / "data") as api:
        api.fill(api.create("c"), 1)
    for name in ("deletion.lock", "server.lock"):
        (tmp_path / "data" / name).touch()
        (tmp_path / "data" / name).chmod(0o444)
    status, output = run_command("backup", tmp_path / "copy", data_dir=tmp_path / "data")
    assert status == 0, output
