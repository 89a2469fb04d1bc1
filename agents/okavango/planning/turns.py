"""Finding the best whole turns: each insertion, and after it each way to move the pawns, in any order.

In goes a decision, and out come lines in the beam. A turn has thousands of endings, so they are pruned in two steps.
Coordinate ascent first moves one pawn at a time to its best square, and notes the *loss* of each other square. Branch
and bound then takes the losses as additive, and shows the network only the combinations that could still make the beam.

`targets` packs the three pawns' squares at the end of the turn, a byte each.
"""

import math
from itertools import permutations

import numpy as np

from zoogym.agents.judging.scratch_states import POSITION, copy_state
from zoogym.agents.okavango.futures import nearest
from zoogym.agents.okavango.planning.features import (
    BOARD_PART,
    FIRST_RIVAL_PART,
    MOVER,
    PRIOR_PER_SQUARE,
    RIVAL_PARTS,
    Survey,
    call_describe_pawn,
    call_describe_rivals,
    call_survey,
    describe_side,
)
from zoogym.agents.okavango.planning.planner import OkavangoPlanner
from zoogym.agents.search.planning.planner import (
    MAX_LINES,
    NO_SEAT,
    PLAYING,
    Beam,
    Line,
    Workspace,
    add_action,
    add_line,
    call_expectimax,
    call_forward,
    call_sum_inputs,
    exp_of,
    is_thorough,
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

LINES_AN_INSERTION = 3  # so that a deeper search compares more than one insertion
# In log-odds: by how much the sum of the losses may be too high.
THOROUGH_SLACK, QUICK_SLACK = 2.0, 0.02
# In log-odds, for a search that is not thorough:
PROMISING = 0.1  # what a square may lose, to be tried with a tile's other faces
POOR_RIVER = 0.3  # a river whose first face trails the beam by this much gets no other faces
POOR_SQUARE = 0.25  # a square that has trailed the pawn's own by this much is not tried again
ORDERS = np.array(list(permutations(range(MAX_PAWNS))))
NO_TARGETS = NO_ORDER = NO_RIVER = -1


class TurnSearch(Row):
    """The working memory for one decision. Arrays are by pawn, unless they say otherwise."""

    first_action: int = field("i8")  # that led to the pawns' moves, or NO_ACTION
    # From the last insertion that was searched in full. Another face in the same river mostly leaves the same choices.
    river: int = field("i8")
    last_reach: Array = field("i8", MAX_PAWNS)
    promising: Array = field("i8", MAX_PAWNS)
    rivers_best: float = field("f8")
    poor: Array = field("i8", 64)  # [a pawn's square]: the squares that were far worse than staying there

    # Of the present insertion.
    squares: Array = field("i8", MAX_PAWNS)
    reach: Array = field("i8", MAX_PAWNS)
    losses: Array = field("f8", MAX_PAWNS, 64)  # [pawn, square]
    moves: Array = field("i8", MAX_PAWNS)  # the actions that `find_order` found
    kept: int = field("i8")  # its best endings, the best first
    kept_targets: Array = field("i8", MAX_LINES)
    kept_scores: Array = field("f8", MAX_LINES)

    # For `evaluate_targets`.
    after: State = field(State)  # the turn's end, with the pawns unmoved
    survey: Survey = field(Survey)
    summed: int = field("i8")  # the set of squares whose partial sums are there
    pushed: Array = field("i8", 64)  # [square]: what `describe_pawn` gave
    rival_sums: int = field("i8")  # how many have been made; the last RIVAL_PARTS are kept
    blockers: Array = field("i8", RIVAL_PARTS)  # [rival part]: the mover's pawns that it was made for
    replies: Array = field("i8", RIVAL_PARTS)  # [rival part]: as the survey had them
    logits: Array = field("f8", CORNERS)  # [side]
    score: float = field("f8")  # the mover's log-odds


STATE, TURN_SEARCH = dtype_of(State), dtype_of(TurnSearch)
call_add_pawn_moves = by_address(State, Board, OkavangoPlanner, Workspace, Beam, TurnSearch)
call_evaluate_targets = by_address(OkavangoPlanner, Workspace, TurnSearch, int)
call_find_order = by_address(State, TurnSearch, int, returns=int)


@helper
def packed(first: int, second: int, third: int) -> int:
    return first | second << 8 | third << 16


@helper
def target_of(targets: int, pawn: int) -> int:
    return (targets >> 8 * pawn) & 63


@helper
def with_target(targets: int, pawn: int, square: int) -> int:
    others = targets & ~(63 << 8 * pawn)
    return others | square << 8 * pawn


@helper
def unpacked(targets: int) -> tuple[int, int, int]:
    return target_of(targets, 0), target_of(targets, 1), target_of(targets, 2)


@helper
def occupied(targets: int) -> int:
    """As a set of squares. A pawn that is OFF_BOARD is on none."""
    first, second, third = unpacked(targets)
    return (1 << first | 1 << second | 1 << third) & (ISLANDS | RIVERS)


@helper
def reach_of(state: State, square: int) -> int:
    """A pawn's own square, and where it could go in this turn if its side made way."""
    if has(state.moved, square):
        return 1 << square
    return 1 << square | destinations(kept_roads(state), 0, unsigned(square))


@helper
def rivals_part(planner: OkavangoPlanner, workspace: Workspace, turn: TurnSearch, pawns: int) -> int:
    """The partial sum of the rivals' inputs. Only those of the mover's `pawns` that are in their way change it."""
    blockers = pawns & turn.survey.contested
    for index in range(min(turn.rival_sums, RIVAL_PARTS)):
        if turn.blockers[index] == blockers:
            turn.survey.replies = turn.replies[index]
            return FIRST_RIVAL_PART + index
    index = turn.rival_sums % RIVAL_PARTS
    turn.rival_sums += 1
    turn.blockers[index] = blockers
    workspace.activations.input_count = 0
    call_describe_rivals(planner.describe_rivals, (turn.after, planner, turn.survey, workspace.activations, blockers))
    turn.replies[index] = turn.survey.replies
    call_sum_inputs(planner.sum_inputs, (planner.network, workspace, FIRST_RIVAL_PART + index))
    return FIRST_RIVAL_PART + index


@helper
def pawn_part(planner: OkavangoPlanner, workspace: Workspace, turn: TurnSearch, square: int) -> int:
    """The partial sum of the inputs of the mover's pawn on that square."""
    if not has(turn.summed, square):
        turn.summed |= 1 << square
        activations = workspace.activations
        activations.input_count = 0
        pushed = call_describe_pawn(planner.describe_pawn, (planner, turn.survey, activations, MOVER, square, 0))
        turn.pushed[square] = pushed
        call_sum_inputs(planner.sum_inputs, (planner.network, workspace, square))
    return square


@kernel
def evaluate_targets(planner: OkavangoPlanner, workspace: Workspace, turn: TurnSearch, targets: int) -> None:
    """Leaves the `logits` and the `score` of that ending in `turn`."""
    for pawn in range(MAX_PAWNS):
        workspace.parts[pawn] = pawn_part(planner, workspace, turn, target_of(targets, pawn))
    workspace.parts[MAX_PAWNS] = BOARD_PART
    workspace.parts[MAX_PAWNS + 1] = rivals_part(planner, workspace, turn, occupied(targets))
    workspace.part_count = MAX_PAWNS + 2

    activations = workspace.activations
    activations.input_count = 0
    squares = unpacked(targets)
    pushed = turn.pushed[squares[0]], turn.pushed[squares[1]], turn.pushed[squares[2]]
    describe_side(turn.after, planner, turn.survey, activations, MOVER, squares, pushed)
    call_forward(planner.forward, (planner.network, workspace))

    logits = turn.logits
    for side in range(CORNERS):
        score = activations.outputs[side] - PRIOR_PER_SQUARE * turn.survey.totals[side]
        logits[side] = -math.inf if workspace.seats[side] == NO_SEAT else logit_of(planner, score)
    rivals = logits[2]  # in a duel the only one sits opposite
    if turn.after.players > 2:
        rivals = log_of(
            planner.math,
            exp_of(planner.math, logits[1]) + exp_of(planner.math, logits[2]) + exp_of(planner.math, logits[3]),
        )
    turn.score = logits[MOVER] - rivals


@helper
def score_of(planner: OkavangoPlanner, workspace: Workspace, turn: TurnSearch, targets: int) -> float:
    call_evaluate_targets(planner.evaluate_targets, (planner, workspace, turn, targets))
    return turn.score


@kernel
def find_order(state: State, turn: TurnSearch, targets: int) -> int:
    """Leaves the moves that lead to `targets` in `turn`, and gives their number. NO_ORDER if no order is legal."""
    roads = kept_roads(state)
    for order in range(len(ORDERS)):
        pawns = state.pawns[state.corner[state.turn]]
        moves = 0
        for step in range(MAX_PAWNS):
            pawn = ORDERS[order, step]
            start = turn.squares[pawn]
            target = target_of(targets, pawn)
            if start == target:
                continue
            if not has(destinations(roads, pawns, unsigned(start)), target):
                break
            front, middle, _ = lineup(pawns)
            rank = 0 if start == front else 1 if start == middle else 2  # an action names a pawn by this
            turn.moves[moves] = 64 * rank + target
            moves += 1
            pawns ^= 1 << start | 1 << target
        else:
            return moves
    return NO_ORDER


@helper
def is_possible(state: State, planner: OkavangoPlanner, turn: TurnSearch, targets: int) -> bool:
    return call_find_order(planner.find_order, (state, turn, targets)) != NO_ORDER


@helper
def add_turn(
    state: State, planner: OkavangoPlanner, beam: Beam, turn: TurnSearch, targets: int, chances: Chances
) -> Line:
    line = add_line(beam, log_odds(planner.math, chances, state.turn, state.players), chances)
    if turn.first_action != NO_ACTION:
        add_action(line, turn.first_action)
    moves = call_find_order(planner.find_order, (state, turn, targets))
    for move in range(moves):
        add_action(line, turn.moves[move])
    add_action(line, END)
    return line


@helper
def winning_targets(state: State, planner: OkavangoPlanner, turn: TurnSearch) -> int:
    """Or NO_TARGETS."""
    near_goal = 0
    for pawn in range(MAX_PAWNS):
        near_goal += (turn.reach[pawn] & GOALS) != 0
    if near_goal < state.pawns_to_win:
        return NO_TARGETS
    firsts = turn.reach[0]
    while firsts:
        seconds = turn.reach[1]
        while seconds:
            thirds = turn.reach[2]
            while thirds:
                targets = packed(lowest(firsts), lowest(seconds), lowest(thirds))
                wins = count(occupied(targets) & GOALS) >= state.pawns_to_win
                if wins and is_possible(state, planner, turn, targets):
                    return targets
                thirds = without_lowest(thirds)
            seconds = without_lowest(seconds)
        firsts = without_lowest(firsts)
    return NO_TARGETS


@helper
def ascend(planner: OkavangoPlanner, workspace: Workspace, turn: TurnSearch, targets: int) -> tuple[int, float]:
    """Coordinate ascent from `targets`. Gives the targets that it ends on and their score, and fills `turn.losses`."""
    best = score_of(planner, workspace, turn, targets)
    for pawn in range(MAX_PAWNS):
        start = target_of(targets, pawn)
        taken = occupied(with_target(targets, pawn, OFF_BOARD))
        turn.losses[pawn, start] = best  # they are scores at first
        squares = turn.reach[pawn] & ~(1 << start)
        while squares:
            square = lowest(squares)
            squares = without_lowest(squares)
            moved = with_target(targets, pawn, square)
            score = score_of(planner, workspace, turn, moved)
            turn.losses[pawn, square] = score
            if score > best and not has(taken, square):
                targets, best = moved, score
        squares = turn.reach[pawn]
        while squares:
            square = lowest(squares)
            squares = without_lowest(squares)
            turn.losses[pawn, square] = max(best - turn.losses[pawn, square], 0.0)
    return targets, best


@helper
def keep(state: State, planner: OkavangoPlanner, beam: Beam, turn: TurnSearch, targets: int, score: float) -> float:
    """Keeps an ending if it is legal, and no other way to one that is kept. Gives the score that the next must pass."""
    is_mid_turn = turn.first_action == NO_ACTION
    fills_beam = is_mid_turn and (beam.purpose != PLAYING or planner.widens_beam_in_mid_turn)
    room = min(beam.width, MAX_LINES if fills_beam else LINES_AN_INSERTION)
    is_new = True
    for index in range(turn.kept):
        is_new &= occupied(turn.kept_targets[index]) != occupied(targets)
    if is_new and is_possible(state, planner, turn, targets):
        turn.kept = min(turn.kept + 1, room)
        rank = turn.kept - 1
        while rank > 0 and turn.kept_scores[rank - 1] < score:
            turn.kept_targets[rank] = turn.kept_targets[rank - 1]
            turn.kept_scores[rank] = turn.kept_scores[rank - 1]
            rank -= 1
        turn.kept_targets[rank] = targets
        turn.kept_scores[rank] = score
    if turn.kept == 0:
        return beam.floor
    worst = turn.kept_scores[room - 1] if turn.kept == room else -math.inf
    return max(beam.floor, worst, turn.kept_scores[0] - beam.window)


@helper
def branch_and_bound(
    state: State, planner: OkavangoPlanner, workspace: Workspace, beam: Beam, turn: TurnSearch, peak: int, best: float
) -> None:
    """Keeps the insertion's best endings in `turn`. `peak` and `best` are what `ascend` gave."""
    floor = beam.floor
    if best > floor:
        floor = keep(state, planner, beam, turn, peak, best)
    bound = best + (THOROUGH_SLACK if is_thorough(planner, workspace) else QUICK_SLACK)
    if bound <= floor:
        return
    firsts = turn.reach[0]
    while firsts:
        first = lowest(firsts)
        firsts = without_lowest(firsts)
        after_first = bound - turn.losses[0, first]
        if after_first <= floor:
            continue
        seconds = turn.reach[1] & ~(1 << first)
        while seconds:
            second = lowest(seconds)
            seconds = without_lowest(seconds)
            after_second = after_first - turn.losses[1, second]
            if after_second <= floor:
                continue
            thirds = turn.reach[2] & ~(1 << first | 1 << second)
            while thirds:
                third = lowest(thirds)
                thirds = without_lowest(thirds)
                targets = packed(first, second, third)
                if after_second - turn.losses[2, third] > floor and targets != peak:
                    score = score_of(planner, workspace, turn, targets)
                    if score > floor:
                        floor = keep(state, planner, beam, turn, targets, score)


@helper
def prune_reach(turn: TurnSearch) -> bool:
    """Gives whether this face is like the last: it is in the same river, and leaves the pawns the same squares.

    The pawns then keep only the squares that were promising. Otherwise they lose the poor ones.
    """
    last_river = turn.river
    is_log = INSERT_TILE <= turn.first_action < INSERT_CROCODILE
    turn.river = (turn.first_action - INSERT_TILE) >> 4 if is_log else NO_RIVER  # 16 actions a river
    is_like_last = is_log and turn.river == last_river
    for pawn in range(MAX_PAWNS):
        is_like_last &= turn.last_reach[pawn] == turn.reach[pawn]
        turn.last_reach[pawn] = turn.reach[pawn]
    for pawn in range(MAX_PAWNS):
        if is_like_last:
            turn.reach[pawn] &= turn.promising[pawn]
        else:
            turn.reach[pawn] &= ~turn.poor[turn.squares[pawn]] | GOALS
    return is_like_last


@helper
def note_promising(turn: TurnSearch) -> None:
    """For `prune_reach`."""
    for pawn in range(MAX_PAWNS):
        start = turn.squares[pawn]
        turn.promising[pawn] = 0
        squares = turn.reach[pawn]
        while squares:
            square = lowest(squares)
            squares = without_lowest(squares)
            is_promising = turn.losses[pawn, square] <= PROMISING
            is_poor = turn.losses[pawn, square] > turn.losses[pawn, start] + POOR_SQUARE
            turn.promising[pawn] |= is_promising << square
            turn.poor[start] |= is_poor << square


@helper
def nearest_targets(reach: int, start: int, most: int) -> int:
    """A pawn's own square, and so many of those nearest to the goal."""
    kept = 1 << start
    for _ in range(most):
        others = (reach & ~kept) | 1 << OFF_BOARD  # never empty
        kept |= (1 << nearest(others)) & reach
    return kept


@helper
def add_last_turn(
    state: State, planner: OkavangoPlanner, beam: Beam, turn: TurnSearch, targets: int, wins: bool
) -> None:
    """One that ends the game: by a win, or else by the clock's draw."""
    chances = scratch(CHANCES)
    for seat in range(state.players):
        chances.seats[seat] = 0.0 if wins else 1 / state.players
    if wins:
        chances.seats[state.turn] = 1.0
    if log_odds(planner.math, chances, state.turn, state.players) > beam.floor:
        add_turn(state, planner, beam, turn, targets, chances).is_final = True


@helper
def add_kept_turns(state: State, planner: OkavangoPlanner, workspace: Workspace, beam: Beam, turn: TurnSearch) -> None:
    chances = scratch(CHANCES)
    for index in range(turn.kept):
        if turn.kept_scores[index] <= beam.floor:
            continue
        targets = turn.kept_targets[index]
        call_evaluate_targets(planner.evaluate_targets, (planner, workspace, turn, targets))
        total = 0.0
        for side in range(CORNERS):
            total += exp_of(planner.math, turn.logits[side])
        for side in range(CORNERS):
            if workspace.seats[side] != NO_SEAT:
                chances.seats[workspace.seats[side]] = exp_of(planner.math, turn.logits[side]) / total
        line = add_turn(state, planner, beam, turn, targets, chances)
        copy_state(planner.state_size, turn.after.legal, line.after)
        as_row(line.after.words, STATE).pawns[state.corner[state.turn]] = occupied(targets)


@helper
def start_partial_sums(planner: OkavangoPlanner, workspace: Workspace, turn: TurnSearch) -> None:
    """For the board of `turn.after`."""
    call_survey(planner.survey, (turn.after, planner, workspace, turn.survey))
    call_sum_inputs(planner.sum_inputs, (planner.network, workspace, BOARD_PART))
    turn.summed = 0
    turn.rival_sums = 0
    turn.survey.contested = 0
    rivals_part(planner, workspace, turn, 0)  # this finds the contested squares


@kernel
def add_pawn_moves(
    state: State, unused: Board, planner: OkavangoPlanner, workspace: Workspace, beam: Beam, turn: TurnSearch
) -> None:
    """Adds the best ways to finish the turn, once its insertion is made."""
    turn.squares[0], turn.squares[1], turn.squares[2] = lineup(state.pawns[state.corner[state.turn]])
    unmoved = packed(turn.squares[0], turn.squares[1], turn.squares[2])
    for pawn in range(MAX_PAWNS):
        turn.reach[pawn] = reach_of(state, turn.squares[pawn])
    copy_state(planner.state_size, state.legal, as_row(turn.after.legal, POSITION))
    call_apply(planner.engine[APPLY_MOVE], (turn.after, unused, END))

    winning = winning_targets(state, planner, turn)
    wins = winning != NO_TARGETS
    if wins or turn.after.seat == NOBODY:
        add_last_turn(state, planner, beam, turn, winning if wins else unmoved, wins)
        return

    if planner.most_targets:
        for pawn in range(MAX_PAWNS):
            turn.reach[pawn] = nearest_targets(turn.reach[pawn], turn.squares[pawn], planner.most_targets)
    is_like_last = False
    if not is_thorough(planner, workspace):
        is_like_last = prune_reach(turn)
    if is_like_last and (planner.skips_like_faces or turn.rivers_best < beam.floor - POOR_RIVER):
        return

    start_partial_sums(planner, workspace, turn)
    start = unmoved
    if is_like_last:  # a pawn's own square may have been pruned
        start = packed(lowest(turn.reach[0]), lowest(turn.reach[1]), lowest(turn.reach[2]))
    peak, best = ascend(planner, workspace, turn, start)
    if not is_like_last:
        turn.rivers_best = best
        note_promising(turn)
    turn.kept = 0
    branch_and_bound(state, planner, workspace, beam, turn, peak, best)
    add_kept_turns(state, planner, workspace, beam, turn)


@kernel
def list_lines(state: State, unused: Board, planner: OkavangoPlanner, workspace: Workspace, beam: Beam) -> None:
    turn = scratch(TURN_SEARCH)
    turn.first_action = NO_ACTION
    turn.river = NO_RIVER
    turn.poor[:] = 0
    if state.phase == MOVE:
        call_add_pawn_moves(planner.add_pawn_moves, (state, unused, planner, workspace, beam, turn))
        return
    chances = scratch(CHANCES)
    for word in range(WORDS):
        actions = state.legal[word]
        while actions:
            turn.first_action = 64 * word + lowest(actions)
            actions = without_lowest(actions)
            after = copy_of(state)
            call_apply(planner.engine[APPLY_MOVE], (after, unused, turn.first_action))
            if after.phase == MOVE and after.seat == state.seat:
                call_add_pawn_moves(planner.add_pawn_moves, (after, unused, planner, workspace, beam, turn))
                continue
            # Some seat has pawns to put back first, so the line stops here.
            call_expectimax(planner.expectimax, (after, unused, planner, workspace, 0, chances))
            score = log_odds(planner.math, chances, state.seat, state.players)
            if score > beam.floor:
                line = add_line(beam, score, chances)
                add_action(line, turn.first_action)
                copy_state(planner.state_size, after.legal, line.after)


@kernel
def may_win(state: State, seat: int) -> int:
    """False if the seat surely cannot win before the next tile is drawn."""
    if state.turn != seat:
        return False
    if state.phase != MOVE:
        return True
    near_goal = 0
    for square in lineup(state.pawns[state.corner[seat]]):
        near_goal += (reach_of(state, square) & GOALS) != 0
    return near_goal >= state.pawns_to_win
