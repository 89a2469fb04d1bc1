"""Frames, intervals, sweeps, move chances and figures."""

import numpy as np
import pandas as pd
import pytest

from tests.support import DATA
from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from zoogym.agents.zoo.habit import Habit
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import (
    Replay,
    events,
    heat_map,
    move_chances,
    outcomes,
    play_games,
    plot_bands,
    plot_intervals,
    rounds,
    summarise,
    sweep,
)
from zoogym.envs import InputError, new_game
from zoogym.envs.okavango.view.artwork import centre

RECORDS = DATA / "records"


def test_many_games_give_the_rows_of_each_game_alone(tmp_path):
    games = play_games("okavango", {"first": "greedy", "second": "random"}, 300, seed=1, max_rounds=30)
    assert len({game.history.tobytes() for game in games}) == 300
    games += play_games("okavango", ["greedy"] * 3, 2)
    for table in (events, rounds, outcomes):
        frame = table(games)
        for number in (0, 255, 256, 301):
            rows = frame[frame.game == number].assign(game=0, deal=0).reset_index(drop=True)
            pd.testing.assert_frame_equal(rows, table(games[number]), check_categorical=False, check_dtype=False)
    results = outcomes(games)
    assert results.agent.tolist()[:4] == ["first", "second", "second", "first"]
    assert results.query("win_share == 1").seat.tolist() == [seat for game in games for seat in game.winners]
    for number in range(3):
        games[number].save(tmp_path / f"{number}.jsonl")
    pd.testing.assert_frame_equal(events(tmp_path), events(games[:3]))


def test_kinds_choose_events_and_an_unfinished_game_has_no_win_share():
    path = RECORDS / "zoo-busy-market.jsonl.gz"
    chosen, everything = events(path, ["bid", "trade"]), events(path)
    assert set(chosen.event) == {"bid", "trade"}
    assert chosen.step.tolist() == everything.step[everything.event.isin(["bid", "trade"])].tolist()
    assert events(new_game("zoo")).empty
    assert outcomes(new_game("zoo")).win_share.isna().all()


def test_intervals_count_games_and_not_rows():
    generator, covered = np.random.default_rng(0), 0
    for _ in range(100):
        # Within a game every row is the same, so treating rows as independent would cover about half the time.
        frame = pd.DataFrame({"game": range(40), "x": generator.normal(size=40)})
        estimate = summarise(frame.loc[frame.index.repeat(generator.integers(1, 20, 40))], "x").iloc[0]
        covered += estimate.low < 0 < estimate.high
    assert 88 <= covered < 100
    shares = summarise(
        pd.DataFrame({"game": range(200), "won": [True, False] * 100, "side": ["a", "b"] * 100}), "won", "side"
    )
    assert shares[["side", "won", "games"]].to_numpy().tolist() == [["a", 1, 100], ["b", 0, 100]]
    assert shares.low[0] == pytest.approx(0.963, abs=0.001)  # Wilson's interval for 100 of 100


def test_a_sweep_is_matches_on_the_same_deals():
    table = sweep(
        "zoo",
        "expert",
        "greedy",
        settings={"species": [2.0, -50.0, 2.0]},
        options={"players": [2, 3]},
        games=60,
        seed=3,
        max_rounds=40,
    )
    assert table[["players", "species"]].to_numpy().tolist() == [[n, s] for n in (2, 3) for s in (2, -50, 2)]
    direct = match("zoo", ["expert(species=-50.0)", "greedy", "greedy"], 60, seed=3, max_rounds=40).agents.iloc[0]
    assert table.loc[4, ["win_share", "low", "high"]].tolist() == pytest.approx(
        [direct.win_share, direct.low, direct.high]
    )
    assert table.difference[[2, 5]].tolist() == [0, 0]
    assert table.difference[4] == pytest.approx(table.win_share[4] - table.win_share[3])
    assert table.difference_high[1] < 0
    labelled = sweep("okavango", "greedy", options={"max_rounds": {"short": 2, "long": 200}}, games=20)
    assert labelled.max_rounds.tolist() == ["short", "long"]
    assert labelled.loc[0, ["rounds", "clock"]].tolist() == [2, 1]


def test_move_chances_in_a_typed_record_match_the_odds_of_the_dice(tmp_path):
    assert move_chances(typed(tmp_path, "zoo", BLUNDER[:-1], **BLUNDER_OPTIONS)).win_chance.tolist() == [1, 0]
    table = move_chances(typed(tmp_path, "zoo", BLUNDER[:-3], **BLUNDER_OPTIONS), "greedy", rollouts=5000).set_index(
        "move"
    )
    assert sorted(table.index) == ["car", "plane", "roll"]
    # On foot, the bear and two moose win, the lynx and a reindeer tie, and the city loses.
    assert table.win_chance["roll"] == pytest.approx(4 / 6, abs=0.025)
    assert ((table.low < table.win_chance) & (table.win_chance < table.high) & (table.rollouts >= 5000)).all()


def test_the_judge_finds_a_planted_blunder(tmp_path):
    replay = Replay(typed(tmp_path, "zoo", BLUNDER, **BLUNDER_OPTIONS), judge="greedy")
    worst, chances = replay.judgement.costliest[0], list(replay.judgement.chances.values())
    assert (worst.seat, worst.played, worst.better, worst.cost) == (1, "pass", "pay", 1)
    assert chances[-2:] == [[0, 1], [1, 0]]
    assert replay.game_at(len(replay.steps) - 2).legal_moves() == ["pay", "pass"]


def test_a_habit_changes_just_the_moves_that_it_names():
    def counts(instead, **settings):
        games = play_games("zoo", {"habit": Habit("greedy", instead, **settings), "plain": "greedy"}, 20)
        return events(games).groupby(["agent", "event", "item"], observed=True).size()

    walker = counts({("car", "plane"): "roll", "route *": ["pay", "route world *"]})
    assert set(walker["habit", "roll"].index) == {"foot"} < set(walker["plain", "roll"].index)
    assert set(walker["habit", "route"].index) == {"world cw", "world ccw"}
    shy = counts({("pay", "borrow *"): "pass"}, animal="lynx")
    assert set(shy["plain", "buy"].index) - set(shy["habit", "buy"].index) == {"lynx"}
    table = sweep("zoo", {"plain": "greedy", "none": Habit("greedy", {})}, games=30)
    assert (table.agent.tolist(), table.difference.tolist()) == (["plain", "none"], [0, 0])


def test_figures_show_the_frames_numbers():
    frame = pd.DataFrame(
        {"n": [1, 2], "name": ["$\\frac{$", "b"], "x": [0.2, 0.6], "x_low": [0.1, 0.5], "x_high": [0.4, 0.7]}
    )
    dots, band = plot_intervals(frame, "name", "x"), plot_bands(frame, "n", "x", reference=0.5)
    assert [segment[:, 0].tolist() for segment in dots.axes[0].collections[0].get_segments()] == [
        [0.1, 0.4],
        [0.5, 0.7],
    ]
    assert band.axes[0].lines[0].get_xydata().tolist() == [[1, 0.2], [2, 0.6]]
    assert dots._repr_png_().startswith(b"\x89PNG")


def test_a_heat_map_colours_the_right_square():
    pixels = heat_map("okavango", {"b4": 10, "h2": 0, "e5": np.nan}, colours="gray").axes[0].images[0].get_array()
    for point, expected in (((1, 3), 255), ((7, 1), 0)):
        x, y = centre(point)
        assert pixels[int(y) - 44 - 25, int(x)].tolist() == [expected] * 3
    plain, heated = (heat_map("zoo", values).axes[0].images[0].get_array() for values in ({}, {"n4": 1}))
    columns = np.flatnonzero((plain != heated).any(axis=(0, 2)))
    assert 440 < columns.min() < columns.max() < 505  # the spoke that runs up from Praha


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: events([]), "no games"),
        (lambda: events(7), "expected games"),
        (lambda: events([7]), "expected a game"),
        (lambda: events(RECORDS), "study each game by itself"),
        (lambda: events(new_game("zoo"), "bitten"), "unknown event 'bitten'"),
        (lambda: play_games("zoo", ["greedy"] * 2, 0), "games must be"),
        (lambda: summarise(outcomes(new_game("zoo")), "wins"), "unknown column 'wins'"),
        (lambda: summarise(outcomes(new_game("zoo")), "route"), "holds no numbers"),
        (lambda: sweep("zoo", "expert", settings={"speed": [1]}), "unknown weight 'speed'"),
        (lambda: sweep("zoo", "expert", options={"players": 3}), "a list of values"),
        (lambda: sweep("zoo", "expert", options={"players": [3]}, players=2), "given twice"),
        (lambda: Habit("expert", {"borow *": "pass"}), "nearest: borrow"),
        (lambda: Habit("expert", {}, animal="unicorn"), "animal must be one of"),
        (lambda: heat_map("okavango", {"j1": 1}), "no square 'j1'"),
        (lambda: heat_map("zoo", {"n1": "hot"}), "must be a number"),
        (lambda: heat_map("zoo", {}, colours="rainbows"), "no colour map"),
        (lambda: move_chances(RECORDS / "zoo-2.jsonl.gz"), "the game is over"),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_record_that_stops_before_chance_is_not_completed_by_a_guess(tmp_path):
    (tmp_path / "typed.jsonl").write_text('{"format": 1, "game": "okavango"}')
    with pytest.raises(InputError, match="stops before a chance event"):
        move_chances(tmp_path / "typed.jsonl")


def test_wins_draws_and_losses_stand_beside_every_win_share():
    table = outcomes(play_games("okavango", ["greedy", "random"], 40, max_rounds=30))
    summary, counted = (
        summarise(table, "win_share", "agent").iloc[0],
        table.query("agent == 'greedy'").result.value_counts(),
    )
    assert (summary.wins, summary.draws, summary.losses) == (counted["win"], counted["draw"], 0)
    swept = sweep("okavango", "greedy", "random", games=40, max_rounds=30)
    assert swept.win_share[0] == (swept.wins[0] + swept.draws[0] / 2) / 40 < 1
    (chart,) = plot_intervals(swept, "games", "win_share", reference=0).axes
    assert 0 <= min(chart.get_xticks()) < max(chart.get_xticks()) <= 1
    (label,) = chart.texts
    assert label.get_text() == f"{swept.wins[0]} W, {swept.draws[0]} D, 0 L"
    lengths = plot_intervals(summarise(table, "rounds", "agent"), "agent", "rounds").axes[0]
    lengths.text(10, 0, "a caller's own")
    plot_intervals(summarise(table, "rounds", "agent"), "agent", "rounds", ax=lengths)
    assert max(lengths.get_xticks()) > 1
