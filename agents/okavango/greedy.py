"""Okavango's `greedy`: a search of one turn that heeds only its own distance.

In goes a state, and out comes an action. It tries every insertion, and takes the one after which its pawns get
nearest to free goal squares.
"""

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
        square = lowest(squares)
        squares = without_lowest(squares)
        if distance(pawns, square) < distance(pawns, best):
            best = square
    return best


@helper
def best_start(pawns: int) -> int:
    """a1, in the corner, comes last."""
    free = STARTS & ~pawns
    beside_corner = free & ~(1 << FIRST_START)
    return lowest(beside_corner or free)


@helper
def put_back(state: State, corner: int) -> None:
    while count(state.pawns[corner]) < state.pawns_each:
        state.pawns[corner] |= 1 << best_start(state.pawns[corner])


@helper
def race(state: State, corner: int) -> tuple[int, int]:
    """The distance after each pawn's best move, and all the squares that they could have gone to."""
    roads = roads_for(state, corner)
    pawns = state.pawns[corner]
    squares = lineup(pawns)
    reached = 0
    for pawn in range(state.pawns_each):
        start = squares[pawn]
        choices = destinations(roads, pawns, start)
        target = nearest_of(pawns, choices, start)
        pawns ^= (1 << start) ^ (1 << target)
        reached |= choices
    return distance_to_win(pawns, state.pawns_to_win), reached


@helper
def insertions_into(state: State, kind: int) -> tuple[int, int]:
    """A first action, and the set of legal ones from it. Kinds 0 to 3 are a river's logs, and 4 to 7 its crocodile."""
    if kind >= CORNERS:
        action = INSERT_CROCODILE + kind - CORNERS
        return action, int(is_legal(state.legal, action))
    all_logs = state.legal[INSERT_TILE >> 6]
    return INSERT_TILE + 16 * kind, (all_logs >> 16 * kind) & 0xFFFF


@helper
def best_insertion(state: State, corner: int, noise: int) -> int:
    """One push serves all faces. A cross is tried first: if no pawn could get to that, one race serves them too."""
    best, best_cost = END, 1 << 62
    for kind in range(2 * CORNERS):
        first, faces = insertions_into(state, kind)
        if not faces:
            continue
        is_log = kind < CORNERS
        river = clockwise(corner, kind)
        trial = copy_of(state)
        insert_tile(trial, first + lowest(faces))
        put_back(trial, corner)
        turn_first_tile(trial, river, CROSS if is_log else 0)
        left, reached = race(trial, corner)
        face_matters = has(reached, first_square(kind % CORNERS))
        while faces:
            face = lowest(faces)
            faces = without_lowest(faces)
            if face_matters:
                turn_first_tile(trial, river, face)
                left, _ = race(trial, corner)
            action = first + face
            tie_break = derive(noise, action) & 0xFFFFFFFF
            cost = left << 32 | tie_break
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
