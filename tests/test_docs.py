"""Every code sample in the manual runs. Large numbers of games and steps are made small first."""

import dataclasses
import importlib.util
import re
from pathlib import Path

import pytest

from tests.samples import has_samples, own_pictures, run_command, run_samples, shrunk
from tests.support import ROOT, python
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.compiling.cache import cache_folder
from zoogym.runtime.rows import dtype_of
from zoogym.training.evaluation import result_of
from zoogym.training.recipe import Recipe

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
CONTAINER = DOCS / "guides" / "container.md"
OTHER_LIBRARIES = {"optuna.md": "optuna", "rl-zoo3.md": "rl_zoo3", "jax.md": "optax"}
QUICK = [
    page for page in PAGES if has_samples(page.read_text()) and page != CONTAINER and page.name not in OTHER_LIBRARIES
]


def with_few_games(policy, recipe, *rest):
    return result_of(policy, dataclasses.replace(recipe, evaluation_games=min(recipe.evaluation_games, 12)), *rest)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", QUICK, ids=lambda page: page.name)
def test_the_samples_run(page, monkeypatch):
    monkeypatch.setattr("zoogym.training.train.result_of", with_few_games)
    run_samples(shrunk(page.read_text()))
    assert [name for name in own_pictures(page) if not Path(name).exists()] == []


@pytest.mark.trainers
@pytest.mark.parametrize("name", OTHER_LIBRARIES)
def test_the_guides_for_other_libraries_run(name, tmp_path):
    """In a process of their own, as rl_zoo3 patches Gymnasium and JAX's threads do not survive a fork."""
    if not importlib.util.find_spec(OTHER_LIBRARIES[name]):
        pytest.skip(f"needs {OTHER_LIBRARIES[name]}")
    page = tmp_path / name
    page.write_text(shrunk((DOCS / "guides" / name).read_text()))
    python(f"from tests.samples import Path, renew; renew(Path({str(page)!r}))")
    assert re.search(r"```text\n[^`]*\b12\b", page.read_text())  # the games of its match


@pytest.mark.slow
def test_the_commands_of_the_image_and_the_job_run(monkeypatch):
    monkeypatch.setenv("ZOOGYM_CACHE_DIR", str(cache_folder()))
    run_samples(shrunk(CONTAINER.read_text()))
    for line in re.findall(r"^(?:RUN|CMD) zoogym (.*)", Path("Dockerfile").read_text(), re.MULTILINE):
        run_command(f"python -m zoogym.cli {line}")  # a process that holds a kernel already would not save it
    assert Path("runs/seed-0/result.json").exists()
    assert Path("first/result.json").exists()


@pytest.mark.slow
def test_the_first_player_beats_greedy(game):
    text = (DOCS / "tutorials" / "first-player.md").read_text()
    _, variables = run_samples(text.replace('GAME = "zoo"', f'GAME = "{game}"'))
    assert variables["GAME"] == game
    assert variables["results"].agents.low[0] > 0.6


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
    described = re.findall(r"^\s+(\w+)(?::| \()", Recipe.__doc__, re.MULTILINE)
    assert [name for name in Recipe.__dataclass_fields__ if name not in described] == []
