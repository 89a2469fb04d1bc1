"""What a lookahead policy learns from: ZOO positions, each with better win chances than its network gave."""

from typing import Annotated, NamedTuple

import numba
import numpy as np

from zoogym.agents.arena import Arena
from zoogym.agents.inputs import write_row
from zoogym.agents.network import SIGNALS
from zoogym.agents.zoo.appraisal import THOUGHT, Mind, begin_thought
from zoogym.agents.zoo.features import describe, view_of
from zoogym.agents.zoo.lookahead import foresee, is_at_rest
from zoogym.agents.zoo.lookahead_policy import LookaheadPolicy
from zoogym.agents.zoo.offer_features import describe_offer
from zoogym.envs.kernel.bits import count
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.kernel.pointers import as_row, call, copy_of, scratch
from zoogym.envs.kernel.rows import Array, Bools, ByteRows, Bytes, FloatRows, Ints, dtype_of
from zoogym.envs.status import CHANCE, CHANCES, MAX_SEATS, STATUS, share_out
from zoogym.envs.trace import trace_logs
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.state import ACCEPT, ANSWER, DICE, State

FixedBytes = Annotated[Array, numba.types.Array(numba.uint8, 1, "C", readonly=True)]
STATE, BOARD, MIND = map(dtype_of, (State, Board, Mind))


class Lessons(NamedTuple):
    states: Array  # uint8 [position, byte]
    thinkers: Array  # [position]: the learner's seat
    targets: Array  # float32 [position, MAX_SEATS]
    offers: Array  # uint8 [offer, byte]: the states in which the other seats answered one
    accepted: Array  # float32 [offer]


@kernel
def teach_game(
    rows: ByteRows,
    board: FixedBytes,
    weights: Bytes,
    thinker: int,
    trace_decay: float,
    targets: FloatRows,
    taught: Bools,
) -> None:
    """TD(λ) backwards through one game, with each roll's and card's luck taken out.

    Luck is what an outcome is worth above the mean of all outcomes. It averages zero whatever the network says, so
    leaving it out adds no bias, and it is most of the noise in who wins.
    """
    tables, mind, thought = as_row(board, BOARD), as_row(weights, MIND), scratch(THOUGHT)
    ahead, mean, drawn, judged = scratch(CHANCES), scratch(CHANCES), scratch(CHANCES), scratch(CHANCES)
    begin_thought(thought, thinker)
    share_out(as_row(rows[len(rows) - 1], STATUS), ahead)
    for position in range(len(rows) - 2, -1, -1):
        state = as_row(rows[position], STATE)
        if state.seat == CHANCE and (state.phase == DICE or count(state.next_cards) > 1):
            call(mind.expand, (state, tables, mind, thought, mean))
            foresee(copy_of(as_row(rows[position + 1], STATE)), tables, mind, thought, drawn)
            for seat in range(state.players):
                ahead.seats[seat] -= drawn.seats[seat] - mean.seats[seat]
        if is_at_rest(state):
            call(mind.appraise, (state, tables, mind, thought, judged))
            taught[position] = True
            for seat in range(state.players):
                targets[position, seat] = ahead.seats[seat]
                ahead.seats[seat] += (1 - trace_decay) * (judged.seats[seat] - ahead.seats[seat])


@kernel
def write_inputs(
    states: ByteRows, thinkers: Ints, chosen: Ints, tables: FixedBytes, inputs: FloatRows, places: Ints
) -> int:
    """A row of inputs for each seat of the chosen states, and its place in a table [chosen, MAX_SEATS]."""
    signals, row = scratch(SIGNALS), 0
    for number, position in enumerate(chosen):
        state = as_row(states[position], STATE)
        for seat in range(state.players):
            describe(state, as_row(tables, BOARD), view_of(state, seat, thinkers[position]), signals)
            write_row(signals, inputs[row])
            places[row], row = number * MAX_SEATS + seat, row + 1
    return row


@kernel
def write_offers(offers: ByteRows, chosen: Ints, tables: FixedBytes, inputs: FloatRows) -> None:
    signals = scratch(SIGNALS)
    for row, offer in enumerate(chosen):
        describe_offer(as_row(offers[offer], STATE), as_row(tables, BOARD), signals)
        write_row(signals, inputs[row])


def lessons_from(arena: Arena, thinkers: Array, policy: LookaheadPolicy, trace_decay: float) -> Lessons:
    """From a logged arena that has been played, with the learner's seat in each game."""
    (ruleset,) = arena.tables.rulesets
    trace = trace_logs(ruleset, arena.histories)
    targets, taught = np.zeros((len(trace.rows), MAX_SEATS), np.float32), np.zeros(len(trace.rows), np.bool_)
    bounds, weights = np.append(0, trace.ends + 1), policy.script.weights
    for thinker, game in zip(thinkers, map(slice, bounds, bounds[1:]), strict=True):
        teach_game(trace.rows[game], ruleset.board, weights, thinker, trace_decay, targets[game], taught[game])
    seats, states = np.repeat(thinkers, np.diff(bounds)), trace.states
    answered = (states.phase == ANSWER) & (states.seat != seats)
    accepted = (trace.codes[answered] == ACCEPT).astype(np.float32)
    return Lessons(trace.rows[taught], seats[taught], targets[taught], trace.rows[answered], accepted)
