"""The manual keeps up with the code. `python -m tests.test_docs` rewrites the command reference."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from tests.examples import examples_in, lay_out_materials
from tests.serving import environment
from texturefind.cli import cli
from texturefind.settings import Settings

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
COMMON = {"--url", "--key"}
INTRODUCTION = """# Commands

Each command's `--help` explains its options. Those that talk to a server also take `--url` and `--key`.

| `texturefind …` | Does | Options |
|---|---|---|
"""


def reference_rows(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from reference_rows(command, f"{name} ")
            continue
        arguments = [each.name.upper() for each in command.params if each.param_type_name == "argument"]
        flags = [each.opts[0] for each in command.params if each.param_type_name == "option"]
        options = " ".join(f"`{flag}`" for flag in flags if flag not in COMMON)
        yield f"| `{' '.join([prefix + name, *arguments])}` | {command.help.splitlines()[0]} | {options} |\n"


def command_reference():
    return INTRODUCTION + "".join(reference_rows(typer.main.get_command(cli)))


def test_the_command_reference_is_current():
    assert (DOCS / "commands.md").read_text("utf-8") == command_reference()


def test_every_setting_is_documented():
    text = (DOCS / "operating.md").read_text("utf-8")
    assert [name for name in Settings.model_fields if f"`TEXTUREFIND_{name.upper()}`" not in text] == []


def test_the_documented_routes_are_the_real_ones(api):
    paths = api.read("/openapi.json")["paths"]
    documented = re.findall(r"^- `([A-Z]+) (\S+)`", (DOCS / "api.md").read_text("utf-8"), re.MULTILINE)
    assert set(documented) == {(method.upper(), path) for path in paths for method in paths[path]}


@pytest.mark.parametrize(
    "page", [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


@pytest.mark.parametrize("page", [page.name for page in sorted(DOCS.glob("*.md")) if examples_in(page)])
def test_the_examples_run(page, api, tmp_path):
    lay_out_materials(tmp_path)
    script = [sys.executable, "-c", "\n".join(examples_in(page))]
    run = subprocess.run(script, cwd=tmp_path, env=environment(url=api.url), capture_output=True, text=True)
    assert (run.returncode, bool(run.stdout)) == (0, True), run.stderr


if __name__ == "__main__":
    (DOCS / "commands.md").write_text(command_reference(), "utf-8")
