"""The layout that docs/contributing.md describes."""

import ast
import graphlib
import re
from collections import defaultdict

import pytest
from packaging.version import Version

from tests.support import ROOT, declared_bounds

# What each package may import besides itself.
BELOW = {
    "runtime": set(),
    "envs": {"runtime"},
    "agents": {"runtime", "envs"},
    "training": {"runtime", "envs", "agents"},
    "ui": {"runtime", "envs", "agents"},
    "benchmarks": {"runtime", "envs", "agents", "training", "ui"},
    "cli": {"runtime", "envs", "agents", "training", "ui", "benchmarks"},
}
SOURCES = {
    ".".join(("zoogym", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__"): path
    for package in BELOW
    for path in (ROOT / package).rglob("*.py")
}


def imported(source):
    """Our modules that it imports, also inside functions and for type checkers."""
    nodes = list(ast.walk(ast.parse(source)))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in (node for node in nodes if isinstance(node, ast.ImportFrom)):
        names += [name if (name := f"{node.module}.{alias.name}") in SOURCES else node.module for alias in node.names]
    assert not {name.split(".")[0] for name in names} & set(BELOW), "import through zoogym"
    return {name for name in names if name.startswith("zoogym.")}


IMPORTS = {module: imported(path.read_text()) - {module} for module, path in SOURCES.items()}


def with_its_game(module):
    """A game's frozen players count as part of its folder in `agents`."""
    return re.sub(r"\.frozen\.(okavango|zoo)\b", r".\1", module)


def test_every_form_of_import_is_seen():
    source = "import zoogym.cli.main\nfrom zoogym import agents\ndef later():\n    from zoogym.envs import game, Game"
    assert imported(source) == {"zoogym.cli.main", "zoogym.agents", "zoogym.envs.game", "zoogym.envs"}


def test_every_module_that_is_imported_exists():
    assert set().union(*IMPORTS.values()) <= set(SOURCES)


@pytest.mark.parametrize("package", BELOW)
def test_imports_run_one_way(package):
    used = {name.split(".")[1] for module in SOURCES if module.split(".")[1] == package for name in IMPORTS[module]}
    assert used <= BELOW[package] | {package}


def test_there_is_no_circle_of_imports():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) == len(SOURCES)


def test_the_folders_of_agents_import_one_way():
    def folder(module):
        return with_its_game(module).split(".")[2] if module.startswith("zoogym.agents.") else None

    uses = defaultdict(set)
    for module in filter(folder, SOURCES):
        uses[folder(module)] |= set(map(folder, IMPORTS[module])) - {folder(module), None}
    order = list(graphlib.TopologicalSorter(uses).static_order())
    assert order.index("base") < order.index("networks") < order.index("search") < order.index("advice")


@pytest.mark.parametrize("name", ["okavango", "zoo"])
def test_only_a_games_own_folders_import_it(name):
    knowing = {module for module, names in IMPORTS.items() if any(name in other.split(".") for other in names)}
    assert {".".join(with_its_game(module).split(".")[:3]) for module in knowing} == {
        f"zoogym.{package}.{name}" for package in ("envs", "agents", "ui")
    }


def test_pictures_know_no_game_object():
    assert [module for module in SOURCES if ".render." in module and "zoogym.envs.game" in IMPORTS[module]] == []


def test_only_the_runtime_uses_numbas_private_parts():
    users = {
        path.parent for path in SOURCES.values() if re.search(r"numba\.(core|extending)|llvmlite", path.read_text())
    }
    assert users == {ROOT / "runtime" / folder for folder in ("", "compiling", "intrinsics", "simd")}


def test_kernels_import_in_the_one_form_that_the_cache_follows():
    other_form = re.compile(r"^import zoogym|^from zoogym import", re.MULTILINE)
    assert [path for path in SOURCES.values() if other_form.search(path.read_text())] == []


def test_every_lower_bound_is_pinned_for_the_oldest_environment():
    """Old builds of torch are too large for that, so its bound is tried by hand."""
    pins = dict(re.findall(r"^([\w-]+)(?:\[.*\])?==(.*)", (ROOT / "requirements-oldest.txt").read_text(), re.MULTILINE))
    bounds = {name: Version(bound) for name, bound in declared_bounds().items() if name != "torch"}
    assert {name: Version(pins.get(name, "0")) for name in bounds} == bounds
