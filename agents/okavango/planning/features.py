"""The network's inputs in the layout `okavango-turn-2`, and the evaluation of a position between two turns.

In goes a state, and out comes a sparse vector in the frame of the *mover*, the seat that has just moved. Most of it
encodes what `okavango/futures.py` finds. A side's own pawns are taken to make way for each other, so a pawn's inputs
depend on its square alone, and a search sums them once for all the turns that put it there.

A number *by river* packs four distances: a byte for each river, counted from the side's own corner.
"""

import numpy as np

from zoogym.agents.networks.inputs import Inputs, add_amount, add_flag, add_input
from zoogym.agents.networks.mlp import Activations
from zoogym.agents.okavango.futures import (
    DISTANCE,
    Futures,
    nearest,
    nearest_by_future,
    reach_by_future,
    reach_today,
    write_futures,
)
from zoogym.agents.okavango.planning.planner import OkavangoPlanner
from zoogym.agents.profile import PlanningLayout
from zoogym.agents.search.planning.planner import (
    ABSENT,
    BETWEEN_TURNS,
    NO_SEAT,
    NOT_QUIET,
    PARTIAL_SUM_ROOM,
    Workspace,
    call_describe,
    call_forward,
    exp_of,
    logit_of,
)
from zoogym.envs.core.header import Chances
from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import distance_needed, squares_of
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import DRAW, Board, State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import has, lowest, unsigned, without_lowest
from zoogym.runtime.intrinsics.pointers import scratch
from zoogym.runtime.rows import Row, dtype_of, field
from zoogym.runtime.simd.lanes import LANES, write_lanes

MOVER = 0  # as a side
PRIOR_PER_SQUARE = 0.12  # in log-odds; it makes an untrained network race
STRUCK, WORSE, BETTER = range(3)  # what a push does to a pawn's best move
CHANGES = 3
TOTALS = board.MAX_PAWNS * board.FARTHEST + 1  # distances to win
AWAY = board.FIRST_GOAL  # the squares that are no goal
FACES = board.CROCODILE_FACE + 1
GAIN_CLASSES = 4
GAIN_CLASS = np.array([0, 0, 1, 1, 2, 2] + [3] * board.FARTHEST)  # [squares gained, from 1]
MOST_GAIN, MOST_LOSS = 16, 8  # in squares
GAINS = MOST_LOSS + 1 + MOST_GAIN
MOST_LEAD = 24

# The inputs of one side. First those of each of its pawns:
_side = Inputs()
SQUARE = _side.block(64)
NEAREST_TODAY = _side.block(64)  # the best square that it can reach
NEAREST_PUSHED = _side.block(64)  # the same after the push that suits it best
GAIN_TODAY = _side.block(AWAY * GAIN_CLASSES)  # [square, class]
CHANGE = _side.block(AWAY * board.CORNERS * CHANGES)  # [square, river, change]
# Then its distance to win: as it stands, and after its moves and the best or the worst push.
TOTAL = _side.block(TOTALS)
BEST_TOTAL = _side.block(TOTALS)
WORST_TOTAL = _side.block(TOTALS)
LAST_PAWN = _side.block(board.FARTHEST + 1)  # its distance
ARRIVED = _side.block(4)  # pawns
WINNING_PUSHES = _side.block(board.CORNERS + 1)
SIDE_INPUTS = _side.size

_inputs = Inputs()
SIDES = _inputs.block(board.CORNERS * SIDE_INPUTS)  # [side, input]
SECOND_CHANGE = _inputs.block(AWAY * board.CORNERS * CHANGES)  # as CHANGE, for the mover after two pushes
TILES = _inputs.block(board.RIVER_SQUARES * FACES)  # [square, face]
NEXT_TILE = _inputs.block(board.KINDS)  # its odds
IN_PLAY = _inputs.block(8)  # the set of the other three corners
VARIANT = _inputs.block(3)
DRAWS_TWO = _inputs.block()
UNSAFE_HOMES = _inputs.block()
DISCARDED_CROCODILES = _inputs.block()
IS_RIVAL = _inputs.block(board.CORNERS)  # [side]: another agent plays it
ROUNDS_LEFT = _inputs.scale(0, 1, 2, 4, 8, 16, 32)
# [side, river, gain]: by how many squares that push and the side's best moves shorten its way.
RIVER_GAIN = _inputs.block(board.CORNERS * board.CORNERS * GAINS)
# The mover's lead in squares over the next seat, after the push that leaves it the least.
LEAD_AFTER_REPLY = _inputs.block(2 * MOST_LEAD + 1)

# The first layer's partial sums. Parts 0 to 63 are the mover's pawns, by their squares.
BOARD_PART = 64
FIRST_RIVAL_PART = BOARD_PART + 1
RIVAL_PARTS = 8  # the rivals' inputs, for as many ways in which the mover's pawns block them

LAYOUT = PlanningLayout(
    name="okavango-turn-2",
    inputs=_inputs.size,
    outputs=board.CORNERS,
    rival_inputs=range(IS_RIVAL, IS_RIVAL + board.CORNERS),
    widest=PARTIAL_SUM_ROOM // (FIRST_RIVAL_PART + RIVAL_PARTS),
)


class Survey(Row):
    """What holds for a board wherever the mover's pawns stand, and what describing the sides has found on it."""

    futures: list[Futures] = field(Futures, board.CORNERS)  # [side]
    corner: int = field("i8")  # the mover's
    next_side: int = field("i8")  # that moves next
    replies: int = field("i8")  # its distance to win after a push and its moves: by river, as the mover counts them
    reached: int = field("i8")  # `describe_pawn` adds every square that the pawn could get to
    contested: int = field("i8")  # where the mover's pawns would be in a rival's way
    totals: Array = field("i8", board.CORNERS)  # [side]: the distance to win
    # By future, for `describe_pawn`.
    nearest: Array = field("i8", LANES)
    reach: Array = field("i8", LANES)


SURVEY = dtype_of(Survey)
call_survey = by_address(State, OkavangoPlanner, Workspace, Survey)
call_describe_pawn = by_address(OkavangoPlanner, Survey, Activations, int, int, int, returns=int)
call_describe_rivals = by_address(State, OkavangoPlanner, Survey, Activations, int)


@kernel
def quiescence(state: State, unused: OkavangoPlanner) -> int:
    return BETWEEN_TURNS if state.phase == DRAW and state.hand_size == 0 else NOT_QUIET


@helper
def mover_of(state: State) -> int:
    return state.players - 1 if state.turn == 0 else state.turn - 1


@helper
def at_river(by_river: int, river: int) -> int:
    return (by_river >> 8 * river) & 255


@helper
def describe_board(state: State, corner: int, activations: Activations) -> None:
    tiles = int(state.tiles)
    while tiles:
        square = lowest(tiles)
        tiles = without_lowest(tiles)
        seen_as = (square - 8 * corner) & 31
        add_input(activations, TILES + seen_as * FACES + face_at(state, square), 1.0)
    for kind in range(board.KINDS):
        add_input(activations, NEXT_TILE + kind, 3 * state.pile[kind] / state.pile_size)
    corners_twice = state.corners_in_play * 0b10001  # so that a shift turns them round
    add_input(activations, IN_PLAY + ((corners_twice >> (corner + 1)) & 7), 1.0)
    add_input(activations, VARIANT + state.pawns_each + state.pawns_to_win - 4, 1.0)
    add_input(activations, DRAWS_TWO, state.draws - 1.0)
    add_input(activations, UNSAFE_HOMES, 1.0 - state.safe_homes)
    add_input(activations, DISCARDED_CROCODILES, state.discards[board.CROCODILE] * 0.5)
    add_amount(activations, ROUNDS_LEFT, state.max_rounds - state.round_number)


@kernel
def survey_board(state: State, planner: OkavangoPlanner, workspace: Workspace, survey: Survey) -> None:
    """Works out the futures, and starts the list of inputs with those that no pawn changes."""
    corner = state.corner[mover_of(state)]
    survey.corner = corner
    survey.next_side = board.clockwise(state.corner[state.turn], -corner)
    write_futures(state, corner, planner.pushes_foreseen, survey.futures)
    activations = workspace.activations
    activations.input_count = 0
    describe_board(state, corner, activations)
    workspace.seats[:] = NO_SEAT
    workspace.priors[:] = ABSENT
    for seat in range(state.players):
        side = board.clockwise(state.corner[seat], -corner)
        workspace.seats[side] = seat
        add_flag(activations, IS_RIVAL + side, has(workspace.rivals, seat) != 0)


@helper
def add_change(activations: Activations, block: int, square: int, river: int, best: int, distance_today: int) -> None:
    """`best` is the pawn's best square after the push. It lists nothing if that is as near as today's."""
    is_better = DISTANCE[best] < distance_today
    change = (best != board.OFF_BOARD) * (WORSE + is_better)  # STRUCK, WORSE or BETTER, with no branch
    # As `add_flag`, but quicker for writing a constant.
    place = unsigned(activations.input_count)
    activations.input_indices[place] = block + (square * board.CORNERS + river) * CHANGES + change
    activations.input_values[place] = 1
    activations.input_count = place + (DISTANCE[best] != distance_today)


@kernel
def describe_pawn(
    planner: OkavangoPlanner, survey: Survey, activations: Activations, side: int, square: int, blockers: int
) -> int:
    """Gives its distance by river, after one push and its best move."""
    square = unsigned(square)
    block = SIDES + side * SIDE_INPUTS
    add_input(activations, block + SQUARE + square, 1.0)
    if square >= AWAY:
        return DISTANCE[square] * 0x01010101  # the same for each river
    futures = survey.futures[unsigned(side)]
    reach = reach_by_future(futures, square, blockers)
    write_lanes(survey.reach, reach)
    write_lanes(survey.nearest, nearest_by_future(reach))

    reached = reach_today(futures, square, blockers)
    best = nearest(reached)
    distance_today = DISTANCE[best]
    gain = DISTANCE[square] - distance_today
    add_input(activations, block + NEAREST_TODAY + best, 1.0)
    add_flag(activations, block + GAIN_TODAY + GAIN_CLASSES * square + GAIN_CLASS[unsigned(gain)], gain > 0)

    distances = 0
    best_squares = 0
    for river in range(board.CORNERS):
        best = lowest(survey.nearest[river])
        reached |= survey.reach[river]
        distances |= DISTANCE[best] << 8 * river
        best_squares |= 1 << best
        add_change(activations, block + CHANGE, square, river, best, distance_today)
    if side == MOVER and planner.pushes_foreseen == 2:
        for river in range(board.CORNERS):
            best = lowest(survey.nearest[board.CORNERS + river])
            add_change(activations, SECOND_CHANGE, square, river, best, distance_today)
    add_input(activations, block + NEAREST_PUSHED + nearest(best_squares), 1.0)
    survey.reached |= reached
    return distances


@helper
def describe_replies(survey: Survey, activations: Activations, side: int, totals: int) -> None:
    """`totals` is the side's distance to win by river. The mover's side must come last."""
    lead = MOST_LEAD
    for river in range(board.CORNERS):
        total = at_river(totals, river)
        gain = min(max(survey.totals[side] - total, -MOST_LOSS), MOST_GAIN)
        add_input(activations, RIVER_GAIN + (side * board.CORNERS + river) * GAINS + MOST_LOSS + gain, 1.0)
        lead = min(lead, at_river(survey.replies, river) - total)
    if side == survey.next_side:
        shift = 8 * side  # a rotation of the four bytes puts the rivers into the mover's order
        survey.replies = ((totals << shift) | (totals >> (32 - shift))) & 0xFFFFFFFF
    elif side == MOVER:
        add_input(activations, LEAD_AFTER_REPLY + MOST_LEAD + max(lead, -MOST_LEAD), 1.0)


@helper
def describe_side(
    state: State,
    planner: OkavangoPlanner,
    survey: Survey,
    activations: Activations,
    side: int,
    squares: tuple[int, int, int],
    pushed: tuple[int, int, int],
) -> None:
    """The inputs that depend on all three pawns. `pushed` is what `describe_pawn` gave for each."""
    best, worst = TOTALS - 1, 0
    winning_pushes = 0
    totals = 0  # by river
    for river in range(board.CORNERS):
        first, second, third = at_river(pushed[0], river), at_river(pushed[1], river), at_river(pushed[2], river)
        total = distance_needed(first, second, third, state.pawns_to_win)
        best = min(best, total)
        worst = max(worst, total)
        winning_pushes += total == 0
        totals |= total << 8 * river

    first = DISTANCE[unsigned(squares[0])]
    second = DISTANCE[unsigned(squares[1])]
    third = DISTANCE[unsigned(squares[2])]
    total = distance_needed(first, second, third, state.pawns_to_win)
    survey.totals[side] = total
    arrived = (first == 0) + (second == 0) + (third == 0)

    block = SIDES + side * SIDE_INPUTS
    add_input(activations, block + TOTAL + total, 1.0)
    add_input(activations, block + BEST_TOTAL + best, 1.0)
    add_input(activations, block + WORST_TOTAL + worst, 1.0)
    add_input(activations, block + LAST_PAWN + max(first, second, third), 1.0)
    add_flag(activations, block + ARRIVED + arrived, arrived > 0)
    add_flag(activations, block + WINNING_PUSHES + winning_pushes, winning_pushes > 0)
    if planner.describes_replies:
        describe_replies(survey, activations, side, totals)


@helper
def describe_pawns(
    state: State, planner: OkavangoPlanner, survey: Survey, activations: Activations, side: int, blockers: int
) -> None:
    """All the inputs of one side."""
    squares = squares_of(state.pawns[board.clockwise(survey.corner, side)])
    pushed = (
        call_describe_pawn(planner.describe_pawn, (planner, survey, activations, side, squares[0], blockers)),
        call_describe_pawn(planner.describe_pawn, (planner, survey, activations, side, squares[1], blockers)),
        call_describe_pawn(planner.describe_pawn, (planner, survey, activations, side, squares[2], blockers)),
    )
    describe_side(state, planner, survey, activations, side, squares, pushed)


@kernel
def describe_rivals(
    state: State, planner: OkavangoPlanner, survey: Survey, activations: Activations, blockers: int
) -> None:
    """With the mover's pawns on `blockers`."""
    for side in range(1, board.CORNERS):
        if has(state.corners_in_play, board.clockwise(survey.corner, side)):
            survey.reached = 0
            describe_pawns(state, planner, survey, activations, side, board.seen_from(blockers, side))
            survey.contested |= board.seen_from(survey.reached, -side)


@kernel
def describe(state: State, unused: Board, planner: OkavangoPlanner, workspace: Workspace, network_pass: int) -> int:
    """One pass of the network scores all sides."""
    if network_pass > 0:
        return False
    survey = scratch(SURVEY)
    activations = workspace.activations
    call_survey(planner.survey, (state, planner, workspace, survey))
    call_describe_rivals(planner.describe_rivals, (state, planner, survey, activations, state.pawns[survey.corner]))
    describe_pawns(state, planner, survey, activations, MOVER, 0)
    for side in range(board.CORNERS):
        seat = workspace.seats[side]
        if seat != NO_SEAT:
            workspace.priors[seat] = -PRIOR_PER_SQUARE * survey.totals[side]
    return True


@kernel
def evaluate(state: State, unused: Board, planner: OkavangoPlanner, workspace: Workspace, out: Chances) -> None:
    call_describe(planner.describe, (state, unused, planner, workspace, 0))
    workspace.part_count = 0
    call_forward(planner.forward, (planner.network, workspace))
    total = 0.0
    for side in range(board.CORNERS):
        seat = workspace.seats[side]
        if seat != NO_SEAT:
            score = workspace.activations.outputs[side] + workspace.priors[seat]
            out.seats[seat] = exp_of(planner.math, logit_of(planner, score))
            total += out.seats[seat]
    for seat in range(state.players):
        out.seats[seat] /= total
