"""The Okavango expert: a greedy search of one turn, with a tuned evaluation in place of a network.

In go a state and the weights, and out comes an action. For every insertion it moves its pawns one at a time to their
cheapest squares, and then takes its own cost less its rivals'. A pawn's cost is its way to the goal, with credit for
the roads that it has and a charge for the dangers.
"""

from typing import NamedTuple

import numpy as np

from zoogym.agents.okavango.expert_weights import OkavangoWeights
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

MOUTHS = int(np.bitwise_or.reduce(board.CROCODILE_REACH[: board.RIVER_SQUARES : 8]))  # what an entering one reaches
# [river]: its first square and those beside it. A pawn that gets to none of these cannot tell which log lies there.
AT_MOUTH = np.array([1 << 8 * river | board.neighbours(8 * river) for river in range(board.CORNERS)])
WINNING = 1e9
LOGITS_PER_COST = 0.02  # fitted to who won games between experts


class SideView(NamedTuple):
    """How one side sees the board, in its own frame."""

    roads: Roads
    threatened: int
    doomed: int  # squares whose pawn one push would remove
    stalked: int  # squares that a crocodile reaches after two
    exposed: int  # squares that an entering crocodile reaches
    road: float  # the weights of these names, as they hold for this side now
    danger: float
    ambush: float


class PushCache(Row):
    """What the evaluation of one face found that holds for the next face too, after the same push."""

    pawns: int = field("i8")  # the mover's, once they have moved
    doomed: Array = field("i8", board.CORNERS)  # [corner]
    stalked: Array = field("i8", board.CORNERS)
    costs: Array = field("f8", board.CORNERS)  # [places after the mover]
    sides: int = field("i8")  # the set of those places whose pawns came nowhere near the new log


PUSH_CACHE = dtype_of(PushCache)


@helper
def unsafe_squares(state: State) -> int:
    return ~(board.STARTS | board.GOALS) if state.safe_homes else ~board.STARTS


@helper
def hazards_for(state: State, corner: int) -> tuple[int, int]:
    """The doomed squares and the stalked ones, as in `SideView`."""
    tiles = board.in_frame(state.tiles, corner)
    crocodiles = board.in_frame(state.crocodiles, corner)
    doomed, stalked = 0, 0
    for river in range(board.CORNERS):
        run = run_in(tiles, river)
        is_full = run.length == board.RIVER_LENGTH
        doomed |= is_full << last_square(river)
        if crocodiles:
            pushed = carried(run, crocodiles)
            doomed |= carried_to(run, reach_of(pushed))
            stalked |= reach_of(carried(run, pushed))
    return doomed & unsafe_squares(state), stalked & unsafe_squares(state)


@helper
def view_for(
    state: State, weights: OkavangoWeights, corner: int, hazards: tuple[int, int], road: float, danger: float
) -> SideView:
    doomed, stalked = hazards
    ambush = weights.ambush * state.draws * state.pile[board.CROCODILE] / max(state.pile_size, 1)
    return SideView(
        roads=roads_for(state, corner),
        threatened=threatened(state, corner),
        doomed=doomed,
        stalked=stalked,
        exposed=MOUTHS & unsafe_squares(state),
        road=road,
        danger=danger,
        ambush=ambush,
    )


@helper
def pawn_cost(weights: OkavangoWeights, view: SideView, others: int, square: int) -> tuple[float, int]:
    """Also gives the squares that it can go on to. `others` are its side's other pawns."""
    taken_goals = (others >> board.FIRST_GOAL) & 7
    costs = weights.cost[taken_goals]
    here = costs[square]
    onward = here
    reached = destinations(view.roads, others | 1 << square, square)
    squares = reached
    while squares:
        onward = min(onward, costs[lowest(squares)])
        squares = without_lowest(squares)
    threat = weights.lurking * has(view.stalked, square) + view.ambush * has(view.exposed, square)
    risk = view.danger * (1 if has(view.doomed, square) else min(threat, 1))
    is_hemmed_in = has(view.threatened, weights.way_on[square])
    cost = here - view.road * (here - onward) + weights.hemmed_in * is_hemmed_in
    return cost + risk * (costs[board.OFF_BOARD] - cost), reached


@helper
def best_square(weights: OkavangoWeights, view: SideView, others: int, squares: int) -> tuple[int, float, int]:
    """With its cost, and all the squares that were looked at."""
    best, best_cost = board.OFF_BOARD, WINNING
    seen = squares
    while squares:
        square = lowest(squares)
        squares = without_lowest(squares)
        cost, reached = pawn_cost(weights, view, others, square)
        seen |= reached
        if cost < best_cost:
            best, best_cost = square, cost
    return best, best_cost, seen


@helper
def play_out(state: State, weights: OkavangoWeights, corner: int, view: SideView, may_move: bool) -> tuple[float, int]:
    """Moves each of a side's pawns to its best square, if it may. Gives the side's cost and the squares looked at."""
    pawns = state.pawns[corner]
    squares = lineup(pawns)
    total, worst = 0.0, 0.0
    seen = 0
    for pawn in range(count(pawns)):
        choices = 1 << squares[pawn]
        if may_move:
            choices |= destinations(view.roads, pawns, squares[pawn])
        pawns ^= 1 << squares[pawn]
        target, cost, looked_at = best_square(weights, view, pawns, choices)
        pawns |= 1 << target
        seen |= looked_at
        total += cost
        worst = max(worst, cost)
    state.pawns[corner] = pawns
    if state.pawns_each > state.pawns_to_win:
        total -= (1 - weights.third_pawn) * worst
    return total, seen


@helper
def position_cost(trial: State, weights: OkavangoWeights, river: int, seat: int, cache: PushCache) -> float:
    """For `seat`, once its pawns have moved after an insertion into `river`. It changes `trial`."""
    rivals_weight = weights.rival if trial.players == 2 else weights.crowd
    total = 0.0
    for places in range(trial.players):
        corner = trial.corner[(seat + places) % trial.players]
        is_own = places == 0
        if not has(cache.sides, places):
            road = weights.road if is_own else weights.rival_road
            danger = weights.danger if is_own else weights.rival_danger
            view = view_for(trial, weights, corner, (cache.doomed[corner], cache.stalked[corner]), road, danger)
            cache.costs[places], seen = play_out(trial, weights, corner, view, is_own)
            if is_own and trial.pawns[corner] != cache.pawns:  # the rivals meet other blockers
                cache.pawns = trial.pawns[corner]
                cache.sides = 0
            if not seen & AT_MOUTH[board.clockwise(river, -corner)]:
                cache.sides |= 1 << places
        if is_own:
            trial.pawns[corner] = cache.pawns
            if count(cache.pawns & board.GOALS) >= trial.pawns_to_win:
                return -WINNING
            total += cache.costs[places]
        else:
            total -= cache.costs[places] * rivals_weight
    return total


@helper
def best_insertion(state: State, weights: OkavangoWeights, noise: int) -> int:
    """One push serves all faces."""
    cache = scratch(PUSH_CACHE)
    best, best_cost = END, 0.0
    for kind in range(2 * board.CORNERS):
        first, faces = insertions_into(state, kind)
        if not faces:
            continue
        river = board.clockwise(state.corner[state.seat], kind)
        pushed = copy_of(state)
        insert_tile(pushed, first + lowest(faces))
        for seat in range(state.players):
            corner = state.corner[seat]
            put_back(pushed, corner)
            cache.doomed[corner], cache.stalked[corner] = hazards_for(pushed, corner)
        cache.pawns = 0
        cache.sides = 0
        while faces:
            face = lowest(faces)
            faces = without_lowest(faces)
            action = first + face
            trial = copy_of(pushed)
            turn_first_tile(trial, river, face)
            tie_break = 1e-9 * (derive(noise, action) & 1023)
            cost = position_cost(trial, weights, river, state.seat, cache) + tie_break
            if best == END or cost < best_cost:
                best, best_cost = action, cost
    return best


@kernel
def choose(state: State, unused: Board, weights: OkavangoWeights, noise: int) -> int:
    if state.phase == INSERT:
        return best_insertion(state, weights, noise)
    corner = state.corner[state.seat]
    view = view_for(state, weights, corner, hazards_for(state, corner), weights.road, weights.danger)
    pawns = state.pawns[corner]
    squares = lineup(pawns)
    needs_one_more = count(pawns & board.GOALS) + 1 == state.pawns_to_win
    for pawn in range(board.MAX_PAWNS):
        targets = state.legal[pawn]  # a word of `legal` has one pawn's moves
        if not targets:
            continue
        staying = 0 if state.phase == PLACE else 1 << squares[pawn]
        if needs_one_more and targets & board.GOALS and not staying & board.GOALS:
            return 64 * pawn + lowest(targets & board.GOALS)
        target, _, _ = best_square(weights, view, pawns & ~staying, targets | staying)
        if has(targets, target):
            return 64 * pawn + target
    return END


@kernel
def standing(state: State, unused: Board, weights: OkavangoWeights, seat: int, out: Number) -> None:
    """A seat's log-odds against the others', for search."""
    corner = state.corner[seat]
    trial = copy_of(state)
    put_back(trial, corner)
    view = view_for(trial, weights, corner, hazards_for(trial, corner), weights.road, weights.rival_danger)
    cost, _ = play_out(trial, weights, corner, view, False)
    out.value = -LOGITS_PER_COST * cost
