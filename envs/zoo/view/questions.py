"""What is being decided in a position of ZOO, said to the seat that decides."""

from collections.abc import Callable

from zoogym.envs.core.header import legal_actions
from zoogym.envs.core.text import counted
from zoogym.envs.descriptions import listed, players_in
from zoogym.envs.views import Options
from zoogym.envs.zoo import components, moves, phases
from zoogym.envs.zoo.components import FARES, NOTHING, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.state import State
from zoogym.envs.zoo.travel import debt_of, loan_of
from zoogym.envs.zoo.view.events import CARDS
from zoogym.envs.zoo.view.narration import goods, with_article
from zoogym.envs.zoo.view.short_rules import card_effect, grants_in_words
from zoogym.envs.zoo.view.text import VEHICLES, money
from zoogym.runtime.intrinsics.bits import members

DICE = ("one die", "two dice", "three dice")  # [vehicle]


def _goods(species: int, thousands: int = 0) -> str:
    return goods(None if species == NOTHING else SPECIES_NAMES[species], 1000 * int(thousands))


def _to_gain(state: State, species: int) -> str:
    """An animal, and whether the seat that decides has one."""
    is_held = state.zoos[state.seat].cards[species] > 0
    return f"{with_article(SPECIES_NAMES[species])} ({'which you have already' if is_held else 'new to you'})"


def _card(state: State) -> str:
    return f"city card {state.card + 1} ({CARDS[state.card]})"


def _route(state: State, options: Options) -> str:
    return f"Pick the route of your next trip. The grant is {grants_in_words(options)}."


def _travel(state: State, options: Options) -> str:
    zoo = state.zoos[state.seat]
    meanings = {
        moves.ROLL: f"keeps you going {VEHICLES[zoo.vehicle]}, with {DICE[zoo.vehicle]}",
        moves.WALK: f"gives up your vehicle, for {DICE[components.FOOT]}",
        moves.TAKE_CAR: f"costs {money(FARES[zoo.route, components.CAR])}, for {DICE[components.CAR]}",
        moves.TAKE_PLANE: f"costs {money(FARES[zoo.route, components.PLANE])}, for {DICE[components.PLANE]}",
    }
    choices = (f"'{moves.MOVE_NAMES[move]}' {meanings[move]}" for move in legal_actions(state) if move in meanings)
    return f"Choose how you travel, and the dice are rolled: {'; '.join(choices)}."


def _catch(state: State, options: Options) -> str:
    animals = listed(_to_gain(state, species) for species in members(state.catchable))
    return f"Your guide may catch one animal for free: {animals}. With 'pass' you keep the guide."


def _what_is_owed(state: State, phase: int) -> str:
    if phase == phases.BUY:
        return f"{money(state.price)} for {_goods(state.animal)}"
    return f"{money(state.price)} for {_card(state)}"


def _means(state: State) -> str:
    """What a seat that is short of cash can do."""
    missing = int(state.price) - int(state.zoos[state.seat].cash)
    if missing <= 0:
        return ""
    loans = [
        f" '{moves.MOVE_NAMES[move]}' makes the payment and adds {money(debt_of(loan_of(move)))} to your debt."
        for move in legal_actions(state)
        if loan_of(move)
    ]
    return f" You are {money(missing)} short.{''.join(loans)}"


def _buy(state: State, options: Options) -> str:
    return (
        f"You have landed on {_to_gain(state, state.animal)}. Pay {money(state.price)} for it, or pass?{_means(state)}"
    )


def _fee(state: State, options: Options) -> str:
    guide = ", and then you get a guide" if state.card == components.GUIDE_CARD else ""
    return f"You have drawn {_card(state)}. You must pay {money(state.price)}{guide}.{_means(state)}"


def _bail(state: State, options: Options) -> str:
    return (
        f"You have drawn {_card(state)}. Pay {money(state.price)} in bail, "
        f"or pass and miss {components.PRISON_TURNS} turns?{_means(state)}"
    )


def _swap_take(state: State, options: Options) -> str:
    return (
        f"You have drawn {_card(state)}. You may swap an animal with player {state.partner}, who is not asked. "
        "Choose the animal that you take, and after that the one that you give."
    )


def _swap_give(state: State, options: Options) -> str:
    return (
        f"By {_card(state)} you take {_to_gain(state, state.taken)} from player {state.partner}. "
        "Choose the animal that you give for it."
    )


def _lose(state: State, options: Options) -> str:
    return f"You have drawn {_card(state)}: {card_effect(state.card)}. Choose which one goes back to the supply."


def _offer(state: State, options: Options) -> str:
    opening = f"You are making an offer to player {state.partner}"
    if state.phase == phases.OFFER_GIVE:
        return f"{opening}. Choose the animal that you give. What you take and the cash come next."
    if state.phase == phases.OFFER_TAKE:
        return f"{opening}, and give {_goods(state.given)}. Choose the animal that you take. The cash comes next."
    return (
        f"{opening}: you give {_goods(state.given)} and take {_goods(state.taken)}. "
        "Choose the cash that you pay too; a negative amount is paid to you."
    )


def _answer(state: State, options: Options) -> str:
    offered = _goods(state.given, state.payment)
    asked = _goods(state.taken, -state.payment)
    cards = state.zoos[state.seat].cards
    text = f"Player {state.turn} makes you an offer: you get {offered}, and give {asked}."
    if state.given != NOTHING and not cards[state.given]:
        text += f" The {SPECIES_NAMES[state.given]} is new to you."
    if state.taken != NOTHING and cards[state.taken] == 1:
        text += f" You have no other {SPECIES_NAMES[state.taken]}."
    return f"{text} Accept or reject it?"


def _lots_to_come(state: State) -> str:
    return f"After this one, the auction has {counted(state.lots_left, 'lot')} to come."


def _auction(state: State, options: Options) -> str:
    leading = f"Player {state.leader} has the highest bid." if state.leader >= 0 else "Nobody has bid yet."
    return (
        f"Player {state.owner} auctions {_to_gain(state, state.animal)}. {_lots_to_come(state)} {leading} "
        f"Still in: {players_in(state.bidders)}. Bid {money(state.price)}, or pass for this lot?"
    )


def _unsold(state: State, options: Options) -> str:
    proceeds = prices_of(options)[state.animal] // 2
    return (
        f"Nobody has bid {money(state.price)} for your spare {SPECIES_NAMES[state.animal]}. {_lots_to_come(state)} "
        f"Keep it, or sell it to the supply for {money(proceeds)}?"
    )


def _dice(state: State, options: Options) -> str:
    vehicle = state.zoos[state.turn].vehicle
    totals = "" if vehicle == components.FOOT else " Each outcome stands for all rolls with its total."
    return f"Player {state.turn} is about to roll {DICE[vehicle]}.{totals}"


def _city(state: State, options: Options) -> str:
    return f"Player {state.turn} is in a city, and about to draw a card."


QUESTIONS: dict[int, Callable[[State, Options], str]] = {
    phases.ROUTE: _route,
    phases.TRAVEL: _travel,
    phases.CATCH: _catch,
    phases.BUY: _buy,
    phases.BAIL: _bail,
    phases.FEE: _fee,
    phases.SWAP_TAKE: _swap_take,
    phases.SWAP_GIVE: _swap_give,
    phases.LOSE: _lose,
    phases.OFFER_GIVE: _offer,
    phases.OFFER_TAKE: _offer,
    phases.OFFER_CASH: _offer,
    phases.ANSWER: _answer,
    phases.AUCTION: _auction,
    phases.UNSOLD: _unsold,
    phases.DICE: _dice,
    phases.CARD: _city,
}


def question(state: State, options: Options) -> str:
    asked = QUESTIONS[state.phase](state, options)
    if phases.OFFER_GIVE <= state.phase <= phases.ANSWER and state.resume in (phases.BUY, phases.FEE, phases.BAIL):
        return f"Player {state.turn} has yet to decide on paying {_what_is_owed(state, state.resume)}. {asked}"
    if state.seat >= 0 and (last := legal_actions(state)[-1]) > moves.TRADE:
        (trade,) = moves.move_names(state, [last])
        return f"{asked} You may first make an offer, as by '{trade}' to player {trade.split()[1]}."
    return asked
