"""The opponents for people. docs/ladder.md has their strength."""

import pytest

from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError, new_game

GAMES = ["okavango", "zoo"]


@pytest.mark.parametrize("game", GAMES)
def test_the_ends_are_greedy_and_the_best_champion(game):
    hashes = [
        load_agent(name, game).fingerprint for name in (*(f"level({n})" for n in range(1, 9)), "greedy", "champion-2")
    ]
    assert (len(set(hashes[:8])), hashes[0] == hashes[8], hashes[7]) == (8, game == "okavango", hashes[9])


def test_zoos_first_level_is_greedy_but_for_its_routes():
    level, greedy, game, differing = (
        load_agent("level(1)", "zoo", 0),
        load_agent("greedy", "zoo"),
        new_game("zoo", 0),
        set(),
    )
    while not game.over:
        move = level.choose(game)
        differing |= {move.split()[0]} if move != greedy.choose(game) else set()
        game.play(move)
    assert differing == {"route"}


@pytest.mark.parametrize("game", GAMES)
def test_a_levels_mistakes_are_greedys_and_a_higher_one_makes_fewer(game):
    careful = load_agent("champion-2(depth=1)", game, 0)
    levels = {number: load_agent(f"level({number})", game, 0) for number in (2, 7)}
    lapses = dict.fromkeys(levels, 0)
    position = new_game(game, 2, max_rounds=30)
    while not position.over:
        best = careful.choose(position)
        for number, level in levels.items():
            if (move := level.choose(position)) != best:
                lapses[number] += 1
                assert not best.startswith(("cash", "give nothing", "take nothing"))
                assert any(load_agent("greedy", game, seed).choose(position) == move for seed in range(200))
        position.play(best)
    assert lapses[2] > 2 * lapses[7] > 0


def test_a_level_plays_in_other_processes_and_under_its_name():
    played = [match("zoo", ["level( 4 )", "level(2)"], games=8, players=2, workers=workers) for workers in (1, 2)]
    assert played[0].games.equals(played[1].games)


@pytest.mark.parametrize("name", ["level", "level(0)", "level(9)", "level(2.5)", "level(depth=2)"])
def test_there_are_eight_levels(name):
    with pytest.raises(InputError, match=r"1\)? to (level\()?8"):
        load_agent(name, "zoo")
