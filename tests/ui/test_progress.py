"""Whose decisions the progress counts, and when it claims a trend."""

import itertools
import json
import os
import shutil
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from tests.ui.requests import do, settled
from zoogym.agents import load_agent
from zoogym.agents.advice.costs import CostlyMove
from zoogym.cli.main import main
from zoogym.envs import new_game
from zoogym.envs.game import history_of
from zoogym.ui import Replay, play
from zoogym.ui.teaching.archive import Archive
from zoogym.ui.teaching.progress import JudgedGame, PersonProgress

NOON = time.gmtime(0)


def game_of(name, seats, seed, rounds=None, game=None):
    """Its first seat passes for a person's."""
    game = game or new_game(name, seed, players=len(seats))
    agents = [load_agent(agent, name, seed) for agent in seats]
    while not game.over and game.round != rounds:
        game.play(agents[game.seat].choose(game))
    game.notes["agents"] = ["human", *seats[1:]]
    return game


def save(game, path, minute=0):
    game.save(path)
    os.utime(path, (1e9, 1e9 + 60 * minute))


def own_moves(path):
    return [move for move in Replay(path, judge=True).judgement.moves if move.seat == 0]


@pytest.fixture
def saved(tmp_path):
    """Three short games of ZOO, whose names are not in the order of play, one of Okavango, and a broken file."""
    for number, name in enumerate("cba"):
        save(game_of("zoo", ["greedy"] * 2, number, 12), tmp_path / f"{name}.jsonl", number)
    save(game_of("okavango", ["greedy"] * 2, 0, 4), tmp_path / "river.jsonl", 9)
    (tmp_path / "broken.jsonl").write_text("{")
    return tmp_path


def test_progress_pools_the_reviews_decisions_in_the_order_of_play(saved):
    archive = Archive(game="zoo")
    (you,) = archive.progress([saved, saved / "a.jsonl"])
    costs = [move.cost for name in "cba" for move in own_moves(saved / f"{name}.jsonl")]
    assert [game.path.stem for game in you.games] == list("cba")
    assert (you.person, you.decisions, you.mean_loss[0]) == ("you", len(costs), pytest.approx(np.mean(costs)))
    assert you.drills[0].move.cost == max(costs)
    assert ["broken.jsonl" in problem for problem in archive.problems] == [True]


def test_a_decision_counts_once_however_many_records_have_it(tmp_path):
    seats = ["level(2)", "greedy"]
    early = game_of("zoo", seats, 0, 8)
    save(early, tmp_path / "early.jsonl")
    save(game_of("zoo", seats, 1, 14, early.clone(1)), tmp_path / "resumed.jsonl", 1)
    shutil.copy(tmp_path / "resumed.jsonl", tmp_path / "copy.jsonl")
    counts = {name: len(own_moves(tmp_path / f"{name}.jsonl")) for name in ("early", "resumed")}
    (you,) = Archive().progress([tmp_path])
    assert ([game.path.stem for game in you.games], you.decisions) == (["resumed"], counts["resumed"])
    save(game_of("zoo", seats, 2, 12, early.clone(2)), tmp_path / "again.jsonl", 2)
    (you,) = Archive().progress([tmp_path])
    assert you.decisions == counts["resumed"] + len(own_moves(tmp_path / "again.jsonl")) - counts["early"]


def test_games_that_only_begin_alike_both_count(tmp_path):
    for seed in range(2):
        game = new_game("zoo", seed, players=2)
        game.play("route asia cw")
        save(game_of("zoo", ["greedy"] * 2, seed, 6, game), tmp_path / f"{seed}.jsonl")
    (you,) = Archive().progress([tmp_path])
    assert you.decisions == sum(len(own_moves(path)) for path in tmp_path.iterdir())


def test_of_an_agents_game_that_a_person_took_up_only_their_move_counts(tmp_path):
    game = game_of("zoo", ["greedy"] * 2, 0, 10)
    game.notes["agents"] = ["greedy"] * 2
    game.save(tmp_path / "contest.jsonl")
    widget = play(tmp_path / "contest.jsonl", ["human", "greedy"], save=tmp_path / "mine.jsonl")
    settled(widget)
    do(widget, "play", moves=widget.game.legal_moves()[:1])
    (you,) = Archive().progress([tmp_path])
    assert you.decisions == 1


def test_the_progress_command_keeps_to_its_game_and_writes_nothing(saved, capsys, unnamed_games):
    before = sorted(saved.rglob("*"))
    assert main(["progress", "okavango", "--games", str(saved), "--json"]) == 0
    people = json.loads(capsys.readouterr().out)["people"]
    assert [len(person["games"]) for person in people] == [1]
    assert (main(["progress", "zoo", "--games", str(saved)]), unnamed_games()) == (0, [])
    told = capsys.readouterr().out
    assert ("you, in ZOO" in told, "Okavango" in told, sorted(saved.rglob("*"))) == (True, False, before)
    assert main(["progress", "zoo", "--games", str(saved / "nowhere")]) == 2


def test_the_board_has_the_progress_and_drills_of_the_other_game(saved, unnamed_games):
    widget = play("okavango", "greedy", games=[saved])
    do(widget, "hints", on=True)
    do(widget, "progress", on=True)
    people = settled(widget)["lessons"]["progress"]["people"]
    assert [person["name"] for person in people] == ["you, in Okavango", "you, in ZOO"]
    do(widget, "drill", person=1, number=0)
    shown = settled(widget)
    assert (shown["game"], shown["showsHints"], shown.get("hints")) == ("zoo", False, None)
    assert "of your ZOO game of 9 September 2001" in shown["lessons"]["drill"]["text"]
    assert "give the drill's answer away" in do(widget, "hints", on=True)["error"]
    assert "no move in this drill" in do(widget, "undo")["error"]
    (drill, *_) = Archive(game="zoo").progress([saved])[0].drills
    assert not do(widget, "play", moves=[drill.move.played])["lessons"]["stop"]["mayInsist"]
    assert "stopped no move" in do(widget, "play anyway")["error"]
    assert do(widget, "play", moves=[drill.move.better])["showsHints"]
    assert do(widget, "undo")["stop"] == shown["stop"]
    assert do(widget, "leave drills")["game"] == "okavango"


def invented(mistakes, decisions, chance=0.5):
    """A game in which each mistake halves the win chance."""
    moves = [
        CostlyMove(0, 1, 0, "", chance / (2 if at < mistakes else 1), "", chance, None, 0) for at in range(decisions)
    ]
    return JudgedGame("you", Path(), NOON, history_of(new_game("zoo")), moves)


def trend_of(*games):
    return PersonProgress("you", list(games)).trend


def test_decided_games_and_abandoned_ones_make_no_trend():
    steady = [invented(20 + number % 3, 50) for number in range(6)]
    assert trend_of(*steady, *[invented(0, 50, 0.01)] * 6) == trend_of(*steady)
    assert trend_of(invented(1, 1), *steady, *[invented(0, 1)] * 6).direction == 0
    assert trend_of(invented(1, 1), invented(20, 50), invented(0, 1)) is None
    falling = [invented(40 - 6 * number, 50) for number in range(6)]
    assert (trend_of(*falling).direction, trend_of(*falling[::-1]).direction) == (-1, 1)
    assert "falling: from about 80% to 20%" in PersonProgress("you", falling).summary()[-1]


def pool_of_games(name, players, kinds, each):
    """By a person and their opponents: real games, each judged once. In a duel both seats serve."""
    archive = Archive()
    pool = defaultdict(list)
    pairs = itertools.combinations_with_replacement(kinds, 2) if players == 2 else itertools.product(kinds, repeat=2)
    for seed, ((person, opponent), number) in enumerate(itertools.product(pairs, range(each)), 70_000):
        seats = np.roll([person, *[opponent] * (players - 1)], number).tolist()
        game = game_of(name, seats, seed)
        people = range(players) if players == 2 else [number % players]
        names = ["human" if seat in people else seats[seat] for seat in range(players)]
        game.notes = {"agents": names, "player_names": list(map(str, range(players)))}
        for judged in archive.judged(history_of(game), Path(), NOON, lambda: None):
            seat = int(judged.person)
            pool[seats[seat], seats[seat - 1]].append(judged)
    return pool


@pytest.mark.slow
@pytest.mark.parametrize(("name", "players", "each"), [("okavango", 2, 14), ("zoo", 2, 20), ("zoo", 3, 12)])
def test_a_trend_is_claimed_for_a_player_who_improves_and_not_for_one_who_stays(name, players, each):
    levels = [f"level({number})" for number in range(1, 7)]
    kinds = levels if name == "okavango" else ["greedy", *levels]  # in Okavango, level 1 is `greedy`
    pool = pool_of_games(name, players, kinds, each)
    generator = np.random.default_rng(0)

    def directions(people, opponents):
        """Of 200 histories. No game comes twice in one."""
        cells = list(zip(people, opponents, strict=True))
        found = []
        for _ in range(200):
            unused = {cell: list(generator.permutation(len(pool[cell]))) for cell in sorted(set(cells))}
            trend = trend_of(*(pool[cell][unused[cell].pop()] for cell in cells))
            found.append(trend.direction if trend else 0)
        return np.array(found)

    def spread(over, games):
        return [over[game * len(over) // games] for game in range(games)]

    tables = [[level] * each for level in levels[::2]] + [spread(levels, games) for games in (6, 20, 40)]
    false = [[np.mean(directions([kind] * len(table), table) != 0) for table in tables] for kind in kinds]
    learner = spread(levels[1:], 20)
    power = [np.mean(directions(learner, table) == -1) for table in (["level(4)"] * 20, spread(levels, 20))]
    print(f"false trends: mean {np.mean(false, 0)}, worst {np.max(false, 0)}; power {np.array(power)}")
    assert np.max(false) <= 0.1
    assert min(power) >= 0.8
