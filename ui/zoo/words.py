"""ZOO's moves in words."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.zoo import phases
from zoogym.envs.zoo.components import FARES, FOOT, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.state import State
from zoogym.envs.zoo.view.events import CARDS as CARD_TITLES
from zoogym.envs.zoo.view.narration import goods, route_title
from zoogym.envs.zoo.view.text import VEHICLES, money

TRAVEL = ("walk", "car", "plane")  # [vehicle]
TICKETS = ("", "the car", "the plane ticket")
ANIMALS = (*SPECIES_NAMES, None)  # [card]


def vehicle_of(state: State, move: str) -> int:
    return TRAVEL.index(move) if move in TRAVEL else int(state.zoos[state.turn].vehicle)


def _travel(state: State, move: str) -> str:
    zoo = state.zoos[state.turn]
    vehicle = vehicle_of(state, move)
    if move == "roll":
        return f"roll {VEHICLES[vehicle]}"
    if vehicle == FOOT:
        return f"give up {TICKETS[zoo.vehicle]} and roll on foot"
    in_place = f" in place of {TICKETS[zoo.vehicle]}," if zoo.vehicle != FOOT else ""
    getting = "hire a car" if move == "car" else "buy a plane ticket"
    return f"{getting} for {money(FARES[zoo.route, vehicle])}{in_place} and roll"


def _on_sale(state: State) -> str:
    is_owned = state.zoos[state.seat].cards[state.animal] > 0
    return f"{'another' if is_owned else 'the'} {ANIMALS[state.animal]}"


def _payment(state: State) -> str:
    if state.phase == phases.BUY:
        return f"buy {_on_sale(state)} for {money(state.price)}"
    return f"pay {money(state.price)} in bail" if state.phase == phases.BAIL else f"pay the fee of {money(state.price)}"


def _passing(state: State) -> str:
    if state.phase == phases.BUY:
        return f"do not buy {_on_sale(state)}"
    if state.phase == phases.AUCTION:
        return f"do not bid for {_on_sale(state)}"
    return {
        phases.BAIL: "go to prison for three turns",
        phases.CATCH: "keep the guide for later",
        phases.SWAP_TAKE: "swap nothing",
    }[state.phase]


def _giving(state: State, animal: str) -> str:
    if state.phase == phases.LOSE:
        return f"lose the {animal}"
    if state.phase == phases.SWAP_GIVE:
        return f"swap the {animal} for player {state.partner}'s {ANIMALS[state.taken]}"
    return "offer no animal" if animal == "nothing" else f"offer the {animal}"


def _taking(state: State, animal: str) -> str:
    if state.phase == phases.SWAP_TAKE:
        return f"swap an animal for player {state.partner}'s {animal}"
    return "ask for no animal" if animal == "nothing" else f"ask for the {animal}"


def _sides(state: State, paid: int) -> tuple[str, str]:
    """What the proposer gives, and what it gets."""
    return goods(ANIMALS[state.given], paid), goods(ANIMALS[state.taken], -paid)


def _market_words(state: State, options: Mapping[str, Any], move: str) -> str:
    match move.split():
        case ["trade", seat]:
            return f"make an offer to player {seat}"
        case ["cash", amount]:
            return "offer player {} {} for {}".format(state.partner, *_sides(state, int(amount)))
        case ["accept"]:
            return "accept: get {} for {}".format(*_sides(state, 1000 * int(state.payment)))
        case ["bid"]:
            return f"bid {money(state.price)} for {_on_sale(state)}"
        case ["keep"]:
            return f"keep the spare {ANIMALS[state.animal]}"
        case ["sell"]:
            paid = prices_of(options)[state.animal] // 2
            return f"sell the spare {ANIMALS[state.animal]} for {money(paid) if paid else 'nothing'}"
    return {"reject": "reject the offer", "cancel": "call the offer off"}[move]


def words(state: State, options: Mapping[str, Any], move: str) -> str:
    verb, _, rest = move.partition(" ")
    phrases = {
        "route": lambda: f"travel {route_title(rest)}".replace("World", "round the world"),
        **dict.fromkeys(("roll", *TRAVEL), lambda: _travel(state, move)),
        "pay": lambda: _payment(state),
        "borrow": lambda: f"borrow {int(rest):,}, owe {int(rest) * 6 // 5:,} for it, and {_payment(state)}",
        "pass": lambda: _passing(state),
        "catch": lambda: f"catch the {rest}",
        "give": lambda: _giving(state, rest),
        "take": lambda: _taking(state, rest),
        "dice": lambda: f"a roll of {sum(map(int, rest.split()))}",
        "card": lambda: f"card {rest}, {CARD_TITLES[int(rest) - 1]}",
    }
    return phrases[verb]() if verb in phrases else _market_words(state, options, move)


def _at_auction(state: State) -> str:
    animal = ANIMALS[state.animal]
    if state.phase == phases.UNSOLD:
        return f"nobody bid for your spare {animal}. Keep it, or sell it?"
    so_far = f"player {state.leader} has bid {money(state.price - 1)}" if state.leader >= 0 else "nobody has bid yet"
    return f"player {state.owner}'s {animal} is up for auction, and {so_far}. Do you bid {money(state.price)}?"


def prompt_for(state: State) -> str:
    """What the seat that decides is asked, once it has a route."""
    price = money(state.price)
    partner = f"player {state.partner}"
    prompts = {
        phases.TRAVEL: lambda: "choose how to travel",
        phases.CATCH: lambda: "your guide may catch an animal that you have just passed",
        phases.BUY: lambda: f"do you buy {_on_sale(state)} for {price}?",
        phases.BAIL: lambda: f"you are arrested. Pay {price} in bail, or go to prison for three turns?",
        phases.FEE: lambda: f"you owe {price} for the city card “{CARD_TITLES[state.card]}”",
        phases.SWAP_TAKE: lambda: f"you may force a swap on {partner}. Which animal do you take?",
        phases.SWAP_GIVE: lambda: f"which animal do you leave for {partner}'s {ANIMALS[state.taken]}?",
        phases.LOSE: lambda: "one of your most expensive animals dies. Which one?",
        phases.OFFER_GIVE: lambda: f"which animal do you offer to {partner}?",
        phases.OFFER_TAKE: lambda: f"which animal do you ask {partner} for?",
        phases.OFFER_CASH: lambda: f"how much cash goes with your offer to {partner}?",
        phases.ANSWER: lambda: "player {} offers you {} for {}".format(
            state.turn, *_sides(state, 1000 * int(state.payment))
        ),
    }
    return prompts.get(int(state.phase), lambda: _at_auction(state))()


def is_unfinished(state: State) -> bool:
    """Whether the last move was only a step of an offer or a swap."""
    return state.seat >= 0 and (
        phases.OFFER_GIVE <= state.phase <= phases.OFFER_CASH or state.phase == phases.SWAP_GIVE
    )
