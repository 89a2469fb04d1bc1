"""What a newcomer to ZOO is told: the aim, the rules in short, and how the game stands."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.text import counted
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.components import ALL_SPECIES, HOME, SPECIES, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.envs.zoo.state import State, Zoo
from zoogym.envs.zoo.view.narration import route_title
from zoogym.envs.zoo.view.text import VEHICLES, money
from zoogym.runtime.intrinsics.bits import members
from zoogym.ui.controls import OptionField

OPTIONS = {
    "max_rounds": OptionField("length, in rounds at most", is_main=True, for_first_game=50),
    "auction_every": OptionField("rounds between auctions (0 for none)"),
    "offers_per_turn": OptionField("offers in a turn", ((0, "none"), *((count, str(count)) for count in range(1, 6)))),
    "play_on": OptionField("play on for the places"),
    "prices": OptionField("other prices for animals"),
    "grants": OptionField("other grants for trips"),
}
PLAIN_WORDS = {"the seats": "the players", "misses must": "turns to miss must", "so turn must": "so “to move” must"}
PLAIN_WORDS |= {"next seat": "next player"}
TOPICS = {
    "trades": ["offer", "trade", "reject"],
    "accepted trades": ["trade"],
    "auctions": ["lot", "bid", "auction", "keep", "sell"],
    "purchases": ["buy", "catch"],
    "city cards": ["card", "swap", "no_swap", "death"],
    "routes": ["route"],
}
COLOURS = ("Orange", "Blue", "Green", "Purple", "Pink", "Grey")  # of the pawns
MOST_NAMED = 4  # species that are lacking


def usual_names(options: Mapping[str, Any]) -> list[str]:
    return list(COLOURS[: options["players"]])


def clocks(state: State) -> str:
    rounds = f"round {state.round_number} of {state.max_rounds:,}"
    if not state.auction_every or state.ending:
        return rounds
    is_under_way = state.phase in (phases.AUCTION, phases.UNSOLD)  # the count to the next has begun already
    auction = int(state.round_number) + int(state.to_auction) - (not is_under_way)
    if is_under_way:
        rounds += ", which ends with this auction"
    return rounds if auction >= state.max_rounds else f"{rounds}; the next auction follows round {auction}"


def _lacking(zoo: Zoo) -> str:
    species = [SPECIES_NAMES[index] for index in members(ALL_SPECIES & ~int(zoo.held))]
    if len(species) > MOST_NAMED:
        return f"{SPECIES - len(species)} of {SPECIES} species"
    needs = [f"the {name}" for name in species]
    if zoo.route != HOME:
        needs.append("to be back in Praha")
    if zoo.debt > zoo.cash:
        needs.append(f"{money(zoo.debt - zoo.cash)} more for the debt")
    held = f"{SPECIES - len(species)} species"
    return f"{held}; still needs {', '.join(needs)}" if needs else held


def standing(state: State, seat: int) -> str:
    zoo = state.zoos[seat]
    debt = f", debt {money(zoo.debt)}" if zoo.debt else ""
    return f"cash {money(zoo.cash)}{debt}, {_lacking(zoo)}"


def score(ruleset: Ruleset, state: State, seat: int) -> str:
    zoo = state.zoos[seat]
    if not zoo.held:
        return "no animal"
    worth = sum(int(cards) * price for cards, price in zip(zoo.cards, prices_of(ruleset.options), strict=False))
    return f"{int(zoo.held).bit_count()} species, in {counted(int(zoo.cards.sum()), 'card')} worth {money(worth)}"


def holdings(state: State, options: Mapping[str, Any]) -> list[str]:
    lines = []
    for seat, zoo in enumerate(state.zoos[: state.players]):
        cards = [
            f"{name} ({count})" if count > 1 else name
            for name, count in zip(SPECIES_NAMES, zoo.cards, strict=True)
            if count
        ]
        where = "in Praha"
        if zoo.route != HOME:
            where = f"{route_title(ROUTE_NAMES[zoo.route])}, {VEHICLES[zoo.vehicle]}, on square {zoo.position}"
        lines.append(f"player {seat}: {standing(state, seat)}; {where}; has {', '.join(cards) or 'no animal'}")
    sold_out = [name for name, left in zip(SPECIES_NAMES, state.supply, strict=True) if not left]
    return [*lines, f"sold out: {', '.join(sold_out) or 'nothing'}"]
