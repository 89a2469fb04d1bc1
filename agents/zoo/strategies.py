"""ZOO, to habits and comparisons: the codes of its moves, and the events that are worth counting."""

from typing import Any

from zoogym.agents.habits.effects import MoveEffects
from zoogym.agents.profile import CountedEvent, StrategyParts
from zoogym.envs.core.header import MAX_SEATS
from zoogym.envs.zoo import moves
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.envs.zoo.holdings import seat_after
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import kernel

FIRST_TRADE = len(moves.MOVE_NAMES)  # a code. Below it, a move's code is its action


@kernel
def move_code(state: State, action: int) -> int:
    return FIRST_TRADE + seat_after(state, state.turn, action - moves.TRADE) if action > moves.TRADE else action


@kernel
def concerns(state: State, animal: int) -> int:
    return int((state.animal == animal) | (state.given == animal) | (state.taken == animal))


def forbid_offers(states: Any) -> None:
    states["offers_left"] = 0


COUNTED_EVENTS = {
    "route": CountedEvent("trips begun", "route"),
    "route small": CountedEvent("small trips", "route", {"detail": "small"}),
    "route medium": CountedEvent("medium trips", "route", {"detail": "medium"}),
    "route grand": CountedEvent("grand trips", "route", {"detail": "grand"}),
    "vehicle car": CountedEvent("cars hired", "vehicle", {"item": "car"}),
    "vehicle plane": CountedEvent("plane tickets", "vehicle", {"item": "plane"}),
    "roll foot": CountedEvent("turns on foot", "roll", {"item": "foot"}),
    "roll car": CountedEvent("turns by car", "roll", {"item": "car"}),
    "roll plane": CountedEvent("turns by plane", "roll", {"item": "plane"}),
    "buy": CountedEvent("animals bought", "buy"),
    "decline": CountedEvent("animals passed by", "decline"),
    "decline too dear": CountedEvent("animals passed by with too little cash", "decline", {"detail": "too dear"}),
    "sold_out": CountedEvent("landings on a species that is sold out", "sold_out"),
    "catch": CountedEvent("animals caught with a guide", "catch"),
    "card": CountedEvent("city cards drawn", "card"),
    "miss": CountedEvent("turns missed", "miss"),
    "loan": CountedEvent("loans", "loan"),
    "loan animal": CountedEvent("loans for an animal", "loan", {"item": "animal"}),
    "offer": CountedEvent("offers made", "offer"),
    "trade": CountedEvent("trades by its own offer", "trade"),
    "trade as other": CountedEvent("trades by a rival's offer", "trade", by="other"),
    "bid": CountedEvent("bids", "bid"),
    "auction": CountedEvent("lots won at auction", "auction"),
    "auction as other": CountedEvent("spares sold at auction", "auction", by="other"),
    "sell": CountedEvent("spares sold to the bank", "sell"),
}
STRATEGIES = StrategyParts(
    moves=[*moves.MOVE_NAMES, *(f"trade {seat}" for seat in range(MAX_SEATS))],
    move_code=move_code,
    effects=MoveEffects,
    counted_events=COUNTED_EVENTS,
    animals=SPECIES_NAMES,
    concerns=concerns,
    offer_word="trade",
    forbid_offers=forbid_offers,
)
