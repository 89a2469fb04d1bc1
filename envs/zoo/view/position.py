"""A ZOO position in words. Money is as on the notes."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.options import plain_word
from zoogym.envs.core.typed import index_of, list_of, table_of
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board, build_board, route_squares, shared_default_board
from zoogym.envs.zoo.components import ALL_SPECIES, BIG_LOAN, CARDS, HOME, PRISON_TURNS, SPECIES, SPECIES_NAMES
from zoogym.envs.zoo.moves import ROUTE_NAMES, canonical
from zoogym.envs.zoo.options import MOST_ON_LANDING, most_for_a_card, thousands
from zoogym.envs.zoo.state import State, Zoo
from zoogym.envs.zoo.view.text import cards_drawn
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, nearest, show, whole_number
from zoogym.runtime.rows import fields_of

PARTS, BY_SEAT = ("seats", "cards_drawn"), "seats"
ON_A_TRIP = ("square", "vehicle", "guides", "misses")
VEHICLES = ("foot", "car", "plane")
BOARD_WORDS = (
    *(("(anti|counter)-?clockwise|↺", "ccw"), ("clockwise|↻", "cw"), ("round the world", "world"), (" then ", "+")),
    *((r"\bn(orth|\.) america", "north_america"), (r"\bs(outh|\.) america", "south_america")),
)
# What a position may have beyond all that its turns so far could have brought, so that play cannot outgrow a limit.
SPARE_MONEY, SPARE_GUIDES = 10_000_000, 1000
SPARE_FOR_BIDDING = 10_000  # in all, where seats can outbid each other: each 1,000 can take a decision
MOST_NEW_DEBT = BIG_LOAN + BIG_LOAN // 5  # in a turn
BITS = 1 << np.arange(SPECIES)


def can_describe(states: Any) -> Array:
    return (states.seat >= 0) & (states.phase <= phases.TRAVEL) & (states.offers_left == states.offers_per_turn)


def starts_turn(states: Any) -> Array:
    """A seat that is to travel from square 0 has chosen its route in this turn."""
    has_moved = states.zoos["position"][np.arange(len(states)), states.turn] > 0
    return can_describe(states) & (has_moved | (states.phase == phases.ROUTE))


def _seat(zoo: Zoo) -> dict[str, Any]:
    animals = {name: int(cards) for name, cards in zip(SPECIES_NAMES, zoo.cards, strict=True) if cards}
    seat: dict[str, Any] = {"animals": animals, "cash": 1000 * int(zoo.cash), "debt": 1000 * int(zoo.debt)}
    if zoo.route != HOME:
        seat |= {"route": ROUTE_NAMES[zoo.route], "square": int(zoo.position), "vehicle": VEHICLES[zoo.vehicle]}
        seat |= {"guides": int(zoo.guides), "misses": int(zoo.misses)}
    return seat | ({"place": int(zoo.place)} if zoo.place else {})


def describe(state: State) -> dict[str, Any]:
    return {"seats": [_seat(zoo) for zoo in state.zoos[: state.players]], "cards_drawn": cards_drawn(state)}


def _cards(animals: Any) -> list[int]:
    """From counts by species, or a list that names each card."""
    if isinstance(animals, Mapping):
        counts = table_of("animals", animals, SPECIES_NAMES)
        return [whole_number(f"the cards of {name}", counts.get(name, 0), 0, 255) for name in SPECIES_NAMES]
    species = [index_of("species", name, SPECIES_NAMES) for name in list_of("animals", animals, 255)]
    return [species.count(kind) for kind in range(SPECIES)]


def _turns_played(state: State) -> int:
    return (int(state.round_number) - 1) * int(state.players) + int(state.turn)


def _check_cash(state: State, board: Board) -> None:
    """The limit falls as cards that the bank would pay for leave the supply, and rises with the mover's grant."""
    zoos = state.zoos[: state.players]
    grant = int(board.grants.max())
    can_outbid = state.players > 2 and state.auction_every > 0
    spare = SPARE_FOR_BIDDING if can_outbid else SPARE_MONEY * len(zoos)
    in_a_turn = grant + MOST_ON_LANDING + most_for_a_card(board)
    in_supply = int(state.supply.astype(np.int64) @ (board.prices[:SPECIES] // 2))
    most = spare + in_supply + _turns_played(state) * in_a_turn + grant * int(zoos[state.turn].route != HOME)
    cash = sum(int(zoo.cash) for zoo in zoos)
    if cash > most:
        reason = ", as an auction rises by only 1,000 a bid; give less, or set auction_every to 0" if can_outbid else ""
        raise InputError(f"the seats have {1000 * cash:,} in cash, but may have {1000 * most:,} in all{reason}", "cash")


def _without(prefixes: tuple[str, ...], typed: Any) -> Any:
    word = plain_word(typed)
    return next((word.removeprefix(start) for start in prefixes if str(word).startswith(start)), typed)


def _route_name(typed: str) -> str:
    """From the engine's words or the board's."""
    name = " ".join(typed.lower().replace(",", " ").split())
    for words, short in BOARD_WORDS:
        name = re.sub(words, short, name)
    return " ".join(canonical(["route", *name.split()])[1:])


def route_contents(options: Mapping[str, Any], route: int) -> list[str]:
    """[square that a seat can stand on]: its city or animal."""
    board = options["board"] or shared_default_board()
    return [
        board["squares"][name].removeprefix("city ") if name else "Praha" for name in route_squares(board, route)[:-1]
    ]


def _square_number(typed: str, options: Mapping[str, Any], route: int) -> int:
    """From the city or the animal on it."""
    names = list(map(plain_word, route_contents(options, route)))
    first = index_of("square of its route", typed, names)
    squares = [str(square) for square, name in enumerate(names) if name == names[first]]
    if len(squares) > 1:
        raise InputError(f"{show(typed)} is on the squares {' and '.join(squares)} of its route; give one", "square")
    return first


def _set_trip(state: State, zoo: Zoo, board: Board, options: Mapping[str, Any], seat: Mapping[str, Any]) -> None:
    zoo.vehicle = index_of("vehicle", _without(("on_", "by_"), seat.get("vehicle", "foot")), VEHICLES)
    zoo.guides = whole_number("guides", seat.get("guides", 0), 0, SPARE_GUIDES + _turns_played(state))
    zoo.misses = whole_number("misses", seat.get("misses", 0), 0, PRISON_TURNS)
    if (route := seat.get("route")) is not None:
        name = _route_name(str(route))
        if name not in ROUTE_NAMES:
            raise InputError(f"{show(route)} is no route; nearest: {nearest(name, ROUTE_NAMES)}", "route")
        zoo.route = ROUTE_NAMES.index(name)
    last = max(int(board.routes[zoo.route].length) - 1, 0)
    square = seat.get("square", 0)
    if isinstance(square, str) and last:
        square = _square_number(square, options, int(zoo.route))
    zoo.position = whole_number("square" if last else "square, with no route,", square, 0, last)
    if zoo.route == HOME and (zoo.vehicle or zoo.guides or zoo.misses):
        raise InputError("between trips it has no vehicle, guides or turns to miss; give it a route", "seats")


def _set_seat(state: State, zoo: Zoo, board: Board, options: Mapping[str, Any], given: Any) -> None:
    seat = table_of("a seat", given, ("animals", "cash", "debt", "route", *ON_A_TRIP, "place"))
    zoo.cards[:] = _cards(seat.get("animals", {}))
    zoo.held = int(BITS @ (zoo.cards > 0))
    zoo.spares = int(BITS @ (zoo.cards > 1))
    zoo.value = int(board.prices[:SPECIES] @ (zoo.cards > 0).astype(np.int64))
    zoo.cash = thousands("cash", seat.get("cash", 0), 0, 10 * SPARE_MONEY) // 1000  # `_check_cash` has the real limit
    zoo.debt = thousands("debt", seat.get("debt", 0), 0, SPARE_MONEY + MOST_NEW_DEBT * _turns_played(state)) // 1000
    _set_trip(state, zoo, board, options, seat)
    zoo.place = whole_number("place", seat.get("place", 0), 0, int(state.players))
    has_arrived = zoo.held == ALL_SPECIES and zoo.route == HOME and zoo.cash >= zoo.debt
    if zoo.place and not (state.play_on and has_arrived and zoo.debt == 0):
        raise InputError("a place needs play_on, and a seat between trips with every species and no debt", "place")
    if has_arrived and not zoo.place:
        verdict = "it needs its place" if state.play_on else "the game is over"
        raise InputError(f"it is between trips with every species and can pay its debt, so {verdict}", "seats")


def _set_places(state: State) -> None:
    places = [int(zoo.place) for zoo in state.zoos[: state.players]]
    taken = sorted(place for place in places if place)
    if any(place != taken.index(place) + 1 for place in taken):
        raise InputError(f"places must follow each other from 1, as 1, 1, 3 do, not {taken}", "place")
    if len(places) - len(taken) < 2:
        raise InputError("at most one seat is unfinished, so the game is over", "place")
    state.finished = sum(1 << seat for seat, place in enumerate(places) if place)
    state.winners = sum(1 << seat for seat, place in enumerate(places) if place == 1)


def _set_deck(state: State, typed: Any) -> None:
    drawn = [whole_number("a card", card, 1, CARDS) - 1 for card in list_of("cards_drawn", typed, CARDS)]
    if twice := [card for card in drawn if drawn.count(card) > 1]:
        raise InputError(f"cards_drawn has the card {twice[0] + 1} twice", "cards_drawn")
    state.wait[drawn] = range(CARDS - len(drawn), CARDS)
    state.next_cards = (1 << np.arange(CARDS)) @ (state.wait == 0)
    state.card = drawn[-1] if drawn else 0


def set_up(state: State, options: Mapping[str, Any], position: Mapping[str, Any]) -> None:
    board = fields_of(build_board(options), Board)
    zoos = state.zoos[: state.players]
    for seat, given in enumerate(position.get("seats") or ()):
        with located(f"seat {seat}"):
            _set_seat(state, zoos[seat], board, options, given)
    held = np.array([zoo.cards for zoo in zoos], np.int64).sum(axis=0)
    for name, cards in zip(SPECIES_NAMES, held, strict=True):
        if cards > len(zoos):
            raise InputError(f"the seats hold {cards} cards of {name}, but the supply has only {len(zoos)}", name)
    state.supply[:], state.in_supply = len(zoos) - held, int(BITS @ (held < len(zoos)))
    _check_cash(state, board)
    _set_places(state)
    _set_deck(state, position.get("cards_drawn", []))
    mover = zoos[state.turn]
    every = int(state.auction_every)
    if mover.misses or mover.place:
        cause = "misses this turn" if mover.misses else "has finished"
        raise InputError(f"seat {state.turn} {cause}, so turn must name the next seat that plays", "turn")
    state.seat = state.turn
    state.phase = phases.ROUTE if mover.route == HOME else phases.TRAVEL
    state.to_auction = every and every - (int(state.round_number) - 1) % every
