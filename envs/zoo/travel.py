"""A turn on the road: the route, the vehicle, the move, the guide, the square, and paying there."""

from zoogym.envs.core.header import CHANCE, SHARED_STREAM, allow
from zoogym.envs.zoo import components, moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.holdings import declare_winners, take_from_supply
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import has


@helper
def start_trip(state: State, board: Board, zoo: Zoo, route: int) -> None:
    zoo.route = route
    zoo.cash += board.grants[route]
    repaid = min(zoo.cash, zoo.debt)
    zoo.cash -= repaid
    zoo.debt -= repaid
    state.phase = phases.TRAVEL


@helper
def list_vehicles(state: State, zoo: Zoo) -> None:
    allow(state.legal, moves.ROLL, 1)
    allow(state.legal, moves.WALK, int(zoo.vehicle != components.FOOT))
    allow(
        state.legal,
        moves.TAKE_CAR,
        int((zoo.vehicle != components.CAR) & (zoo.cash >= components.FARES[zoo.route, components.CAR])),
    )
    allow(
        state.legal,
        moves.TAKE_PLANE,
        int((zoo.vehicle != components.PLANE) & (zoo.cash >= components.FARES[zoo.route, components.PLANE])),
    )


@helper
def set_off(state: State, zoo: Zoo, action: int) -> None:
    if action != moves.ROLL:
        zoo.vehicle = action - moves.WALK
        zoo.cash -= components.FARES[zoo.route, zoo.vehicle]
    state.phase, state.seat, state.stream = phases.DICE, CHANCE, state.turn


@helper
def move_pawn(state: State, board: Board, zoo: Zoo, roll: int) -> None:
    route, start = board.routes[zoo.route], int(zoo.position)
    pips = (roll & 7) + (roll >> components.DIE_BITS & 7) + (roll >> 2 * components.DIE_BITS)
    zoo.position = min(start + pips, route.length)
    state.phase, state.seat = phases.LANDED, state.turn
    if zoo.guides:
        passed = 0
        for position in range(start + 1, zoo.position + 1):
            passed |= 1 << board.squares[route.first + position]
        state.phase, state.catchable = phases.CATCH, passed & state.in_supply


@helper
def use_guide(state: State, board: Board, zoo: Zoo, action: int) -> None:
    if action != moves.PASS:
        state.animal = action - moves.FIRST_CATCH  # until `land`, which does not offer it again
        take_from_supply(state, board, zoo, state.animal)
        zoo.guides -= 1
    state.phase, state.catchable = phases.LANDED, 0


@helper
def land(state: State, board: Board, zoo: Zoo) -> None:
    square, caught = board.squares[board.routes[zoo.route].first + zoo.position], state.animal
    state.phase, state.animal = phases.TURN_OVER, components.NOTHING
    if has(state.in_supply, square) and square != caught:
        state.phase, state.animal, state.price = phases.BUY, square, board.prices[square]
    elif square == components.CITY:
        state.phase, state.seat, state.stream = phases.CARD, CHANCE, SHARED_STREAM
    elif square == components.TRIP_END:
        zoo.route, zoo.position, zoo.vehicle, zoo.guides = components.HOME, 0, components.FOOT, 0
        declare_winners(state)


@helper
def list_payments(state: State, zoo: Zoo) -> None:
    """A fee that the seat can afford leaves `pay` as its only move, so it is not asked."""
    is_short = zoo.cash < state.price
    may_borrow = is_short & ((state.phase == phases.FEE) | (zoo.cash == 0))
    allow(state.legal, moves.PAY, int(not is_short))
    allow(state.legal, moves.PASS, int(state.phase != phases.FEE))
    allow(state.legal, moves.BORROW_SMALL, int(may_borrow & (state.price <= components.SMALL_LOAN)))
    allow(state.legal, moves.BORROW_BIG, int(may_borrow & (state.price <= components.BIG_LOAN)))


@helper
def loan_of(action: int) -> int:
    """0 for an action that borrows nothing."""
    return components.SMALL_LOAN * (action == moves.BORROW_SMALL) + components.BIG_LOAN * (action == moves.BORROW_BIG)


@helper
def debt_of(loan: int) -> int:
    return loan + loan // 5


@helper
def settle_payment(state: State, board: Board, zoo: Zoo, action: int) -> None:
    if action != moves.PASS:
        loan = loan_of(action)
        zoo.cash += loan - state.price
        zoo.debt += debt_of(loan)
        if state.phase == phases.BUY:
            take_from_supply(state, board, zoo, state.animal)
        elif state.card == components.GUIDE_CARD:
            zoo.guides += 1
    elif state.phase == phases.BAIL:
        zoo.misses = components.PRISON_TURNS
    state.phase, state.animal, state.price = phases.TURN_OVER, components.NOTHING, 0
