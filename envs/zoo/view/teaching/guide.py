"""What a newcomer to ZOO is told: the aim, the rules in short, and how the game stands."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.header import CLOCK
from zoogym.envs.zoo.components import ALL_SPECIES, HOME, SPECIES, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.envs.zoo.state import State, Zoo
from zoogym.envs.zoo.view.narration import route_title
from zoogym.envs.zoo.view.text import VEHICLES, money
from zoogym.runtime.intrinsics.bits import members

CHOICES = {"offers_per_turn": [0, 1, 2, 3, 4, 5]}  # of options
COLOURS = ("Orange", "Blue", "Green", "Purple", "Pink", "Grey")  # of the pawns
MOST_NAMED = 4  # species that are lacking


def usual_names(options: Mapping[str, Any]) -> list[str]:
    return list(COLOURS[: options["players"]])


def aim(options: Mapping[str, Any]) -> str:
    return "Collect all 20 species, and be back in Praha with the cash to pay your debt."


def rules(options: Mapping[str, Any]) -> list[str]:
    every = options["auction_every"]
    trades = "Before you pick a route or roll, or when short of cash, you may offer another player animals or cash."
    auctions = f"Every {every:,} round{'s' * (every != 1)}, each spare animal is auctioned. Its owner gets the money."
    return [
        "In Praha, pick a trip. A longer one brings a larger grant, which first repays any debt.",
        "Each turn, roll one die on foot, two by car or three by plane. A car or a ticket lasts for the trip.",
        "If you land on an animal, you may buy it. There is one card of each species for each player.",
        "In a city you draw a card. Most cost money, and one brings a guide, who catches an animal for free.",
        "You may borrow only for a fee that you cannot pay, or for an animal when you have no cash at all.",
        *[trades] * bool(options["offers_per_turn"]),
        *[auctions] * bool(every),
        f"If nobody has won after {options['max_rounds']:,} rounds, the most species win, then the most cards, "
        "then the dearest zoo.",
        *["Once a player has won, the others play on for the places."] * options["play_on"],
    ]


def clocks(state: State) -> str:
    rounds = f"round {state.round_number} of {state.max_rounds:,}"
    auction = int(state.round_number) + int(state.to_auction) - 1
    if not state.auction_every or auction >= state.max_rounds or state.ending:
        return rounds
    return f"{rounds}; the next auction follows round {auction}"


def _merits(zoo: Zoo, options: Mapping[str, Any]) -> tuple[int, int, int]:
    worth = sum(int(cards) * price for cards, price in zip(zoo.cards, prices_of(options), strict=False))
    return len(members(zoo.held)), int(zoo.cards.sum()), worth


def outcome(state: State, options: Mapping[str, Any]) -> str:
    """Why the winners won."""
    if state.ending != CLOCK or state.finished:
        return "all 20 species, back in Praha, with no debt left"
    first, second, *_ = sorted((_merits(zoo, options) for zoo in state.zoos[: state.players]), reverse=True)
    after = f"after {state.max_rounds:,} round{'s' * (int(state.max_rounds) != 1)}"
    if first[0] > second[0]:
        return f"the most species {after}, {first[0]} to {second[0]}"
    level = f"level on {first[0]} species {after}"
    if first[1] > second[1]:
        return f"{level}, and the most cards, {first[1]} to {second[1]}"
    if first[2] > second[2]:
        return f"{level} and on cards, and the dearest zoo, {money(first[2])} to {money(second[2])}"
    return f"{level}, on cards and on their worth"


def _lacking(zoo: Zoo) -> str:
    species = [SPECIES_NAMES[index] for index in members(ALL_SPECIES & ~int(zoo.held))]
    if len(species) > MOST_NAMED:
        return f"{SPECIES - len(species)} of {SPECIES} species"
    needs = [f"the {name}" for name in species]
    needs += ["to be back in Praha"] * bool(zoo.route != HOME)
    needs += [f"{money(zoo.debt - zoo.cash)} more for the debt"] * bool(zoo.debt > zoo.cash)
    return f"{SPECIES - len(species)} species" + f"; still needs {', '.join(needs)}" * bool(needs)


def standing(state: State, seat: int) -> str:
    """What it has, and still lacks to win."""
    zoo = state.zoos[seat]
    debt = f", debt {money(zoo.debt)}" if zoo.debt else ""
    return f"cash {money(zoo.cash)}{debt}, {_lacking(zoo)}"


def holdings(state: State, options: Mapping[str, Any]) -> list[str]:
    """What the picture shows, as text."""
    lines = []
    for seat, zoo in enumerate(state.zoos[: state.players]):
        cards = [
            name + f" ({count})" * bool(count > 1)
            for name, count in zip(SPECIES_NAMES, zoo.cards, strict=True)
            if count
        ]
        where = "in Praha"
        if zoo.route != HOME:
            where = f"{route_title(ROUTE_NAMES[zoo.route])}, {VEHICLES[zoo.vehicle]}, on square {zoo.position}"
        lines.append(f"player {seat}: {standing(state, seat)}; {where}; has {', '.join(cards) or 'no animal'}")
    sold_out = [name for name, left in zip(SPECIES_NAMES, state.supply, strict=True) if not left]
    return [*lines, f"sold out: {', '.join(sold_out) or 'nothing'}"]
