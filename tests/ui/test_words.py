"""Moves, endings and standings in people's words."""

import re

import pytest

from tests.support import DATA, played, python
from zoogym.agents import load_agent
from zoogym.envs import InputError, new_game
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.ui import Replay
from zoogym.ui.game_ui import ui_of
from zoogym.ui.naming import Naming
from zoogym.ui.words import line_words, move_words

NOTATION = re.compile(r"\b(insert|dice|c?cw|[NESW]{1,4})\b|_|-\d|\d{4}|None|\{")


def zoo_after(seats, *moves, **options):
    game = new_game("zoo", chance="manual", position={"seats": seats}, **options)
    for move in moves:
        game.play(move)
    return game


@pytest.mark.parametrize(
    ("name", "options"),
    [("okavango", {"players": 4, "draw": 2, "max_rounds": 25}), ("zoo", {"max_rounds": 120, "auction_every": 4})],
)
def test_all_that_can_be_chosen_has_words_of_its_own(name, options):
    game, player = new_game(name, 1, chance="manual", **options), load_agent("random", name, 1)
    ui = ui_of(game.ruleset.spec)
    guide, view = ui.guide, ui.load_controls()
    while not game.over:
        phrases = [move_words(game, move) for move in game.legal_moves() or game.chances()]
        assert len(set(phrases)) == len(phrases)
        said = [*phrases, guide.clocks(game.state), *guide.holdings(game.state, game.options)]
        assert not NOTATION.search("\n".join([*said, view.controls(game).prompt]))
        game.draw() if game.chances() else game.play(player.choose(game))
    assert not NOTATION.search("\n".join(Replay(game).account))


ON_A_PLANE = {"route": "asia cw", "vehicle": "plane", "animals": {"lynx": 1, "koala": 1}}


@pytest.mark.parametrize(
    ("cash", "before", "line", "words"),
    [
        (0, [], ["walk"], "give up the plane ticket and roll on foot"),
        (1000, [], ["car"], "hire a car for 1,000 in place of the plane ticket, and roll"),
        (1000, ["walk", "dice 1"], ["pay"], "buy another lynx for 1,000"),
        (0, ["walk", "dice 2"], ["borrow 5000"], "borrow 5,000, owe 6,000 for it, and buy the moose for 2,000"),
        (
            0,
            [],
            ["trade 1", "give koala", "take beaver", "cash -2000"],
            "offer player 1 a koala for a beaver and 2,000",
        ),
        (
            0,
            ["trade 1", "give koala", "take beaver", "cash -2000"],
            ["accept"],
            "accept: get a koala for a beaver and 2,000",
        ),
    ],
)
def test_zoos_moves_say_what_they_do(cash, before, line, words):
    game = zoo_after([ON_A_PLANE | {"cash": cash}, {"animals": ["beaver"], "cash": 5000}], *before)
    assert line_words(game, line) == words


@pytest.mark.parametrize(
    ("second", "why"),
    [
        (["lynx"], "player 0 wins: the most species after 1 round, 2 to 1"),
        (["lynx", "lion", "lion"], "player 1 wins: level on 2 species after 1 round, and the most cards, 3 to 2"),
        (
            ["lynx", "lion"],
            "player 1 wins: level on 2 species after 1 round and on cards, and the dearest zoo, 9,000 to 5,000",
        ),
        (["lynx", "koala"], "player 1 shares the win: level on 2 species after 1 round, on cards and on their worth"),
    ],
)
@pytest.mark.parametrize("play_on", [False, True])
def test_an_ending_on_points_gives_its_figures(second, why, play_on):
    seats = [{"animals": animals, "route": "asia cw", "cash": 1000} for animals in (["lynx", "koala"], second)]
    game = zoo_after(seats, "roll", "dice 2", "roll", "dice 2", max_rounds=1, offers_per_turn=0, play_on=play_on)
    assert f"  {why}" in Replay(game).account


def test_a_draw_and_a_debt_that_stands_in_the_way_are_explained():
    assert Replay(played("okavango", 999, max_rounds=1)).account[-1].endswith("nobody brought 3 cubs home in 1 round")
    every = dict.fromkeys(SPECIES_NAMES, 1)
    game = zoo_after([{"animals": every, "cash": 1000, "debt": 6000}, {}])
    assert ui_of(game.ruleset.spec).guide.standing(game.state, 0).endswith("needs 5,000 more for the debt")


@pytest.mark.parametrize(
    ("typed", "route"),
    [
        ("Africa clockwise", "africa cw"),
        ("N. America + Asia ↺", "north_america+asia ccw"),
        ("South America then Africa, counter-clockwise", "south_america+africa ccw"),
        ("round the world, anticlockwise", "world ccw"),
    ],
)
def test_a_position_takes_the_boards_words(typed, route):
    seat = zoo_after([{"route": typed, "vehicle": "On foot", "square": 0}, {}]).position()["seats"][0]
    assert (seat["route"], seat["vehicle"]) == (route, "foot")


def test_a_square_that_is_named_must_be_one_of_a_kind():
    with pytest.raises(InputError, match="'Praha' is on the squares 0 and 28"):
        zoo_after([{"route": "asia+africa cw", "square": "Praha"}, {}])


def test_words_and_reasons_need_no_plotting_library():
    code = """
import sys
from zoogym.envs import new_game
from zoogym.ui import Replay
from zoogym.ui.words import move_words
for game in map(new_game, ["okavango", "zoo"]):
    print(Replay(game).account, move_words(game, game.legal_moves()[0]), game.position())
print("matplotlib" in sys.modules)
"""
    assert python(code).stdout.splitlines()[-1] == "False"


def test_the_next_auction_is_right_during_an_auction_and_no_person_is_an_it():
    game, player = new_game("zoo", 1, auction_every=8, max_rounds=60), load_agent("random", "zoo", 1)
    guide, during = ui_of(game.ruleset.spec).guide, 0
    while not game.over:
        is_auction = bool({"bid", "keep"} & set(game.legal_moves()))
        during += is_auction
        due = 8 * ((game.round - (not is_auction)) // 8 + 1)
        assert guide.clocks(game.state).endswith(f"follows round {due}") == (due < 60)
        game.play(player.choose(game))
    assert during
    assert not re.search(r"\bits\b", "\n".join(Replay(game).account))


def test_a_replay_gives_the_round_in_which_the_winner_finished():
    replay = Replay(DATA / "records" / "zoo-play-on.jsonl.gz")
    won = next(step.round for step in replay.steps if any(" wins: " in text for text in step.sentences))
    assert won < replay.steps[-1].round
    assert replay.title.endswith(f"in round {won}, and played on to round {replay.steps[-1].round}")


FAMILY = "👨‍👩‍👧‍👦"


@pytest.mark.parametrize(
    ("given", "on_a_page", "in_pixels"),
    [
        (["Maximiliane von Habsburg", "Bo"], ("Maximiliane…", "Bo"), ("Maximiliane…", "Bo")),
        ([7, "Zoë"], ("Orange", "Zoë"), ("Orange", "Zoë")),
        (["Bo", "bo"], ("Bo", "Blue"), ("Bo", "Blue")),
        (["李小龙", FAMILY * 3], ("李小龙", FAMILY * 3), ("Orange", "Blue")),
        (["علي", "a\x1bb"], ("علي", r"a\x1bb"), ("Orange", "Blue")),
    ],
)
def test_each_name_stands_by_itself(given, on_a_page, in_pixels):
    game = new_game("zoo", players=2)
    game.notes["player_names"] = given
    replay = Replay(game)
    assert (replay.naming.names, Naming.for_pixels(replay.history).names) == (on_a_page, in_pixels)
