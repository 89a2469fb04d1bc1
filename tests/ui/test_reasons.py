"""Each kind of reason, checked against the positions that it speaks of by playing them out move by move."""

import functools
import itertools
import re

import numpy as np
import pytest

from zoogym.agents import load_agent
from zoogym.agents.advice.adviser import adviser_for
from zoogym.envs import new_game
from zoogym.envs.core.spec import spec_of
from zoogym.envs.okavango import board
from zoogym.envs.zoo.board import default_board, route_squares
from zoogym.envs.zoo.components import SPECIES_NAMES, prices_of
from zoogym.ui import Replay
from zoogym.ui.game_ui import ui_of
from zoogym.ui.teaching.explaining import hint_reasons
from zoogym.ui.teaching.reasons import played_line

OPTIONS = {"okavango": {"variant": "easy"}, "zoo": {"auction_every": 5, "players": 3}}
CASES = 2  # of each kind


def after(game, *moves):
    position = game.clone(0, "manual")
    for move in moves:
        position.play(move)
    return position


def line_from(game, move, player):
    moves, end = [move], after(game, move)
    while end.legal_moves() and end.seat == game.seat == end.state.turn and end.round == game.round:
        moves.append(player.choose(end))
        end.play(moves[-1])
    return played_line(after(game), moves)


def last_offers(name):
    """To and by a seat that waits at home for its last species."""
    seats = [{"animals": list(SPECIES_NAMES[1:]), "cash": 1000}, {"animals": ["bear"], "cash": 1000}]
    offers = {
        0: ["trade 1", "give nothing", "take bear", "cash 1000"],
        1: ["trade 0", "give bear", "take nothing", "cash 0"],
    }
    for turn, offer in offers.items() if name == "zoo" else ():
        game = new_game(name, 0, position={"seats": seats, "turn": turn})
        for move in offer:
            if move in game.legal_moves():  # or else it was forced
                game.play(move)
        yield game


@functools.cache
def cases(name):
    """By kind: pairs of lines for which it gives a reason, from games of a fair player."""
    player, careless = (
        load_agent("sparring" if name == "okavango" else "level(3)", name, 0),
        load_agent("greedy", name, 0),
    )
    found = {kind: [] for kind in ui_of(spec_of(name)).reasons.KINDS}
    generator = np.random.default_rng(0)
    for game in [*last_offers(name), *(new_game(name, seed, **OPTIONS[name]) for seed in range(40))]:
        while not game.over and (
            wanted := [kind for kind in found if len(found[kind]) < (1 if "win" in kind.__name__ else CASES)]
        ):
            moves = [move for move in game.legal_moves() if not move.startswith(("trade", "cash"))]
            own = player.choose(game)
            tried = {own, *generator.permutation(moves)[:2]} & set(moves)
            for pair in itertools.permutations([line_from(game, str(move), careless) for move in sorted(tried)], 2):
                for kind in wanted:
                    found[kind] += [(*pair, reason)] if (reason := kind(*pair)) else []
            game.play(own)
    return {kind.__name__: pairs[:CASES] for kind, pairs in found.items()}


def figures(text):
    return [float(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*\.?\d*", text.replace("whatever", "100"))]


# Okavango


def cubs(game, seat):
    pawns = int(game.state.pawns[game.state.corner[seat]])
    return [square for square in range(64) if pawns >> square & 1]


def arrived(game, seat):
    return sum(square >= board.FIRST_GOAL for square in cubs(game, seat))


def distance(game, seat):
    taken = sum(1 << square - board.FIRST_GOAL for square in cubs(game, seat) if square >= board.FIRST_GOAL)
    return sum(int(board.DISTANCE[taken][square]) for square in cubs(game, seat))


def turn_ends(game):
    ends, open_turns = [], [game]
    while open_turns:
        children = [after(position, move) for position in open_turns for move in position.legal_moves()]
        ends += [child for child in children if not child.legal_moves()]
        open_turns = list({child.state_bytes().tobytes(): child for child in children if child.legal_moves()}.values())
    return ends


def over_draws(game, measure):
    return sum(odds * measure(after(game, tile)) for tile, odds in game.chances().items())


def lost_by(game, move, seat):
    told = Replay(after(game, move)).account[len(Replay(game).account) :]
    return sum(f"player {seat}'s cub" in line and ("swept" in line or "bites" in line) for line in told)


def best_gain(game, seat):
    return over_draws(game, lambda drawn: distance(game, seat) - min(distance(end, seat) for end in turn_ends(drawn)))


def check_okavango(kind, worse, better, text):
    seat, said = worse.start.seat, figures(text)
    rival = 1 - seat
    if kind == "win":
        return better.end.winners == [seat] != worse.end.winners
    if kind == "rivals_win":
        odds = over_draws(worse.end, lambda drawn: any(end.winners == [rival] for end in turn_ends(drawn)))
        return said == [rival, pytest.approx(100 * odds, abs=1)]
    if kind in ("own_cub_lost", "rivals_cub_lost"):
        lines, whose = ((worse, better), seat) if kind == "own_cub_lost" else ((better, worse), rival)
        more, fewer = (lost_by(line.start, line.moves[0], whose) for line in lines)
        return more > fewer
    if kind == "danger":
        odds = over_draws(worse.end, lambda drawn: any(lost_by(drawn, move, seat) for move in drawn.legal_moves()))
        return said == [pytest.approx(100 * odds, abs=1)]
    if kind == "arrival":
        return arrived(better.end, seat) > arrived(worse.end, seat)
    if kind in ("progress", "step"):
        return said == [distance(worse.end, seat) - distance(better.end, seat)]
    if kind == "rivals_drift":
        return said == [rival, distance(better.end, rival) - distance(worse.end, rival)]
    if kind == "rivals_way":
        return said == pytest.approx([rival, best_gain(worse.end, rival), best_gain(better.end, rival)], abs=0.051)
    again = (
        new_game("okavango", chance="manual", position=line.end.position() | {"turn": seat}) for line in (worse, better)
    )
    return kind == "own_way" and said == pytest.approx([best_gain(game, seat) for game in again], abs=0.051)


# ZOO


def zoo_of(line, seat=None):
    return line.end.state.zoos[line.start.seat if seat is None else seat]


def held(line, seat=None):
    return {name for name, cards in zip(SPECIES_NAMES, zoo_of(line, seat).cards, strict=True) if cards}


def ahead(line):
    squares = route_squares(default_board(), zoo_of(line).route)[zoo_of(line).position + 1 :]
    return [default_board()["squares"].get(square) for square in squares]


def wanted(line):
    return {name for name, left in zip(SPECIES_NAMES, line.end.state.supply, strict=True) if left} - held(line)


def can_buy_after(line, roll):
    landed = after(line.end, roll)
    told = Replay(landed).account
    landed = after(landed, "pass") if any(move.startswith("catch") for move in landed.legal_moves()) else landed
    name = next(words for words in reversed(told) if " moves " in words).split()[-1]
    is_asked = landed.seat == line.start.seat and any(
        move.startswith(("pay", "borrow")) for move in landed.legal_moves()
    )
    return name in wanted(line) and is_asked


def sampled_trips(line):
    """The mean numbers of rolls, and of landings on what is wanted."""
    squares = np.array([name in wanted(line) for name in ahead(line)] + [False] * 2000)
    reached = np.random.default_rng(0).integers(1, 7, (4000, 80, zoo_of(line).vehicle + 1)).sum(axis=2).cumsum(axis=1)
    return (reached < len(ahead(line))).sum(axis=1).mean() + 1, squares[reached - 1].sum(axis=1).mean()


def check_zoo(kind, worse, better, text):
    seat, said, lines = worse.start.seat, figures(text), (worse, better)
    name = next((name for name in SPECIES_NAMES if name in text), None)
    start, species = worse.start.state, SPECIES_NAMES.index(name or "bear")
    price = 1000 * prices_of(worse.start.options)[species]
    checks = {
        "win": lambda: seat in better.end.winners and seat not in worse.end.winners,
        "rivals_win": lambda: said[0] in worse.end.winners and said[0] not in better.end.winners,
        "species": lambda: name in held(better) - held(worse) and len(held(better)) > len(held(worse)),
        "lot": lambda: (
            species == start.animal
            and ("may pay" in text) == (worse.moves[0] == "bid")
            and ("may pay" not in text or said[:2] == [start.owner, 1000 * start.price])
        ),
        "rivals_species": lambda: said[1:] == [len(held(line, int(said[0]))) for line in lines],
        "prison": lambda: "goes to prison" in "".join(Replay(worse.end).account[len(Replay(worse.start).account) :]),
        "short_of_cash": lambda: (
            (said[0], ahead(worse)[int(said[1]) - 1]) == (price - 1000 * zoo_of(worse).cash, name)
            and name in wanted(worse)
        ),
        "landing_odds": lambda: (
            said
            == pytest.approx(
                [
                    100 * sum(odds * can_buy_after(line, roll) for roll, odds in line.end.chances().items())
                    for line in lines
                ],
                abs=0.51,
            )
        ),
        "route": lambda: said == [len(wanted(line).intersection(ahead(line))) for line in lines],
        "grant": lambda: all(
            f"gets {int(grant):,} for" in "".join(Replay(line.end).account[-4:])
            for grant, line in zip(said, lines, strict=True)
        ),
        "finds": lambda: said == pytest.approx([sampled_trips(line)[1] for line in lines], abs=0.15),
        "pace": lambda: said == pytest.approx([sampled_trips(line)[0] for line in lines], abs=0.15),
        "spare": lambda: (
            zoo_of(better).cards[species] > 1 >= zoo_of(worse).cards[species] and name not in held(better, int(said[0]))
        ),
        "guide": lambda: zoo_of(worse).guides < zoo_of(better).guides,
        "debt": lambda: said == [1000 * (zoo_of(worse).debt - zoo_of(better).debt)],
        "cash": lambda: said == [1000 * (zoo_of(better).cash - zoo_of(worse).cash)],
    }
    return checks[kind]()


@pytest.mark.parametrize(("name", "check"), [("okavango", check_okavango), ("zoo", check_zoo)])
def test_every_kind_of_reason_is_true_of_its_positions(name, check):
    for kind, pairs in cases(name).items():
        assert pairs, kind
        for worse, better, reason in pairs:
            assert check(kind, worse, better, reason.against), (kind, reason, worse.moves, str(worse.start))


def test_a_hint_has_the_reason_of_its_own_line():
    seats = [{"route": "asia cw", "cash": 2000}, {}]
    game = after(new_game("zoo", chance="manual", position={"seats": seats}), "roll", "dice 2")
    adviser = adviser_for("champion-2", "zoo")
    paying, passing = sorted(adviser.hints(game, 2), key=lambda advice: advice.move != "pay")
    ranked = [paying._replace(win_chance=0.6), passing._replace(win_chance=0.5)]
    assert hint_reasons(adviser, game, ranked) == [
        "It gets the moose, which the zoo lacks.",
        "It goes without the moose, which the zoo lacks.",
    ]
    assert hint_reasons(adviser, game, [paying, passing._replace(win_chance=paying.win_chance)]) == ["", ""]
