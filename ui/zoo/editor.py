"""Setting a ZOO position up by pointing. An edit is a few words, which change the position's description."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.records.setups import Position
from zoogym.envs.render.animals import ANIMALS
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.envs.zoo.view.artwork import VEHICLE_SIGNS, board_art
from zoogym.envs.zoo.view.position import ON_A_TRIP, VEHICLES, route_contents
from zoogym.envs.zoo.view.text import VEHICLES as VEHICLE_WORDS
from zoogym.runtime.errors import InputError, show
from zoogym.ui.controls import Choice, Controls, Field
from zoogym.ui.zoo import prospects
from zoogym.ui.zoo.controls import route_choices


def _for_seat(choice: Choice, seat: int) -> Choice:
    children = tuple(_for_seat(child, seat) for child in choice.children)
    return choice._replace(move=choice.move and f"seat {seat} {choice.move}", children=children, peek="")


def _squares(options: Mapping[str, Any], route: str) -> tuple[Choice, ...]:
    geometry = board_art(options).geometry
    number = ROUTE_NAMES.index(route)
    squares = zip(geometry.route_points(number)[:-1], route_contents(options, number), strict=False)
    return tuple(
        Choice(f"square {square}, {content}", f"square {square}", (*point, geometry.radius))
        for square, (point, content) in enumerate(squares)
    )


def _seat_tools(zoo: Position, options: Mapping[str, Any]) -> list[Choice]:
    animals = tuple(
        Choice(f"{name}: {zoo['animals'].get(name, 0)}", f"animal {name}", icon=tuple(ANIMALS[name]))
        for name in SPECIES_NAMES
    )
    tools = [
        Choice("animals", children=animals),
        Choice("trip", children=(*route_choices(options), Choice("between trips", "home"))),
    ]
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


def _edited_zoo(zoo: Position, edit: list[Any], seats: list[Position]) -> Position:
    match edit:
        case ["animal", name]:  # one more, and none after the supply's last
            is_in_supply = sum(other["animals"].get(name, 0) for other in seats) < len(seats)
            cards = zoo["animals"].get(name, 0) + 1 if is_in_supply else 0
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
            zoos = [_edited_zoo(zoo, rest, seats) if index == seat else zoo for index, zoo in enumerate(seats)]
            return position | {"seats": zoos}
        case ["card", card]:
            cards = [other for other in drawn if other != card] if card in drawn else [*drawn, card]
            return position | {"cards_drawn": cards}
    raise InputError(f"{show(edit)} is no edit of a position")
