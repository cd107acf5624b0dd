"""Damage one random file, see that nothing is silently wrong, and recover; again and again.

python -m tests.operation.fault_rounds FOLDER ROUNDS
"""

import io
import os
import random
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx

from tests.pictures import png
from tests.serving import serving
from texturefind import caches
from texturefind.errors import TexturefindError
from texturefind.models import adapted
from texturefind.settings import Settings
from texturefind.storage import backups

NAMED = ("damaged", "missing", "read-only", "readonly", "no catalogue")
KERNELS = """
import numpy, texturefind.features
print(texturefind.features.describe(numpy.arange(12288).reshape(64, 64, 3).astype("uint8"),
"lbp_grey").tolist())
"""


def damage(path, rng):
    how, data = rng.choice(["remove", "truncate", "zero a sector", "make read-only"]), path.read_bytes()
    start = rng.randrange(0, max(1, len(data)), 4096)
    if how == "remove":
        path.unlink()
    elif how == "make read-only":
        path.chmod(0o444)
    else:
        rest = b"" if how == "truncate" else bytes(len(data[start : start + 4096])) + data[start + 4096 :]
        path.write_bytes(data[:start] + rest)
    return how


class Rounds:
    """`live` holds the material `str(number)` for each of `numbers`, and so does `backup`."""

    def __init__(self, folder):
        self.rng, self.folder, self.numbers, self.thumbnails = random.Random(0), folder, set(range(6)), {}
        self.live, self.backup, self.cache = folder / "live", folder / "backup", folder / "cache"
        self.model, self.vector = adapted.prepare(), self.run_kernels()
        caches.save(self.cache / adapted.cached_path().name, self.model)
        with serving(data_dir=self.live) as api:
            api.create("c")
            self.repair(api)
        backups.back_up(api.settings, self.backup)

    def run_kernels(self):
        return subprocess.check_output(
            [sys.executable, "-c", KERNELS], env=os.environ | {"TEXTUREFIND_CACHE_DIR": str(self.cache)}
        )

    def repair(self, api):
        for number in self.numbers:
            image = api.add("c", png(number), str(number))
            self.thumbnails.setdefault(
                number, api.get(f"/collections/c/images/{image['id']}/thumbnail").content
            )

    def right_or_named(self, api, hit):
        """Only the picture whose file was hit may fail, or anything if the database was."""

        def answered(reply, sha256=None):
            may_fail = hit.suffix == ".sqlite3" or hit.name == sha256
            assert reply.is_success or (may_fail and any(word in reply.json()["detail"] for word in NAMED)), (
                reply.text
            )
            return reply.is_success

        if not answered(listed := api.get("/collections/c/images")):
            return
        assert {int(image["material"]) for image in listed.json()["items"]} == self.numbers
        for image in listed.json()["items"]:
            number, route = int(image["material"]), f"/collections/c/images/{image['id']}"
            for part, right in ("file", png(number)), ("thumbnail", self.thumbnails[number]):
                assert (
                    not answered(reply := api.get(f"{route}/{part}"), image["sha256"])
                    or reply.content == right
                )
            if answered(reply := api.search("c", png(number), metric="l1")):
                results = reply.json()["results"]
                assert (results[0]["material"], results[0]["distance"], len(results)) == (
                    str(number),
                    0,
                    len(self.numbers),
                )
        with suppress(httpx.RemoteProtocolError):
            if answered(reply := api.get("/collections/c/export"), hit.name):
                with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
                    assert set(map(png, self.numbers)) <= set(map(archive.read, archive.namelist()))

    def through_a_backup(self, source, hit):
        """A new data folder from `source`, or from the other copy if the database of `source` is unusable."""
        new, copy = self.folder / "new", self.folder / "copy"
        try:
            if source == self.live:
                with serving(data_dir=source) as api:
                    self.right_or_named(api, hit)
                    assert all(
                        hit.name in fault or hit.suffix == ".sqlite3"
                        for fault in backups.back_up(api.settings, copy).faults
                    )
            report = backups.restore(copy if source == self.live else source, Settings(data_dir=new))
            assert all(hit.name in fault for fault in report.faults), report
        except TexturefindError as error:
            assert hit.suffix == ".sqlite3", error  # noqa: PT017
            assert any(word in str(error) for word in NAMED), error  # noqa: PT017
            shutil.rmtree(new, ignore_errors=True)
            backups.restore(self.backup if source == self.live else self.live, Settings(data_dir=new))
        shutil.rmtree(copy, ignore_errors=True)
        return new

    def play(self):
        area = self.rng.choices([self.live, self.backup, self.cache], [24, 24, 2])[0]
        files = sorted(path for path in area.rglob("*") if path.is_file())
        hit = self.rng.choices(files, [4 if path.suffix in (".sqlite3", ".onnx") else 1 for path in files])[0]
        how = damage(hit, self.rng)
        if hit.suffix == ".onnx":
            os.environ["TEXTUREFIND_CACHE_DIR"], usual = str(self.cache), caches.cache_folder()
            assert adapted.prepare() == self.model
            os.environ["TEXTUREFIND_CACHE_DIR"] = str(usual)
        elif area == self.cache:
            assert self.run_kernels() == self.vector
        else:
            new = self.through_a_backup(area, hit)
            shutil.rmtree(self.live)
            shutil.rmtree(self.backup)
            with serving(data_dir=new.rename(self.live)) as api:
                self.right_or_named(api, hit.with_suffix(""))
                gone = self.rng.choice(sorted(self.numbers))
                self.numbers ^= {gone, max(self.numbers) + 1}
                assert api.delete(f"/collections/c/materials/{gone}").status_code == 204
                self.repair(api)
                assert backups.back_up(api.settings, self.backup).faults == []
        if area == self.cache and hit.exists():
            hit.chmod(0o644)
        return area.name, how


if __name__ == "__main__":
    rounds = Rounds(Path(sys.argv[1]))
    print(Counter(rounds.play() for _ in range(int(sys.argv[2]))))
