"""docs/reference.md names just what the `__all__` lists do, and the manual uses nothing else."""

import ast
import importlib
import importlib.util
import inspect
import json
import re

import pytest

from tests.support import ROOT
from tests.test_layout import SOURCES
from zoogym.envs import new_game

PAGE = (ROOT / "docs" / "reference.md").read_text()
NEEDS = {"zoogym.training.rllib": "ray.rllib", "zoogym.training.torchrl": "torchrl"}


def rows_under(heading):
    return re.findall(r"^\| (`.*?) \| (.*) \|$", re.split(r"\n#+ ", PAGE.split(f"{heading}\n")[1])[0], re.MULTILINE)


LISTED = {
    module: {name.strip("`"): text for name, text in rows_under(heading)}
    for heading in re.findall(r"^## `zoogym.*", PAGE, re.MULTILINE)
    for module in re.findall(r"`(.*?)`", heading)
}


def declared(path):
    """Read from the source, as some modules need libraries that are not installed."""
    lists = re.findall(r"^__all__ \+?= (\[[^]]*\])", path.read_text(), re.MULTILINE)
    return {name for names in lists for name in ast.literal_eval(names)}


def test_the_page_lists_what_is_declared():
    public = {module: names for module, path in SOURCES.items() if (names := declared(path))}
    assert {module: set(names) for module, names in LISTED.items()} == public


@pytest.mark.parametrize("module", LISTED)
def test_every_public_name_and_member_has_a_docstring(module):
    pytest.importorskip(NEEDS.get(module, module))
    for name, text in LISTED[module].items():
        thing = getattr(importlib.import_module(module), name)
        if isinstance(thing, int):
            continue
        assert thing.__doc__, name
        assert not thing.__doc__.startswith(f"{name}("), name  # as named tuples and dataclasses make up
        for member in re.findall(r"`(\w+)`", text.partition(": ")[2]) if inspect.isclass(thing) else ():
            is_field = member in getattr(thing, "__dataclass_fields__", ())
            assert is_field or inspect.getdoc(getattr(thing, member)), f"{name}.{member}"


def test_the_listed_fields_of_a_state_exist():
    okavango, zoo = new_game("okavango").state, new_game("zoo").state
    rows = [
        ("Every game", okavango),
        ("Every game", zoo),
        ("Okavango", okavango),
        ("ZOO", zoo),
        ("A seat's zoo", zoo.zoos),
    ]
    for heading, row in rows:
        names = {name for names, _ in rows_under(f"### {heading}") for name in re.findall(r"\w+", names)}
        assert set() < names <= set(row.dtype.names)


def _samples():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        if page.name != "contributing.md":
            yield from re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    yield from (path.read_text() for path in [*(ROOT / "examples").glob("*.py"), *(ROOT / "docs").rglob("*.py")])
    for path in (ROOT / "notebooks").glob("*.ipynb"):
        yield from ("".join(cell["source"]) for cell in json.loads(path.read_text())["cells"] if "outputs" in cell)


def test_the_docs_examples_and_notebooks_import_only_public_names():
    imports = [node for code in _samples() for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    used = {(node.module, alias.name) for node in imports if node.module.startswith("zoogym") for alias in node.names}
    assert len(used) >= 25
    assert [(module, name) for module, name in used if name not in LISTED.get(module, ())] == []
