"""Setting a ZOO position up by pointing. An edit is a few words, which change the position's description."""

from collections.abc import Iterable, Mapping
from typing import Any

from zoogym.envs.records.setups import Position
from zoogym.envs.render.animals import ANIMALS
from zoogym.envs.render.marks import Point
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.envs.zoo.view.artwork import VEHICLE_SIGNS, board_art
from zoogym.envs.zoo.view.position import ON_A_TRIP, VEHICLES, route_contents
from zoogym.envs.zoo.view.text import ORDINALS
from zoogym.envs.zoo.view.text import VEHICLES as VEHICLE_WORDS
from zoogym.runtime.errors import InputError, show
from zoogym.ui.controls import Choice, Controls, Field
from zoogym.ui.zoo import prospects
from zoogym.ui.zoo.controls import route_choices


def _for_seat(choice: Choice, seat: int) -> Choice:
    children = tuple(_for_seat(child, seat) for child in choice.children)
    return choice._replace(move=choice.move and f"seat {seat} {choice.move}", children=children, peek="")


def _squares(options: Mapping[str, Any], route: str) -> tuple[Choice, ...]:
    """Where the route passes a square more than once, the square opens a choice of which time."""
    geometry = board_art(options).geometry
    number = ROUTE_NAMES.index(route)
    contents = route_contents(options, number)
    passes: dict[Point, list[int]] = {}
    for square, point in enumerate(geometry.route_points(number)[: len(contents)]):
        passes.setdefault(point, []).append(square)
    choices = []
    for point, squares in passes.items():
        spot = (*point, geometry.radius)
        content = contents[squares[0]]
        if len(squares) == 1:
            choices.append(Choice(f"square {squares[0]}, {content}", f"square {squares[0]}", spot))
            continue
        times = tuple(
            Choice(f"{content} for the {ORDINALS[time]} time, square {square}", f"square {square}")
            for time, square in enumerate(squares, 1)
        )
        choices.append(Choice(f"squares {' and '.join(map(str, squares))}, {content}", "", spot, times))
    return tuple(choices)


def _animals(zoo: Position, verb: str, names: Iterable[str]) -> tuple[Choice, ...]:
    return tuple(
        Choice(f"{name}: {zoo['animals'].get(name, 0)}", f"{verb} {name}", icon=tuple(ANIMALS[name])) for name in names
    )


def _seat_tools(zoo: Position, options: Mapping[str, Any]) -> list[Choice]:
    tools = [Choice("add animals", children=_animals(zoo, "add", SPECIES_NAMES))]
    if zoo["animals"]:
        tools.append(Choice("remove animals", children=_animals(zoo, "remove", zoo["animals"])))
    tools.append(Choice("trip", children=(*route_choices(options), Choice("between trips", "home"))))
    if "route" in zoo:
        vehicles = zip(VEHICLE_WORDS, VEHICLES, VEHICLE_SIGNS, strict=True)
        ways = tuple(Choice(words, f"vehicle {name}", icon=tuple(sign)) for words, name, sign in vehicles)
        tools += [Choice("square", children=_squares(options, zoo["route"])), Choice("vehicle", children=ways)]
    return tools


def tools(position: Position, options: Mapping[str, Any]) -> Controls:
    seats = [
        _for_seat(Choice(f"player {seat}", children=tuple(_seat_tools(zoo, options))), seat)
        for seat, zoo in enumerate(position["seats"])
    ]
    order = {card: f" (draw {place})" for place, card in enumerate(position["cards_drawn"], 1)}
    cards = tuple(
        Choice(f"{card} {title}{order.get(card, '')}", f"card {card}")
        for card, title in enumerate(prospects.CARD_TITLES, 1)
    )
    return Controls("pick a player, and then what to set", [*seats, Choice("city cards drawn", children=cards)])


def fields(position: Position) -> list[Field]:
    labels = {"cash": "cash", "debt": "debt", "guides": "guides", "misses": "turns to miss"}
    return [
        Field(f"player {seat}'s {label}", f"seat {seat} {name}", zoo[name], 1000 if name in ("cash", "debt") else 1)
        for seat, zoo in enumerate(position["seats"])
        for name, label in labels.items()
        if name in zoo
    ]


def _edited_zoo(zoo: Position, edit: list[Any]) -> Position:
    match edit:
        case ["add" | "remove" as verb, name]:
            cards = max(zoo["animals"].get(name, 0) + (1 if verb == "add" else -1), 0)
            return zoo | {"animals": zoo["animals"] | {name: cards}}
        case ["route", trip, direction]:
            return zoo | {"route": f"{trip} {direction}", "square": 0}
        case ["home"]:
            return {name: value for name, value in zoo.items() if name not in ("route", *ON_A_TRIP)}
        case [name, value]:
            return zoo | {name: value}
    raise InputError(f"{show(edit)} is no edit of a seat")


def edited(position: Position, edit: list[Any]) -> Position:
    seats = position["seats"]
    drawn = position["cards_drawn"]
    match edit:
        case ["seat", int(seat), *rest]:
            zoos = [_edited_zoo(zoo, rest) if index == seat else zoo for index, zoo in enumerate(seats)]
            return position | {"seats": zoos}
        case ["card", card]:
            cards = [other for other in drawn if other != card] if card in drawn else [*drawn, card]
            return position | {"cards_drawn": cards}
    raise InputError(f"{show(edit)} is no edit of a position")
