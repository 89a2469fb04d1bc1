"""A position of ZOO in words, with all that an observation holds. `questions` has what is being decided."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from zoogym.envs.core.text import counted
from zoogym.envs.descriptions import listed, players_in, seat_heading
from zoogym.envs.views import Options
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import LISTS, LOOKAHEAD, route_squares, shared_default_board, squares_of
from zoogym.envs.zoo.components import ALL_SPECIES, HOME, NOTHING, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.envs.zoo.state import State, Zoo
from zoogym.envs.zoo.view import questions
from zoogym.envs.zoo.view.short_rules import card_effect
from zoogym.envs.zoo.view.text import ORDINALS, VEHICLES, cards_drawn, money
from zoogym.runtime.intrinsics.bits import has, members

question = questions.question


def _names(species: int) -> list[str]:
    return [SPECIES_NAMES[index] for index in members(species)]


def _squares_ahead(zoo: Zoo, board: Mapping[str, Any]) -> list[str]:
    """What each holds. A city's name makes no difference."""
    ahead = route_squares(board, zoo.route)[zoo.position + 1 :]
    return [board["squares"][name].split()[0] if name else "Praha" for name in ahead]


def _seat_line(state: State, seat: int, board: Mapping[str, Any]) -> str:
    zoo = state.zoos[seat]
    facts = [f"finished in {ORDINALS[zoo.place]} place"] if zoo.place else []
    facts.append(f"cash {money(zoo.cash)}")
    if zoo.debt:
        facts.append(f"debt {money(zoo.debt)}")
    if zoo.guides:
        facts.append(counted(zoo.guides, "guide"))
    if zoo.misses:
        facts.append(f"{counted(zoo.misses, 'turn')} to miss")
    if zoo.route == HOME:
        facts.append("in Praha between trips")
    else:
        to_go = counted(len(_squares_ahead(zoo, board)), "square")
        facts.append(f"on the route {ROUTE_NAMES[zoo.route]} {VEHICLES[zoo.vehicle]}, with {to_go} to go")
    held = [(name, count) for name, count in zip(SPECIES_NAMES, zoo.cards.tolist(), strict=True) if count]
    animals = listed(name if count == 1 else f"{name} x{count}" for name, count in held)
    facts.append(f"{len(held)} species worth {money(zoo.value)}: {animals}" if held else "no animals")
    return f"{seat_heading(state, seat)}: {'; '.join(facts)}."


def _on_sale(state: State, options: Options, species: int) -> str:
    prices = prices_of(options)
    return listed(
        f"{SPECIES_NAMES[index]} {money(prices[index])} ({state.supply[index]})" for index in members(species)
    )


def _road(ahead: list[str]) -> str:
    numbered = listed(f"{distance} {content}" for distance, content in enumerate(ahead[:LOOKAHEAD], 1))
    later = [name for name in SPECIES_NAMES if name in ahead[LOOKAHEAD:]]
    return f"{numbered}. Later on the trip: {listed(later)}" if later else numbered


def _circuit_line(name: str, board: Mapping[str, Any], wanted: Iterable[str]) -> str:
    squares = squares_of(board, name)
    stock = Counter(board["squares"][square] for square in squares)
    found = listed(f"{species} {stock[species]}" for species in wanted if stock[species])
    return f"- {name} ({counted(len(squares), 'square')}): {found}"


def _prospects(state: State, options: Options, board: Mapping[str, Any]) -> list[str]:
    """Of the seat that decides, or else of the one whose turn it is."""
    zoo = state.zoos[state.seat if state.seat >= 0 else state.turn]
    who = "you" if state.seat >= 0 else f"player {state.turn}"
    lacking = ALL_SPECIES & ~int(zoo.held)
    wanted = _names(lacking & state.in_supply)
    lines = [
        f"Species that are new to {who}, with the price and the cards in the supply: "
        f"{_on_sale(state, options, lacking)}.",
        f"The other species: {_on_sale(state, options, zoo.held)}.",
        "The circuits, with the number of squares of each new species that is in the supply:",
        *(_circuit_line(name, board, wanted) for name in LISTS),
    ]
    if zoo.route != HOME:
        lines.append(f"The squares ahead of {who}, by distance: {_road(_squares_ahead(zoo, board))}.")
    return lines


def _deck_line(state: State) -> str:
    possible = members(state.next_cards)
    later = f" Then come, in order: {listed(cards_drawn(state))}." if state.wait.any() else ""
    if len(possible) == 1:
        return f"The next city card is {possible[0] + 1} ({card_effect(possible[0])}).{later}"
    return f"The next city cards are these, in an unknown order: {listed(card + 1 for card in possible)}.{later}"


def _auctions_line(state: State) -> str:
    if not state.auction_every:
        return "There are no auctions."
    has_begun = has(phases.AT_AUCTION | 1 << phases.LOT_OVER, int(state.phase))  # so `to_auction` counts anew
    due = int(state.round_number) + int(state.to_auction) - (not has_begun)
    too_late = ", but the game ends first" if state.ending or due >= state.max_rounds else ""
    return f"Auctions are {counted(state.auction_every, 'round')} apart. The next is due after round {due:,}{too_late}."


def _turn_line(state: State) -> str:
    is_over = state.ending or has(phases.AT_AUCTION, int(state.phase))
    turn = f"The last turn was player {state.turn}'s." if is_over else f"It is player {state.turn}'s turn."
    if not state.offers_per_turn:
        return f"{turn} There are no trade offers."
    return f"{turn} Trade offers left in that turn: {state.offers_left} of {state.offers_per_turn}."


def _left_open(state: State) -> list[str]:
    """A trade or a lot can end the game in the middle of a payment or an auction."""
    facts = [SPECIES_NAMES[state.animal]] if state.animal != NOTHING else []
    if state.price:
        facts.append(f"{money(state.price)} asked")
    if state.leader >= 0:
        facts.append(f"the highest bid by player {state.leader}")
    if state.bidders:
        facts.append(f"no pass by {players_in(state.bidders)}")
    if state.lots_left:
        facts.append(f"{counted(state.lots_left, 'lot')} to come")
    return [f"In question at the end: {'; '.join(facts)}."] if facts else []


def situation(state: State, options: Options) -> list[str]:
    board = options["board"] or shared_default_board()
    return [
        *(_seat_line(state, seat, board) for seat in range(state.players)),
        *_prospects(state, options, board),
        _deck_line(state),
        _auctions_line(state),
        _turn_line(state),
        *(_left_open(state) if state.ending else ()),
    ]
