"""What a planning policy's network is told between two turns, in the frame of the seat that has just moved.

Most of it is about *futures*: how far each pawn could get on today's roads, after one push of each river, and for
the mover, who waits longest, after two. A side's own pawns are taken to make way for each other, so a pawn's inputs
depend on its square alone, and a search sums them once for all the turns that put it there.
"""

import numpy as np

from zoogym.agents.networks.inputs import Inputs, add_amount, add_input
from zoogym.agents.networks.mlp import Signals
from zoogym.agents.search.planning.planner import (
    ABSENT,
    BETWEEN_TURNS,
    IN_MOTION,
    NO_SEAT,
    Memo,
    Planner,
    call_describe,
    call_score,
    exp_of,
    logit_of,
)
from zoogym.envs.core.header import Chances
from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import Roads, boarded_from, destinations, roads_for, run_from, squares_of, threatened
from zoogym.envs.okavango.rivers import Run, carried, face_at, push_river, run_in
from zoogym.envs.okavango.state import DRAW, Board, State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import has, lowest, unsigned, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of, scratch
from zoogym.runtime.rows import Row, dtype_of, field
from zoogym.runtime.simd.lanes import LANES, Lanes, lanes_in, where, write_lanes

LAYOUT, OLDER_LAYOUT = "okavango-turn-2", "okavango-turn-1"
SURVEY, DESCRIBE_PAWN, DESCRIBE_RIVALS = range(3)  # in `Planner.own_kernels`
STRUCK, WORSE, BETTER, CHANGES = 0, 1, 2, 3  # than today
PRIOR_PER_SQUARE = 0.12  # it makes a new network race
TOTALS, AWAY = board.MAX_PAWNS * board.FARTHEST + 1, board.FIRST_GOAL  # the squares that are no goal

_side = Inputs()
SQUARE, NEAREST_TODAY, NEAREST_PUSHED = (_side.block(64) for _ in range(3))
GAIN_TODAY, CHANGE = _side.block(AWAY * 4), _side.block(AWAY * board.CORNERS * CHANGES)
TOTAL, BEST_TOTAL, WORST_TOTAL = (_side.block(TOTALS) for _ in range(3))
LAST_PAWN, ARRIVED, WINNING_PUSHES = _side.block(board.FARTHEST + 1), _side.block(4), _side.block(board.CORNERS + 1)
SIDE = _side.size

_inputs = Inputs()
SIDES = _inputs.block(board.CORNERS * SIDE)  # [corners further clockwise than the mover's]
SECOND_CHANGE = _inputs.block(AWAY * board.CORNERS * CHANGES)
TILES = _inputs.block(board.RIVER_SQUARES * (board.CROCODILE_FACE + 1))
NEXT_TILE, IN_PLAY, VARIANT = _inputs.block(board.KINDS), _inputs.block(8), _inputs.block(3)
DRAWS_TWO, UNSAFE_HOMES, DISCARDED_CROCODILES, IS_RIVAL = *(_inputs.block() for _ in range(3)), _inputs.block(4)
ROUNDS_LEFT = _inputs.scale(0, 1, 2, 4, 8, 16, 32)
OLDER_INPUTS = _inputs.size
# [side, river]: by how many squares that push and the side's best moves shorten its way.
MOST_GAIN, MOST_LOSS = 16, 8
GAINS = MOST_LOSS + 1 + MOST_GAIN
RIVER_GAIN = _inputs.block(board.CORNERS * board.CORNERS * GAINS)
# The mover's lead in squares over the next seat, after the push that leaves it the least.
MOST_LEAD = 24
LEAD_AFTER_REPLY = _inputs.block(2 * MOST_LEAD + 1)
INPUTS = _inputs.size

DISTANCE = board.DISTANCE[0].astype(np.int64)
GAIN_CLASS = np.array([0, 0, 1, 1, 2, 2] + [3] * board.FARTHEST)  # [squares gained, from 1]
# [bit, from the highest]: the squares that have it in their rank. Of two as near, an island ranks before a log.
_RANKS = 2 * DISTANCE + (np.arange(64) < board.RIVER_SQUARES)
RANK_BITS = np.packbits(_RANKS >> np.arange(4, -1, -1)[:, None] & 1, axis=1, bitorder="little").view(np.int64)[:, 0]


class Sets(Row):
    """[future]: after one push of each river, counted from the side's own corner, and then after two."""

    lanes: Array = field("i8", LANES)


class Futures(Row):
    """As one side sees them. No pawn of the mover's is in the way yet."""

    roads: list[Sets] = field(Sets, 6)
    pushes: list[Sets] = field(Sets, 6)  # of the first and the second: its run's `own` and `crossing`, and the danger
    today: Array = field("i8", LANES)  # roads


class Outlook(Row):
    futures: list[Futures] = field(Futures, board.CORNERS)  # [further]
    corner: int = field("i8")  # the mover's
    following: int = field("i8")  # so many corners further sits the seat that moves next
    # Its distance to win after a push and its moves: a byte for each river, as the mover counts them.
    replies: int = field("i8")
    is_older: int = field("i8")
    is_hasty: int = field("i8")  # so it does without second pushes, and without the sides' totals for each river
    reached: int = field("i8")  # `describe_pawn` adds every square that it could get to
    contested: int = field("i8")  # where the mover's pawns would be in a rival's way
    totals: Array = field("i8", board.CORNERS)  # [further]: the distance to win
    nearest: Array = field("i8", LANES)  # for `describe_pawn`
    reach: Array = field("i8", LANES)


OUTLOOK = dtype_of(Outlook)
call_survey = by_address(State, Memo, Outlook)
call_describe_pawn = by_address(Outlook, Signals, int, int, int, returns=int)
call_describe_rivals = by_address(State, Planner, Outlook, Signals, int)


@kernel
def rest(state: State, unused: Planner) -> int:
    return BETWEEN_TURNS if state.phase == DRAW and state.hand_size == 0 else IN_MOTION


@helper
def mover_of(state: State) -> int:
    return state.turn - 1 + state.players * (state.turn == 0)


@helper
def write_three(sets: list[Sets], first: int, lane: int, values: tuple[int, int, int]) -> None:
    lane = unsigned(lane)
    sets[first].lanes[lane], sets[first + 1].lanes[lane], sets[first + 2].lanes[lane] = values


@helper
def note_future(state: State, pushed: State, run: Run, outlook: Outlook, pushes: int, river: int) -> None:
    for seat in range(state.players):
        corner = state.corner[seat]
        further, lane = board.clockwise(corner, -outlook.corner), board.clockwise(river, -corner)
        if further and pushes == 2:
            continue
        futures, roads = outlook.futures[further], roads_for(pushed, corner)
        if not pushes:
            kept = futures.today
            kept[0], kept[1], kept[2], kept[3], kept[4], kept[5] = roads
            continue
        danger = threatened(pushed, corner) & ~board.STARTS
        push = board.in_frame(run.own, corner), board.in_frame(run.crossing, corner), danger
        if pushes == 1:
            write_three(futures.pushes, 0, lane, push)
            write_three(futures.pushes, 0, lane + board.CORNERS, push)
            write_three(futures.pushes, 3, lane, (0, 0, 0))
        write_three(futures.pushes, 3, lane + board.CORNERS, push)
        for future in range(lane + board.CORNERS * (pushes - 1), LANES, board.CORNERS):
            write_three(futures.roads, 0, future, (roads.along, roads.into_crossing, roads.out_of_crossing))
            write_three(futures.roads, 3, future, (roads.left, roads.right, roads.passable))


@kernel
def survey(state: State, memo: Memo, outlook: Outlook) -> None:
    """Works out the futures, and lists the inputs that no pawn changes."""
    signals, corner = memo.signals, state.corner[mover_of(state)]
    outlook.corner, signals.found = corner, 0
    outlook.following = board.clockwise(state.corner[state.turn], -corner)
    outlook.is_older = memo.is_older
    outlook.is_hasty = memo.is_hasty
    for river in range(board.CORNERS):
        pushed, run = copy_of(state), Run(0, 0, 0)
        pushed.pawns[corner], pushed.players = 0, 0  # so the other pawns stay where they are
        for pushes in range(river > 0, 3 - memo.is_hasty):
            if pushes:
                run = run_in(pushed.tiles, river)
                push_river(pushed, river, board.CROSS)  # the best that the tile to come could be
            note_future(state, pushed, run, outlook, pushes, river)
    tiles = int(state.tiles)
    while tiles:
        square, tiles = lowest(tiles), without_lowest(tiles)
        seen = (square - 8 * corner) & 31
        add_input(signals, TILES + seen * (board.CROCODILE_FACE + 1) + face_at(state, square), 1.0)
    for kind in range(board.KINDS):
        add_input(signals, NEXT_TILE + kind, 3 * state.pile[kind] / state.pile_size)
    add_input(signals, IN_PLAY + ((state.corners_in_play * 0b10001) >> (corner + 1) & 7), 1.0)
    add_input(signals, VARIANT + state.pawns_each + state.pawns_to_win - 4, 1.0)
    add_input(signals, DRAWS_TWO, state.draws - 1.0)
    add_input(signals, UNSAFE_HOMES, 1.0 - state.safe_homes)
    add_input(signals, DISCARDED_CROCODILES, state.discards[board.CROCODILE] * 0.5)
    add_amount(signals, ROUNDS_LEFT, state.max_rounds - state.round_number)
    memo.seats[:], memo.priors[:] = NO_SEAT, ABSENT
    for seat in range(state.players):
        further = board.clockwise(state.corner[seat], -corner)
        memo.seats[further] = seat
        add_input(signals, IS_RIVAL + further, 1.0 * has(memo.rivals, seat))


@helper
def nearest(squares: int) -> int:
    """To the goal."""
    for bit in range(len(RANK_BITS)):
        squares = (squares & ~RANK_BITS[bit]) or squares
    return lowest(squares)


@helper
def add_change(signals: Signals, first: int, square: int, river: int, best: int, today: int) -> None:
    change, found = (best != board.OFF_BOARD) * (WORSE + (DISTANCE[best] < today)), unsigned(signals.found)
    signals.sources[found], signals.strengths[found] = first + (square * board.CORNERS + river) * CHANGES + change, 1
    signals.found = found + (DISTANCE[best] != today)


@helper
def three_of(sets: list[Sets], first: int) -> tuple[Lanes, Lanes, Lanes]:
    return lanes_in(sets[first].lanes), lanes_in(sets[first + 1].lanes), lanes_in(sets[first + 2].lanes)


@helper
def reach_in(futures: Futures, square: int, blockers: int) -> Lanes:
    """Where a pawn can be after its move. One that has been struck is OFF_BOARD."""
    (own, crossing, danger), (own_next, crossing_next, danger_next) = (
        three_of(futures.pushes, 0),
        three_of(futures.pushes, 3),
    )
    pawn = carried(Run(0, own, crossing), 1 << square) & ~danger
    pawn = carried(Run(0, own_next, crossing_next), pawn) & ~danger_next
    (along, into, out_of), (left, right, passable) = three_of(futures.roads, 0), three_of(futures.roads, 3)
    roads, open_squares = Roads(along, into, out_of, left, right, passable), passable & ~blockers
    run = run_from(roads, open_squares, (boarded_from(roads, square) & open_squares) | (pawn & board.RIVERS))
    return where(pawn, pawn | (board.STEPS[square] | run) & open_squares, 1 << board.OFF_BOARD)


@kernel
def describe_pawn(outlook: Outlook, signals: Signals, further: int, square: int, blockers: int) -> int:
    """Gives its distance after its best move in each future of one push, a byte for each."""
    square, side, futures = unsigned(square), SIDES + further * SIDE, outlook.futures[unsigned(further)]
    add_input(signals, side + SQUARE + square, 1.0)
    if square >= AWAY:
        return DISTANCE[square] * 0x01010101
    kept, places = futures.today, reach_in(futures, square, blockers)
    write_lanes(outlook.reach, places)
    for bit in range(len(RANK_BITS)):
        places = where(places & ~RANK_BITS[bit], places & ~RANK_BITS[bit], places)
    write_lanes(outlook.nearest, places)
    reached = destinations(Roads(kept[0], kept[1], kept[2], kept[3], kept[4], kept[5]), blockers, square) | 1 << square
    best, distances, pushed_to = nearest(reached), 0, 0
    today, gain = DISTANCE[best], DISTANCE[square] - DISTANCE[best]
    add_input(signals, side + NEAREST_TODAY + best, 1.0)
    add_input(signals, side + GAIN_TODAY + 4 * square + GAIN_CLASS[unsigned(gain)], 1.0 * (gain > 0))
    for river in range(board.CORNERS):
        best, reached = lowest(outlook.nearest[river]), reached | outlook.reach[river]
        distances, pushed_to = distances | DISTANCE[best] << 8 * river, pushed_to | 1 << best
        add_change(signals, side + CHANGE, square, river, best, today)
    for river in range(0 if further or outlook.is_hasty else board.CORNERS):
        add_change(signals, SECOND_CHANGE, square, river, lowest(outlook.nearest[board.CORNERS + river]), today)
    add_input(signals, side + NEAREST_PUSHED + nearest(pushed_to), 1.0)
    outlook.reached |= reached
    return distances


@helper
def needed(first: int, second: int, third: int, pawns_to_win: int) -> int:
    return first + second + third - max(first, second, third) * (pawns_to_win == 2)


@helper
def describe_pushes(outlook: Outlook, signals: Signals, further: int, totals: int) -> None:
    """`totals` has a byte for each river: the side's distance to win after its push. The mover's side comes last."""
    lead = MOST_LEAD
    for river in range(board.CORNERS):
        total = totals >> 8 * river & 255
        gain = min(max(outlook.totals[further] - total, -MOST_LOSS), MOST_GAIN)
        add_input(signals, RIVER_GAIN + (further * board.CORNERS + river) * GAINS + MOST_LOSS + gain, 1.0)
        lead = min(lead, (outlook.replies >> 8 * river & 255) - total)
    if further == outlook.following:
        outlook.replies = (totals << 8 * further | totals >> 32 - 8 * further) & 0xFFFFFFFF
    elif not further:
        add_input(signals, LEAD_AFTER_REPLY + MOST_LEAD + max(lead, -MOST_LEAD), 1.0)


@helper
def describe_side(
    state: State,
    outlook: Outlook,
    signals: Signals,
    further: int,
    squares: tuple[int, int, int],
    pushed: tuple[int, int, int],
) -> None:
    """`pushed` is what `describe_pawn` gave for each."""
    side, best, worst, wins = SIDES + further * SIDE, TOTALS - 1, 0, 0
    totals = 0
    for shift in range(0, 32, 8):
        total = needed(pushed[0] >> shift & 255, pushed[1] >> shift & 255, pushed[2] >> shift & 255, state.pawns_to_win)
        best, worst, wins = min(best, total), max(worst, total), wins + (total == 0)
        totals |= total << shift
    first, second, third = (
        DISTANCE[unsigned(squares[0])],
        DISTANCE[unsigned(squares[1])],
        DISTANCE[unsigned(squares[2])],
    )
    total = outlook.totals[further] = needed(first, second, third, state.pawns_to_win)
    add_input(signals, side + TOTAL + total, 1.0)
    add_input(signals, side + BEST_TOTAL + best, 1.0)
    add_input(signals, side + WORST_TOTAL + worst, 1.0)
    add_input(signals, side + LAST_PAWN + max(first, second, third), 1.0)
    add_input(
        signals, side + ARRIVED + (first == 0) + (second == 0) + (third == 0), 1.0 * (min(first, second, third) == 0)
    )
    add_input(signals, side + WINNING_PUSHES + wins, 1.0 * (wins > 0))
    if not outlook.is_older and not outlook.is_hasty:
        describe_pushes(outlook, signals, further, totals)


@helper
def describe_pawns(
    state: State, planner: Planner, outlook: Outlook, signals: Signals, further: int, blockers: int
) -> None:
    squares, address = (
        squares_of(state.pawns[board.clockwise(outlook.corner, further)]),
        planner.own_kernels[DESCRIBE_PAWN],
    )
    pushed = (
        call_describe_pawn(address, (outlook, signals, further, squares[0], blockers)),
        call_describe_pawn(address, (outlook, signals, further, squares[1], blockers)),
        call_describe_pawn(address, (outlook, signals, further, squares[2], blockers)),
    )
    describe_side(state, outlook, signals, further, squares, pushed)


@kernel
def describe_rivals(state: State, planner: Planner, outlook: Outlook, signals: Signals, blockers: int) -> None:
    """With the mover's pawns on `blockers`."""
    for further in range(1, board.CORNERS):
        if has(state.corners_in_play, board.clockwise(outlook.corner, further)):
            outlook.reached = 0
            describe_pawns(state, planner, outlook, signals, further, board.seen_from(blockers, further))
            outlook.contested |= board.seen_from(outlook.reached, -further)


@kernel
def describe(state: State, unused: Board, planner: Planner, memo: Memo, number: int) -> int:
    if number:
        return 0
    outlook = scratch(OUTLOOK)
    call_survey(planner.own_kernels[SURVEY], (state, memo, outlook))
    blockers = state.pawns[outlook.corner]
    call_describe_rivals(planner.own_kernels[DESCRIBE_RIVALS], (state, planner, outlook, memo.signals, blockers))
    describe_pawns(state, planner, outlook, memo.signals, 0, 0)
    for further in range(board.CORNERS):
        if memo.seats[further] != NO_SEAT:
            memo.priors[memo.seats[further]] = -PRIOR_PER_SQUARE * outlook.totals[further]
    return 1


@kernel
def appraise(state: State, unused: Board, planner: Planner, memo: Memo, out: Chances) -> None:
    call_describe(planner.describe, (state, unused, planner, memo, 0))
    memo.parts_listed, total = 0, 0.0
    call_score(planner.score, (planner.network, memo))
    for further in range(board.CORNERS):
        seat = memo.seats[further]
        if seat != NO_SEAT:
            out.seats[seat] = exp_of(planner, logit_of(planner, memo.signals.values[further] + memo.priors[seat]))
            total += out.seats[seat]
    for seat in range(state.players):
        out.seats[seat] /= total
