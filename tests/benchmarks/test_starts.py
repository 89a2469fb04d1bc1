"""Starts are met fairly, whatever their order and number; games that share their luck are not counted as many."""

import shutil

import numpy as np
import pandas as pd
import pytest

from tests.support import DATA
from zoogym.benchmarks import match, tournament
from zoogym.benchmarks.analysis import outcomes, play_games, summarise
from zoogym.envs import new_game

LATE = {"round": 200}  # nobody can win any more


def start_rounds(games):
    return [game.record()[0]["position"]["round"] for game in games]


@pytest.mark.parametrize("starts", [[LATE, {}, {}], [{}, {}, LATE]])
def test_every_matchup_meets_the_starts_alike(starts):
    results = tournament("okavango", ["random", "greedy", "expert"], 600, starts=starts)
    assert results.head_to_head.loc["expert", "random"] == pytest.approx(5 / 6, abs=0.02)
    assert results.head_to_head.loc["greedy", "random"] == pytest.approx(5 / 6, abs=0.02)
    games = results.games.query("rotation == 0")
    assert set(pd.crosstab(games.agent_0 + games.agent_1, games.start).to_numpy().ravel()) <= {33, 34}


@pytest.mark.parametrize("precision", [None, 0.04])
def test_fewer_deals_than_starts_are_a_fair_sample_in_any_order(precision):
    starts = [new_game("okavango", position=LATE, chance="manual")] * 500 + [
        new_game("okavango", chance="manual")
    ] * 500
    first, second = (
        match("okavango", ["greedy", "random"], precision=precision, starts=order).agents.iloc[0]
        for order in (starts, starts[::-1])
    )
    assert (first.low < 0.75 < first.high, first.win_share) == (True, second.win_share)


def test_whole_cycles_take_the_starts_in_turn():
    starts = [{"round": number} for number in (3, 1, 2)]
    assert match("okavango", ["greedy"] * 2, 12, starts=starts).games.start[::2].tolist() == [0, 1, 2] * 2
    assert start_rounds(play_games("okavango", ["greedy"] * 2, 6, starts=starts)) == [3, 1, 2] * 2


def test_studied_games_meet_each_start_from_every_seat():
    games = play_games("okavango", ["greedy", "random"], 8, starts=[{"round": 5}, {"round": 9}])
    met = pd.crosstab(np.array(start_rounds(games)), np.array([game.notes["agents"][0] for game in games]))
    assert met.to_numpy().tolist() == [[2, 2], [2, 2]]
    few = play_games("okavango", ["greedy"] * 2, 40, starts=[{"round": 5}] * 50 + [{"round": 9}] * 50)
    assert 10 < start_rounds(few).count(5) < 30


def test_a_stored_contest_keeps_the_games_whose_starts_were_fair(tmp_path):
    folder = shutil.copytree(DATA / "formats" / "contest-2-starts", tmp_path / "contest")
    stamps = [path.stat().st_ino for path in sorted(folder.glob("chunks/*"))]
    settings = {"agents": ["random", "greedy", "expert"], "games": 18, "starts": [LATE, {}, {}]}
    assert tournament("okavango", out=folder, **settings).games.equals(tournament("okavango", **settings).games)
    assert [path.stat().st_ino for path in sorted(folder.glob("chunks/*"))][:3] == stamps[:3]


def test_a_summary_of_a_matchs_records_is_over_deals(tmp_path):
    """Each deal's two games are the same, so they are worth one."""
    results = match("zoo", ["greedy", "greedy"], 120, record=tmp_path, max_rounds=15)
    frame = outcomes(tmp_path).query("seat == 0")
    found = summarise(frame, "win_share").iloc[0]
    assert (found.low, found.high, found.games) == pytest.approx((results.seats.low[0], results.seats.high[0], 120))
    assert outcomes(play_games("zoo", ["greedy"] * 2, 4, max_rounds=1)).deal.nunique() == 4
