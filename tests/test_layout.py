"""Imports point down the list in docs/architecture.md."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "__init__",
    "cli",
    "api client library",
    "evaluation training",
    "transfer history",
    "search",
    "catalogue",
    "jobs access",
    "index",
    "storage",
    "surfaces",
    "features boundaries",
    "models",
    "imaging",
    "arrays kernel_cache caches cores errors heaps lazy limits names schemas settings spreadsheets",
]
DEPTHS = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
SHARED = len(LAYERS) - 1


def imported_by(path, package):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imports_of(part):
    for path in [*(ROOT / "app").glob(f"{part}.py"), *(ROOT / "app" / part).rglob("*.py")]:
        yield from imported_by(path, ".".join(["texturefind", *path.relative_to(ROOT / "app").parent.parts]))


def test_every_part_has_a_layer():
    assert {
        path.relative_to(ROOT / "app").parts[0].removesuffix(".py") for path in (ROOT / "app").rglob("*.py")
    } == set(DEPTHS)


@pytest.mark.parametrize("part", DEPTHS)
def test_imports_point_down(part):
    used = {name.split(".")[1] for name in imports_of(part) if name.startswith("texturefind.")} - {part}
    assert [other for other in used if DEPTHS[other] <= DEPTHS[part] and DEPTHS[other] != SHARED] == []


@pytest.mark.parametrize("part", ["features", "boundaries"])
def test_the_pure_parts_read_no_settings_and_fetch_nothing(part):
    impure = ("os", "httpx", "huggingface_hub", "texturefind.settings", "texturefind.caches")
    assert [
        name for name in imports_of(part) if f"{name}.".startswith(tuple(f"{each}." for each in impure))
    ] == []


def test_tests_do_not_import_benchmarks():
    used = {name for path in (ROOT / "tests").rglob("*.py") for name in imported_by(path, "tests")}
    assert [name for name in used if name.startswith("benchmarks")] == []
