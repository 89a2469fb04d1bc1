import ast
import re

import pytest

from tests.support import ROOT

ORDER = ["envs", "agents", "training", "benchmarks", "cli"]


def imported_packages(source):
    nodes = list(ast.walk(ast.parse(source)))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    ]
    assert not {name.split(".")[0] for name in names} & set(ORDER), "import through zoogym"
    return {name.split(".")[1] for name in names if name.startswith("zoogym.")}


def test_every_form_of_import_is_seen():
    source = "import zoogym.cli.main\nfrom zoogym import agents\ndef later():\n    from zoogym.training.x import y"
    assert imported_packages(source) == {"cli", "agents", "training"}


@pytest.mark.parametrize("package", ORDER)
def test_imports_run_one_way(package):
    for path in (ROOT / package).rglob("*.py"):
        assert imported_packages(path.read_text()) <= set(ORDER[: ORDER.index(package) + 1]), path


def test_kernels_import_in_the_one_form_that_the_cache_follows():
    sources = [path for package in ORDER for path in (ROOT / package).rglob("*.py")]
    assert [path for path in sources if re.search(r"^import zoogym|^from zoogym import", path.read_text(), re.M)] == []
