"""The scoreboard, its files, and the page that shows it."""

import json
import re
import shutil

import numpy as np
import pytest

from tests.support import DATA, ROOT
from zoogym.agents import load_agent
from zoogym.agents.loading.load import built_in_names
from zoogym.benchmarks import match, score, scoreboard, scoreboard_text
from zoogym.benchmarks.suite.scenarios import suite_for
from zoogym.benchmarks.suite.stored import RESULTS, shipped_scores
from zoogym.envs import InputError
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.training.recipe import make_recipe

PAGE = ROOT / "docs" / "ladder.md"


def test_the_page_agrees_with_the_files(cli, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(re.sub(r"(scoreboard: \S+ -->\n).*?(<!-- end)", r"\1stale\n\2", PAGE.read_text(), flags=re.DOTALL))
    assert page.read_text().count("stale\n") == 2
    cli("scoreboard", "--into", page)
    assert page.read_text() == PAGE.read_text()


def test_the_files_are_of_todays_built_in_agents(game):
    stored = {one["agent"]["name"]: one["agent"]["hash"] for one in shipped_scores(f"{game}-v1") if not one["training"]}
    today = {
        name: load_agent(name, game).fingerprint_under(Ruleset(game, {})) for name in built_in_names(spec_of(game))
    }
    assert stored == today


def test_a_stored_result_is_what_play_gives(game):
    """In the scenarios of scripted agents, as a network's last digits depend on the processor."""
    (stored,) = (one for one in shipped_scores(f"{game}-v1") if one["agent"]["name"] == "greedy")
    checked = 0
    for scenario, entry in zip(suite_for(game).scenarios, stored["scenarios"], strict=True):
        if not re.search("planner|dealer|ppo|pretrained|champion", str(scenario.against)):
            again = match(game, ["greedy", *scenario.against], entry["games"], seed=entry["seed"], **scenario.options)
            assert again.summary["agents"][0]["win_share"] == entry["win_share"]
            checked += 1
    assert checked >= 6


def test_the_suite_tells_weak_from_strong_at_both_ends(game):
    board = scoreboard(game).set_index("agent")
    assert board.high["random"] + 0.1 < board.low["greedy"]
    assert board.high["greedy"] < board.low["expert"]
    assert board.high["champion"] < 0.75
    assert board.high["champion"] - board.low["champion"] < 0.03


def test_both_methods_are_there_at_both_budgets_with_three_seeds(game):
    board = scoreboard(game).dropna(subset="budget")
    assert sorted(zip(board.agent, board.budget, strict=True)) == [
        (method, budget) for method in ("MaskablePPO", "lookahead") for budget in (1e6, 1e7)
    ]
    assert (board.seeds >= 3).all()
    assert ((board.decisions / board.budget).between(1, 1.04) & (board.cpu_seconds > 0)).all()
    for summary in shipped_scores(f"{game}-v1"):
        if training := summary["training"]:
            make_recipe({"game": game, "method": training["method"], **training["recipe"]})


def test_seeds_are_one_row_with_an_interval_over_them():
    runs = [json.loads(path.read_text()) for path in (RESULTS / "zoo-v1").glob("ppo-1M-*.json")]
    scores = np.array([run["score"] for run in runs])
    row = scoreboard("zoo").query("agent == 'MaskablePPO' and budget == 1e6").iloc[0]
    assert (row.seeds, row.score) == (3, pytest.approx(scores.mean()))
    assert row.high >= scores.mean() + 4.3 * scores.std(ddof=1) / 3**0.5 - 1e-9


def test_ones_own_results_join_it(cli, tmp_path):
    name = "a|b_*<i>&%"
    cli("train", "okavango", "--out", "run", "--decisions", 100, "--set", "widths=4", "--set", "evaluation_games=0")
    cli("score", "okavango", "run", "--games", 2, "--out", "scores/run")
    mine = score("okavango", {name: "expert(road=0)"}, 2)
    mine.to_json(tmp_path / "scores/mine.json")
    board = scoreboard("okavango", [mine, "scores"], shipped=False)
    assert (board.agent.tolist(), board.seeds.tolist()) == ([name, "MaskablePPO (widths=[4])"], [1, 1])
    assert board.budget[1] == 100
    assert scoreboard_text(board).splitlines()[2].startswith(r"| a\|b\_\*\<i\>\&% | ")
    assert r"a|b\_*<i>\&\% & " in cli("scoreboard", "scores", "--latex").out
    assert len(scoreboard("zoo", "scores")) == len(scoreboard("zoo"))


def test_a_score_of_format_1_opens():
    assert scoreboard("zoo", DATA / "formats" / "score-1.json", shipped=False).agent.tolist() == ["greedy"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"score": 0.9}, "not the mean of its unseen"),
        ({"scenarios": []}, "not those of zoo-v1"),
        ({"suite": "zoo-v0"}, "suite must be one of"),
        ({"format": 2}, "not a score of format 1"),
        ({"interval": None}, "must be two numbers"),
        ({"training": {"method": "mine", "cpu_seconds": "long"}}, "cpu_seconds must be a number"),
    ],
)
def test_a_damaged_file_is_refused(change, cause, tmp_path):
    path = shutil.copy(DATA / "formats" / "score-1.json", tmp_path / "mine.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"mine.json: .*{cause}"):
        scoreboard("zoo", path)


def test_a_page_without_a_place_for_it_is_left_alone(cli, tmp_path):
    (tmp_path / "page.md").write_text("mine")
    assert "no place for a table" in cli("scoreboard", "--into", "page.md", status=2).err
    assert (tmp_path / "page.md").read_text() == "mine"
