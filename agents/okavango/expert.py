"""The Okavango expert. For every insertion it plays its pawns out, then weighs every side's roads and dangers."""

from typing import NamedTuple

import numpy as np

from zoogym.agents.okavango.expert_weights import Weights
from zoogym.agents.okavango.greedy import insertions_into, put_back
from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import Roads, destinations, lineup, reach_of, roads_for, threatened
from zoogym.envs.okavango.rivers import carried, carried_to, last_square, run_in, turn_first_tile
from zoogym.envs.okavango.rules import insert_tile
from zoogym.envs.okavango.state import END, INSERT, PLACE, Board, State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, derive, has, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of, scratch
from zoogym.runtime.rows import Number, Row, dtype_of, field

MOUTHS = int(
    board.CROCODILE_REACH[0] | board.CROCODILE_REACH[8] | board.CROCODILE_REACH[16] | board.CROCODILE_REACH[24]
)
# [river]: its first square and those beside it. A pawn that gets to none of these cannot tell which log lies there.
AT_MOUTH = np.array([1 << 8 * river | board.neighbours(8 * river) for river in range(board.CORNERS)])
WINNING = 1e9
LOGITS_PER_COST = 0.02  # fitted to who won games between experts


class Outlook(NamedTuple):
    """How one side sees the board, in its own frame."""

    roads: Roads
    threatened: int
    doomed: int  # squares whose pawn one push would remove
    stalked: int  # squares that a crocodile reaches after two
    exposed: int  # squares that an entering crocodile reaches
    road: float
    danger: float
    ambush: float


class Known(Row):
    """What one face's judgement found that holds for the next face too, after the same push."""

    pawns: int = field("i8")  # the mover's, once they have moved
    hazards: Array = field("i8", board.CORNERS, 2)  # [corner]
    costs: Array = field("f8", board.CORNERS)  # [places after the mover]
    sides: int = field("i8")  # the set of those places whose pawns came nowhere near the new log


KNOWN = dtype_of(Known)


@helper
def unsafe_squares(state: State) -> int:
    return ~(board.STARTS | board.GOALS) if state.safe_homes else ~board.STARTS


@helper
def hazards_for(state: State, corner: int) -> tuple[int, int]:
    """The doomed squares and the stalked ones, as in `Outlook`."""
    tiles, crocodiles = board.in_frame(state.tiles, corner), board.in_frame(state.crocodiles, corner)
    doomed, stalked = 0, 0
    for river in range(board.CORNERS):
        run = run_in(tiles, river)
        doomed |= (run.length == board.RIVER_LENGTH) << last_square(river)
        if crocodiles:
            pushed = carried(run, crocodiles)
            doomed |= carried_to(run, reach_of(pushed))
            stalked |= reach_of(carried(run, pushed))
    return doomed & unsafe_squares(state), stalked & unsafe_squares(state)


@helper
def outlook_for(
    state: State, weights: Weights, corner: int, hazards: tuple[int, int], road: float, danger: float
) -> Outlook:
    doomed, stalked = hazards
    ambush = weights.ambush * state.draws * state.pile[board.CROCODILE] / max(state.pile_size, 1)
    return Outlook(
        roads_for(state, corner),
        threatened(state, corner),
        doomed,
        stalked,
        MOUTHS & unsafe_squares(state),
        road,
        danger,
        ambush,
    )


@helper
def pawn_cost(weights: Weights, outlook: Outlook, others: int, square: int) -> tuple[float, int]:
    """And the squares that it can go on to."""
    costs = weights.cost[others >> board.FIRST_GOAL & 7]
    here = onward = costs[square]
    squares = reached = destinations(outlook.roads, others | 1 << square, square)
    while squares:
        onward, squares = min(onward, costs[lowest(squares)]), without_lowest(squares)
    risk = weights.lurking * has(outlook.stalked, square) + outlook.ambush * has(outlook.exposed, square)
    risk = outlook.danger * (1 if has(outlook.doomed, square) else min(risk, 1))
    cost = here - outlook.road * (here - onward) + weights.hemmed_in * has(outlook.threatened, weights.way_on[square])
    return cost + risk * (costs[board.OFF_BOARD] - cost), reached


@helper
def best_square(weights: Weights, outlook: Outlook, others: int, squares: int) -> tuple[int, float, int]:
    """With its cost, and all the squares that were looked at."""
    best, best_cost, seen = board.OFF_BOARD, WINNING, squares
    while squares:
        cost, reached = pawn_cost(weights, outlook, others, lowest(squares))
        seen |= reached
        if cost < best_cost:
            best, best_cost = lowest(squares), cost
        squares = without_lowest(squares)
    return best, best_cost, seen


@helper
def play_out(state: State, weights: Weights, corner: int, outlook: Outlook, may_move: bool) -> tuple[float, int]:
    """Move each of a side's pawns to its best square, if it may. Gives the side's cost and the squares looked at."""
    pawns, total, worst, seen = state.pawns[corner], 0.0, 0.0, 0
    squares = lineup(pawns)
    for pawn in range(count(pawns)):
        choices = 1 << squares[pawn]
        if may_move:
            choices |= destinations(outlook.roads, pawns, squares[pawn])
        pawns ^= 1 << squares[pawn]
        target, cost, looked_at = best_square(weights, outlook, pawns, choices)
        seen |= looked_at
        pawns |= 1 << target
        total, worst = total + cost, max(worst, cost)
    state.pawns[corner] = pawns
    return total - (1 - weights.third_pawn) * worst * (state.pawns_each > state.pawns_to_win), seen


@helper
def judge(trial: State, weights: Weights, river: int, seat: int, known: Known) -> float:
    """The cost of a position for `seat`, once its pawns have moved. It changes `trial`."""
    total = 0.0
    for places in range(trial.players):
        corner, is_own = trial.corner[(seat + places) % trial.players], places == 0
        if not has(known.sides, places):
            road, danger = (weights.road, weights.danger) if is_own else (weights.rival_road, weights.rival_danger)
            hazards = known.hazards[corner, 0], known.hazards[corner, 1]
            outlook = outlook_for(trial, weights, corner, hazards, road, danger)
            known.costs[places], seen = play_out(trial, weights, corner, outlook, is_own)
            if is_own and trial.pawns[corner] != known.pawns:
                known.pawns, known.sides = trial.pawns[corner], 0
            known.sides |= (seen & AT_MOUTH[board.clockwise(river, -corner)] == 0) << places
        if is_own:
            trial.pawns[corner] = known.pawns
            if count(known.pawns & board.GOALS) >= trial.pawns_to_win:
                return -WINNING
        cost = known.costs[places]
        total += cost if is_own else -cost * (weights.rival if trial.players == 2 else weights.crowd)
    return total


@helper
def best_insertion(state: State, weights: Weights, noise: int) -> int:
    """One push serves all faces."""
    best, best_cost, known = END, 0.0, scratch(KNOWN)
    for kind in range(2 * board.CORNERS):
        first, faces = insertions_into(state, kind)
        if not faces:
            continue
        pushed, river = copy_of(state), board.clockwise(state.corner[state.seat], kind)
        insert_tile(pushed, first + lowest(faces))
        for seat in range(state.players):
            corner = state.corner[seat]
            put_back(pushed, corner)
            known.hazards[corner, 0], known.hazards[corner, 1] = hazards_for(pushed, corner)
        known.pawns, known.sides = 0, 0
        while faces:
            action, faces, trial = first + lowest(faces), without_lowest(faces), copy_of(pushed)
            turn_first_tile(trial, river, action - first)
            cost = judge(trial, weights, river, state.seat, known) + 1e-9 * (derive(noise, action) & 1023)
            if best == END or cost < best_cost:
                best, best_cost = action, cost
    return best


@kernel
def choose(state: State, unused: Board, weights: Weights, noise: int) -> int:
    if state.phase == INSERT:
        return best_insertion(state, weights, noise)
    corner = state.corner[state.seat]
    outlook = outlook_for(state, weights, corner, hazards_for(state, corner), weights.road, weights.danger)
    pawns = state.pawns[corner]
    squares = lineup(pawns)
    for pawn in range(board.MAX_PAWNS):
        if state.legal[pawn]:
            staying = 0 if state.phase == PLACE else 1 << squares[pawn]
            if (
                count(pawns & board.GOALS) + 1 == state.pawns_to_win
                and state.legal[pawn] & board.GOALS
                and not staying & board.GOALS
            ):
                return 64 * pawn + lowest(state.legal[pawn] & board.GOALS)
            target = best_square(weights, outlook, pawns & ~staying, state.legal[pawn] | staying)[0]
            if has(state.legal[pawn], target):
                return 64 * pawn + target
    return END


@kernel
def standing(state: State, unused: Board, weights: Weights, seat: int, out: Number) -> None:
    """A seat's log-odds against the others', for search."""
    corner = state.corner[seat]
    trial = copy_of(state)
    put_back(trial, corner)
    outlook = outlook_for(trial, weights, corner, hazards_for(trial, corner), weights.road, weights.rival_danger)
    out.value = -LOGITS_PER_COST * play_out(trial, weights, corner, outlook, False)[0]
