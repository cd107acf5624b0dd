"""An installed package works outside the checkout, beside a user's own `app.py`."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.examples import examples_in, lay_out_materials
from tests.pictures import png
from tests.serving import serving_process

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["wheel", "git"])
def site(request, tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for folder in ("app", "migrations"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, source)
    pip, offline = (
        [sys.executable, "-m", "pip", "--quiet"],
        ["--no-deps", "--no-index", "--no-build-isolation"],
    )
    if request.param == "git":
        for step in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm test"):
            subprocess.run(["git", *step.split()], cwd=source, check=True)
        package = f"git+{source.as_uri()}"
    else:
        subprocess.run([*pip, "wheel", *offline, "--wheel-dir", source, source], check=True)
        package = next(source.glob("*.whl"))
    subprocess.run([*pip, "install", *offline, "--target", site, package], check=True)
    return site


@pytest.fixture
def python(site, tmp_path):
    """Gives the command that runs some code. It does not read the editable install's path file."""
    for name in ("app", "migrations"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('The user\\'s own module was imported.')")
    paths = [str(site), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    return lambda code: [sys.executable, "-E", "-S", "-c", f"import sys; sys.path += {paths}\n{code}"]


def test_it_installs_one_package(site):
    assert {path.name for path in site.iterdir() if not path.name.endswith(".dist-info")} == {
        "bin",
        "texturefind",
    }


def test_it_serves_stores_and_searches(python, tmp_path):
    launcher = python("from texturefind.cli import main; main()")
    with serving_process(launcher=launcher, cwd=tmp_path, descriptors="robust,classic,car2d_kl") as api:
        api.fill(api.create("c", None), 3)
        assert api.ranked("c", png(1, 1))[0] == "m1"
        assert api.send_files("/boundaries", png(1)).is_success
        assert all(api.get(path).is_success for path in ("/", "/docs", "/static/js/vendor/client-zip.js"))
    assert (tmp_path / "texturefind-data/catalogue.sqlite3").is_file()


def test_the_researchers_script_runs(python, tmp_path):
    lay_out_materials(tmp_path)
    script = "\n".join(examples_in("research.md"))
    output = subprocess.run(python(script), cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert {"car2d_kl:fc3", "colour_histogram:l1"} <= set(output.split())
    assert all(
        (tmp_path / name).stat().st_size for name in ("distances.png", "boundaries.png", "report/report.html")
    )
