"""The racer: it tries every insertion, and takes the one after which its pawns get nearest to free goal squares."""

from zoogym.envs.core.header import WORDS
from zoogym.envs.kernel.bits import count, derive, has, lowest, without_lowest
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import copy_of
from zoogym.envs.okavango.board import FIRST_START, MAX_PAWNS, STARTS
from zoogym.envs.okavango.paths import destinations, distance, distance_to_win, lineup, roads_for
from zoogym.envs.okavango.rules import insert_tile
from zoogym.envs.okavango.state import END, INSERT, INSERT_TILE, PLACE, Board, State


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
def distance_after_racing(state: State, corner: int) -> int:
    roads, pawns = roads_for(state, corner), state.pawns[corner]
    squares = lineup(pawns)
    for pawn in range(state.pawns_each):
        start = squares[pawn]
        pawns ^= 1 << start ^ 1 << nearest_of(pawns, destinations(roads, pawns, start), start)
    return distance_to_win(pawns, state.pawns_to_win)


@helper
def best_insertion(state: State, corner: int, noise: int) -> int:
    best, best_cost = END, 1 << 62
    for word in range(INSERT_TILE >> 6, WORDS):
        actions = state.legal[word]
        while actions:
            action, actions = 64 * word + lowest(actions), without_lowest(actions)
            trial = copy_of(state)
            insert_tile(trial, action)
            put_back(trial, corner)
            cost = distance_after_racing(trial, corner) << 32 | derive(noise, action) & 0xFFFFFFFF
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
