"""ZOO's events in plain language."""

import numpy as np

from zoogym.envs.core.header import CLOCK
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.text import counted
from zoogym.envs.records.events import Event
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.holdings import TieBreak, tie_break_in
from zoogym.envs.zoo.state import State
from zoogym.envs.zoo.view.text import ORDINALS, money
from zoogym.runtime.errors import printable
from zoogym.runtime.rows import fields_of

SENTENCES = {
    "route": "{who} gets {cash} for a {detail} trip: {route}",
    "repay": "{who} repays {cash} of debt",
    "roll": "{who} rolls {number}",
    "travel": "{who} moves {squares} to {place}",
    "catch": "{who}'s guide catches {an_item}",
    "no_catch": "{who} keeps the guide for later",
    "no_catch, forced": "{who}'s guide finds nothing to catch",
    "home": "{who} is back in Praha, and the trip is over",
    "sold_out": "the supply has no {item} left",
    "death": "{who}'s {item} dies, and the card returns to the supply",
    "no_swap": "{who} swaps nothing",
    "swap": "{who} forces a swap: takes {other}'s {detail}, and leaves {an_item} for it",
    "loan": "{who} borrows {cash}, and the debt grows by {price}",
    "buy": "{who} buys {an_item} for {price}",
    "fee": "{who} pays {price}",
    "bail": "{who} pays {price} in bail",
    "decline": "{who} does not buy the {item} for {price}",
    "decline, too dear": "{who} lacks the {price} for the {item}",
    "prison": "{who} goes to prison for three turns",
    "miss": "{who} misses a turn",
    "vehicle, foot": "{who} gives up the vehicle and walks",
    "vehicle, car": "{who} hires a car for {cash}",
    "vehicle, plane": "{who} buys a plane ticket for {cash}",
    "approach": "{who} opens a trade with {other}",
    "offer": "{who} offers {given} to {other} for {taken}",
    "cancel": "{who} calls the trade off",
    "trade": "{other} accepts, and gives {who} {taken} for {given}",
    "reject": "{other} rejects the offer",
    "lot": "{who}'s spare {item} is up for auction, from {price}",
    "bid": "{who} bids {price}",
    "no_bid": "{who} passes at {price}",
    "no_bid, forced": "{who} lacks the {price} to bid",
    "auction": "{who} wins the {item} and pays {price} to {other}",
    "keep": "nobody bids, and {who} keeps the {item}",
    "sell": "nobody bids, and {who} sells the {item} to the supply for {cash}",
    "place, finished": "{who} finishes, and {takes_place}",
    "place, last": "{who} is left, and {takes_place}",
    "place, on points": "{who} {takes_place} on points",
}
# What a card does, and what it says when it does nothing.
CARD_SENTENCES = {
    "hunting licence": ("owes {price} for a hunting licence", ""),
    "swap": ("may force a swap of animals on the next player", "may force a swap, but one of the two zoos is empty"),
    "Hilton": ("owes {price} for a night at the Hilton", ""),
    "missed flight": ("misses the flight and loses the ticket", "would miss a flight, but is not flying"),
    "supplies": ("owes {price} for supplies", ""),
    "forced landing": ("makes a forced landing and loses the ticket", "would have to land, but is not flying"),
    "robbery": ("is robbed and loses {cash}", "is robbed, but has no cash to lose"),
    "dead animal": ("must give up the most expensive animal", "would lose an animal, but has none"),
    "lecture": ("gives a lecture and earns {cash}", ""),
    "Alcron": ("owes {price} for a night at the Alcron", ""),
    "lottery": ("wins {cash} in the lottery", ""),
    "visa": ("owes {price} for a visa", ""),
    "hospital": ("goes to hospital for two turns", ""),
    "lost purse": ("loses a purse with half the cash, {cash}", "would lose half the cash, but has too little"),
    "night out": ("owes {price} for a night out", ""),
    "breakdown": ("breaks down and loses the car", "would break down, but has no car"),
    "guide": ("hires a guide, and owes {price}", ""),
    "equipment": ("owes {price} for equipment", ""),
    "arrest": ("is arrested, and bail is {price}", ""),
}


def circuit_title(name: str) -> str:
    return name.replace("_", " ").title()


def route_title(route: str) -> str:
    """`asia+africa cw` as "Asia + Africa, clockwise"."""
    trip, direction = route.split()
    return f"{circuit_title(trip).replace('+', ' + ')}, {'clockwise' if direction == 'cw' else 'anticlockwise'}"


def with_article(animal: str) -> str:
    return f"{'an' if animal[0] in 'aeiou' else 'a'} {animal}"


def goods(animal: str | None, cash: int) -> str:
    """One side of an offer."""
    parts = ([with_article(animal)] if animal else []) + ([f"{cash:,}"] if cash > 0 else [])
    return " and ".join(parts) or "nothing"


def _place(content: str) -> str:
    return printable(content.removeprefix("city ")) if content.startswith(("city ", "Praha")) else with_article(content)


def _template(event: Event) -> str:
    kind = event.event
    if kind == "card":
        return "card {number}: {who} " + CARD_SENTENCES[event.item][event.detail == "no effect"]
    cases = (f"{kind}, {case}" for case in (event.item, event.detail, "forced" if event.forced else ""))
    return SENTENCES[next((case for case in cases if case in SENTENCES), kind)]


def sentence(event: Event) -> str:
    kind = event.event
    item = event.item
    detail = event.detail
    is_offer = kind in ("offer", "trade")
    return _template(event).format(
        who=f"player {event.seat}",
        other=f"player {event.other}",
        item=item,
        an_item=item and with_article(item),
        detail=detail,
        number=event.number,
        squares=counted(event.number, "square"),
        cash=f"{abs(event.cash):,}",
        price=f"{event.price:,}",
        route=kind == "route" and route_title(item),
        place=kind == "travel" and _place(item),
        takes_place=kind == "place" and f"{'shares' if detail else 'takes'} {ORDINALS[event.number]} place",
        given=is_offer and goods(item, event.price),
        taken=is_offer and goods(detail, -event.price),
    )


def _tie_breaks(ruleset: Ruleset, state: State) -> list[TieBreak]:
    """The seats' own, as the rules count them, the best first."""
    unranked = fields_of(np.array([state]), State)  # a copy
    unranked.zoos["place"] = 0  # a place would stand in for the figures
    board = fields_of(ruleset.board, Board)
    merits = [ruleset.spec.merit(unranked, board, seat) for seat in range(ruleset.players)]
    return [tie_break_in(merit) for merit in sorted(merits, reverse=True)]


def outcome(ruleset: Ruleset, state: State) -> str:
    if state.ending != CLOCK or state.finished:
        return "all 20 species, back in Praha, with no debt left"
    first, second, *_ = _tie_breaks(ruleset, state)
    after = f"after {counted(state.max_rounds, 'round')}"
    if first.species > second.species:
        return f"the most species {after}, {first.species} to {second.species}"
    level = f"level on {first.species} species {after}"
    if first.cards > second.cards:
        return f"{level}, and the most cards, {first.cards} to {second.cards}"
    if first.worth > second.worth:
        return f"{level} and on cards, and the dearest zoo, {money(first.worth)} to {money(second.worth)}"
    return f"{level}, on cards and on their worth"
