"""What each step of a ZOO game did, and how the seats stand. docs/study.md lists the events.

`cash` is the change in the seat's cash and `price` an amount that was named; both as on the notes, not in thousands.
"""

import functools
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.header import WIN
from zoogym.envs.records.events import EventFinder, names
from zoogym.envs.records.trace import NO_STEP, Trace
from zoogym.envs.zoo import components, moves, phases
from zoogym.envs.zoo.board import LONGEST_ROUTE, route_squares, shared_default_board
from zoogym.envs.zoo.components import DIE_BITS, FOOT, HOME, ROUTE_COUNT, grants_of, prices_of
from zoogym.envs.zoo.moves import ROUTE_NAMES, dice_of
from zoogym.envs.zoo.view.market_events import ANIMALS, THOUSAND, add_auctions, add_new_lots, add_trades
from zoogym.runtime.arrays import Array

BLANKS = {"item": None, "detail": None, "square": None, "number": 0, "cash": 0, "price": 0}
VEHICLES = names(["foot", "car", "plane"])
ROUTE_WORDS = names([*ROUTE_NAMES, None])
TRIPS = names([*(list(components.GRANTS)[size] for size in components.TRIP_SIZES), None])
ROLLS = [dice_of(roll) for roll in range(1 << 3 * DIE_BITS)]
DICE_WORDS, PIPS = names(" + ".join(map(str, dice)) for dice in ROLLS), np.array(list(map(sum, ROLLS)))
CARDS = names(
    [
        *("hunting licence", "swap", "Hilton", "missed flight", "supplies", "forced landing", "robbery"),
        *("dead animal", "lecture", "Alcron", "supplies", "lottery", "visa", "hospital", "lost purse"),
        *("night out", "breakdown", "guide", "equipment", "arrest"),
    ]
)


@functools.lru_cache(maxsize=8)
def _route_tables(content: str) -> tuple[Array, Array, Array]:
    """Of a board as JSON: its squares' names and contents, [route, position], and each route's length."""
    board = json.loads(content) or shared_default_board()
    squares = np.full((ROUTE_COUNT + 1, LONGEST_ROUTE), "Praha", object)
    contents = squares.copy()
    lengths = np.zeros(ROUTE_COUNT, np.int64)
    for route in range(ROUTE_COUNT):
        walked = route_squares(board, route)
        lengths[route] = len(walked) - 1
        squares[route, : len(walked)] = [name or "Praha" for name in walked]
        contents[route, : len(walked)] = [board["squares"][name] if name else "Praha" for name in walked]
    return squares, contents, lengths


class _Turns:
    """What the seat whose turn it is had, before each step."""

    def __init__(self, found: EventFinder, options: Mapping[str, Any]) -> None:
        self.found = found
        self.seat = found.before.turn.astype(np.int64)
        self.squares, self.contents, self.lengths = _route_tables(json.dumps(options["board"]))

    def had(self, field: str, steps: Array) -> Array:
        return self.found.before.zoos[field][steps, self.seat[steps]].astype(np.int64)

    def add(self, event: str, steps: Array, **details: Any) -> None:
        details.setdefault("square", self.squares[self.had("route", steps), self.had("position", steps)])
        self.found.add(event, steps, self.seat[steps], **details)


def _add_departures(turns: _Turns) -> None:
    found = turns.found
    phase = turns.found.before.phase
    code = turns.found.code
    steps = found.steps((phase == phases.ROUTE) & (code < ROUTE_COUNT))
    routes = code[steps]
    grants = np.array(grants_of(found.trace.ruleset.options))[routes]
    turns.add("route", steps, item=ROUTE_WORDS[routes], detail=TRIPS[routes], cash=grants * THOUSAND)
    repaid = np.minimum(turns.had("cash", steps) + grants, turns.had("debt", steps))
    turns.add("repay", steps[repaid > 0], cash=-repaid[repaid > 0] * THOUSAND)
    steps = found.steps((phase == phases.TRAVEL) & (code >= moves.WALK) & (code <= moves.TAKE_PLANE))
    fares = components.FARES[turns.had("route", steps), code[steps] - moves.WALK].astype(np.int64)
    turns.add("vehicle", steps, item=VEHICLES[code[steps] - moves.WALK], cash=-fares * THOUSAND)


def _add_travel(turns: _Turns) -> None:
    found = turns.found
    before = turns.found.before
    after = turns.found.after
    code = turns.found.code
    steps = found.steps(before.phase == phases.DICE)
    routes = turns.had("route", steps)
    start = turns.had("position", steps)
    reached = np.minimum(start + PIPS[~code[steps]], turns.lengths[routes])
    vehicles = VEHICLES[turns.had("vehicle", steps)]
    turns.add("roll", steps, item=vehicles, detail=DICE_WORDS[~code[steps]], number=PIPS[~code[steps]])
    turns.add(
        "travel",
        steps,
        item=turns.contents[routes, reached],
        square=turns.squares[routes, reached],
        number=reached - start,
    )
    catches = found.steps((before.phase == phases.CATCH) & (code != moves.PASS))
    turns.add("catch", catches, item=ANIMALS[code[catches] - moves.FIRST_CATCH])
    turns.add("no_catch", found.steps((before.phase == phases.CATCH) & (code == moves.PASS)))

    # With a guide, the square takes effect a step later than the move.
    moved = (after.phase[steps] != phases.CATCH, found.steps(before.phase == phases.CATCH))
    landed = np.concatenate([steps[moved[0]], moved[1]])
    routes = turns.had("route", landed)
    positions = np.concatenate([reached[moved[0]], turns.had("position", moved[1])])
    contents = turns.contents[routes, positions]
    squares = turns.squares[routes, positions]
    is_home = positions == turns.lengths[routes]
    turns.add("home", landed[is_home], item=ROUTE_WORDS[routes[is_home]], square="Praha")
    was_caught = ANIMALS[np.clip(code[landed] - moves.FIRST_CATCH, -1, components.NOTHING)] == contents
    nothing = (
        (after.phase[landed] != phases.BUY) & (after.phase[landed] != phases.CARD) & (contents != "Praha") & ~was_caught
    )
    turns.add("sold_out", landed[nothing], item=contents[nothing], square=squares[nothing])


def _add_cards(turns: _Turns) -> None:
    found = turns.found
    before = turns.found.before
    after = turns.found.after
    code = turns.found.code
    steps = found.steps(before.phase == phases.CARD)
    seats = turns.seat[steps]
    cards = ~code[steps]
    change = after.zoos["cash"][steps, seats] - turns.had("cash", steps)
    asked = components.FEES[cards] + (cards == components.ARREST) * components.BAIL_PRICE
    goes_on = np.isin(after.phase[steps], (phases.SWAP_TAKE, phases.LOSE, phases.FEE, phases.BAIL))
    loses_vehicle = (turns.had("vehicle", steps) != FOOT) & (after.zoos["vehicle"][steps, seats] == FOOT)
    has_effect = goes_on | loses_vehicle | (change != 0) | (cards == components.HOSPITAL)
    turns.add(
        "card",
        steps,
        item=CARDS[cards],
        number=cards + 1,
        detail=names(["no effect", None])[has_effect.astype(int)],
        cash=change * THOUSAND,
        price=asked * THOUSAND,
    )
    steps = found.steps(before.phase == phases.LOSE)
    turns.add("death", steps, item=ANIMALS[code[steps] - moves.GIVE])
    steps = found.steps((before.phase == phases.SWAP_TAKE) & (code == moves.PASS))
    turns.add("no_swap", steps, other=before.partner[steps])
    steps = found.steps(before.phase == phases.SWAP_GIVE)
    given = ANIMALS[code[steps] - moves.GIVE]
    taken = ANIMALS[before.taken[steps]]
    turns.add("swap", steps, other=before.partner[steps], item=given, detail=taken)


def _add_payments(turns: _Turns) -> None:
    found = turns.found
    before = turns.found.before
    code = turns.found.code
    for action, loan in ((moves.BORROW_SMALL, components.SMALL_LOAN), (moves.BORROW_BIG, components.BIG_LOAN)):
        steps = found.steps(code == action)
        debt = found.after.zoos["debt"][steps, turns.seat[steps]] - turns.had("debt", steps)
        reason = names(["fee", "animal"])[(before.phase[steps] == phases.BUY).astype(int)]
        turns.add("loan", steps, item=reason, cash=loan * THOUSAND, price=debt * THOUSAND)
    pays = (code == moves.PAY) | (code == moves.BORROW_SMALL) | (code == moves.BORROW_BIG)
    for event, phase in (("buy", phases.BUY), ("fee", phases.FEE), ("bail", phases.BAIL)):
        steps = found.steps((before.phase == phase) & pays)
        items = ANIMALS[before.animal[steps]] if phase == phases.BUY else CARDS[before.card[steps]]
        turns.add(event, steps, item=items, cash=-before.price[steps] * THOUSAND, price=before.price[steps] * THOUSAND)
    steps = found.steps((before.phase == phases.BUY) & (code == moves.PASS))
    is_short = names([None, "too dear"])[(turns.had("cash", steps) < before.price[steps]).astype(int)]
    items = ANIMALS[before.animal[steps]]
    turns.add("decline", steps, item=items, detail=is_short, price=before.price[steps] * THOUSAND)
    turns.add(
        "prison", found.steps((before.phase == phases.BAIL) & (code == moves.PASS)), number=components.PRISON_TURNS
    )


def _add_missed_turns(turns: _Turns, players: int) -> None:
    """The rules skip them within the step that ends the turn before."""
    found = turns.found
    before = turns.found.before
    code = turns.found.code
    due = before.zoos["misses"][:, :players].astype(np.int64)
    for steps, misses in (
        (found.steps((before.phase == phases.CARD) & (~code == components.HOSPITAL)), components.HOSPITAL_TURNS),
        (found.steps((before.phase == phases.BAIL) & (code == moves.PASS)), components.PRISON_TURNS),
    ):
        due[steps, turns.seat[steps]] = misses
    missed = due - found.after.zoos["misses"][:, :players]
    some = found.steps(missed.any(axis=1))
    for places in range(1, components.PRISON_TURNS * players + 1):
        steps = some[missed[some, (turns.seat[some] + places) % players] > (places - 1) // players]
        rounds_on, seats = np.divmod(turns.seat[steps] + places, players)
        found.add("miss", steps, seats, round=before.round_number[steps] + rounds_on)


def _add_finishes(found: EventFinder, players: int) -> None:
    before = found.before
    after = found.after
    has_won = after.winners * (after.ending == WIN) * (after.play_on == 0)
    arrived = has_won | (after.finished & ~before.finished)
    found.is_outright = arrived != 0
    for seat in range(players):
        debt = before.zoos["debt"][:, seat]
        steps = found.steps((arrived >> seat & 1 == 1) & (debt > 0))
        found.add("repay", steps, seat, cash=-debt[steps] * THOUSAND, square="Praha")
    placed, seats = np.nonzero((after.zoos["place"] > before.zoos["place"]) & (found.code != NO_STEP)[:, None])
    order = np.argsort(after.zoos["place"][placed, seats], kind="stable")
    placed = placed[order]
    seats = seats[order]
    how = np.where(arrived[placed] >> seats & 1, 0, np.where(after.ending[placed] == WIN, 1, 2))
    places = after.zoos["place"][placed]
    own = places[np.arange(len(seats)), seats]
    is_shared = names([None, "shared"])[((places == own[:, None]).sum(axis=1) > 1).astype(int)]
    found.add("place", placed, seats, item=names(["finished", "last", "on points"])[how], detail=is_shared, number=own)


def find_events(trace: Trace) -> EventFinder:
    found = EventFinder(trace, BLANKS)
    players = trace.ruleset.players
    turns = _Turns(found, trace.ruleset.options)
    _add_departures(turns)
    _add_travel(turns)
    _add_cards(turns)
    _add_payments(turns)
    add_trades(found)
    add_auctions(found)
    _add_missed_turns(turns, players)
    add_new_lots(found)
    _add_finishes(found, players)
    return found


def standings(trace: Trace, seat: int) -> dict[str, Array]:
    zoo = trace.states.zoos[:, seat]
    return {
        "species": np.bitwise_count(zoo["held"]).astype(int),
        "cards": zoo["cards"].sum(axis=1).astype(int),
        "worth": zoo["cards"] @ np.array(prices_of(trace.ruleset.options)[: components.SPECIES]) * THOUSAND,
        "cash": zoo["cash"] * THOUSAND,
        "debt": zoo["debt"] * THOUSAND,
        "route": ROUTE_WORDS[zoo["route"]],
        "trip": TRIPS[zoo["route"]],
        "position": zoo["position"].astype(int),
        "vehicle": np.where(zoo["route"] == HOME, names([None]), VEHICLES[zoo["vehicle"]]),
        "guides": zoo["guides"].astype(int),
    }
