import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from tests.pictures import png
from tests.serving import serving_process

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_stores_and_searches_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    # Without `site`, the editable install's path file is not read, so only the wheel can supply the package.
    paths = [str(tmp_path / "site"), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    launcher = [
        sys.executable,
        "-I",
        "-S",
        "-c",
        f"import sys; sys.path += {paths}; from app.cli import main; main()",
    ]
    with serving_process(launcher=launcher, cwd=tmp_path, descriptors="robust,classic,car2d_kl") as api:
        api.fill(api.create("c", None), 3)
        assert api.ranked("c", png(1, 1))[0] == "m1"
        assert api.send_files("/boundaries", png(1)).is_success
        assert [api.get(path).status_code for path in ("/", "/docs")] == [200, 200]
    assert (tmp_path / "texturefind-data/catalogue.sqlite3").is_file()
