"""Every code sample in the manual runs. Large numbers of games and steps are made small first."""

import dataclasses
import re
import shlex

import pytest

from tests.support import ROOT
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.rows import dtype_of
from zoogym.training.evaluation import result_of
from zoogym.training.recipe import Recipe

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = {r"games=[\d_]+": "games=12", r"learn\([\d_]+\)": "learn(1)", r"--games \d+": "--games 12"}
SMALL |= {r"rows=[\d_]+": "rows=500", r'"minutes": \d+': '"steps": 512, "num_envs": 16, "options": {"max_rounds": 2}'}
SMALL |= {r"--minutes \d+": "--steps 1", r"--precision [\d.]+": "--precision 0.3"}
SMALL |= {r"--steps \d+": "--steps 1"}


def with_few_games(policy, recipe, *rest):
    return result_of(policy, dataclasses.replace(recipe, evaluation_games=12), *rest)


def blocks(page, language):
    for found in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        for large, small in SMALL.items():
            found = re.sub(large, small, found)
        yield found


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(blocks(page, "(?:python|console)"))], ids=lambda page: page.name
)
def test_the_samples_run(page, cli, monkeypatch):
    monkeypatch.setattr("zoogym.training.train.result_of", with_few_games)
    namespace = {"__name__": "sample"}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), namespace)
    commands = [line for session in blocks(page, "console") for line in session.splitlines() if line.startswith("$ ")]
    for line in commands:
        assert cli(*shlex.split(line, comments=True)[2:]).out
    assert commands or len(namespace) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_field_of_an_observation_is_described_at_its_offset(game):
    page, layout = (ROOT / "docs" / f"{game}.md").read_text(), dtype_of(spec_of(game).observation)
    rows = re.findall(r"^\| (\d+) \| (`.*?) \|", page, re.MULTILINE)
    assert [name for _, names in rows for name in re.findall(r"`(\w+)`", names)][-len(layout.names) :] == list(
        layout.names
    )
    assert all(
        int(start) == layout.fields[names.split("`")[1]][1] // 4
        for start, names in rows
        if names.split("`")[1] in layout.names
    )


def test_every_field_of_a_recipe_is_described():
    page = (ROOT / "docs" / "training.md").read_text()
    assert [name for name in Recipe.__dataclass_fields__ if f"`{name}`" not in page] == []
