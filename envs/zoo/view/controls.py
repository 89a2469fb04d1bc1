"""ZOO on the interactive board."""

from zoogym.envs.game import Game
from zoogym.envs.kernel.bits import members
from zoogym.envs.pictures.animals import ANIMALS
from zoogym.envs.pictures.controls import Choice, Controls, OfferForm, Peek, Question, badge
from zoogym.envs.pictures.marks import FAINT, INK, MUTED, WHITE, Mark
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.components import CIRCUITS, FARES, MAX_OFFER, SPECIES_NAMES
from zoogym.envs.zoo.state import State
from zoogym.envs.zoo.view import outlook
from zoogym.envs.zoo.view.artwork import VEHICLE_SIGNS, board_art
from zoogym.envs.zoo.view.drawing import way_ahead
from zoogym.envs.zoo.view.geometry import PRAHA, PRAHA_RADIUS
from zoogym.envs.zoo.view.hints import mark_moves as mark_moves
from zoogym.envs.zoo.view.narration import circuit_title
from zoogym.envs.zoo.view.panels import question
from zoogym.envs.zoo.view.text import VEHICLES, money

TOPICS = {
    "trades": ["offer", "trade", "reject"],
    "accepted trades": ["trade"],
    "auctions": ["lot", "bid", "auction", "keep", "sell"],
    "purchases": ["buy", "catch"],
    "city cards": ["card"],
    "routes": ["route"],
}
WAYS = {"cw": "clockwise", "ccw": "anticlockwise"}
TRAVEL = ("walk", "car", "plane")  # [vehicle]


def _ways(trip: str) -> tuple[Choice, ...]:
    return tuple(Choice(words, f"route {trip} {way}", peek=f"route {trip} {way}") for way, words in WAYS.items())


def _routes(game: Game) -> list[Choice]:
    middles, choices = board_art(game.ruleset.options).geometry.middles, []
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
    return [*choices, Choice("round the world", "", (*PRAHA, PRAHA_RADIUS + 6), _ways("world"), "route world cw")]


def _vehicle_of(game: Game, move: str) -> int:
    return TRAVEL.index(move) if move in TRAVEL else int(game.state.zoos[game.state.turn].vehicle)


def _choice(game: Game, move: str) -> Choice:
    state, (verb, *rest) = game.state, move.split()
    if state.phase == phases.TRAVEL:
        vehicle = _vehicle_of(game, move)
        fare = FARES[state.zoos[state.turn].route, vehicle] * (move != "roll")
        return Choice(
            f"roll {VEHICLES[vehicle]}" + f" for {money(fare)}" * bool(fare),
            move,
            peek=move,
            icon=tuple(VEHICLE_SIGNS[vehicle]),
        )
    words = (
        f"{verb} {money(state.price)}"
        if verb in ("pay", "bid")
        else f"borrow {int(rest[0]):,}"
        if verb == "borrow"
        else move
    )
    return Choice(_payment(move) if verb == "cash" else words, move, icon=tuple(ANIMALS.get(move.split()[-1], ())))


def _payment(move: str) -> str:
    amount = int(move.split()[1])
    return f"you {'pay' if amount > 0 else 'get'} {abs(amount):,}" if amount else "no cash"


def _offer_form(game: Game, opening: str) -> OfferForm:
    """It lists all that some offer could have. The engine checks the one that is made."""
    state, seat = game.state, int(opening.split()[1])
    own, other = state.zoos[state.turn], state.zoos[seat]

    def cards(verb: str, species: int) -> list[tuple[str, str]]:
        return [(name, f"{verb} {name}") for name in ("nothing", *(SPECIES_NAMES[index] for index in members(species)))]

    amounts = range(0 if other.place else -min(int(other.cash), MAX_OFFER), min(int(own.cash), MAX_OFFER) + 1)
    payments = [(_payment(move), move) for move in (moves.MOVE_NAMES[moves.NO_CASH + amount] for amount in amounts)]
    give = Question("give", cards("give", 0 if other.place else own.held))
    take = Question("take", cards("take", other.spares if other.place else other.held))
    return OfferForm(f"player {seat}", opening, [give, take, Question("cash", payments, "cash 0")])


def _outcomes(game: Game) -> Controls:
    if game.state.phase == phases.DICE:
        totals = [Choice(str(sum(map(int, name.split()[1:]))), name) for name in game.chances()]
        return Controls(f"what did player {game.state.turn} roll in all?", totals)
    cards = [
        Choice(f"{name.split()[1]} {outlook.CARD_TITLES[int(name.split()[1]) - 1]}", name) for name in game.chances()
    ]
    return Controls("which city card was drawn?", cards)


def controls(game: Game) -> Controls:
    if game.chances():
        return _outcomes(game)
    state, legal = game.state, game.legal_moves()
    plain = [move for move in legal if not move.startswith("trade")]
    offers = tuple(_offer_form(game, move) for move in legal[len(plain) :])
    if state.phase == phases.ROUTE:
        return Controls("pick a route on the map", _routes(game), offers=offers)
    prompt = ": ".join((question(state) or (0, "choose how to travel"))[1:])
    return Controls(prompt, [_choice(game, move) for move in plain], offers=offers)


def notes(game: Game) -> list[str]:
    state, options = game.state, game.ruleset.options
    if state.phase > phases.TRAVEL:
        return []
    vehicles = sorted(_vehicle_of(game, move) for move in game.legal_moves() if move in ("roll", *TRAVEL))
    odds = [f"{VEHICLES[vehicle]}: {outlook.landing_summary(state, options, vehicle)}" for vehicle in vehicles]
    return [*odds, outlook.known_cards(state)]


def peek(game: Game, key: str) -> Peek:
    state, options, action = game.state, game.ruleset.options, game.action_of(key)
    art = board_art(options)
    if state.phase == phases.ROUTE and action < len(moves.ROUTE_NAMES):
        return Peek(outlook.route_summary(state, options, action), way_ahead(art, int(state.turn), action, 0))
    if state.phase != phases.TRAVEL:
        return Peek("")
    marks: list[Mark] = []
    route = int(state.zoos[state.turn].route)
    squares, points, wanted = outlook.contents(options, route), art.geometry.route_points(route), outlook.wanted(state)
    for position, chance in outlook.landing_odds(state, options, _vehicle_of(game, key)).items():
        colours = (INK, 15, WHITE) if squares[position] in wanted else (FAINT, 13, MUTED)
        marks += badge(outlook.percent(chance), (points[position][0], points[position][1] + 15), *colours)
    return Peek("the chance of each square; the dark ones have what you lack", tuple(marks))


def refusal(state: State) -> str | None:
    return "reject" if state.phase == phases.ANSWER else None


def menu(game: Game) -> list[str]:
    state, options = game.state, game.ruleset.options
    if state.phase != phases.ROUTE or game.chances():
        return []
    trips = {name: moves.ROUTE_NAMES.index(f"{name} cw") for name in (*CIRCUITS, "world")}
    lines = [f"{name}: {outlook.route_summary(state, options, route)}" for name, route in trips.items()]
    trades = "".join(f"; or {move}" for move in game.legal_moves() if move.startswith("trade"))
    return [*lines, f"type route asia cw, or two circuits as in route asia+africa ccw{trades}"]
