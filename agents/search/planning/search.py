"""Depth-limited expectimax for any number of seats (max^n), with a beam at each decision.

In go a state, its board and a `Planner`. Out comes an action, the best lines, or each seat's win chance. A chance
event is the mean of its outcomes. At a decision the game lists its best lines by the value network alone, and only
those are searched deeper. Depth counts whole turns, and at depth 0 the search goes on to the next quiet position.

A kernel here may change the `legal` of the state that it is given.
"""

import math

from zoogym.agents.judging.judges import EVERYONE
from zoogym.agents.judging.scratch_states import POSITION, Position, copy_state, narrowed_copy
from zoogym.agents.networks.mlp import gumbel
from zoogym.agents.search.planning.cache import key_for, look_up, store
from zoogym.agents.search.planning.planner import (
    ADVISING,
    BEAM,
    BETWEEN_TURNS,
    MAX_LINES,
    NOT_QUIET,
    PLANNER,
    PLAYING,
    SEARCHING,
    WORKSPACE,
    Beam,
    Line,
    Planner,
    Workspace,
    call_evaluate,
    call_expectimax,
    call_list_lines,
    call_quiescence,
    call_rank_lines,
    clear_workspace,
    copy_chances,
    line_at,
    log_odds,
    promote,
    start_beam,
)
from zoogym.envs.core.header import CHANCE, CHANCES, HEADER, NOBODY, OUTCOMES, Chances, Header, share_win
from zoogym.envs.core.loop import (
    APPLY_CHANCE,
    APPLY_MOVE,
    LIST_CHANCES,
    LIST_MOVES,
    call_apply,
    call_list_chances,
    call_list_moves,
)
from zoogym.runtime.arrays import ByteRows, Bytes, DoubleRows, Ints
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.interrupts import allow_interrupt
from zoogym.runtime.intrinsics.pointers import as_row, scratch

INNER_BEAM_WIDTH = 2  # at a decision below the root
FAR_BEHIND = 6  # a line that trails by more than so many temperatures is as good as never chosen


@kernel
def expectimax(game: Header, board: int, planner: Planner, workspace: Workspace, depth: int, out: Chances) -> None:
    """Each seat's chance: by the network, `depth` turns after the next quiet position."""
    if game.seat == NOBODY:
        share_win(game, out)
        return
    quiescence = call_quiescence(planner.quiescence, (game, planner))
    if quiescence != NOT_QUIET and depth == 0:
        call_evaluate(planner.evaluate, (game, board, planner, workspace, out))
        return
    depth_left = depth - 1 if quiescence == BETWEEN_TURNS else depth
    call_expectimax(planner.expand, (game, board, planner, workspace, depth_left, out))


@kernel
def expand(game: Header, board: int, planner: Planner, workspace: Workspace, depth: int, out: Chances) -> None:
    """One step deeper: the deciding seat's best line, or the mean over the chance event that is due."""
    if game.seat != CHANCE:
        beam = scratch(BEAM)
        start_beam(beam, SEARCHING, INNER_BEAM_WIDTH if depth else 1, planner.window)
        call_rank_lines(planner.rank_lines, (game, board, planner, workspace, depth, beam))
        copy_chances(line_at(beam, 0).chances, out)
        return
    outcomes = scratch(OUTCOMES)
    outcomes.listed = 0
    call_list_chances(planner.engine[LIST_CHANCES], (game, board, outcomes))
    after = scratch(POSITION)
    chances = scratch(CHANCES)
    out.seats[:] = 0
    for index in range(outcomes.listed):
        copy_state(planner.state_size, game.legal, after)
        call_apply(planner.engine[APPLY_CHANCE], (after.words, board, outcomes.codes[index]))
        call_expectimax(planner.expectimax, (after.words, board, planner, workspace, depth, chances))
        for seat in range(game.players):
            out.seats[seat] += outcomes.odds[index] * chances.seats[seat]


@helper
def search_deeper(line: Line, board: int, planner: Planner, workspace: Workspace, depth: int) -> None:
    """Replaces the line's chances."""
    key = key_for(line.after, planner, workspace, depth) if planner.line_cache else 0
    if planner.line_cache and look_up(planner, key, line.chances):
        return
    call_expectimax(planner.expectimax, (line.after.words, board, planner, workspace, depth, line.chances))
    if planner.line_cache:
        store(planner, key, line.chances)


@kernel
def rank_lines(game: Header, board: int, planner: Planner, workspace: Workspace, depth: int, beam: Beam) -> None:
    """Fills the beam by the network alone, and then sorts it by a search of `depth` more turns."""
    call_list_moves(planner.engine[LIST_MOVES], (game, board))
    call_list_lines(planner.list_lines, (game, board, planner, workspace, beam))
    best = line_at(beam, 0)
    while line_at(beam, beam.found - 1).score < best.score - beam.window:
        beam.found -= 1
    is_only_choice = beam.found == 1 and beam.purpose == PLAYING
    if depth == 0 or best.is_final or is_only_choice:
        return
    was_later_turn = workspace.is_later_turn
    workspace.is_later_turn = True
    for rank in range(beam.found):
        allow_interrupt()
        line = line_at(beam, rank)
        if not line.is_final:
            margin = line.score - log_odds(planner.math, line.chances, game.seat, game.players)
            search_deeper(line, board, planner, workspace, depth)
            line.score = log_odds(planner.math, line.chances, game.seat, game.players) + margin
        promote(beam, rank)
    workspace.is_later_turn = was_later_turn


@helper
def own_copy(planner: Planner, game: Header, position: Position) -> Header:
    """A copy that the search may change. Where a game goes on for places, the copy ends with the next of them."""
    return narrowed_copy(planner.state_size, planner.narrow_race, game, position)


@helper
def plan(game: Header, board: int, planner: Planner, workspace: Workspace, noise: int, beam: Beam) -> Line:
    """The line that the policy plays: the best, or above temperature 0 a sample from the softmax of the scores."""
    search_window = planner.window if planner.depth else 0.0
    window = max(search_window, FAR_BEHIND * planner.temperature)
    start_beam(beam, PLAYING, planner.beam_width if window else 1, window)
    call_rank_lines(planner.rank_lines, (game, board, planner, workspace, planner.depth, beam))
    chosen, best_score = 0, -math.inf
    if planner.temperature:
        for rank in range(beam.found):
            score = line_at(beam, rank).score + planner.temperature * gumbel(noise, rank)
            if score > best_score:
                chosen, best_score = rank, score
    return line_at(beam, chosen)


@helper
def rivals_of(own_seat: int) -> int:
    """A set of seats."""
    return 0 if own_seat == EVERYONE else ~(1 << own_seat)


@kernel
def choose(game: Header, board: int, planner: Planner, noise: int) -> int:
    """The policy keeps no plan, so it plans anew at each move of a line."""
    workspace = scratch(WORKSPACE)
    clear_workspace(workspace, planner, rivals_of(game.seat))
    workspace.needs_chances = False
    own = own_copy(planner, game, scratch(POSITION))
    return plan(own, board, planner, workspace, noise, scratch(BEAM)).actions[0]


@kernel
def judge(game: Header, board: int, planner: Planner, own_seat: int, is_mean: int, out: Chances) -> None:
    """With `is_mean`, the mean of the chances after the chance event that is due."""
    workspace = scratch(WORKSPACE)
    clear_workspace(workspace, planner, rivals_of(own_seat))
    own = own_copy(planner, game, scratch(POSITION))
    first_step = planner.expand if is_mean else planner.expectimax
    call_expectimax(first_step, (own, board, planner, workspace, planner.depth, out))


@kernel
def advise(state: Bytes, board: int, weights: Bytes, width: int, is_played: bool, out: Bytes) -> None:
    """Fills the beam `out`. With `is_played`, its first line is the one that `choose` starts on."""
    planner = as_row(weights, PLANNER)
    beam = as_row(out, BEAM)
    workspace = scratch(WORKSPACE)
    own = own_copy(planner, as_row(state, HEADER), scratch(POSITION))
    clear_workspace(workspace, planner, rivals_of(own.seat if is_played else EVERYONE))
    if is_played:
        workspace.needs_chances = False
        plan(own, board, planner, workspace, 0, beam)
        return
    start_beam(beam, ADVISING, min(max(width, 1), MAX_LINES), math.inf)
    call_rank_lines(planner.rank_lines, (own, board, planner, workspace, planner.depth, beam))


@kernel
def judge_moves(states: ByteRows, actions: Ints, board: int, weights: Bytes, chances: DoubleRows) -> None:
    """Fills chances[row, seat], for after a legal action in each row."""
    planner = as_row(weights, PLANNER)
    workspace = scratch(WORKSPACE)
    clear_workspace(workspace, planner, rivals_of(EVERYONE))
    position = scratch(POSITION)
    out = scratch(CHANCES)
    for row in range(len(states)):
        own = own_copy(planner, as_row(states[row], HEADER), position)
        call_apply(planner.engine[APPLY_MOVE], (own, board, actions[row]))
        call_expectimax(planner.expectimax, (own, board, planner, workspace, planner.depth, out))
        for seat in range(chances.shape[1]):
            chances[row, seat] = out.seats[seat]
        allow_interrupt()
