"""Chance in the caller's hands."""

import copy
import pickle

import numpy as np
import pytest
from scipy.stats import chisquare

from tests.support import RECORDS, lines_of, played
from zoogym.agents import load_agent
from zoogym.envs import CHANCE, InputError, Positions, layout_of, load_game, new_game


def by_car():
    game = new_game("zoo", chance="manual")
    game.play("route asia cw")
    game.play("car")
    return game


def waiting_games(name, count, **options):
    """Manual games at chance events, all along a random game."""
    game, generator = new_game(name, 0, chance="manual", **options), np.random.default_rng(0)
    while count and not game.over:
        if game.seat == CHANCE:
            yield copy.copy(game)
            game.draw()
            count -= 1
        else:
            game.play(generator.choice(game.legal_moves()))


def test_a_manual_game_waits_and_lists_totals():
    game = by_car()
    assert (game.seat, game.legal_moves(), game.action_mask().any()) == (CHANCE, [], False)
    assert list(game.chances())[:2] == ["dice 1 1", "dice 1 2"]
    assert list(game.chances().values()) == pytest.approx(np.array([1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]) / 36)
    game.play("DICE 5  3")
    assert (game.state.zoos[0].position, game.record()[3]) == (8, {"chance": "dice 5 3"})
    assert new_game("zoo").chances() == {}


@pytest.mark.parametrize("outcome", ["dice 7 1", "dice 3", "card 1", "roll", 3, None])
def test_an_impossible_outcome_changes_nothing(outcome):
    game = by_car()
    with pytest.raises(InputError):
        game.play(outcome)
    assert (game.record(), game.seat) == (by_car().record(), CHANCE)


def test_what_needs_a_decision_says_that_chance_is_due():
    game = by_car()
    for call in (game.observation, lambda: game.play_action(1), lambda: load_agent("greedy", "zoo").choose(game)):
        with pytest.raises(InputError, match="chance event"):
            call()
    with pytest.raises(InputError, match="chance must be one of auto, manual"):
        new_game("zoo", chance="by hand")
    with pytest.raises(InputError, match="fixed"):
        game.chance = "auto"


def test_copies_keep_waiting_and_clones_and_loads_do_as_told(tmp_path):
    game = by_car()
    game.save(tmp_path / "game.jsonl")
    waiting = copy.deepcopy(game), pickle.loads(pickle.dumps(game)), game.clone(chance="manual")
    assert {twin.seat for twin in (*waiting, load_game(tmp_path / "game.jsonl", chance="manual"))} == {CHANCE}
    assert CHANCE not in (game.clone(0).seat, load_game(tmp_path / "game.jsonl").seat)
    assert ("chance event" in str(game), game.picture(100).shape[1]) == (True, 100)


def test_drawing_each_outcome_gives_the_seeds_own_game(game):
    auto, manual = played(game, 200, seed=3), new_game(game, 3, chance="manual")
    for line in auto.record()[1:]:
        if "move" in line:
            manual.play(line["move"])
        elif "chance" in line:
            assert manual.draw() == line["chance"]
    assert manual.record() == auto.record()


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: path.name)
def test_every_record_replays_by_hand(path):
    header, *lines, last = lines_of(path.name)
    game = new_game(header["game"], chance="manual", **header["options"])
    for line in lines:
        assert game.seat == line.get("seat", CHANCE)
        assert sum(game.chances().values()) == pytest.approx(float("chance" in line))
        game.play(line.get("move") or line["chance"])
    assert (game.ending, game.rewards) == (last["end"], pytest.approx(last["rewards"]))


@pytest.mark.parametrize(("name", "options"), [("okavango", {"draw": 2, "tiles": {"cross": 20}}), ("zoo", {})])
def test_probabilities_match_the_frequencies_of_the_games_own_draws(name, options):
    def total(outcome):
        kind, *rest = outcome.split()
        return sum(map(int, rest)) if kind == "dice" else outcome

    pvalues, names = [], layout_of(name).outcomes
    for game in list(waiting_games(name, 150, **options))[::6]:
        chances, odds = game.chances(), Positions.of(game).chances()[0]
        assert {names[number]: odds[number] for number in odds.nonzero()[0]} == chances
        drawn = [total(game.clone(seed, "manual").draw()) for seed in range(400)]
        counts = [drawn.count(total(outcome)) for outcome in chances]
        assert sum(counts) == 400
        if len(counts) > 1:
            pvalues.append(chisquare(counts, 400 * np.array(list(chances.values()))).pvalue)
    assert (len(pvalues) > 15, min(pvalues) > 1e-4, np.median(pvalues) > 0.2) == (True, True, True)
