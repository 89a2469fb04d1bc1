"""Expectimax over a game's lines. A kernel here may change the `legal` of the state that it is given."""

import math

from zoogym.agents.judging.judges import EVERYONE
from zoogym.agents.judging.scratch_states import POSITION, Position, copy_state, narrowed_copy
from zoogym.agents.networks.mlp import gumbel
from zoogym.agents.search.planning.cache import key_for, recall, remember
from zoogym.agents.search.planning.planner import (
    ADVISING,
    BETWEEN_TURNS,
    IN_MOTION,
    LINES,
    MAX_LINES,
    MEMO,
    PLANNER,
    PLAYING,
    SEARCHING,
    Line,
    Lines,
    Memo,
    Planner,
    call_appraise,
    call_expectimax,
    call_list_lines,
    call_rest,
    call_weigh,
    clear_memo,
    copy_chances,
    line_at,
    log_odds,
    want_lines,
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

INNER_LINES = 2  # searched further at a decision that is itself only foreseen
FAR_BEHIND = 6  # a line that trails by more than so many temperatures is as good as never chosen


@kernel
def expectimax(game: Header, board: int, planner: Planner, memo: Memo, further: int, out: Chances) -> None:
    """Each seat's chance: by the network, `further` turns after the next position at rest."""
    if game.seat == NOBODY:
        share_win(game, out)
        return
    rest = call_rest(planner.rest, (game, planner))
    if rest == IN_MOTION or further:
        call_expectimax(planner.expand, (game, board, planner, memo, further - (rest == BETWEEN_TURNS), out))
    else:
        call_appraise(planner.appraise, (game, board, planner, memo, out))


@kernel
def expand(game: Header, board: int, planner: Planner, memo: Memo, further: int, out: Chances) -> None:
    """One step deeper: the mean over the chance event that is due, or the deciding seat's best line."""
    if game.seat != CHANCE:
        lines = scratch(LINES)
        want_lines(lines, SEARCHING, INNER_LINES if further else 1, planner.window, 0)
        call_weigh(planner.weigh, (game, board, planner, memo, further, lines))
        copy_chances(line_at(lines, 0).chances, out)
        return
    outcomes, after, chances = scratch(OUTCOMES), scratch(POSITION), scratch(CHANCES)
    outcomes.listed, out.seats[:] = 0, 0
    call_list_chances(planner.engine[LIST_CHANCES], (game, board, outcomes))
    for index in range(outcomes.listed):
        copy_state(planner.state_size, game.legal, after)
        call_apply(planner.engine[APPLY_CHANCE], (after.words, board, outcomes.codes[index]))
        call_expectimax(planner.expectimax, (after.words, board, planner, memo, further, chances))
        for seat in range(game.players):
            out.seats[seat] += outcomes.odds[index] * chances.seats[seat]


@helper
def search_further(line: Line, board: int, planner: Planner, memo: Memo, further: int) -> None:
    key = key_for(line.after, planner, memo, further) if planner.cache else 0
    if planner.cache and recall(planner, key, line.chances):
        return
    call_expectimax(planner.expectimax, (line.after.words, board, planner, memo, further, line.chances))
    if planner.cache:
        remember(planner, key, line.chances)


@kernel
def weigh(game: Header, board: int, planner: Planner, memo: Memo, further: int, lines: Lines) -> None:
    """The game lists its best lines by the network alone. That is the filter: only those are searched further."""
    call_list_moves(planner.engine[LIST_MOVES], (game, board))
    call_list_lines(planner.list_lines, (game, board, planner, memo, lines))
    while line_at(lines, lines.found - 1).score < line_at(lines, 0).score - lines.window:
        lines.found -= 1
    if not further or line_at(lines, 0).is_final or (lines.found == 1 and lines.purpose == PLAYING):
        return
    was_thorough, memo.is_thorough = memo.is_thorough, 0
    for rank in range(lines.found):
        place, line = lines.order[rank], line_at(lines, rank)
        allow_interrupt()
        if not line.is_final:
            margin = line.score - log_odds(planner, line.chances, game.seat, game.players)
            search_further(line, board, planner, memo, further)
            line.score = log_odds(planner, line.chances, game.seat, game.players) + margin
        higher = rank
        while higher and line_at(lines, higher - 1).score < line.score:
            lines.order[higher], higher = lines.order[higher - 1], higher - 1
        lines.order[higher] = place
    memo.is_thorough = was_thorough


@helper
def own_copy(planner: Planner, game: Header, position: Position) -> Header:
    return narrowed_copy(planner.state_size, planner.narrow_race, game, position)


@helper
def plan(game: Header, board: int, planner: Planner, memo: Memo, noise: int, lines: Lines) -> Line:
    """The line that it plays."""
    window = max(planner.window * (planner.further > 0), FAR_BEHIND * planner.temperature)
    want_lines(lines, PLAYING, planner.most_lines if window else 1, window, noise)
    call_weigh(planner.weigh, (game, board, planner, memo, planner.further, lines))
    chosen, best = 0, -math.inf
    for rank in range(lines.found if planner.temperature else 0):
        score = line_at(lines, rank).score + planner.temperature * gumbel(noise, rank)
        if score > best:
            chosen, best = rank, score
    return line_at(lines, chosen)


@helper
def rivals_of(own_seat: int) -> int:
    return 0 if own_seat == EVERYONE else ~(1 << own_seat)


@kernel
def choose(game: Header, board: int, planner: Planner, noise: int) -> int:
    """It keeps no plan, so it plans anew at each move of a line."""
    memo, own = scratch(MEMO), own_copy(planner, game, scratch(POSITION))
    clear_memo(memo, planner, rivals_of(game.seat))
    memo.needs_chances = False
    return plan(own, board, planner, memo, noise, scratch(LINES)).actions[0]


@kernel
def judge(game: Header, board: int, planner: Planner, own_seat: int, is_mean: int, out: Chances) -> None:
    """With `is_mean`, the mean of the chances after the chance event that is due."""
    memo, own = scratch(MEMO), own_copy(planner, game, scratch(POSITION))
    clear_memo(memo, planner, rivals_of(own_seat))
    call_expectimax(
        planner.expand if is_mean else planner.expectimax, (own, board, planner, memo, planner.further, out)
    )


@kernel
def advise(state: Bytes, board: int, weights: Bytes, room: int, is_played: bool, out: Bytes) -> None:
    """With `is_played`, the first line is the one that `choose` starts on."""
    planner = as_row(weights, PLANNER)
    lines = as_row(out, LINES)
    memo = scratch(MEMO)
    own = own_copy(planner, as_row(state, HEADER), scratch(POSITION))
    clear_memo(memo, planner, rivals_of(own.seat if is_played else EVERYONE))
    if is_played:
        memo.needs_chances = False
        plan(own, board, planner, memo, 0, lines)
        return
    want_lines(lines, ADVISING, min(max(room, 1), MAX_LINES), math.inf, 0)
    call_weigh(planner.weigh, (own, board, planner, memo, planner.further, lines))


@kernel
def judge_moves(states: ByteRows, actions: Ints, board: int, weights: Bytes, chances: DoubleRows) -> None:
    """After a legal action in each row."""
    planner, memo, position, out = as_row(weights, PLANNER), scratch(MEMO), scratch(POSITION), scratch(CHANCES)
    clear_memo(memo, planner, rivals_of(EVERYONE))
    for row in range(len(states)):
        own = own_copy(planner, as_row(states[row], HEADER), position)
        call_apply(planner.engine[APPLY_MOVE], (own, board, actions[row]))
        call_expectimax(planner.expectimax, (own, board, planner, memo, planner.further, out))
        for seat in range(chances.shape[1]):
            chances[row, seat] = out.seats[seat]
        allow_interrupt()
