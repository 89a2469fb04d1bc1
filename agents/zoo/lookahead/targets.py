"""What a lookahead policy learns from: ZOO positions, each with better win chances than its network gave."""

from typing import Annotated

import numba
import numpy as np

from zoogym.agents.arena import Arena
from zoogym.agents.policies.inputs import write_row
from zoogym.agents.policies.network import SIGNALS
from zoogym.agents.profile import Samples
from zoogym.agents.zoo.lookahead.appraisal import MEMO, Evaluator, call_chances, clear_memo
from zoogym.agents.zoo.lookahead.expectimax import foresee, is_at_rest
from zoogym.agents.zoo.lookahead.features import describe, view_of
from zoogym.agents.zoo.lookahead.offer_features import describe_offer
from zoogym.envs.core.header import CHANCE, CHANCES, HEADER, MAX_SEATS, NOBODY, share_win
from zoogym.envs.kernel.bits import count
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.kernel.pointers import as_row, copy_of, row_at, scratch
from zoogym.envs.kernel.rows import Array, Bools, ByteRows, Bytes, FloatRows, Ints, dtype_of
from zoogym.envs.records.trace import trace_logs
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.holdings import leaders, race_for_next_place, unfinished
from zoogym.envs.zoo.state import State

FixedBytes = Annotated[Array, numba.types.Array(numba.uint8, 1, "C", readonly=True)]
STATE, BOARD_ROW, EVALUATOR = map(dtype_of, (State, Board, Evaluator))


@kernel
def write_targets(
    rows: ByteRows,
    memory: FixedBytes,
    weights: Bytes,
    own_seat: int,
    trace_decay: float,
    targets: FloatRows,
    is_sample: Bools,
) -> None:
    """TD(λ) backwards through one game, with each roll's and card's luck taken out.

    Luck is what an outcome is worth above the mean of all outcomes. It averages zero whatever the network says, so
    leaving it out adds no bias, and it is most of the noise in who wins.
    """
    board, evaluator, memo = as_row(memory, BOARD_ROW), as_row(weights, EVALUATOR), scratch(MEMO)
    ahead, mean, drawn, judged = scratch(CHANCES), scratch(CHANCES), scratch(CHANCES), scratch(CHANCES)
    clear_memo(memo, own_seat)
    for position in range(len(rows) - 2, -1, -1):
        state, after = copy_of(as_row(rows[position], STATE)), copy_of(as_row(rows[position + 1], STATE))
        if after.seat == NOBODY or after.finished != state.finished:  # the race for a place has been decided
            after.winners, after.seat = leaders(after, board, unfinished(state)), NOBODY
            share_win(as_row(after.legal, HEADER), ahead)
            clear_memo(memo, own_seat)
        race_for_next_place(state)
        race_for_next_place(after)
        if state.seat == CHANCE and (state.phase == phases.DICE or count(state.next_cards) > 1):
            call_chances(evaluator.expand, (state, board, evaluator, memo, mean))
            foresee(after, board, evaluator, memo, drawn)
            for seat in range(state.players):
                ahead.seats[seat] -= drawn.seats[seat] - mean.seats[seat]
        if is_at_rest(state):
            call_chances(evaluator.appraise, (state, board, evaluator, memo, judged))
            is_sample[position] = True
            for seat in range(state.players):
                targets[position, seat] = ahead.seats[seat]
                ahead.seats[seat] += (1 - trace_decay) * (judged.seats[seat] - ahead.seats[seat])


@kernel
def write_inputs(states: ByteRows, own_seats: Ints, chosen: Ints, boards: Ints, inputs: FloatRows, places: Ints) -> int:
    """A row of inputs for each racing seat of the chosen states, and its place in a table [chosen, MAX_SEATS]."""
    signals, row = scratch(SIGNALS), 0
    for number, position in enumerate(chosen):
        state = as_row(states[position], STATE)
        for seat in range(state.players):
            if state.zoos[seat].place:
                continue
            describe(state, row_at(boards[position], BOARD_ROW), view_of(state, seat, own_seats[position]), signals)
            write_row(signals, inputs[row])
            places[row], row = number * MAX_SEATS + seat, row + 1
    return row


@kernel
def write_offers(offers: ByteRows, chosen: Ints, boards: Ints, inputs: FloatRows) -> None:
    signals = scratch(SIGNALS)
    for row, offer in enumerate(chosen):
        describe_offer(as_row(offers[offer], STATE), row_at(boards[offer], BOARD_ROW), signals)
        write_row(signals, inputs[row])


def samples_from(arena: Arena, own_seats: Array, weights: Array, trace_decay: float) -> Samples:
    """From a logged arena that has been played, with the learner's seat in each game."""
    (ruleset,) = arena.games.rulesets
    trace = trace_logs(ruleset, arena.histories)
    targets, is_sample = np.zeros((len(trace.rows), MAX_SEATS), np.float32), np.zeros(len(trace.rows), np.bool_)
    bounds = np.append(0, trace.ends + 1)
    for own_seat, game in zip(own_seats, map(slice, bounds, bounds[1:]), strict=True):
        write_targets(trace.rows[game], ruleset.board, weights, own_seat, trace_decay, targets[game], is_sample[game])
    seats, states = np.repeat(own_seats, np.diff(bounds)), trace.states
    answered = (states.phase == phases.ANSWER) & (states.seat != seats) & (states.finished >> states.partner & 1 == 0)
    accepted = (trace.codes[answered] == moves.ACCEPT).astype(np.float32)
    boards = np.full(len(trace.rows), ruleset.board.ctypes.data)
    positions = trace.rows[is_sample], boards[is_sample], seats[is_sample], targets[is_sample]
    return Samples(*positions, trace.rows[answered], boards[answered], accepted)
