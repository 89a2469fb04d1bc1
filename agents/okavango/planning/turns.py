"""Going through whole turns: each insertion, and after it each way to move the pawns, in any order.

The filter: each pawn's squares are first rated one pawn at a time. Only those combinations get the network whose
losses there add up to little.
"""

import math
from itertools import permutations

import numpy as np

from zoogym.agents.judging.scratch_states import POSITION, copy_state
from zoogym.agents.okavango.planning.features import (
    DESCRIBE_PAWN,
    DESCRIBE_RIVALS,
    PRIOR_PER_SQUARE,
    SURVEY,
    Outlook,
    call_describe_pawn,
    call_describe_rivals,
    call_survey,
    describe_side,
    nearest,
)
from zoogym.agents.search.planning.planner import (
    MAX_LINES,
    NO_SEAT,
    PLAYING,
    Line,
    Lines,
    Memo,
    Planner,
    add_action,
    add_line,
    call_expectimax,
    call_score,
    call_sum_inputs,
    exp_of,
    log_odds,
    log_of,
    logit_of,
)
from zoogym.envs.core.header import CHANCES, NOBODY, WORDS, Chances
from zoogym.envs.core.loop import APPLY_MOVE, NO_ACTION, call_apply
from zoogym.envs.okavango.board import CORNERS, GOALS, ISLANDS, MAX_PAWNS, OFF_BOARD, RIVERS
from zoogym.envs.okavango.paths import destinations, kept_roads, lineup
from zoogym.envs.okavango.state import END, INSERT_CROCODILE, INSERT_TILE, MOVE, Board, State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest
from zoogym.runtime.intrinsics.pointers import as_row, copy_of, scratch
from zoogym.runtime.rows import Row, dtype_of, field

WEIGH_MOVES, RATE, FIND_ORDER = range(3, 6)  # in `Planner.own_kernels`
# Parts 0 to 63 are the mover's pawns, by their squares.
BOARD_PART, RIVAL_PARTS = 64, 8
PARTS = BOARD_PART + 1 + RIVAL_PARTS
LINES_AN_INSERTION = 3  # so that a further search compares more than one
# In log-odds: by how much the filter may be wrong, and what a square may lose to be tried with a tile's other faces.
THOROUGH_SLACK, QUICK_SLACK, PROMISING = 2.0, 0.02, 0.1
# A quick search also leaves out the faces in a river, and the squares for a pawn, that have trailed by this much.
POOR_RIVER, POOR_SQUARE = 0.3, 0.25
HASTY_SQUARES = 3  # for each pawn, beside its own. Of a river's faces that leave the same ones, it tries the first
ORDERS = np.array(list(permutations(range(MAX_PAWNS))))


class Turn(Row):
    """Arrays are by pawn. `targets`, here and below, are the three pawns' squares, a byte each."""

    first_action: int = field("i8")  # that led to the moves, or NO_ACTION
    # From the last insertion that was rated in full. Another face in the same river mostly leaves the same choices.
    river: int = field("i8")
    last_reach: Array = field("i8", MAX_PAWNS)
    promising: Array = field("i8", MAX_PAWNS)
    rivers_best: float = field("f8")
    poor: Array = field("i8", 64)  # [a pawn's square]: the squares that were far worse than staying there

    squares: Array = field("i8", MAX_PAWNS)
    reach: Array = field("i8", MAX_PAWNS)
    losses: Array = field("f8", MAX_PAWNS, 64)
    moves: Array = field("i8", MAX_PAWNS)  # as `find_order` leaves them
    kept: int = field("i8")
    kept_targets: Array = field("i8", MAX_LINES)
    kept_scores: Array = field("f8", MAX_LINES)

    # For `rate`.
    after: State = field(State)  # the turn's end, with the pawns unmoved
    outlook: Outlook = field(Outlook)
    summed: int = field("i8")  # the squares whose parts are there
    pushed: Array = field("i8", 64)  # [square]: what `describe_pawn` gave
    blockings: int = field("i8")
    blockers: Array = field("i8", RIVAL_PARTS)
    replies: Array = field("i8", RIVAL_PARTS)  # as the outlook had them
    logits: Array = field("f8", CORNERS)
    score: float = field("f8")


STATE, TURN = dtype_of(State), dtype_of(Turn)
call_weigh_moves = by_address(State, Board, Planner, Memo, Lines, Turn)
call_rate = by_address(Planner, Memo, Turn, int)
call_find_order = by_address(State, Turn, int, returns=int)


@helper
def unpacked(targets: int) -> tuple[int, int, int]:
    return targets & 63, targets >> 8 & 63, targets >> 16 & 63


@helper
def occupied(targets: int) -> int:
    """A missing pawn is on no square."""
    first, second, third = unpacked(targets)
    return (1 << first | 1 << second | 1 << third) & (ISLANDS | RIVERS)


@helper
def reach_of(state: State, square: int) -> int:
    """A pawn's own square, and where it could go in this turn if its side made way."""
    return 1 << square | (0 if has(state.moved, square) else destinations(kept_roads(state), 0, unsigned(square)))


@helper
def rivals_part(planner: Planner, memo: Memo, turn: Turn, pawns: int) -> int:
    blockers = pawns & turn.outlook.contested
    for index in range(min(turn.blockings, RIVAL_PARTS)):
        if turn.blockers[index] == blockers:
            turn.outlook.replies = turn.replies[index]
            return BOARD_PART + 1 + index
    index, memo.signals.found = turn.blockings % RIVAL_PARTS, 0
    turn.blockers[index], turn.blockings = blockers, turn.blockings + 1
    call_describe_rivals(
        planner.own_kernels[DESCRIBE_RIVALS], (turn.after, planner, turn.outlook, memo.signals, blockers)
    )
    turn.replies[index] = turn.outlook.replies
    call_sum_inputs(planner.sum_inputs, (planner.network, memo, BOARD_PART + 1 + index))
    return BOARD_PART + 1 + index


@kernel
def rate(planner: Planner, memo: Memo, turn: Turn, targets: int) -> None:
    """Leaves each side's logit and the mover's log-odds in `turn`."""
    squares, signals, outlook = unpacked(targets), memo.signals, turn.outlook
    for pawn in range(MAX_PAWNS):
        square = memo.parts[pawn] = targets >> 8 * pawn & 63
        if not has(turn.summed, square):
            turn.summed, signals.found = turn.summed | 1 << square, 0
            turn.pushed[square] = call_describe_pawn(
                planner.own_kernels[DESCRIBE_PAWN], (outlook, signals, 0, square, 0)
            )
            call_sum_inputs(planner.sum_inputs, (planner.network, memo, square))
    memo.parts[3], memo.parts[4] = BOARD_PART, rivals_part(planner, memo, turn, occupied(targets))
    memo.parts_listed, signals.found = 5, 0
    pushed = turn.pushed[squares[0]], turn.pushed[squares[1]], turn.pushed[squares[2]]
    describe_side(turn.after, outlook, signals, 0, squares, pushed)
    call_score(planner.score, (planner.network, memo))
    for further in range(CORNERS):
        score = signals.values[further] - PRIOR_PER_SQUARE * outlook.totals[further]
        turn.logits[further] = -math.inf if memo.seats[further] == NO_SEAT else logit_of(planner, score)
    rivals = turn.logits[2]
    if turn.after.players > 2:
        rivals = log_of(
            planner, exp_of(planner, turn.logits[1]) + exp_of(planner, turn.logits[2]) + exp_of(planner, turn.logits[3])
        )
    turn.score = turn.logits[0] - rivals


@kernel
def find_order(state: State, turn: Turn, targets: int) -> int:
    """Gives the number of moves that lead to `targets`, or -1 if no order of them is legal."""
    roads = kept_roads(state)
    for order in range(len(ORDERS)):
        pawns, moves = state.pawns[state.corner[state.turn]], 0
        for step in range(MAX_PAWNS):
            start, target = turn.squares[ORDERS[order, step]], targets >> 8 * ORDERS[order, step] & 63
            if start != target:
                if not has(destinations(roads, pawns, unsigned(start)), target):
                    break
                front, middle, _ = lineup(pawns)
                turn.moves[moves], moves = 64 * ((start != front) * (1 + (start != middle))) + target, moves + 1
                pawns ^= 1 << start | 1 << target
        else:
            return moves
    return -1


@helper
def add_turn(state: State, planner: Planner, lines: Lines, turn: Turn, targets: int, chances: Chances) -> Line:
    line = add_line(lines, log_odds(planner, chances, state.turn, state.players), chances)
    if turn.first_action != NO_ACTION:
        add_action(line, turn.first_action)
    for move in range(call_find_order(planner.own_kernels[FIND_ORDER], (state, turn, targets))):
        add_action(line, turn.moves[move])
    add_action(line, END)
    return line


@helper
def winning_targets(state: State, planner: Planner, turn: Turn) -> int:
    """Or -1."""
    firsts = turn.reach[0]
    while firsts:
        first, firsts, seconds = lowest(firsts), without_lowest(firsts), turn.reach[1]
        while seconds:
            second, seconds, thirds = lowest(seconds), without_lowest(seconds), turn.reach[2]
            while thirds:
                targets, thirds = first | second << 8 | lowest(thirds) << 16, without_lowest(thirds)
                wins = count(occupied(targets) & GOALS) >= state.pawns_to_win
                if wins and call_find_order(planner.own_kernels[FIND_ORDER], (state, turn, targets)) >= 0:
                    return targets
    return -1


@helper
def rate_pawns(planner: Planner, memo: Memo, turn: Turn, targets: int) -> tuple[int, float]:
    """Moves the pawns one at a time, each to its best square, and notes what its other squares would lose."""
    call_rate(planner.own_kernels[RATE], (planner, memo, turn, targets))
    best = turn.score
    for pawn in range(MAX_PAWNS):
        start, others = targets >> 8 * pawn & 63, targets & ~(63 << 8 * pawn)
        squares, turn.losses[pawn, start] = turn.reach[pawn] & ~(1 << start), best
        while squares:
            square, squares = lowest(squares), without_lowest(squares)
            call_rate(planner.own_kernels[RATE], (planner, memo, turn, others | square << 8 * pawn))
            turn.losses[pawn, square] = turn.score
            if turn.score > best and not has(occupied(others | 63 << 8 * pawn), square):
                targets, best = others | square << 8 * pawn, turn.score
        squares = turn.reach[pawn]
        while squares:
            square, squares = lowest(squares), without_lowest(squares)
            turn.losses[pawn, square] = max(best - turn.losses[pawn, square], 0.0)
    return targets, best


@helper
def keep(state: State, planner: Planner, lines: Lines, turn: Turn, targets: int, score: float) -> float:
    """If it is legal, and no other way to a position that is kept. Gives the score that the next must pass."""
    lists_all = turn.first_action == NO_ACTION and (planner.is_older or lines.purpose != PLAYING)
    room = min(lines.room, MAX_LINES if lists_all else LINES_AN_INSERTION)
    is_new = True
    for index in range(turn.kept):
        is_new &= occupied(turn.kept_targets[index]) != occupied(targets)
    if is_new and call_find_order(planner.own_kernels[FIND_ORDER], (state, turn, targets)) >= 0:
        rank, turn.kept = min(turn.kept, room - 1), min(turn.kept + 1, room)
        while rank and turn.kept_scores[rank - 1] < score:
            turn.kept_targets[rank], turn.kept_scores[rank] = turn.kept_targets[rank - 1], turn.kept_scores[rank - 1]
            rank -= 1
        turn.kept_targets[rank], turn.kept_scores[rank] = targets, score
    if not turn.kept:
        return lines.floor
    worst = turn.kept_scores[room - 1] if turn.kept == room else -math.inf
    return max(lines.floor, worst, turn.kept_scores[0] - lines.window)


@helper
def combine(state: State, planner: Planner, memo: Memo, lines: Lines, turn: Turn, greedy: int, best: float) -> None:
    floor, hope = lines.floor, best + (THOROUGH_SLACK if memo.is_thorough else QUICK_SLACK)
    if best > floor:
        floor = keep(state, planner, lines, turn, greedy, best)
    firsts = turn.reach[0] * (hope > floor)
    while firsts:
        first, firsts = lowest(firsts), without_lowest(firsts)
        after_first = hope - turn.losses[0, first]
        seconds = (turn.reach[1] & ~(1 << first)) * (after_first > floor)
        while seconds:
            second, seconds = lowest(seconds), without_lowest(seconds)
            after_second = after_first - turn.losses[1, second]
            thirds = (turn.reach[2] & ~(1 << first | 1 << second)) * (after_second > floor)
            while thirds:
                third, thirds = lowest(thirds), without_lowest(thirds)
                targets = first | second << 8 | third << 16
                if after_second - turn.losses[2, third] > floor and targets != greedy:
                    call_rate(planner.own_kernels[RATE], (planner, memo, turn, targets))
                    if turn.score > floor:
                        floor = keep(state, planner, lines, turn, targets, turn.score)


@helper
def narrow_reach(turn: Turn) -> bool:
    """To what was promising with the last face, if this one leaves the pawns the same squares."""
    action, river = turn.first_action, turn.river
    turn.river = (action - INSERT_TILE) >> 4 if INSERT_TILE <= action < INSERT_CROCODILE else -1
    is_same = turn.river == river >= 0
    for pawn in range(MAX_PAWNS):
        is_same &= turn.last_reach[pawn] == turn.reach[pawn]
        turn.last_reach[pawn] = turn.reach[pawn]
    for pawn in range(MAX_PAWNS):
        turn.reach[pawn] &= turn.promising[pawn] if is_same else ~turn.poor[turn.squares[pawn]] | GOALS
    return is_same


@helper
def note_promising(turn: Turn) -> None:
    for pawn in range(MAX_PAWNS):
        start, squares, turn.promising[pawn] = turn.squares[pawn], turn.reach[pawn], 0
        while squares:
            square, squares = lowest(squares), without_lowest(squares)
            turn.promising[pawn] |= (turn.losses[pawn, square] <= PROMISING) << square
            turn.poor[start] |= (turn.losses[pawn, square] > turn.losses[pawn, start] + POOR_SQUARE) << square


@helper
def onward(reach: int, start: int) -> int:
    """Its own square, and those nearest to the goal."""
    kept = 1 << start
    for _ in range(HASTY_SQUARES):
        kept |= (1 << nearest(reach & ~kept | 1 << OFF_BOARD)) & reach
    return kept


@kernel
def weigh_moves(state: State, unused: Board, planner: Planner, memo: Memo, lines: Lines, turn: Turn) -> None:
    """Adds the best ways to finish the turn."""
    corner, chances, near_goal = state.corner[state.turn], scratch(CHANCES), 0
    turn.squares[0], turn.squares[1], turn.squares[2] = lineup(state.pawns[corner])
    for pawn in range(MAX_PAWNS):
        turn.reach[pawn] = reach_of(state, turn.squares[pawn])
        near_goal += turn.reach[pawn] & GOALS != 0
    targets = winning_targets(state, planner, turn) if near_goal >= state.pawns_to_win else -1
    copy_state(planner.state_size, state.legal, as_row(turn.after.legal, POSITION))
    call_apply(planner.engine[APPLY_MOVE], (turn.after, unused, END))
    unmoved = turn.squares[0] | turn.squares[1] << 8 | turn.squares[2] << 16
    if targets >= 0 or turn.after.seat == NOBODY:  # a win, or else the clock's draw
        for seat in range(state.players):
            chances.seats[seat] = 1.0 * (seat == state.turn) if targets >= 0 else 1 / state.players
        if log_odds(planner, chances, state.turn, state.players) > lines.floor:
            add_turn(state, planner, lines, turn, targets if targets >= 0 else unmoved, chances).is_final = 1
        return
    for pawn in range(MAX_PAWNS if planner.is_hasty else 0):
        turn.reach[pawn] = onward(turn.reach[pawn], turn.squares[pawn])
    is_narrowed = not memo.is_thorough and narrow_reach(turn)
    if is_narrowed and (planner.is_hasty or turn.rivers_best < lines.floor - POOR_RIVER):
        return
    call_survey(planner.own_kernels[SURVEY], (turn.after, memo, turn.outlook))
    call_sum_inputs(planner.sum_inputs, (planner.network, memo, BOARD_PART))
    turn.summed, turn.blockings, turn.outlook.contested, turn.kept = 0, 0, 0, 0
    rivals_part(planner, memo, turn, 0)  # this finds the contested squares
    start = lowest(turn.reach[0]) | lowest(turn.reach[1]) << 8 | lowest(turn.reach[2]) << 16
    greedy, best = rate_pawns(planner, memo, turn, start if is_narrowed else unmoved)
    if not is_narrowed:
        turn.rivers_best = best
        note_promising(turn)
    combine(state, planner, memo, lines, turn, greedy, best)
    for index in range(turn.kept):
        if turn.kept_scores[index] > lines.floor:
            call_rate(planner.own_kernels[RATE], (planner, memo, turn, turn.kept_targets[index]))
            total = 0.0
            for further in range(CORNERS):
                total += exp_of(planner, turn.logits[further])
            for further in range(CORNERS):
                if memo.seats[further] != NO_SEAT:
                    chances.seats[memo.seats[further]] = exp_of(planner, turn.logits[further]) / total
            line = add_turn(state, planner, lines, turn, turn.kept_targets[index], chances)
            copy_state(planner.state_size, turn.after.legal, line.after)
            as_row(line.after.words, STATE).pawns[corner] = occupied(turn.kept_targets[index])


@kernel
def list_lines(state: State, unused: Board, planner: Planner, memo: Memo, lines: Lines) -> None:
    turn, chances = scratch(TURN), scratch(CHANCES)
    turn.first_action, turn.river, turn.poor[:] = NO_ACTION, -1, 0
    if state.phase == MOVE:
        call_weigh_moves(planner.own_kernels[WEIGH_MOVES], (state, unused, planner, memo, lines, turn))
        return
    for word in range(WORDS):
        actions = state.legal[word]
        while actions:
            turn.first_action, actions, after = 64 * word + lowest(actions), without_lowest(actions), copy_of(state)
            call_apply(planner.engine[APPLY_MOVE], (after, unused, turn.first_action))
            if after.phase == MOVE and after.seat == state.seat:
                call_weigh_moves(planner.own_kernels[WEIGH_MOVES], (after, unused, planner, memo, lines, turn))
                continue
            # Some seat has pawns to put back first, so the line stops here.
            call_expectimax(planner.expectimax, (after, unused, planner, memo, 0, chances))
            if log_odds(planner, chances, state.seat, state.players) > lines.floor:
                line = add_line(lines, log_odds(planner, chances, state.seat, state.players), chances)
                add_action(line, turn.first_action)
                copy_state(planner.state_size, after.legal, line.after)


@kernel
def may_win(state: State, seat: int) -> int:
    if state.phase != MOVE or state.turn != seat:
        return state.turn == seat
    near_goal = 0
    for square in lineup(state.pawns[state.corner[seat]]):
        near_goal += reach_of(state, square) & GOALS != 0
    return near_goal >= state.pawns_to_win
