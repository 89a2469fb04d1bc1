"""What lies ahead of a seat, for a person who has to choose: a route's animals, the landing odds, the city cards."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from zoogym.envs.zoo.board import route_squares, shared_default_board
from zoogym.envs.zoo.components import CARDS, ROLL_ODDS, SPECIES_NAMES, grants_of, prices_of
from zoogym.envs.zoo.state import State
from zoogym.envs.zoo.view.events import CARDS as CARD_TITLES
from zoogym.envs.zoo.view.text import money
from zoogym.runtime.intrinsics.bits import members
from zoogym.ui.teaching.reasons import percent as percent

CARDS_SHOWN = 4


def contents(options: Mapping[str, Any], route: int) -> list[str]:
    """[position]: a species, "city" or "Praha"."""
    board = options["board"] or shared_default_board()
    return [board["squares"][name].split()[0] if name else "Praha" for name in route_squares(board, route)]


def square_names(options: Mapping[str, Any], route: int) -> list[str]:
    """[position]: as the board file calls it, or "Praha"."""
    return [name or "Praha" for name in route_squares(options["board"] or shared_default_board(), route)]


def wanted(state: State) -> list[str]:
    """The species that the seat whose turn it is lacks, and the supply has."""
    return [SPECIES_NAMES[species] for species in members(int(state.in_supply) & ~int(state.zoos[state.turn].held))]


def route_summary(state: State, options: Mapping[str, Any], route: int) -> str:
    squares = Counter(contents(options, route)[1:])
    prices = dict(zip(SPECIES_NAMES, prices_of(options), strict=False))
    finds = []
    for name in wanted(state):
        if squares[name] > 1:
            finds.append(f"{name} {money(prices[name])} ({squares[name]} squares)")
        elif squares[name]:
            finds.append(f"{name} {money(prices[name])}")
    trip = f"{squares.total()} squares, {squares['city']} cities, a grant of {money(grants_of(options)[route])}"
    return f"{trip}. Of what you lack: {', '.join(finds) or 'nothing'}"


def landing_odds(state: State, options: Mapping[str, Any], vehicle: int) -> dict[int, float]:
    """By position on the route."""
    zoo = state.zoos[state.turn]
    odds: dict[int, float] = {}
    last = len(contents(options, int(zoo.route))) - 1
    for pips, chance in enumerate(ROLL_ODDS[vehicle].tolist()):
        if chance > 0:
            position = min(int(zoo.position) + pips, last)
            odds[position] = odds.get(position, 0) + chance
    return odds


def landing_summary(state: State, options: Mapping[str, Any], vehicle: int) -> str:
    squares = contents(options, int(state.zoos[state.turn].route))
    odds = Counter[str]()
    for position, chance in landing_odds(state, options, vehicle).items():
        odds["home" if position == len(squares) - 1 else squares[position]] += chance  # type: ignore[assignment]
    shown = [name for name, _ in odds.most_common() if name in (*wanted(state), "city", "home")]
    return ", ".join(f"{name} {percent(odds[name])}" for name in shown) or "nothing that you lack"


def known_cards(state: State) -> str:
    """A card that has been drawn comes again in its turn."""
    unseen = members(state.next_cards)
    if len(unseen) == CARDS:
        return "no city card has been drawn yet"
    if len(unseen) > 1:
        return f"the next city card is one of: {', '.join(CARD_TITLES[unseen])}"
    return f"the next city cards: {', '.join(CARD_TITLES[state.wait.argsort(kind='stable')[:CARDS_SHOWN]])}"
