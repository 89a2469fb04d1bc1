"""ZOO on the interactive board."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.game import Game
from zoogym.envs.render.animals import ANIMALS
from zoogym.envs.render.marks import FAINT, INK, MUTED, WHITE, Layer, Mark
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.components import CIRCUITS, MAX_OFFER, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.state import State
from zoogym.envs.zoo.view.artwork import VEHICLE_SIGNS, board_art
from zoogym.envs.zoo.view.drawing import way_ahead
from zoogym.envs.zoo.view.narration import circuit_title
from zoogym.envs.zoo.view.text import VEHICLES, money
from zoogym.runtime.intrinsics.bits import members
from zoogym.ui.badges import badge
from zoogym.ui.controls import Choice, Controls, OfferForm, Peek, Question
from zoogym.ui.words import move_words
from zoogym.ui.zoo import prospects
from zoogym.ui.zoo.hints import mark_moves as mark_moves
from zoogym.ui.zoo.words import TRAVEL, prompt_for, vehicle_of

WAYS = {"cw": "clockwise", "ccw": "anticlockwise"}


def _ways(trip: str) -> tuple[Choice, ...]:
    return tuple(Choice(words, f"route {trip} {way}", peek=f"route {trip} {way}") for way, words in WAYS.items())


def route_choices(options: Mapping[str, Any]) -> list[Choice]:
    middles = board_art(options).geometry.middles
    choices = []
    for first in CIRCUITS:
        longer = [
            Choice(
                f"then {circuit_title(second)}", children=_ways(f"{first}+{second}"), peek=f"route {first}+{second} cw"
            )
            for second in CIRCUITS
            if second != first
        ]
        choices.append(
            Choice(circuit_title(first), "", (*middles[first], 72), (*_ways(first), *longer), f"route {first} cw")
        )
    return [*choices, Choice("round the world", children=_ways("world"), peek="route world cw")]


def _payment(move: str) -> str:
    amount = int(move.split()[1])
    return f"you {'pay' if amount > 0 else 'get'} {abs(amount):,}" if amount else "no cash"


def _offer_form(game: Game, opening: str) -> OfferForm:
    """It lists all that some offer could have."""
    state = game.state
    seat = int(opening.split()[1])
    own = state.zoos[state.turn]
    other = state.zoos[seat]

    def cards(verb: str, species: int) -> list[tuple[str, str]]:
        return [(name, f"{verb} {name}") for name in ("nothing", *(SPECIES_NAMES[index] for index in members(species)))]

    amounts = range(0 if other.place else -min(int(other.cash), MAX_OFFER), min(int(own.cash), MAX_OFFER) + 1)
    payments = [(_payment(move), move) for move in (moves.MOVE_NAMES[moves.NO_CASH + amount] for amount in amounts)]
    give = Question("give", cards("give", 0 if other.place else own.held))
    take = Question("take", cards("take", other.spares if other.place else other.held))
    questions = [give, take, Question("cash", payments, "cash 0")]
    return OfferForm(f"player {seat}", opening, questions, _faults(game, seat, [move for _, move in payments]))


def _faults(game: Game, partner: int, payments: list[str]) -> list[tuple[list[str], str]]:
    state = game.state
    own = state.zoos[state.turn]
    other = state.zoos[partner]
    faults = [(["give nothing", "take nothing"], "an offer needs an animal on at least one side")]
    for name in (SPECIES_NAMES[species] for species in members(own.held & other.held)):
        faults.append(([f"give {name}", f"take {name}"], "you cannot swap an animal for one of its own kind"))
    for species in members(other.spares if other.place else 0):
        least = prices_of(game.ruleset.options)[species] + 1
        why = f"a player who has finished sells this animal for {money(least)} or more"
        faults += [([f"take {SPECIES_NAMES[species]}", payment], why) for payment in payments[:least]]
    return faults


def _outcomes(game: Game) -> Controls:
    if game.state.phase == phases.DICE:
        totals = [Choice(str(sum(map(int, name.split()[1:]))), name) for name in game.chances()]
        return Controls(f"what did player {game.state.turn} roll in all?", totals)
    cards = [
        Choice(f"{name.split()[1]} {prospects.CARD_TITLES[int(name.split()[1]) - 1]}", name) for name in game.chances()
    ]
    return Controls("which city card was drawn?", cards)


def icon(state: State, move: str) -> Layer:
    if move in ("roll", *TRAVEL):
        return tuple(VEHICLE_SIGNS[vehicle_of(state, move)])
    gets_the_card = state.phase in (phases.BUY, phases.AUCTION) and move.split()[0] in ("pay", "borrow", "bid")
    return tuple(ANIMALS.get(SPECIES_NAMES[state.animal] if gets_the_card else move.split()[-1], ()))


def controls(game: Game) -> Controls:
    if game.chances():
        return _outcomes(game)
    state = game.state
    legal = game.legal_moves()
    plain = [move for move in legal if not move.startswith("trade")]
    offers = tuple(_offer_form(game, move) for move in legal[len(plain) :])
    if state.phase == phases.ROUTE:
        return Controls(
            "pick a continent on the map, or go round the world", route_choices(game.ruleset.options), offers=offers
        )
    peeks = state.phase == phases.TRAVEL
    choices = [
        Choice(move_words(game, move), move, peek=move if peeks else "", icon=icon(state, move)) for move in plain
    ]
    return Controls(prompt_for(state), choices, offers=offers)


def _on_the_price(state: State) -> list[str]:
    lacking = int(state.price) - int(state.zoos[state.seat].cash)
    remarks = []
    if state.phase in (phases.BUY, phases.AUCTION) and state.zoos[state.seat].cards[state.animal]:
        remarks.append("you own this animal already")
    if state.phase in (phases.BUY, phases.BAIL, phases.FEE) and lacking > 0:
        remarks.append(f"you are {money(lacking)} short")
    return remarks


def notes(game: Game) -> list[str]:
    state = game.state
    options = game.ruleset.options
    if state.phase > phases.TRAVEL:
        return _on_the_price(state)
    vehicles = sorted(vehicle_of(state, move) for move in game.legal_moves() if move in ("roll", *TRAVEL))
    odds = [f"{VEHICLES[vehicle]}: {prospects.landing_summary(state, options, vehicle)}" for vehicle in vehicles]
    return [*odds, prospects.known_cards(state)]


def peek(game: Game, key: str) -> Peek:
    state = game.state
    options = game.ruleset.options
    action = game.action_of(key)
    art = board_art(options)
    if state.phase == phases.ROUTE and action < len(moves.ROUTE_NAMES):
        return Peek(prospects.route_summary(state, options, action), way_ahead(art, int(state.turn), action, 0))
    if state.phase != phases.TRAVEL:
        return Peek("")
    marks: list[Mark] = []
    route = int(state.zoos[state.turn].route)
    squares = prospects.contents(options, route)
    points = art.geometry.route_points(route)
    wanted = prospects.wanted(state)
    for position, chance in prospects.landing_odds(state, options, vehicle_of(state, key)).items():
        colours = (INK, 15, WHITE) if squares[position] in wanted else (FAINT, 13, MUTED)
        x, y = points[position]
        marks += badge(prospects.percent(chance), (x, y + 15), *colours)
    return Peek("the chance of each square; the dark ones have what you lack", tuple(marks))


def refusal(state: State) -> str | None:
    return "reject" if state.phase == phases.ANSWER else None


def menu(game: Game) -> list[str]:
    state = game.state
    options = game.ruleset.options
    if state.phase == phases.OFFER_CASH:
        return ["type cash 2000 to pay 2,000, cash -2000 to get 2,000, cash 0, or cancel"]
    if state.phase != phases.ROUTE or game.chances():
        return []
    trips = {name: moves.ROUTE_NAMES.index(f"{name} cw") for name in (*CIRCUITS, "world")}
    lines = [f"{name}: {prospects.route_summary(state, options, route)}" for name, route in trips.items()]
    trades = "".join(f"; or {move}" for move in game.legal_moves() if move.startswith("trade"))
    return [*lines, f"type route asia cw, or two circuits as in route asia+africa ccw{trades}"]
