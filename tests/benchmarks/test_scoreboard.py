"""The scoreboard, its files, and the page that shows it."""

import json
import re
import shutil

import numpy as np
import pytest

from tests.support import DATA, ROOT
from zoogym.agents.loading.load import built_in_names
from zoogym.benchmarks import match, score, scoreboard, scoreboard_text
from zoogym.benchmarks.contests.entrants import make_entrant
from zoogym.benchmarks.suite.scenarios import suite_for
from zoogym.benchmarks.suite.stored import RESULTS, shipped_scores
from zoogym.envs import InputError
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.training.recipe import make_recipe

ON_THE_VECTOR = "MaskablePPO on the vector"
PAGE = ROOT / "docs" / "ladder.md"


def test_the_page_agrees_with_the_files(cli, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(re.sub(r"(scoreboard: \S+ -->\n).*?(<!-- end)", r"\1stale\n\2", PAGE.read_text(), flags=re.DOTALL))
    assert page.read_text().count("stale\n") == 2
    cli("scoreboard", "--into", page)
    assert page.read_text() == PAGE.read_text()


def test_the_files_are_of_todays_built_in_agents(game):
    stored = {one["agent"]["name"]: one["agent"]["hash"] for one in shipped_scores(f"{game}-v1") if not one["training"]}
    agents = {name: make_entrant(None, name, Ruleset(game, {})) for name in built_in_names(spec_of(game))}
    today = {name: entrant.fingerprint for name, entrant in agents.items()}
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


def test_the_frame_names_all_tied_worst_scenarios_and_a_table_counts_many():
    (stored,) = (one for one in shipped_scores("okavango-v1") if one["label"] == "random")
    tied = [entry["name"] for entry in stored["scenarios"] if entry["split"] == "unseen" and entry["win_share"] == 0]
    worst = scoreboard("okavango").set_index("agent").worst
    assert len(tied) > 1
    assert (worst["random"], worst["expert"]) == (", ".join(tied), "planners-four")
    assert f"0.0, {len(tied)} scenarios |" in scoreboard_text(scoreboard("okavango"))
    assert "0.2, mixed-three, planners-four |" in scoreboard_text(scoreboard("okavango"))
    assert f"0.0, {len(tied)} scenarios &" in scoreboard_text(scoreboard("okavango"), "latex")


def test_every_method_is_there_at_both_budgets_with_three_seeds(game):
    board = scoreboard(game).dropna(subset="budget")
    assert sorted(zip(board.agent, board.budget, strict=True)) == [
        (method, budget) for method in ("MaskablePPO on effects", ON_THE_VECTOR, "lookahead") for budget in (1e6, 1e7)
    ]
    assert (board.seeds >= 3).all()
    assert ((board.decisions / board.budget).between(1, 1.04) & (board.cpu_seconds > 0)).all()
    for summary in shipped_scores(f"{game}-v1"):
        if training := summary["training"]:
            make_recipe({"game": game, "method": training["method"], **training["recipe"]})


def test_seeds_are_one_row_with_an_interval_over_them():
    runs = [json.loads(path.read_text()) for path in (RESULTS / "zoo-v1").glob("ppo-1M-*.json")]
    scores = np.array([run["score"] for run in runs])
    row = scoreboard("zoo").query("agent == @ON_THE_VECTOR and budget == 1e6").iloc[0]
    assert (row.seeds, row.score) == (3, pytest.approx(scores.mean()))
    assert row.high >= scores.mean() + 4.3 * scores.std(ddof=1) / 3**0.5 - 1e-9


def stored_score(path, source="ppo-10M-0", **training):
    """A shipped score as a user's file, with other facts about its training, and the name that follows from those."""
    summary = json.loads((RESULTS / "okavango-v1" / f"{source}.json").read_text())
    summary["training"] |= training
    del summary["label"]
    path.write_text(json.dumps(summary))
    return path


def own_rows(*results):
    board = scoreboard("okavango", results, shipped=False).sort_values(["agent", "budget"])
    return board[["agent", "budget", "seeds"]].to_numpy().tolist()


def test_a_budget_is_what_was_spent(tmp_path):
    stopped = stored_score(tmp_path / "stopped.json", decisions=17_123)
    finished = stored_score(tmp_path / "finished.json", "ppo-10M-1", seed=0)
    assert own_rows(stopped, finished) == [[ON_THE_VECTOR, 17_000, 1], [ON_THE_VECTOR, 10_000_000, 1]]


def test_seeds_are_distinct_and_the_later_score_counts(tmp_path):
    earlier = stored_score(tmp_path / "earlier.json", decisions=9_800_000)
    later = stored_score(tmp_path / "later.json", "ppo-10M-1", seed=0)
    board = scoreboard("okavango", [earlier, later], shipped=False)
    assert (board.seeds.tolist(), board.score.tolist()) == ([1], [json.loads(later.read_text())["score"]])


def test_a_users_run_never_joins_a_shipped_row(tmp_path):
    board = scoreboard("okavango", stored_score(tmp_path / "mine.json", "ppo-1M-0", seed=7, decisions=10**7))
    assert len(board) == len(scoreboard("okavango")) + 1
    assert board[board.shipped].reset_index(drop=True).equals(scoreboard("okavango"))
    assert f"| {ON_THE_VECTOR} (yours) | 10M | 1 |" in scoreboard_text(board)


def test_own_loops_are_told_apart_by_their_steps_and_keep_their_name(tmp_path):
    loop = {"method": "ppo", "recipe": {}, "decisions": None}
    results = [
        stored_score(tmp_path / f"{seed}.json", f"ppo-1M-{seed}", steps=steps, **loop)
        for seed, steps in enumerate([1000, 36_000_000, 36_400_000])
    ]
    assert own_rows(*results) == [["ppo", 1000, 1], ["ppo", 36_000_000, 2]]
    assert "| ppo | 36M steps | 2 |" in scoreboard_text(scoreboard("okavango", results))


def test_a_runs_row_has_the_name_that_it_was_given(cli):
    tiny = ["widths=4", "num_envs=16", "evaluation_games=0"]
    cli("train", "okavango", "--out", "run", "--steps", 1, *(f"--set={field}" for field in tiny))
    cli("score", "okavango", "run", "--games", 2, "--name", "mine", "--out", "scores/named")
    board = scoreboard("okavango", [score("okavango", "run", 2), "scores"], shipped=False)
    assert board.agent.tolist() == ["MaskablePPO on effects (widths=[4], num_envs=16)", "mine"]
    assert board.budget[0] == pytest.approx(board.decisions[0], rel=0.05)
    assert len(scoreboard("zoo", "scores")) == len(scoreboard("zoo"))


class NthMove:
    def __init__(self, number):
        self.number = number

    def choose_batch(self, decisions):
        return (decisions.action_mask * (np.arange(261) * self.number % 263 + 1)).argmax(axis=1)


def test_agents_under_one_name_are_its_seeds(tmp_path):
    first, second = (score("okavango", {"mine": NthMove(number)}, 2) for number in (1, 100))
    summary = first.summary | {"agent": first.summary["agent"] | {"hash": "as another process may give it"}}
    (tmp_path / "again.json").write_text(json.dumps(summary))
    board = scoreboard("okavango", [first, second, tmp_path / "again.json"], shipped=False)
    assert (board.agent.tolist(), board.seeds.tolist()) == (["mine"], [2])
    assert scoreboard_text(board).splitlines()[2].startswith("| mine |  | 2 |")


@pytest.mark.parametrize(
    ("form", "start"),
    [
        ("markdown", r"| \*a\|b\_\<i\>\&%--\\r\` | "),
        ("latex", r"{*}a\textbar{}b\_\textless{}i\textgreater{}\&\%-{}-\textbackslash{}r\textasciigrave{} & "),
    ],
    ids=["markdown", "latex"],
)
def test_a_name_stays_text(form, start):
    board = scoreboard("zoo").head(1).assign(agent="*a|b_<i>&%--\r`")
    assert f"\n{start}" in scoreboard_text(board, form)


def test_the_command_prints_each_suites_table(cli):
    assert f"% zoo-v1\n\n{scoreboard_text(scoreboard('zoo'), 'latex')}" in cli("scoreboard", "--latex").out


def test_with_results_the_command_prints_only_their_tables(cli):
    printed = cli("scoreboard", DATA / "formats" / "score-2.json").out
    assert re.findall(r"^## (.*)", printed, re.MULTILINE) == ["zoo-v1"]
    assert "| mine |" in printed


def test_a_name_given_as_a_keyword_is_shown_its_place():
    with pytest.raises(InputError, match="give it in a dict"):
        score("zoo", "greedy", name="mine")


@pytest.mark.parametrize(("name", "label"), [("score-1.json", "greedy"), ("score-2.json", "mine")])
def test_a_stored_score_opens(name, label):
    assert scoreboard("zoo", DATA / "formats" / name, shipped=False).agent.tolist() == [label]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"score": 0.9}, "not the mean of its unseen"),
        ({"scenarios": []}, "not those of zoo-v1"),
        ({"suite": "zoo-v0"}, "suite must be one of"),
        ({"format": 3}, "not a score of format 1 or 2"),
        ({"label": 3}, "the label must be a name"),
        ({"interval": None}, "must be two numbers"),
        ({"training": {"method": "mine", "cpu_seconds": "long"}}, "cpu_seconds must be a number"),
    ],
)
def test_a_damaged_file_is_refused(change, cause, tmp_path):
    path = shutil.copy(DATA / "formats" / "score-1.json", tmp_path / "mine.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"mine.json: .*{cause}"):
        scoreboard("zoo", path)


START = "<!-- scoreboard: zoo-v1 -->"
END = "<!-- end of the scoreboard -->"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["mine"], "no place for a table"),
        ([START, "<!-- end of scoreboard -->", "mine", START, END], "line 2 is '<!-- end of scoreboard -->'"),
        ([START, "mine", START, END], "marked in line 1 must end"),
        ([START, END, "mine", START], "marked in line 4 must end"),
        ([START, "| old |", "mine", END], "would be lost"),
        ([START, END, "<!-- scorebord: zoo-v1 -->", END], "line 4 ends a table"),
    ],
)
def test_a_page_that_is_marked_wrongly_is_left_alone(lines, cause, cli, tmp_path):
    (tmp_path / "page.md").write_text("\n".join(lines))
    assert cause in cli("scoreboard", "--into", "page.md", status=2).err
    assert (tmp_path / "page.md").read_text() == "\n".join(lines)
