"""The racer: it tries every insertion, and takes the one after which its pawns get nearest to free goal squares."""

from zoogym.envs.core.header import is_legal
from zoogym.envs.okavango.board import CORNERS, CROSS, FIRST_START, MAX_PAWNS, STARTS, clockwise
from zoogym.envs.okavango.paths import destinations, distance, distance_to_win, lineup, roads_for
from zoogym.envs.okavango.rivers import first_square, turn_first_tile
from zoogym.envs.okavango.rules import insert_tile
from zoogym.envs.okavango.state import END, INSERT, INSERT_CROCODILE, INSERT_TILE, PLACE, Board, State
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, derive, has, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of


@helper
def nearest_of(pawns: int, squares: int, otherwise: int) -> int:
    """The one of `squares` that is nearest to a free goal square, if it is nearer than `otherwise`."""
    best = otherwise
    while squares:
        if distance(pawns, lowest(squares)) < distance(pawns, best):
            best = lowest(squares)
        squares = without_lowest(squares)
    return best


@helper
def best_start(pawns: int) -> int:
    """a1, in the corner, comes last."""
    free = STARTS & ~pawns
    return lowest(free & ~(1 << FIRST_START) or free)


@helper
def put_back(state: State, corner: int) -> None:
    while count(state.pawns[corner]) < state.pawns_each:
        state.pawns[corner] |= 1 << best_start(state.pawns[corner])


@helper
def race(state: State, corner: int) -> tuple[int, int]:
    """The distance after each pawn's best move, and all the squares that they could have gone to."""
    roads, pawns, reached = roads_for(state, corner), state.pawns[corner], 0
    squares = lineup(pawns)
    for pawn in range(state.pawns_each):
        choices = destinations(roads, pawns, squares[pawn])
        pawns, reached = pawns ^ 1 << squares[pawn] ^ 1 << nearest_of(pawns, choices, squares[pawn]), reached | choices
    return distance_to_win(pawns, state.pawns_to_win), reached


@helper
def insertions_into(state: State, kind: int) -> tuple[int, int]:
    """A set of actions from a first one: the logs for one of four rivers, or the crocodile for one of four more."""
    if kind >= CORNERS:
        return INSERT_CROCODILE + kind - CORNERS, int(is_legal(state.legal, INSERT_CROCODILE + kind - CORNERS))
    return INSERT_TILE + 16 * kind, state.legal[INSERT_TILE >> 6] >> 16 * kind & 0xFFFF


@helper
def best_insertion(state: State, corner: int, noise: int) -> int:
    """One push serves all faces, and where no pawn could get to a cross, one race does too."""
    best, best_cost = END, 1 << 62
    for kind in range(2 * CORNERS):
        first, faces = insertions_into(state, kind)
        if not faces:
            continue
        trial, river, left, reached = copy_of(state), clockwise(corner, kind), 0, 0
        insert_tile(trial, first + lowest(faces))
        put_back(trial, corner)
        is_first = face_matters = True
        while faces:
            if face_matters:
                turn_first_tile(trial, river, (CROSS if is_first else lowest(faces)) * (kind < CORNERS))
                left, reached = race(trial, corner)
            if is_first:
                is_first, face_matters = False, has(reached, first_square(kind & 3)) != 0
                continue
            action, faces = first + lowest(faces), without_lowest(faces)
            cost = left << 32 | derive(noise, action) & 0xFFFFFFFF
            if cost < best_cost:
                best, best_cost = action, cost
    return best


@kernel
def choose(state: State, unused: Board, weights: int, noise: int) -> int:
    corner = state.corner[state.seat]
    pawns = state.pawns[corner]
    if state.phase == INSERT:
        return best_insertion(state, corner, noise)
    if state.phase == PLACE:
        return 64 * count(pawns) + best_start(pawns)
    squares = lineup(pawns)
    for pawn in range(MAX_PAWNS):
        target = nearest_of(pawns, state.legal[pawn], squares[pawn])
        if has(state.legal[pawn], target):
            return 64 * pawn + target
    return END
