"""Prices, grants and tiles, and how the seats stand."""

import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from tests.envs.zoo.test_rules import Table
from tests.support import DATA, played
from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import events, outcomes, play_games, rounds, sweep
from zoogym.envs import InputError, load_game, new_game
from zoogym.envs.positions import positions_of
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.training.recipe import read_recipe

DEAR = dict.fromkeys(SPECIES_NAMES, 29_000)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("zoo", {"prices": {"rhino": 8000}}, "unknown entry of prices 'rhino'; allowed: bear, lynx"),
        ("zoo", {"prices": {"bear": 8}}, "prices.bear must be whole thousands from 1,000 to 29,000, not 8"),
        ("zoo", {"prices": {"bear": 1500}}, "prices.bear must be whole thousands"),
        ("zoo", {"prices.bear": 30_000}, "prices.bear must be whole thousands"),
        ("zoo", {"prices": {"bear": "8000"}}, "prices.bear must be whole thousands"),
        ("zoo", {"prices": {"bear": 1000, "Bear": 2000}}, "prices names 'bear' twice"),
        ("zoo", {"prices": 8000}, "prices must be a table"),
        ("zoo", {"grants": {"huge": 0}}, "allowed: small, medium, grand"),
        ("zoo", {"grants": {"small": False}}, "grants.small must be whole thousands from 0 to 60,000"),
        ("zoo", {"play_on": 1}, "play_on must be one of True, False"),
        ("zoo", {"tiles.cross": 1}, "unknown option of zoo 'tiles.cross'"),
        ("okavango", {"tiles": {"crocodile": 1}}, "the option crocodiles"),
        ("okavango", {"tiles.crocodile": 1}, "the option crocodiles"),
        ("okavango", {"tiles": {"cross": -1}}, "tiles.cross must be a whole number from 0 to 60"),
        ("okavango", {"tiles": {"cross": 2}}, "tiles must total 34 to 60, not 33: straight 9, bend 13, cross 2"),
        ("okavango", {"tiles": {"cross": 30}}, "not 61"),
    ],
)
def test_a_bad_table_names_the_entry_and_what_is_allowed(game, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        new_game(game, **options)


def test_a_table_is_read_as_typed_and_an_entry_goes_on_top():
    given = {"tiles": {" Dead end": np.int64(3), "cross": 1}, "tiles.CROSS": 12}
    assert new_game("okavango", **given).options["tiles"] == {"cross": 12, "dead_end": 3}
    assert new_game("zoo", prices={}).options == new_game("zoo").options


def test_a_price_holds_for_buying_credit_death_and_auctions():
    assert Table(prices={"bear": 11_000}).roll(3).stepper.forced == [(0, "pass")]
    table = Table(prices={"bear": 9000}).roll(3)
    assert (table.moves(), table.do("borrow 10000").zoo.cash) == ({"pass", "borrow 10000"}, 1)
    assert Table(cards=["lynx tiger"], prices={"lynx": 11_000}).card(8).cards(0) == "tiger"
    table = Table(cards=["lynx lynx"], auction_every=1, prices={"lynx": 7000}).end_round()
    assert (table.state.price, table.do("sell").zoo.cash) == (8, 3)


def test_a_price_breaks_a_tie_at_the_clock():
    assert Table(cards=["lynx", "tiger"], max_rounds=1, prices={"lynx": 11_000}).end_round().state.winners == 1


@pytest.mark.parametrize(("route", "cash"), [("asia cw", 0), ("asia+africa cw", 15), ("world cw", 60)])
def test_grants_replace_the_rulebooks(route, cash):
    game = new_game("zoo", grants={"small": 0, "grand": 60_000}, offers_per_turn=0, seed=0)
    game.play(f"route {route}")
    assert events(game, "route").cash[0] == 1000 * cash
    assert game.state.zoos[0].cash == cash


def test_the_pile_is_the_box():
    state = new_game("okavango", variant="easy", tiles={"cross": 12, "water": 0}).state
    assert state.pile.tolist() == [9, 13, 12, 6, 1, 0, 2]


def test_values_that_would_pass_1_are_capped():
    assert new_game("okavango", tiles={"bend": 35}).observation()[[577, 591]].tolist() == [1, 1]
    game = new_game("zoo", prices=DEAR)
    game.play("route world cw")
    assert (game.observation()[[457, 512]].tolist(), game.observation().max()) == ([1, 1], 1)


def test_text_pictures_and_frames_show_the_prices():
    game, usual = new_game("zoo", prices={"rhinoceros": 8000}), new_game("zoo")
    assert re.search(r"rhinoceros +8,000", str(game))
    assert (game.picture() != usual.picture()).any()
    (ended,) = play_games("zoo", ["greedy"] * 2, 1, prices=dict.fromkeys(SPECIES_NAMES, 2000))
    assert (outcomes(ended).worth == 2000 * outcomes(ended).cards).all()
    assert set(events(ended, "buy").price) == {2000}


def test_each_variant_plays_by_its_own_prices_and_grants():
    variants = [{"grants.small": 1000, "prices": DEAR}, {"grants.small": 50_000}]
    envs = gymnasium.make_vec("zoogym/Zoo-v0", 16, variants=variants, seat=0, offers_per_turn=0)
    envs.reset(seed=0)
    observations, games = envs.step(np.zeros(16, int))[0], envs.get_attr("game")
    assert {(game.options["grants"]["small"], game.state.zoos[0].cash) for game in games} == {(1000, 1), (50_000, 50)}
    assert np.array_equal(observations, [game.observation(0) for game in games])


@pytest.mark.parametrize("agent", ["greedy", "expert"])
def test_scripted_agents_go_by_the_prices(agent):
    """By the rulebook's, a lynx is not worth 9,000."""
    game = new_game("zoo", prices={"lynx": 20_000}, players=2)
    table = Table(cash=40, cards=["", "lynx lynx"], offers=1, players=2, prices={"lynx": 20_000})
    table.state.turn = table.state.seat = 1
    table.state.phase = 0
    table.do("trade 0", "cash -9000")
    answer = load_agent(agent, "zoo", 0).act(positions_of(game.ruleset, table.stepper.row[None]))[0]
    assert answer == table.stepper.moves()["accept"]


def test_the_flag_and_a_recipe_take_single_entries(cli):
    flags = "--option", "prices.rhinoceros=8,000", "--option", 'prices={"bear": 2000}', "--option", "grants.small=0"
    options = cli("match", "zoo", "greedy", "greedy", "--games", 2, "--json", *flags).json["options"]
    assert (options["prices"], options["grants"]) == ({"bear": 2000, "rhinoceros": 8000}, {"small": 0})
    assert "prices.tiger must be" in cli("match", "zoo", "greedy", "greedy", "--option", "prices.tiger=8", status=2).err
    Path("own.toml").write_text('game = "zoo"\n[options.prices]\nbear = 2000\nlynx = 3000\n')
    assert read_recipe("own.toml", {"options": {"prices.lynx": 4000}}).options["prices"] == {"bear": 2000, "lynx": 4000}
    Path("own.toml").write_text('game = "zoo"\n[options.prices]\nbear = 2000\nlynx = 3\n')
    with pytest.raises(InputError, match=r"line 4: prices\.lynx"):
        read_recipe("own.toml", {})


def test_a_sweep_over_an_entry_plays_the_matches_of_those_options():
    table = sweep("okavango", "greedy", options={"tiles.cross": [3, 25]}, tiles={"water": 4}, games=40)
    rich = match("okavango", ["greedy"] * 2, 40, tiles={"water": 4, "cross": 25})
    assert table["tiles.cross"].tolist() == [3, 25]
    assert table.rounds[0] > table.rounds[1] == rich.summary["rounds"]["mean"]


def test_okavangos_standings_are_by_distance():
    for seed in range(5):
        game = played("okavango", 150, seed, players=4)
        distances = outcomes(game).distance.tolist()
        assert game.standings() == sorted(range(4), key=distances.__getitem__)
        assert game.places() == [1 + sum(other < own for other in distances) for own in distances]


def test_zoos_standings_are_the_shortened_games():
    for seed in range(5):
        game = played("zoo", 400, seed, players=5)
        order = outcomes(game).sort_values(["species", "cards", "worth"], ascending=False, kind="stable")
        assert game.standings() == order.seat.tolist()
    assert (new_game("zoo").standings(), new_game("zoo").places()) == ([0, 1, 2], [1, 1, 1])


@pytest.mark.parametrize("name", ["zoo-default", "zoo-play-on-clock", "okavango-default"])
def test_the_winner_stands_first(name):
    game = load_game(DATA / "records" / f"{name}.jsonl.gz")
    assert game.standings()[: len(game.winners)] == game.winners
    assert rounds(game).place.tolist()[-game.players :] == game.places()
