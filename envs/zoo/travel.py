"""A turn on the road: the route, the vehicle, the move, the guide and the square."""

from zoogym.envs.kernel.bits import has
from zoogym.envs.kernel.compiler import helper
from zoogym.envs.status import CHANCE, SHARED_STREAM, allow
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.holdings import declare_winners, take_from_supply
from zoogym.envs.zoo.state import (
    BUY,
    CARD,
    CATCH,
    DICE,
    FIRST_CATCH,
    LANDED,
    PASS,
    ROLL,
    TAKE_CAR,
    TAKE_PLANE,
    TRAVEL,
    TURN_OVER,
    WALK,
    State,
    Zoo,
)
from zoogym.envs.zoo.tables import CAR, CITY, FARES, FOOT, GRANTS, HOME, NOTHING, PLANE, PRICES, TRIP_END

# A roll is a number with one die in each three bits.
DIE_BITS = 3


@helper
def start_trip(state: State, zoo: Zoo, route: int) -> None:
    zoo.route = route
    zoo.cash += GRANTS[route]
    repaid = min(zoo.cash, zoo.debt)
    zoo.cash -= repaid
    zoo.debt -= repaid
    state.phase = TRAVEL


@helper
def list_vehicles(state: State, zoo: Zoo) -> None:
    allow(state.legal, ROLL, 1)
    allow(state.legal, WALK, int(zoo.vehicle != FOOT))
    allow(state.legal, TAKE_CAR, int((zoo.vehicle != CAR) & (zoo.cash >= FARES[zoo.route, CAR])))
    allow(state.legal, TAKE_PLANE, int((zoo.vehicle != PLANE) & (zoo.cash >= FARES[zoo.route, PLANE])))


@helper
def set_off(state: State, zoo: Zoo, action: int) -> None:
    if action != ROLL:
        zoo.vehicle = action - WALK
        zoo.cash -= FARES[zoo.route, zoo.vehicle]
    state.phase, state.seat, state.stream = DICE, CHANCE, state.turn


@helper
def move_pawn(state: State, board: Board, zoo: Zoo, roll: int) -> None:
    route, start = board.routes[zoo.route], int(zoo.position)
    pips = (roll & 7) + (roll >> DIE_BITS & 7) + (roll >> 2 * DIE_BITS)
    zoo.position = min(start + pips, route.length)
    state.phase, state.seat = LANDED, state.turn
    if zoo.guides:
        passed = 0
        for position in range(start + 1, zoo.position + 1):
            passed |= 1 << route.squares[position]
        state.phase, state.catchable = CATCH, passed & state.in_supply


@helper
def use_guide(state: State, zoo: Zoo, action: int) -> None:
    if action != PASS:
        state.animal = action - FIRST_CATCH  # until `land`, which does not offer it again
        take_from_supply(state, zoo, state.animal)
        zoo.guides -= 1
    state.phase, state.catchable = LANDED, 0


@helper
def land(state: State, board: Board, zoo: Zoo) -> None:
    square, caught = board.routes[zoo.route].squares[zoo.position], state.animal
    state.phase, state.animal = TURN_OVER, NOTHING
    if has(state.in_supply, square) and square != caught:
        state.phase, state.animal, state.price = BUY, square, PRICES[square]
    elif square == CITY:
        state.phase, state.seat, state.stream = CARD, CHANCE, SHARED_STREAM
    elif square == TRIP_END:
        zoo.route, zoo.position, zoo.vehicle, zoo.guides = HOME, 0, FOOT, 0
        declare_winners(state)
