"""The right-hand side of ZOO's picture: the collections, the seats, and the open offer or lot."""

import functools
from collections.abc import Iterator, Sequence

from zoogym.envs.core.text import counted
from zoogym.envs.render.animals import ANIMALS
from zoogym.envs.render.lettering import CENTRE, RIGHT, label
from zoogym.envs.render.marks import (
    ALARM,
    FAINT,
    INK,
    MUTED,
    PALETTE,
    WHITE,
    Layer,
    Mark,
    Point,
    box,
    disc,
    stamp,
    stroke,
)
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.components import CIRCUITS, HOME, NOTHING, ROUTES, SPECIES, SPECIES_NAMES
from zoogym.envs.zoo.state import State, Zoo
from zoogym.envs.zoo.view.artwork import VEHICLE_SIGNS, BoardArt, pawn
from zoogym.envs.zoo.view.geometry import PRAHA, RIM
from zoogym.envs.zoo.view.narration import circuit_title, goods
from zoogym.envs.zoo.view.text import money

LEFT, WIDE, TABLE_TOP, ROW = 950, 478, 10, 24
SEATS_TOP, SEAT_HEIGHT, QUESTION_TOP, MAP_RADIUS = 538, 66, 936, 25
PRICE_X, SUPPLY_X, FIRST_SEAT_X = LEFT + 210, LEFT + 243, LEFT + 276
SHORT_NAMES = {"north_america": "N. America", "south_america": "S. America"}


def _row_y(species: int) -> float:
    return TABLE_TOP + 48 + ROW * species


def _column_x(seat: int, players: int) -> float:
    return FIRST_SEAT_X + (seat + 0.5) * (LEFT + WIDE - 4 - FIRST_SEAT_X) / players


@functools.lru_cache(maxsize=16)
def empty_table(players: int, prices: tuple[int, ...]) -> Layer:
    marks: list[Mark] = [box(LEFT, TABLE_TOP, WIDE, 42 + ROW * SPECIES, WHITE, FAINT, 2)]
    marks += [box(LEFT + 2, _row_y(row) - ROW / 2, WIDE - 4, ROW, "#f3efe4", bend=0) for row in range(0, SPECIES, 2)]
    marks += [label("price", PRICE_X, TABLE_TOP + 19, 15, MUTED, anchor=RIGHT)]
    marks += [label("supply", SUPPLY_X + 2, TABLE_TOP + 19, 15, MUTED, anchor=CENTRE)]
    for seat in range(players):
        marks += pawn((_column_x(seat, players), TABLE_TOP + 19), seat, 14)
    for species, name in enumerate(SPECIES_NAMES):
        y = _row_y(species)
        marks += [*stamp(ANIMALS[name], (LEFT + 20, y), 25), label(name, LEFT + 38, y, 16)]
        marks.append(label(money(prices[species]), PRICE_X, y, 15, MUTED, anchor=RIGHT))
    return tuple(marks)


@functools.lru_cache(maxsize=256)
def _supply(counts: bytes) -> Layer:
    return tuple(
        label(left, SUPPLY_X, _row_y(species), 16, MUTED if left else ALARM, not left, CENTRE)
        for species, left in enumerate(counts)
    )


@functools.lru_cache(maxsize=256)
def _collection(seat: int, players: int, cards: bytes) -> Layer:
    x = _column_x(seat, players)
    held = [(species, count) for species, count in enumerate(cards) if count]
    return tuple(
        mark
        for species, count in held
        for mark in pawn((x, _row_y(species)), seat, 12, f"x{count}" if count > 1 else "✓")
    )


def _top(seat: int) -> float:
    return SEATS_TOP + SEAT_HEIGHT * seat


@functools.lru_cache(maxsize=256)
def _seat_card(seat: int, name: str, standing: str, is_marked: bool) -> Layer:
    top = _top(seat)
    colour = PALETTE[seat]
    return (
        box(LEFT, top, WIDE, SEAT_HEIGHT - 5, WHITE, colour if is_marked else FAINT, 4 if is_marked else 2),
        *pawn((LEFT + 25, top + 30), seat),
        label(f"player {seat}", LEFT + 50, top + 13, 16, bold=True),
        label(name, LEFT + 172, top + 13, 15, MUTED, room=80 if len(standing) > 10 else 130),
        label(standing, LEFT + WIDE - 72, top + 13, 16, colour, True, RIGHT),
    )


@functools.lru_cache(maxsize=1024)
def _purse(seat: int, cash: int, debt: int, guides: int, misses: int) -> Layer:
    facts = [f"cash {money(cash)}"]
    if debt:
        facts.append(f"debt {money(debt)}")
    if guides:
        facts.append(counted(guides, "guide"))
    if misses:
        facts.append(f"misses {misses}")
    return (label(" · ".join(facts), LEFT + 50, _top(seat) + 31, 15, room=WIDE - 116),)


def _on_map(seat: int, point: Point) -> Point:
    x, y = (MAP_RADIUS * (far - near) / RIM for far, near in zip(point, PRAHA, strict=True))
    return LEFT + WIDE - 36 + x, _top(seat) + 30.5 + y


@functools.lru_cache(maxsize=256)
def _trip(art: BoardArt, seat: int, route: int, vehicle: int) -> Layer:
    """In words, and as a small map."""

    def line(points: Sequence[Point], colour: str, width: float) -> Mark:
        return stroke([_on_map(0, point) for point in points], colour, width)._replace(y=SEAT_HEIGHT * seat)

    y = _top(seat) + 49
    board = [line([PRAHA, *art.geometry.paths[name], PRAHA], FAINT, 1.5) for name in CIRCUITS]
    if route == HOME:
        return *board, label("in Praha, between trips", LEFT + 50, y, 15, MUTED)
    trip, direction = ROUTES[route]
    circuits = " + ".join(SHORT_NAMES.get(name) or circuit_title(name) for name in trip)
    words = f"{circuits} {'↻' if direction == 'cw' else '↺'}"
    return (
        *board,
        line(art.geometry.route_points(route), PALETTE[seat], 2.5),
        *stamp(VEHICLE_SIGNS[vehicle], (LEFT + 58, y), 17),
        label(f"{('foot', 'car', 'plane')[vehicle]} · {words}", LEFT + 72, y, 15),
    )


@functools.lru_cache(maxsize=4096)
def _progress(art: BoardArt, seat: int, route: int, position: int) -> Layer:
    if route == HOME:
        return (disc(*_on_map(seat, PRAHA), 4, INK, WHITE, 1.5),)
    points = art.geometry.route_points(route)
    walked = label(f"{position}/{len(points) - 1}", LEFT + WIDE - 72, _top(seat) + 49, 15, MUTED, anchor=RIGHT)
    return walked, disc(*_on_map(seat, points[position]), 4, INK, WHITE, 1.5)


def _offer(state: State) -> tuple[int, str, str]:
    given, taken = ((*SPECIES_NAMES, None)[card] for card in (state.given, state.taken))
    paid = 1000 * int(state.payment)
    offered = goods(given, paid) if state.phase > phases.OFFER_GIVE else "?"
    terms = f"{offered} for {goods(taken, -paid) if state.phase > phases.OFFER_TAKE else '?'}"
    return state.taken if taken else state.given, f"offer by player {state.turn} to player {state.partner}", terms


def _question(state: State) -> tuple[int, str, str] | None:
    """What is being decided, if it is more than the way ahead: an animal to show, a title and the terms."""
    phase = state.phase
    price = money(state.price)
    name = (*SPECIES_NAMES, "")[state.animal]
    if phases.OFFER_GIVE <= phase <= phases.ANSWER:
        return _offer(state)
    if phase in (phases.AUCTION, phases.UNSOLD):
        leader = f"player {state.leader} leads with {money(state.price - 1)}" if state.leader >= 0 else "no bid yet"
        terms = f"asking {price}; {leader}" if phase == phases.AUCTION else "no bids: keep or sell?"
        return state.animal, f"auction: player {state.owner}'s {name}", terms
    return {
        phases.BUY: (state.animal, f"for sale: {name}", price),
        phases.FEE: (NOTHING, f"card {state.card + 1}: a fee", price),
        phases.BAIL: (NOTHING, "card 20: bail, or three turns in prison", price),
        phases.CATCH: (NOTHING, "a guide", "may catch an animal that this move passed"),
        phases.LOSE: (NOTHING, "card 8: an animal dies", "one of the most expensive"),
        phases.SWAP_TAKE: (NOTHING, f"card 2: a forced swap with player {state.partner}", "which animal to take?"),
        phases.SWAP_GIVE: (
            state.taken,
            f"card 2: a forced swap with player {state.partner}",
            "which animal to give for it?",
        ),
    }.get(phase)


@functools.lru_cache(maxsize=1024)
def _question_box(species: int, title: str, terms: str) -> Layer:
    icon = ANIMALS[SPECIES_NAMES[species]] if species != NOTHING else ()
    x = LEFT + (64 if icon else 16)
    return (
        box(LEFT, QUESTION_TOP, WIDE, 58, "#fff3c4", "#d9a400", 2.5),
        *stamp(icon, (LEFT + 32, QUESTION_TOP + 29), 48),
        label(title, x, QUESTION_TOP + 17, 18, bold=True, room=LEFT + WIDE - x - 6),
        label(terms, x, QUESTION_TOP + 41, 17, room=LEFT + WIDE - x - 6),
    )


def panels(art: BoardArt, state: State, names: Sequence[str]) -> Iterator[Layer]:
    players = int(state.players)
    yield _supply(state.supply.tobytes())
    for seat in range(players):
        zoo: Zoo = state.zoos[seat]
        has_won = bool(state.winners >> seat & 1)
        route = int(zoo.route)
        yield _collection(seat, players, zoo.cards.tobytes())
        standing = f"place {zoo.place}" if zoo.place else f"{int(zoo.held).bit_count()} species"
        if has_won:
            standing = f"wins, {standing}"
        yield _seat_card(seat, names[seat], standing, has_won or int(state.seat) == seat)
        yield _purse(seat, int(zoo.cash), int(zoo.debt), int(zoo.guides), int(zoo.misses))
        yield _trip(art, seat, route, int(zoo.vehicle))
        yield _progress(art, seat, route, int(zoo.position))
    if state.seat >= 0 and (asked := _question(state)):
        yield _question_box(*asked)
