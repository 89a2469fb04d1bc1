"""ZOO as text."""

from collections.abc import Iterable, Mapping
from typing import Any

from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import route_squares, shared_default_board
from zoogym.envs.zoo.components import HOME, NOTHING, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.errors import printable
from zoogym.runtime.intrinsics.bits import has, members

VEHICLES = ("on foot", "by car", "by plane")
CARD_NAMES = (*SPECIES_NAMES, "nothing")
SQUARES_SHOWN = 6
PHASE_NAMES = (
    *("route", "travel", "catch", "buy", "bail", "fee", "take in a swap", "give in a swap", "lose a card"),
    *("give in an offer", "take in an offer", "cash in an offer", "answer", "bid", "unsold", "dice", "city card"),
)
ORDINALS = ("", "first", "second", "third", "fourth", "fifth", "sixth")


def money(thousands: int) -> str:
    return f"{1000 * int(thousands):,}"


def _seat_lines(seat: int, zoo: Zoo, board: Mapping[str, Any]) -> list[str]:
    facts = [f"{len(members(zoo.held))} species", f"cash {money(zoo.cash)}"]
    facts += [f"{ORDINALS[zoo.place]} place"] if zoo.place else []
    facts += [f"debt {money(zoo.debt)}"] if zoo.debt else []
    facts += [f"guides {zoo.guides}"] if zoo.guides else []
    facts += [f"turns to miss {zoo.misses}"] if zoo.misses else []
    head = f"player {seat}: {', '.join(facts)}"
    if zoo.route == HOME:
        return [f"{head}; in Praha, between trips"]
    path = [board["squares"][name] if name else "Praha" for name in route_squares(board, zoo.route)]
    names = [printable(name.removeprefix("city ")) for name in path[zoo.position :]]
    return [
        f"{head}; {ROUTE_NAMES[zoo.route]} {VEHICLES[zoo.vehicle]}, square {zoo.position} of {len(path) - 1}",
        f"  at {names[0]}; ahead: {', '.join(names[1 : SQUARES_SHOWN + 1]) or 'nothing'}",
    ]


def _question(state: State) -> list[str]:
    animal = CARD_NAMES[state.animal]
    phase = state.phase
    if phase in (phases.BUY, phases.FEE, phases.BAIL):
        what = {
            phases.BUY: f"for sale: {animal}",
            phases.FEE: f"card {state.card + 1}: a fee",
            phases.BAIL: "card 20: bail",
        }[phase]
        return [f"{what}, {money(state.price)}"]
    if phase in (phases.AUCTION, phases.UNSOLD):
        leader = f", player {state.leader} leads" if state.leader >= 0 else ""
        asking = f"asking {money(state.price)}{leader}" if phase == phases.AUCTION else "no bids"
        return [f"auction: player {state.owner}'s {animal}, {asking}"]
    if phases.OFFER_GIVE <= phase <= phases.ANSWER:
        terms = [f"gives {CARD_NAMES[state.given]}"] if phase > phases.OFFER_GIVE else []
        if phase > phases.OFFER_TAKE:
            terms.append(f"takes {CARD_NAMES[state.taken]}")
        if phase == phases.ANSWER:
            terms.append(f"{'asks' if state.payment < 0 else 'pays'} {money(abs(state.payment))}")
        return [f"offer by player {state.turn} to player {state.partner}: {', '.join(terms) or 'no terms yet'}"]
    return []


def as_text(state: State, options: Mapping[str, Any]) -> list[str]:
    zoos = state.zoos[: state.players]
    lines = [f"{'':14}price supply" + "".join(f"  p{seat}" for seat in range(len(zoos)))]
    prices = prices_of(options)
    for species, name in enumerate(SPECIES_NAMES):
        cards = "".join(f"{zoo.cards[species] or '.':>4}" for zoo in zoos)
        lines.append(f"{name:12}{money(prices[species]):>7}{state.supply[species]:>7}{cards}")
    for seat, zoo in enumerate(zoos):
        lines += _seat_lines(seat, zoo, options["board"] or shared_default_board())
    return lines + (_question(state) if state.seat >= 0 else [])


def _listed(things: Iterable[object]) -> str:
    return ", ".join(map(str, things)) or "none"


def cards_drawn(state: State) -> list[int]:
    """The city cards whose place in the deck is known, by their numbers and from the oldest."""
    return [int(card) + 1 for card in state.wait.argsort() if state.wait[card]]


def fine_print(state: State) -> list[str]:
    """All of a position that `as_text` leaves out."""
    phase = "over" if state.ending else PHASE_NAMES[state.phase]
    found = [
        f"turn: player {state.turn}; phase: {phase}; offers left: {state.offers_left}",
        f"city cards under the deck, in order: {_listed(cards_drawn(state))}",
    ]
    if state.catchable:
        found.append(f"to catch: {_listed([SPECIES_NAMES[species] for species in members(state.catchable)])}")
    if has(phases.WITH_PARTNER, int(state.phase)):
        found.append(f"partner: player {state.partner}; taken: {CARD_NAMES[state.taken]}")
    if has(phases.OFFERING, int(state.phase)):
        found.append(f"after the offer: {PHASE_NAMES[state.resume]}")
    if state.animal != NOTHING or state.price:
        found.append(f"in question: {CARD_NAMES[state.animal]}, {money(state.price)}")
    if state.bidders:
        found.append(f"players who have not passed: {_listed(members(state.bidders))}")
    for seat, lots in enumerate(state.lots):
        if lots.any():
            cards = [name for name, count in zip(SPECIES_NAMES, lots, strict=True) for _ in range(count)]
            found.append(f"player {seat}'s lots to come: {_listed(cards)}")
    return found
