"""The Okavango expert. For every insertion it plays its pawns out, then weighs every side's roads and dangers."""

from typing import NamedTuple

from zoogym.agents.okavango.expert_weights import Weights
from zoogym.agents.okavango.greedy import insertions_into, put_back
from zoogym.envs.kernel.bits import count, derive, has, lowest, without_lowest
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import copy_of
from zoogym.envs.kernel.rows import Number
from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import Roads, destinations, lineup, reach_of, roads_for, threatened
from zoogym.envs.okavango.rivers import carried, carried_to, last_square, run_in, turn_first_tile
from zoogym.envs.okavango.rules import insert_tile
from zoogym.envs.okavango.state import END, INSERT, PLACE, Board, State

MOUTHS = int(
    board.CROCODILE_REACH[0] | board.CROCODILE_REACH[8] | board.CROCODILE_REACH[16] | board.CROCODILE_REACH[24]
)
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


@helper
def outlook_for(state: State, weights: Weights, corner: int, road: float, danger: float) -> Outlook:
    tiles, crocodiles = board.in_frame(state.tiles, corner), board.in_frame(state.crocodiles, corner)
    doomed, stalked = 0, 0
    for river in range(board.CORNERS):
        run = run_in(tiles, river)
        doomed |= (run.length == board.RIVER_LENGTH) << last_square(river)
        if crocodiles:
            pushed = carried(run, crocodiles)
            doomed |= carried_to(run, reach_of(pushed))
            stalked |= reach_of(carried(run, pushed))
    unsafe = ~(board.STARTS | board.GOALS) if state.safe_homes else ~board.STARTS
    ambush = weights.ambush * state.draws * state.pile[board.CROCODILE] / max(state.pile_size, 1)
    return Outlook(
        roads_for(state, corner),
        threatened(state, corner),
        doomed & unsafe,
        stalked & unsafe,
        MOUTHS & unsafe,
        road,
        danger,
        ambush,
    )


@helper
def pawn_cost(weights: Weights, outlook: Outlook, others: int, square: int) -> float:
    costs = weights.cost[others >> board.FIRST_GOAL & 7]
    here = onward = costs[square]
    squares = destinations(outlook.roads, others | 1 << square, square)
    while squares:
        onward, squares = min(onward, costs[lowest(squares)]), without_lowest(squares)
    risk = weights.lurking * has(outlook.stalked, square) + outlook.ambush * has(outlook.exposed, square)
    risk = outlook.danger * (1 if has(outlook.doomed, square) else min(risk, 1))
    cost = here - outlook.road * (here - onward) + weights.hemmed_in * has(outlook.threatened, weights.way_on[square])
    return cost + risk * (costs[board.OFF_BOARD] - cost)


@helper
def best_square(weights: Weights, outlook: Outlook, others: int, squares: int) -> tuple[int, float]:
    best, best_cost = board.OFF_BOARD, WINNING
    while squares:
        cost = pawn_cost(weights, outlook, others, lowest(squares))
        if cost < best_cost:
            best, best_cost = lowest(squares), cost
        squares = without_lowest(squares)
    return best, best_cost


@helper
def play_out(state: State, weights: Weights, corner: int, outlook: Outlook, may_move: bool) -> float:
    """Move each of a side's pawns to its best square, if it may, and give the side's cost."""
    pawns, total, worst = state.pawns[corner], 0.0, 0.0
    squares = lineup(pawns)
    for pawn in range(count(pawns)):
        choices = 1 << squares[pawn]
        if may_move:
            choices |= destinations(outlook.roads, pawns, squares[pawn])
        pawns ^= 1 << squares[pawn]
        target, cost = best_square(weights, outlook, pawns, choices)
        pawns |= 1 << target
        total, worst = total + cost, max(worst, cost)
    state.pawns[corner] = pawns
    return total - (1 - weights.third_pawn) * worst * (state.pawns_each > state.pawns_to_win)


@helper
def judge(trial: State, weights: Weights, seat: int, may_move: bool) -> float:
    """The cost of a position for `seat`, after its pawns have moved if they may. It changes `trial`."""
    total = 0.0
    for places in range(trial.players):
        put_back(trial, trial.corner[places])
    for places in range(trial.players):
        corner, is_own = trial.corner[(seat + places) % trial.players], places == 0
        road, danger = (weights.road, weights.danger) if is_own else (weights.rival_road, weights.rival_danger)
        cost = play_out(trial, weights, corner, outlook_for(trial, weights, corner, road, danger), may_move and is_own)
        if is_own and count(trial.pawns[corner] & board.GOALS) >= trial.pawns_to_win:
            return -WINNING
        total += cost if is_own else -cost * (weights.rival if trial.players == 2 else weights.crowd)
    return total


@helper
def best_insertion(state: State, weights: Weights, noise: int) -> int:
    best, best_cost = END, 0.0
    for kind in range(2 * board.CORNERS):
        (first, faces), pushed = insertions_into(state, kind), copy_of(state)
        if faces:
            insert_tile(pushed, first + lowest(faces))
        while faces:
            action, faces, trial = first + lowest(faces), without_lowest(faces), copy_of(pushed)
            turn_first_tile(trial, board.clockwise(state.corner[state.seat], kind), action - first)
            cost = judge(trial, weights, state.seat, True) + 1e-9 * (derive(noise, action) & 1023)
            if best == END or cost < best_cost:
                best, best_cost = action, cost
    return best


@kernel
def choose(state: State, unused: Board, weights: Weights, noise: int) -> int:
    if state.phase == INSERT:
        return best_insertion(state, weights, noise)
    corner = state.corner[state.seat]
    pawns, outlook = state.pawns[corner], outlook_for(state, weights, corner, weights.road, weights.danger)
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
            target, _ = best_square(weights, outlook, pawns & ~staying, state.legal[pawn] | staying)
            if has(state.legal[pawn], target):
                return 64 * pawn + target
    return END


@kernel
def standing(state: State, unused: Board, weights: Weights, seat: int, out: Number) -> None:
    """A seat's log-odds against the others', for search."""
    corner = state.corner[seat]
    trial = copy_of(state)
    put_back(trial, corner)
    outlook = outlook_for(trial, weights, corner, weights.road, weights.rival_danger)
    out.value = -LOGITS_PER_COST * play_out(trial, weights, corner, outlook, False)
