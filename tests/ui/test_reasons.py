"""Every sentence of the tutor and the hints is parsed, and its claim worked out again from the two moves alone."""

import itertools
import re
from collections import Counter

import pytest

from tests.support import SMALL_BOARD
from tests.ui import okavango_claims, zoo_claims
from zoogym.agents import load_agent
from zoogym.agents.advice.adviser import adviser_for, after_line
from zoogym.envs import new_game
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.ui.teaching.explaining import hint_headings, hint_reasons, reason_between
from zoogym.ui.teaching.sequels import sequel_words
from zoogym.ui.teaching.tutor import objection_to

CHECKERS = {"okavango": okavango_claims, "zoo": zoo_claims}
THRESHOLDS = {"okavango": 0.03, "zoo": 0.01}
TABLES = [
    ("okavango", {}),
    ("okavango", {"players": 3, "variant": "medium"}),
    ("okavango", {"players": 4, "variant": "easy", "safe_homes": False}),
    ("okavango", {"draw": 2, "variant": "easy", "crocodiles": 1}),
    ("okavango", {"players": 3, "tiles": {"cross": 14, "bend": 6}, "max_rounds": 30}),
    ("zoo", {}),
    ("zoo", {"players": 2, "auction_every": 3, "max_rounds": 25}),
    ("zoo", {"players": 5, "auction_every": 5, "play_on": True, "offers_per_turn": 2}),
    ("zoo", {"players": 2, "prices": {"rhinoceros": 8000, "lynx": 6000}, "grants": {"small": 12_000}}),
    ("zoo", {"players": 4, "board": SMALL_BOARD, "max_rounds": 40}),
]
TILES = [f"tile {kind}" for kind in ("straight", "bend", "cross", "tee", "dead_end", "water", "crocodile")]
LINE = "no reason, but a line"


def kind_if_true(game, move, other, sentence):
    checker = CHECKERS[game.name]
    said = sentence
    if game.name == "zoo" and move.startswith(("cash", "bid")):
        said = sentence.removesuffix(zoo_claims.CONDITIONS[move.split()[0]])
        assert said != sentence or said.startswith(("offers", "bids")), "it hangs on the others' consent"
    (kind,) = (kind for kind in checker.CLAIMS if re.fullmatch(kind, said))
    moves = checker.Move(game, move), checker.Move(game, other)
    assert checker.CLAIMS[kind](*moves, *re.fullmatch(kind, said).groups()), f"{move}, {other}: {sentence}\n{game}"
    return kind


def check_sequel(game, move, sequel):
    """It is lawful, says truly what it supposes, and in Okavango goes on to a rival's reply."""
    position = game.clone(0, "manual")
    seats, odds = [], []
    for step in sequel:
        if position.chances():
            pile = position.state.pile.tolist()
            odds.append(100 * pile[TILES.index(step)] / sum(pile))
        elif step != "end" or not seats:
            seats.append(position.seat)
        position.play(step)
    words = sequel_words(game, sequel)
    assert (sequel[0], [int(text[len("player ")]) for text in words]) == (move, seats)
    assert list(map(int, re.findall(r"a chance of (\d+)%", "".join(words)))) == pytest.approx(odds, abs=0.501)
    assert game.name == "zoo" or position.over or odds


def check_hints(adviser, game):
    best = adviser.hints(game, 5)
    for advice, sentence in zip(best, hint_reasons(adviser, game, best), strict=True):
        said = sentence.removeprefix("It ").removesuffix(".")
        if said and advice.is_offer:
            kind_if_true(after_line(game, advice.line[:-1]), advice.line[-1], "cancel", said)
        elif said:
            kind_if_true(game, advice.move, best[advice is best[0]].move, said)


def stops(name, options, first_seed):
    """Of a tutor who watches careless and fair players."""
    adviser = adviser_for("champion-2", name)
    for seed in itertools.count(first_seed):
        game = new_game(name, seed, **options)
        kinds = ["level(3)", "level(1)", "greedy", "level(5)", "random"]
        players = [load_agent(kinds[(seed + seat) % len(kinds)], name, seed) for seat in range(game.players)]
        while not game.over and game.round < 120:
            before = game.clone(0, "manual")
            move = players[game.seat].choose(game)
            game.play(move)
            if objection := objection_to(adviser, before, after_line(before, [move]), THRESHOLDS[name]):
                assert objection.move.played == move
                yield adviser, objection


def checked_stops(name, options, count, first_seed):
    """How many there were of each kind."""
    kinds = Counter()
    for number, (adviser, stop) in enumerate(itertools.islice(stops(name, options, first_seed), count)):
        game, played, better = stop.game, stop.move.played, stop.move.better
        check_sequel(game, played, stop.after_played)
        check_sequel(game, better, stop.after_better)
        if stop.reason:
            assert stop.reason.against in stop.in_words()
            kinds[kind_if_true(game, played, better, stop.reason.against)] += 1
            kind_if_true(game, better, played, stop.reason.in_favour)
        else:
            assert f"1. player {game.seat}: {stop.move.better_words}" in stop.in_words()
            kinds[LINE] += 1
        if number % 5 == 0:
            check_hints(adviser, game)
    return kinds


@pytest.mark.parametrize(("name", "options"), [TABLES[2], TABLES[6]])
def test_a_stop_has_a_true_reason_or_a_line(name, options):
    kinds = checked_stops(name, options, 40 if name == "okavango" else 100, 0)
    assert len(kinds) >= 3


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), TABLES)
def test_2000_stops_of_each_game_have_a_true_reason_or_a_line(name, options):
    kinds = checked_stops(name, options, 420, 100)
    print(*(f"{name}\t{count}\t{kind}" for kind, count in kinds.most_common()), sep="\n")
    assert len(kinds) >= 8


def test_the_check_catches_false_sentences():
    game = after_line(new_game("okavango", chance="manual"), ["tile bend"])
    for false in (
        "sends the cub on a2 back to the start",
        "leaves no way to b3 in this turn, while a better push lets the cub on a2 go there",
    ):
        with pytest.raises(AssertionError):
            kind_if_true(game, "insert south ES", "insert north NE", false)
    routes = "route south_america+asia ccw", "route asia+africa cw"
    with pytest.raises(AssertionError):
        kind_if_true(new_game("zoo"), *routes, "is 55 squares long, not 28")


def test_an_offer_that_ends_the_game_says_so():
    seats = [{"animals": list(SPECIES_NAMES[1:]), "cash": 1000}, {"animals": ["bear"], "cash": 1000}]
    game = new_game("zoo", 0, position={"seats": seats, "turn": 1})
    assert reason_between(game, "route asia cw", "trade 0") is reason_between(game, "trade 0", "route asia cw") is None
    for move in ("trade 0", "give bear", "take nothing"):
        game.play(move)
    reason = reason_between(game, "cash 0", "cancel")
    assert reason.against == "lets player 0 win, if it is taken"
    game.play("cash 0")
    assert reason_between(game, "reject", "accept")[:2] == ("passes up the win", "wins the game")


def test_a_hint_has_the_reason_of_its_own_move():
    seats = [{"route": "asia cw", "cash": 2000}, {}]
    game = after_line(new_game("zoo", chance="manual", position={"seats": seats}), ["roll", "dice 2"])
    adviser = adviser_for("champion-2", "zoo")
    paying, passing = sorted(adviser.hints(game, 2), key=lambda advice: advice.move != "pay")
    ranked = [paying._replace(win_chance=0.6), passing._replace(win_chance=0.5)]
    assert hint_reasons(adviser, game, ranked) == [
        "It gets the moose, which the zoo lacks.",
        "It goes without the moose, which the zoo lacks.",
    ]
    assert hint_reasons(adviser, game, [paying, passing._replace(win_chance=paying.win_chance)]) == ["", ""]


def test_the_decision_at_hand_comes_before_any_offer():
    adviser = adviser_for("champion-2", "zoo")
    game, player = new_game("zoo", 1), load_agent("level(4)", "zoo", 0)
    with_offers = 0
    while not game.over and with_offers < 10:
        if "roll" in game.legal_moves():
            best = adviser.hints(game, 5)
            ways = [move for move in game.legal_moves() if not move.startswith("trade")]
            assert sorted(advice.move for advice in best[: len(ways)]) == sorted(ways)
            assert all(advice.is_offer and advice.win_chance > best[0].win_chance for advice in best[len(ways) :])
            headed = [index for index, heading in enumerate(hint_headings(best)) if heading]
            assert headed == [len(ways)] * (len(best) > len(ways))
            with_offers += len(headed)
        game.play(player.choose(game))
    assert with_offers == 10
