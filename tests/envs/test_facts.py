"""Facts agree with what the games say of themselves by other ways: positions in words, frames and effects."""

import numpy as np
import pandas as pd
import pytest

from tests.support import ROOT
from zoogym.benchmarks.analysis import outcomes, play_games
from zoogym.envs import OVER, InputError, Positions, layout_of, new_game
from zoogym.envs.game import history_of
from zoogym.envs.positions import positions_of


def every_position(game, **options):
    played = play_games(game, ["random", "expert", "expert"], 3, **options)
    rows = np.concatenate([history_of(one).trace.rows for one in played])
    return positions_of(played[0].ruleset, rows)


def facts_after(game, *moves):
    for move in moves:
        game.play(move)
    return {name: values.item() for name, values in dict(Positions.of(game).facts()).items()}


def test_zoo_facts_are_in_the_rules_units_and_words():
    game = new_game("zoo", chance="manual", players=2, auction_every=7)
    facts = facts_after(game, "route asia cw", "car", "dice 1 1")
    expected = {"phase": "buy", "animal": "moose", "price": 2000, "is_new": True, "in_supply": 2, "cash": 7000}
    expected |= {"vehicle": "car", "route": "asia cw", "trip": "small", "lacking": 20, "rounds_to_auction": 7}
    assert facts | expected == facts
    facts = facts_after(game, "pass", "route world cw")
    assert facts | {"seat": 1, "price": 0, "animal": "none", "cash": 20_000, "rival_cash": 7000} == facts


def test_an_offer_is_seen_from_the_side_that_decides():
    zoos = [{"animals": ["lynx", "lynx", "bear"], "cash": 9000}, {"animals": ["tiger"]}]
    game = new_game("zoo", players=2, position={"seats": zoos})
    proposer = facts_after(game, "trade 1", "give lynx", "take tiger")
    assert proposer | {"gives": "lynx", "gets": "tiger", "partner": 1, "spares": 1, "lead": 1} == proposer
    assert Positions.of(game).facts().cards_of("lynx").tolist() == [2]
    partner = facts_after(game, "cash 4000")
    expected = {"gives": "tiger", "gets": "lynx", "partner": 0, "partner_species": 2, "cash_offered": 4000}
    assert partner | expected | {"is_own_turn": False, "lead": -1} == partner


def test_an_offer_is_seen_from_any_seat():
    zoos = [{"animals": ["lynx", "lynx"]}, {"animals": ["tiger"]}, {}]
    game = new_game("zoo", position={"seats": zoos})
    for move in ("trade 1", "give lynx", "take tiger"):
        game.play(move)
    facts = Positions.of([game] * 3).facts([0, 1, 2])
    assert facts.gives.tolist() == ["lynx", "tiger", "none"]
    assert facts.gets.tolist() == ["tiger", "lynx", "none"]
    assert facts.partner.tolist() == [1, 0, -1]


def test_a_finished_game_needs_a_seat():
    games = play_games("zoo", ["expert"] * 3, 6)
    ends = Positions.of(games)
    with pytest.raises(InputError, match=r"finished game.*facts\(seat\)"):
        ends.facts()
    for seat in range(3):
        assert ends.facts(seat).species.tolist() == outcomes(games).query("seat == @seat").species.tolist()


def test_zoo_facts_agree_with_the_effects():
    positions = every_position("zoo", max_rounds=60, auction_every=4)
    positions = positions[positions.seat != OVER]
    facts = positions.facts()
    rows, actions, table = positions.effects()
    effects = pd.DataFrame(table, columns=layout_of("zoo").effects)
    moves = np.array(layout_of("zoo").actions)[actions]
    pays = np.isin(moves, ["pay", "bid"])
    rolls = moves == "roll"
    assert pays.sum() > 100
    assert np.array_equal(facts.price[rows[pays]], -effects.cash[pays])
    assert np.array_equal(facts.is_new[rows[pays]], effects.species[pays] == 1)
    assert np.array_equal(facts.squares_left[rows[rolls]], effects.squares_left[rolls])
    assert np.array_equal(facts.lacking[rows[rolls]], effects.lacking_after[rolls])
    assert not facts.price[~np.isin(facts.phase, ["buy", "bail", "fee", "auction"])].any()


def test_okavango_facts_agree_with_the_frames():
    games = play_games("okavango", ["expert", "greedy", "expert"], 12, max_rounds=14)
    facts = Positions.of(games).facts(np.arange(12) % 3)
    ends = outcomes(games).set_index(["game", "seat"])
    own = ends.loc[list(enumerate(facts.seat))]
    for name in ("corner", "at_start", "on_logs", "arrived", "distance"):
        assert facts[name].tolist() == own[name].tolist()
    nearest = ends.drop(own.index).groupby("game").distance.min()
    assert facts.rival_distance.tolist() == nearest.tolist() == ends.distance[list(enumerate(facts.leader))].tolist()
    assert np.array_equal(facts.lead, nearest - facts.distance)


def test_okavango_facts_name_the_tiles_in_hand():
    game = new_game("okavango", chance="manual", draw=2)
    facts = facts_after(game, "tile bend", "tile crocodile")
    expected = {"phase": "insert", "tile": "bend", "second_tile": "crocodile", "has_crocodile": True, "pile": 38}
    assert facts | expected | {"crocodiles_in_pile": 1, "crocodiles_on_board": 0} == facts
    facts = facts_after(game, "insert south crocodile")
    assert facts | {"phase": "move", "tile": "none", "has_crocodile": False, "crocodiles_on_board": 1} == facts


@pytest.mark.parametrize("game", ["okavango", "zoo"])
def test_every_fact_has_a_value_for_every_row_and_is_in_the_manual(game):
    positions = every_position(game, max_rounds=9)
    frame = pd.DataFrame(dict(positions.facts(0)))
    assert len(frame) == len(positions) == len(positions.facts(0))
    assert (frame.phase == "over").sum() == 3
    assert len(pd.DataFrame(dict(positions[:0].facts()))) == 0
    manual = (ROOT / "docs" / "study.md").read_text()
    assert [name for name in frame if f"`{name}`" not in manual] == []


def test_a_misspelt_name_or_word_is_refused():
    facts = Positions.of(new_game("zoo")).facts()
    for mistake, message in [
        (lambda: facts.prize, "ZOO has no fact 'prize'; nearest: price"),
        (lambda: facts["prize"], "nearest: price"),
        (lambda: facts.animal == "tigre", "never 'tigre'; nearest: tiger"),
        (lambda: facts.phase != 3, "never 3"),
        (lambda: facts.cards_of("unicorn"), "species must be one of"),
    ]:
        with pytest.raises(InputError, match=message):
            mistake()
    assert not hasattr(facts, "prize")
