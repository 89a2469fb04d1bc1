"""Stopping early, going on to more games, taking the luck out, and agents that play alike."""

import csv
import html
import json
import re
import shlex
import shutil
from collections import Counter

import numpy as np
import pytest

from tests.support import DATA, played, random_policy
from zoogym.benchmarks import match, tournament
from zoogym.benchmarks.analysis import sweep
from zoogym.benchmarks.calibration import simulated_decisions
from zoogym.benchmarks.contests.running import make_plan, run_plan
from zoogym.benchmarks.statistics.sequential import confidence_sequence, decide
from zoogym.envs import InputError, load_game


@pytest.mark.parametrize("players", [2, 4])
def test_a_decision_is_wrong_at_most_one_time_in_twenty(players):
    fair, margin, trials = 1 / players, 0.08, 300
    for lead, right in {0: "equal", margin: "better", -margin: "worse"}.items():
        found = Counter(decision for decision, _ in simulated_decisions(players, fair + lead, margin, trials))
        assert found[right] >= 0.95 * trials, (lead, found)


def test_an_ordinary_interval_that_is_watched_would_fail_that():
    """So the test above can tell."""
    wins = np.random.default_rng(0).random((300, 2000)) < 0.5
    games = np.arange(1, 2001)
    is_clear = np.abs(wins.cumsum(axis=1) / games - 0.5) > 1.96 * np.sqrt(0.25 / games)
    assert is_clear[:, 20::20].any(axis=1).mean() > 0.25


def test_the_first_decision_stands_whatever_follows():
    assert decide(np.array([1.0] * 5), 0.5, 0.02) == ("open", 5)
    assert decide(np.array([1.0] * 20 + [0.0] * 500), 0.5, 0.02) == ("better", 8)


@pytest.mark.parametrize(("game", "players"), [("okavango", 2), ("zoo", 3)])
def test_expert_against_greedy_is_settled_within_100_games(game, players):
    for seed in range(5):
        summary = match(game, ["expert", *["greedy"] * (players - 1)], decide=0.02, seed=seed).summary
        assert (summary["decision"], summary["games"] <= 100) == ("better", True)
    assert match(game, ["greedy", "expert"], decide=0.02).summary["decision"] == "worse"


def test_equals_are_equal_and_a_cap_leaves_it_open(cli, tmp_path):
    command = ["match", "okavango", "greedy", "greedy", "--decide", 0.05, "--out", "kept"]
    assert "The decision is open" in cli(*command, "--games", 100).out
    summary = cli(*command, "--json").json
    assert (summary["decision"], summary["margin"]) == ("equal", 0.05)
    assert summary["games"] > 100
    assert "decision" not in match("okavango", ["greedy", "greedy"], 4).summary


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tournament("zoo", ["greedy", "random"], decide=0.02), "a tournament has none"),
        (lambda: match("zoo", ["greedy", "random"], decide=0.02, precision=0.1), "give one of them"),
        (lambda: match("zoo", ["greedy"] * 6, decide=0.2), "decide must be a number from 0.0001 to 0.15"),
        (lambda: match("zoo", ["greedy", "random"], decide=True), "decide must be a number"),
    ],
)
def test_a_decision_that_cannot_be_made_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def stamps(folder):
    return {path.name: path.stat().st_ino for path in folder.glob("chunks/*")}


def test_an_extended_contest_keeps_its_games_and_equals_a_fresh_one(tmp_path):
    agents, kept = ["expert", "greedy", "random"], {"out": tmp_path / "out", "record": tmp_path / "records"}
    tournament("okavango", agents, 14, **kept)
    for games in (200, 206):
        before, records = stamps(kept["out"]), set(kept["record"].iterdir())
        results = tournament("okavango", agents, games, **kept)
        assert before.items() < stamps(kept["out"]).items()
        assert len(set(kept["record"].iterdir()) | records) == games
    assert results.summary == tournament("okavango", agents, 206).summary
    assert json.loads((kept["out"] / "results.json").read_text())["games"] == 206
    for fewer in (14, 200):
        with pytest.raises(InputError, match="up to 206 games, and can be extended but not cut"):
            tournament("okavango", agents, fewer, **kept)


def test_a_finer_precision_goes_on_and_a_coarser_one_is_refused(tmp_path):
    first = match("zoo", ["greedy", "greedy"], precision=0.1, out=tmp_path)
    before = stamps(tmp_path)
    assert len(match("zoo", ["greedy", "greedy"], precision=0.05, out=tmp_path).rows) > len(first.rows)
    assert before.items() < stamps(tmp_path).items()
    with pytest.raises(InputError, match=r"precision 0\.05 there"):
        match("zoo", ["greedy", "greedy"], precision=0.1, out=tmp_path)


@pytest.mark.parametrize("agent", ["tests.bots:Moody", "tests.bots:Dicey"])
def test_an_extension_with_a_users_agent_and_starts_repeats_by_its_reports_commands(agent, cli, tmp_path):
    starts = [played("zoo", 0, max_rounds=6, players=2).position() | {"round": number} for number in (1, 2, 3)]
    settings = {"starts": starts, "out": tmp_path / "out", "max_rounds": 6, "batch_size": 4}
    first = match("zoo", [agent, "greedy"], 22, **settings)
    whole = match("zoo", [agent, "greedy"], 300, **settings)
    assert np.array_equal(whole.rows[:22], first.rows)
    assert whole.replay(299).over
    script = html.unescape(re.search("<pre>(.*)</pre>", (tmp_path / "out/report.html").read_text(), re.DOTALL)[1])
    for words in map(shlex.split, script.splitlines()):
        if words[0] == "echo":
            (tmp_path / words[-1]).write_text(words[1])
        else:
            cli(*words[1:])
    assert (tmp_path / "repeated/games.csv").read_text() == (tmp_path / "out/games.csv").read_text()


def test_a_contest_of_format_2_can_be_extended(tmp_path):
    folder = shutil.copytree(DATA / "formats" / "contest-2", tmp_path / "contest")
    before = (folder / "games.csv").read_text()
    match("zoo", ["greedy", "random"], 10, out=folder)
    after = (folder / "games.csv").read_text()
    assert (after.startswith(before), len(after.splitlines())) == (True, 11)


def first_legal(observation, mask):
    return mask.argmax()


@pytest.mark.parametrize("pattern", ["aa", "aaa", "abab"])
@pytest.mark.parametrize("kind", ["policy", "function"])
def test_identical_deterministic_agents_play_no_game_twice(pattern, kind, tmp_path):
    agents = {"a": random_policy("zoo") if kind == "policy" else first_legal, "b": random_policy("zoo", 1)}
    results = match("zoo", [agents[letter] for letter in pattern], 12, record=tmp_path, max_rounds=8)
    games = [load_game(path).record()[1:] for path in sorted(tmp_path.iterdir())]
    assert len({json.dumps(game) for game in games}) == 12
    assert results.replay(11).record()[1:] == games[11]


def test_agents_that_differ_or_draw_at_random_still_share_a_deals_luck():
    for agents in ([random_policy("okavango", seed) for seed in (0, 1)], ["greedy", "greedy"]):
        results = match("okavango", agents, 2, max_rounds=5)
        tiles = [[line["chance"] for line in results.replay(game).record() if "chance" in line] for game in (0, 1)]
        assert tiles[0] == tiles[1]


def test_twins_in_a_contest_of_an_earlier_format_go_on_as_they_began(tmp_path):
    twins, settings = [random_policy("zoo")] * 2, {"out": tmp_path, "max_rounds": 8}
    match("zoo", twins, 4, **settings)
    stored = json.loads((tmp_path / "contest.json").read_text())
    del stored["parts_twins"]
    (tmp_path / "contest.json").write_text(json.dumps(stored | {"format": 2}))
    shutil.rmtree(tmp_path / "chunks")
    decisions = match("zoo", twins, 4, **settings).games.decisions
    assert decisions[::2].tolist() == decisions[1::2].tolist()


@pytest.fixture(scope="module")
def adjusted():
    return match("zoo", ["expert", "greedy", "expert(pace=0.1)"], 60, adjust_luck=True, max_rounds=40)


def test_luck_is_taken_out_of_seats_and_differences(adjusted):
    games = adjusted.games
    shares = games.filter(like="share_").to_numpy() - games.filter(like="luck_").to_numpy()
    assert adjusted.seats.adjusted_win_share.tolist() == pytest.approx(shares.mean(axis=0), abs=1e-6)
    own = adjusted.agents.adjusted_win_share
    expected = [own[0] - own[1], own[0] - own[2], own[1] - own[2]]
    assert adjusted.differences.adjusted_difference.tolist() == pytest.approx(expected, abs=1e-6)
    plain = games.filter(like="share_").to_numpy()
    luck = 1 - ((shares - 1 / 3) ** 2).sum() / ((plain - 1 / 3) ** 2).sum()
    assert adjusted.summary["luck"]["share"] == pytest.approx(luck, abs=1e-6)


def test_luck_is_taken_out_of_a_sweep(adjusted):
    agents = {"same": "expert", "weak": "random"}
    table = sweep("zoo", agents, ["greedy", "expert(pace=0.1)"], games=60, adjust_luck=True, max_rounds=40)
    assert table.adjusted_win_share[0] == pytest.approx(adjusted.agents.adjusted_win_share[0])
    assert table.adjusted_difference.tolist() == pytest.approx([0, np.diff(table.adjusted_win_share)[0]])
    assert table.luck_share[0] == pytest.approx(adjusted.summary["luck"]["share"])
    assert table.seat_1[0] == pytest.approx(adjusted.seats.adjusted_win_share[1] - 1 / 3)


def test_luck_is_taken_out_of_a_decision():
    plain, lucky = (match("zoo", ["champion"] * 2, 240, decide=0.1, adjust_luck=on) for on in (False, True))
    assert lucky.summary["decision"] == "equal"
    assert lucky.summary["games"] < plain.summary["games"]


@pytest.mark.parametrize("lead", [0.05, 0.1])
def test_the_interval_of_a_match_that_was_stopped_holds_and_agrees_with_the_decision(lead):
    generator = np.random.default_rng(0)
    covered = []
    for _ in range(300):
        shares = generator.binomial(2, 0.5 + lead, 3000) / 2
        decision, deals = decide(shares, 0.5, 0.02)
        _, low, high = confidence_sequence(shares[:deals], 0.02, (0, 1))
        covered.append(low <= 0.5 + lead <= high)
        assert (low >= 0.5 - 1e-8) == (decision == "better")
    assert np.mean(covered) >= 0.95


def test_a_match_that_was_stopped_reports_that_interval():
    results = match("okavango", ["expert", "greedy"], decide=0.02)
    fixed = match("okavango", ["expert", "greedy"], len(results.games))
    assert results.agents.win_share.tolist() == pytest.approx(fixed.agents.win_share.tolist())
    assert 0.5 < results.agents.low[0] < fixed.agents.low[0] - 0.02
    assert results.lineups.low.tolist() == results.agents.low.tolist()
    assert 0 < results.differences.low[0] < fixed.differences.low[0] - 0.02


def test_an_extension_that_is_not_finished_can_be_cut_back(tmp_path):
    def play(games, out=tmp_path):
        return match("zoo", ["greedy", "random"], games, out=out, max_rounds=2)

    def stop(games):
        if games > 100:
            raise KeyboardInterrupt

    first = play(100)
    with pytest.raises(KeyboardInterrupt):
        run_plan(
            make_plan("match", "zoo", ["greedy", "random"], 10**7, 0, None, {"max_rounds": 2}),
            tmp_path,
            on_progress=stop,
        )
    assert play(100).games.equals(first.games)
    assert play(1000).games.equals(play(1000, None).games)
    with pytest.raises(InputError, match="extended but not cut"):
        play(100)


def test_a_ranking_of_agents_that_would_never_meet_is_refused_before_the_games(tmp_path):
    pytest.importorskip("pyspiel")
    agents = ["greedy"] * 6
    with pytest.raises(InputError, match="a ranking needs every pair to have met"):
        tournament("okavango", agents, 8, ranking=True, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    loose = tournament("okavango", agents, precision=0.5, ranking=True, max_rounds=1)
    assert len(loose.ranking) == 6


def test_a_tie_is_called_a_tie(tmp_path):
    match("okavango", ["greedy", "expert"], 4, max_rounds=1).to_html(tmp_path / "report.html")
    assert "greedy and expert are level, each with 50.0% of the games" in (tmp_path / "report.html").read_text()


def test_a_name_adds_no_row_to_a_csv(tmp_path):
    match("zoo", {"x\r=2+2": "greedy", "y\r\n@z": "greedy"}, 2, max_rounds=1).to_csv(tmp_path / "games.csv")
    with open(tmp_path / "games.csv", newline="") as file:
        assert [row["agent_0"][0] for row in csv.DictReader(file)] == ["x", "y"]
