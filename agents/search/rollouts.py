"""Flat Monte Carlo search inside the kernel, by sequential halving with common random numbers.

In go a state, a *guide* that plays the rollouts, and a *judge* that scores those that stop early. Out comes an action,
or each rollout's result. Every candidate meets the same futures as the guide's own move, and is measured against that.
The search has random bits of its own, and never sees a game's luck.
"""

import math

from zoogym.agents.judging.judges import EVERYONE, call_judge
from zoogym.agents.judging.scratch_states import Position, narrowed_copy
from zoogym.envs.core.compiled_policy import call_choose
from zoogym.envs.core.header import (
    CHANCE,
    CHANCES,
    MAX_SEATS,
    NOBODY,
    STREAMS,
    WORDS,
    Chances,
    Header,
    is_legal,
    share_win,
)
from zoogym.envs.core.loop import BOARD, NO_ACTION, advance, draw_outcome, step
from zoogym.runtime.arrays import Array, ByteRows, Bytes, FloatBlocks, Ints
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.interrupts import allow_interrupt
from zoogym.runtime.intrinsics.bits import derive, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import as_row, row_at, scratch
from zoogym.runtime.rows import Row, dtype_of, field

MAX_MOVES = 64 * WORDS


class RolloutSettings(Row):
    engine: Array = field("i8", BOARD)
    state_size: int = field("i8")
    rollouts: int = field("i8")
    horizon: int = field("i8")  # rounds; 0 plays to the end
    caution: float = field("f8")  # standard errors by which a move must lead the guide's
    unsearched: Array = field("i8", WORDS)  # actions that are left to the guide
    knows_chances: int = field("i8")  # as the `CompiledJudge` says
    # Addresses.
    roll_out: int = field("i8")
    narrow_race: int = field("i8")  # or 0
    guide: int = field("i8")
    guide_weights: int = field("i8")
    rollout_weights: int = field("i8")  # the guide's in a rollout
    judge: int = field("i8")
    judge_weights: int = field("i8")


class Rollout(Row):
    position: Position = field(Position)
    engine: Array = field("i8", BOARD + 1)
    luck: Array = field("i8", STREAMS)
    own_seat: int = field("i8")  # the seat that the judge takes for its own, or EVERYONE
    chances: Chances = field(Chances)  # the result


class Tally(Row):
    """Arrays are by candidate. Leads are over the guide's own move, in the same future."""

    actions: Array = field("i8", MAX_MOVES)
    leads: Array = field("f8", MAX_MOVES)  # their sum
    squares: Array = field("f8", MAX_MOVES)  # and the sum of their squares


class Byte(Row):
    value: int = field("u1")


ROLLOUT_SETTINGS, ROLLOUT, TALLY, BYTE = map(dtype_of, (RolloutSettings, Rollout, Tally, Byte))
call_roll_out = by_address(Header, Row, RolloutSettings, int, int, int, Rollout)


@helper
def add_judgement(search: RolloutSettings, out: Rollout, game: Header, sign: float, is_mean: int) -> None:
    judged = scratch(CHANCES)
    call_judge(search.judge, (game, out.engine[BOARD], search.judge_weights, out.own_seat, is_mean, judged))
    for seat in range(game.players):
        out.chances.seats[seat] += sign * judged.seats[seat]


@helper
def advance_without_luck(search: RolloutSettings, out: Rollout, game: Header, action: int) -> None:
    """`advance`, taking from the result what each chance event brings above its mean: a control variate."""
    nothing = out.luck[:0]
    advance(out.engine, game, nothing, nothing, action)
    while game.seat == CHANCE:
        add_judgement(search, out, game, 1.0, 1)
        forced = step(out.engine, game, draw_outcome(out.engine, game, out.luck))
        add_judgement(search, out, game, -1.0, 0)
        if forced != NO_ACTION:
            advance(out.engine, game, nothing, nothing, forced)


@kernel
def roll_out(
    start: Header, board: int, search: RolloutSettings, action: int, future: int, horizon: int, out: Rollout
) -> None:
    """Play `action` and let the guide play on. Two rollouts with the same `future` meet the same luck."""
    game = narrowed_copy(search.state_size, search.narrow_race, start, out.position)
    for index in range(BOARD):
        out.engine[index] = search.engine[index]
    out.engine[BOARD] = board
    for stream in range(STREAMS):
        out.luck[stream] = derive(future, stream)
    seat = int(game.seat)
    last_round = game.round_number + horizon
    out.chances.seats[:] = 0
    allow_interrupt()
    while True:
        if horizon and search.knows_chances:
            advance_without_luck(search, out, game, action)
        else:
            advance(out.engine, game, out.luck, out.luck[:0], action)
        if game.seat == NOBODY:
            break
        if horizon and game.round_number >= last_round and game.turn == seat and game.seat == seat:
            break
        # The guide's noise goes by the moment, so that two rollouts that meet again play alike.
        moment = (game.round_number * MAX_SEATS + game.seat) * 64 + game.phase
        noise = derive(future ^ game.legal[0], moment)
        action = call_choose(search.guide, (game, board, search.rollout_weights, noise))
        if (noise & 63) == 0:
            allow_interrupt()
    if horizon:
        add_judgement(search, out, game, 1.0, 0)
    else:
        share_win(game, out.chances)


@helper
def keep_best(tally: Tally, candidates: int, kept: int) -> None:
    """Moves the `kept` best to the front."""
    for place in range(kept):
        best = place
        for index in range(place + 1, candidates):
            if tally.leads[index] > tally.leads[best]:
                best = index
        tally.actions[place], tally.actions[best] = tally.actions[best], tally.actions[place]
        tally.leads[place], tally.leads[best] = tally.leads[best], tally.leads[place]
        tally.squares[place], tally.squares[best] = tally.squares[best], tally.squares[place]


@helper
def list_candidates(game: Header, search: RolloutSettings, usual: int, tally: Tally) -> int:
    """The searched moves but the guide's own. Gives their number."""
    candidates = 0
    for word in range(WORDS):
        actions = game.legal[word] & ~search.unsearched[word]
        while actions:
            action = 64 * word + lowest(actions)
            actions = without_lowest(actions)
            if action != usual:
                tally.actions[candidates] = action
                tally.leads[candidates] = 0
                tally.squares[candidates] = 0
                candidates += 1
    return candidates


@helper
def try_future(
    game: Header, board: int, search: RolloutSettings, usual: int, future: int, tally: Tally, candidates: int
) -> None:
    """One rollout for the guide's move, and one for each candidate."""
    out = scratch(ROLLOUT)
    out.own_seat = game.seat
    call_roll_out(search.roll_out, (game, board, search, usual, future, search.horizon, out))
    usual_chance = out.chances.seats[game.seat]
    for index in range(candidates):
        call_roll_out(search.roll_out, (game, board, search, tally.actions[index], future, search.horizon, out))
        lead = out.chances.seats[game.seat] - usual_chance
        tally.leads[index] += lead
        tally.squares[index] += lead**2


@kernel
def choose(game: Header, board: int, search: RolloutSettings, noise: int) -> int:
    usual = call_choose(search.guide, (game, board, search.guide_weights, noise))
    if is_legal(search.unsearched, usual):
        return usual
    tally = scratch(TALLY)
    candidates = list_candidates(game, search, usual, tally)
    # The budget is for a wide choice; two moves are told apart with less.
    rollouts_left = min(search.rollouts, search.rollouts * (candidates + 1) // 8)
    futures = 0
    while 0 < candidates < rollouts_left:
        stages_left = 1 + math.ceil(math.log2(candidates))
        rollouts_a_future = candidates + 1
        for _ in range(max(rollouts_left // stages_left // rollouts_a_future, 1)):
            try_future(game, board, search, usual, derive(noise, futures), tally, candidates)
            futures += 1
            rollouts_left -= rollouts_a_future
        better_half = (candidates + 1) // 2
        keep_best(tally, candidates, better_half)
        candidates = better_half
    if futures < 2:
        return usual
    standard_error = math.sqrt(max(tally.squares[0] - tally.leads[0] ** 2 / futures, 0.0))  # of the sum
    return tally.actions[0] if tally.leads[0] > search.caution * standard_error + 1e-9 else usual


class ByBoard(Row):
    """Two searches: one for the default board, and one for all others."""

    search: int = field("i8")  # addresses: of the kernel, and of its two rows
    usual: int = field("i8")
    other: int = field("i8")
    usual_board: int = field("i8")
    board_size: int = field("i8")


@kernel
def choose_by_board(game: Header, board: int, searches: ByBoard, noise: int) -> int:
    search = searches.usual
    for offset in range(searches.board_size):
        if row_at(board + offset, BYTE).value != row_at(searches.usual_board + offset, BYTE).value:
            search = searches.other
            break
    return call_choose(searches.search, (game, board, search, noise))


@kernel
def sample_outcomes(
    states: ByteRows, board: int, search: Bytes, actions: Ints, keys: Ints, horizon: int, shares: FloatBlocks
) -> None:
    """Fills shares[row, rollout, seat], for after the row's action."""
    settings = as_row(search, ROLLOUT_SETTINGS)
    out = scratch(ROLLOUT)
    out.own_seat = EVERYONE  # a rival's score also holds a guess at its skill, which is no part of a position
    for row, action in enumerate(actions):
        for rollout in range(shares.shape[1]):
            future = derive(keys[row], rollout)
            call_roll_out(settings.roll_out, (states[row], board, search, action, future, horizon, out))
            for seat in range(shares.shape[2]):
                shares[row, rollout, seat] = out.chances.seats[seat]
