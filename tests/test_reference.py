"""docs/reference.md names just what the `__all__` lists do, and the manual uses nothing else."""

import ast
import inspect
import json
import re

import gymnasium
import pytest

from docs.public_names import LISTED, entries_of, rows_under
from tests.support import ROOT
from tests.test_layout import SOURCES
from zoogym.cli.main import COMMANDS
from zoogym.envs import new_game
from zoogym.training import make_vec_env

NEEDS = {"zoogym.training.rllib": "ray.rllib", "zoogym.training.torchrl": "torchrl"}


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
    assert [entry.path for entry in entries_of(module) if not entry.docstring] == []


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


def test_the_listed_commands_are_the_commands():
    assert {name.strip("`") for name, _ in rows_under("## Commands")} == {f"zoogym {name}" for name in COMMANDS}


def test_the_listed_keywords_infos_and_members_of_the_gymnasium_ids_are_theirs():
    listed = {name for names, _ in rows_under("## Gymnasium ids") for name in re.findall(r"\w+", names)}
    keywords = set(inspect.signature(make_vec_env).parameters) - {"game", "num_envs", "seed", "options"}
    env = gymnasium.make("zoogym/Zoo-v0").unwrapped
    _, info = env.reset(seed=0)
    assert keywords | set(info) <= listed
    assert [name for name in listed - keywords - set(info) if not hasattr(env, name)] == []


def _samples():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        if page.name != "contributing.md":
            yield from re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    yield from (path.read_text() for path in [*(ROOT / "examples").glob("*.py"), *(ROOT / "docs").glob("*/**/*.py")])
    for path in (ROOT / "notebooks").glob("*.ipynb"):
        yield from ("".join(cell["source"]) for cell in json.loads(path.read_text())["cells"] if "outputs" in cell)


def test_the_docs_examples_and_notebooks_import_only_public_names():
    imports = [node for code in _samples() for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    used = {(node.module, alias.name) for node in imports if node.module.startswith("zoogym") for alias in node.names}
    assert len(used) >= 25
    assert [(module, name) for module, name in used if name not in LISTED.get(module, ())] == []
