"""Who sits with whom: line-ups, the ranking, and a sweep's tables and seats."""

import numpy as np
import pytest

from zoogym.benchmarks import match, tournament
from zoogym.benchmarks.analysis import sweep
from zoogym.benchmarks.statistics.nash import nash_averages
from zoogym.envs import InputError


def test_lineups_give_each_agents_share_at_each_table():
    results = tournament("okavango", ["expert", "greedy", "random", "expert(road=0)"], 240, players=3, max_rounds=40)
    games, lineups = results.games, results.lineups
    seated = games.filter(like="agent_").to_numpy()
    shares = games.filter(like="share_").to_numpy()
    assert (len(lineups), lineups.lineup.nunique()) == (12, 4)
    for row in lineups.itertuples():
        at_table = np.array([sorted(names) == sorted(row.lineup.split(", ")) for names in seated])
        own = shares[at_table][seated[at_table] == row.label]
        assert (row.games, row.wins, row.win_share) == (at_table.sum(), (own == 1).sum(), pytest.approx(own.mean()))
        assert row.low <= row.win_share <= row.high


def test_an_agent_with_two_seats_has_its_share_for_one():
    lineups = tournament("zoo", ["greedy", "random"], 12, max_rounds=60).lineups
    twice = lineups[lineups.lineup == "greedy, greedy, random"]
    assert (twice.seats.tolist(), twice.win_share.tolist()) == ([2, 1], [0.5, 0])


def test_the_ranking_survives_a_circle_and_clones():
    pytest.importorskip("cvxpy")
    circle = np.array([[0.5, 0.9, 0.1, 0.8], [0.1, 0.5, 0.9, 0.6], [0.9, 0.1, 0.5, 0.7], [0.2, 0.4, 0.3, 0.5]])
    weights, shares = nash_averages(circle)
    assert (weights.tolist(), shares.tolist()) == (pytest.approx([1 / 3] * 3 + [0], abs=1e-3), [0.5, 0.5, 0.5, 0.3])
    cloned = [0, 1, 1, 1, 2, 3]
    with_clones = circle[np.ix_(cloned, cloned)]
    assert with_clones.mean(axis=1)[0] > with_clones.mean(axis=1)[4] + 0.2  # a mean is fooled
    weights, again = nash_averages(with_clones)
    assert (weights[1:4].sum(), again.tolist()) == (pytest.approx(1 / 3, abs=1e-3), shares[cloned].tolist())


def test_a_tournament_gives_its_ranking(cli, tmp_path):
    pytest.importorskip("cvxpy")
    command = ["tournament", "okavango", "greedy", "random", "expert", "--games", 120, "--ranking"]
    ranking = cli(*command, "--json", "--html", "report.html").json["ranking"]
    assert [(row["label"], row["weight"]) for row in ranking] == [("expert", 1), ("greedy", 0), ("random", 0)]
    assert "Nash averaging" in cli(*command).out + (tmp_path / "report.html").read_text()
    assert tournament("okavango", ["greedy", "random", "expert"], 120).ranking.to_dict("records") == ranking
    with pytest.raises(InputError, match="every pair to have met"):
        _ = tournament("okavango", ["random"] * 5, 8, max_rounds=2).ranking


def test_a_ranking_without_its_library_is_refused_before_any_game(monkeypatch, tmp_path):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[openspiel\]"):
        tournament("zoo", ["greedy", "random"], ranking=True, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_sweep_seats_mixed_tables_and_gives_each_seats_advantage():
    tables = {"mixed": ["greedy", "random"], "strong": "expert"}
    table = sweep("okavango", "expert(road=0)", tables, options={"players": [3, 4]}, games=24, max_rounds=40)
    assert table[["players", "against"]].to_numpy().tolist() == [
        [3, "mixed"],
        [3, "strong"],
        [4, "mixed"],
        [4, "strong"],
    ]
    results = match("okavango", ["expert(road=0)", "greedy", "random", "greedy"], 24, max_rounds=40)
    row = table.iloc[2]
    assert row.win_share == pytest.approx(results.agents.win_share[0])
    for end in ("", "_low", "_high"):
        expected = results.seats[end.strip("_") or "win_share"] - 0.25
        assert [row[f"seat_{seat}{end}"] for seat in range(4)] == pytest.approx(expected.tolist())
    assert table.seat_3.isna().tolist() == [True, True, False, False]


def test_a_list_of_rivals_sets_the_players_and_must_fit():
    assert "seat_3" in sweep("zoo", "greedy", ["random"] * 3, games=4, max_rounds=2)
    with pytest.raises(InputError, match="against has 3 agents, but a game of 2 has seats for 1"):
        sweep("zoo", "greedy", ["random"] * 3, players=2)
    with pytest.raises(InputError, match="at least one agent"):
        sweep("zoo", "greedy", [])
