"""Playing a game while writing down what the network can learn from it."""

from typing import Annotated, NamedTuple

import numba
import numpy as np

from zoogym.agents.judging.scratch_states import POSITION
from zoogym.agents.networks.mlp import Signals
from zoogym.agents.search.planning.planner import (
    IN_MOTION,
    LINES,
    MAX_OUTPUTS,
    MEMO,
    PLANNER,
    Memo,
    Planner,
    call_describe,
    call_expectimax,
    call_question,
    call_rest,
    clear_memo,
    copy_chances,
    line_at,
)
from zoogym.agents.search.planning.search import own_copy, plan
from zoogym.envs.core.header import CHANCE, CHANCES, HEADER, MAX_SEATS, NOBODY, Chances, Header, random_legal
from zoogym.envs.core.loop import BOARD, NO_ACTION, draw_outcome, has_room, note, step
from zoogym.envs.vector.seated_kernel import CHOOSE, LEARNER, LOG_FULL, OVER, Seatings, ask_policy
from zoogym.runtime.arrays import Array, ByteRows, Bytes, Floats, IntRows, Ints
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, derive, has, next_random
from zoogym.runtime.intrinsics.pointers import as_row, scratch
from zoogym.runtime.rows import Row, dtype_of, field

MOST_INPUTS = 512  # of one pass
ENTRIES, PASSES, ANSWERS = range(3)  # in `Journal.used`
Indices = Annotated[Array, numba.int32[::1]]


class Entry(Row):
    """A position at rest, or the end of a game. Arrays are by seat."""

    passes: int = field("i4")  # of the network; 0 for an end
    priors: Array = field("f4", MAX_SEATS)
    values: Array = field("f4", MAX_SEATS)  # the network's chances, or the win shares
    luck: Array = field("f4", MAX_SEATS)  # what chance and exploring brought from here to the next entry
    targets: Array = field("f4", MAX_SEATS)


Entries = Annotated[Array, numba.from_dtype(dtype_of(Entry))[::1]]


class Sparse(NamedTuple):
    """A compressed sparse row for each pass of a network."""

    starts: Indices
    sources: Indices
    strengths: Floats
    labels: ByteRows  # [pass, output]: the seat that it scores; for an answer, whether it was yes


class Journal(NamedTuple):
    used: Ints
    entries: Entries  # the first is an end
    passes: Sparse
    answers: Sparse


class Behaviour(NamedTuple):
    rivals: int  # a set of seats
    exploration: float  # the share of the learner's decisions that are random
    averages_luck: bool


@helper
def fits(rows: Sparse, used: int) -> bool:
    return used + MAX_SEATS < len(rows.labels) and rows.starts[used] + MAX_SEATS * MOST_INPUTS <= len(rows.sources)


@helper
def write_inputs(rows: Sparse, row: int, signals: Signals) -> None:
    start = rows.starts[row]
    for index in range(signals.found):
        rows.sources[start + index], rows.strengths[start + index] = signals.sources[index], signals.strengths[index]
    rows.starts[row + 1] = start + signals.found


@helper
def write_entry(journal: Journal, game: Header, board: int, planner: Planner, memo: Memo) -> None:
    entry, chances = journal.entries[journal.used[ENTRIES]], scratch(CHANCES)
    journal.used[ENTRIES] += 1
    call_expectimax(planner.expectimax, (game, board, planner, memo, 0, chances))
    for number in range(0 if game.seat == NOBODY else game.players):
        if call_describe(planner.describe, (game, board, planner, memo, number)):
            write_inputs(journal.passes, journal.used[PASSES], memo.signals)
            for output in range(MAX_OUTPUTS):
                journal.passes.labels[journal.used[PASSES], output] = memo.seats[output]
            journal.used[PASSES] += 1
            entry.passes += 1
    for seat in range(MAX_SEATS):
        entry.priors[seat], entry.values[seat] = memo.priors[seat], chances.seats[seat] if seat < game.players else 0


@helper
def add_luck(journal: Journal, got: Chances, expected: Chances, players: int) -> None:
    for seat in range(players):
        journal.entries[journal.used[ENTRIES] - 1].luck[seat] += got.seats[seat] - expected.seats[seat]


@kernel
def practise(
    engine: Ints,
    policies: IntRows,
    weights: Bytes,
    state: Bytes,
    seatings: Seatings,
    log: Ints,
    choice: int,
    behaviour: Behaviour,
    journal: Journal,
) -> None:
    """Plays one game on from `choice`, until it is over, an agent in Python must be asked, or there is no room."""
    game, seating, planner, board = as_row(state, HEADER), seatings[0], as_row(weights, PLANNER), engine[BOARD]
    memo, lines, position = scratch(MEMO), scratch(LINES), scratch(POSITION)
    expected, got = scratch(CHANCES), scratch(CHANCES)
    clear_memo(memo, planner, behaviour.rivals)
    forced, line, played, planned, is_expected = step(engine, game, NO_ACTION), lines.kept[0], 0, 0, False
    while game.seat != NOBODY:
        own, is_lucky = own_copy(planner, game, position), False
        if choice == NO_ACTION:
            has_entries = journal.used[ENTRIES] + 2 < len(journal.entries)
            if not (has_entries and fits(journal.passes, journal.used[PASSES])):
                seating.waiting = LEARNER
                return
            if not (has_room(log) and fits(journal.answers, journal.used[ANSWERS])):
                seating.waiting = LEARNER if has_room(log) else LOG_FULL
                return
            if call_rest(planner.rest, (own, planner)) != IN_MOTION:
                write_entry(journal, own, board, planner, memo)
                is_expected = False
            agent = LEARNER if game.seat == CHANCE else seating.agents[game.seat]
            if game.seat == CHANCE:
                choice, is_lucky = draw_outcome(engine, game, seating.luck), behaviour.averages_luck
                if is_lucky and not is_expected:
                    call_expectimax(planner.expand, (own, board, planner, memo, 0, expected))
                is_expected = False
            elif played < planned:
                choice, played = line.actions[played], played + 1
            elif forced != NO_ACTION:
                choice = forced
            elif agent == LEARNER:
                noise = next_random(seating.noise, game.seat)
                line = plan(own, board, planner, memo, noise, lines)
                copy_chances(line_at(lines, 0).chances, expected)
                is_lucky = below(derive(noise, -2), 1 << 20) < behaviour.exploration * (1 << 20)
                is_expected = not is_lucky and not line.is_final
                if is_lucky:
                    choice = random_legal(game.legal, derive(noise, -3))
                else:
                    add_luck(journal, line.chances, expected, game.players)
                    copy_chances(line.chances, expected)
                    choice, played, planned = line.actions[0], 1, line.length
            elif policies[agent, CHOOSE]:
                choice, is_expected = ask_policy(engine, policies[agent], game, seating), False
            else:
                seating.waiting = agent
                return
        if forced == NO_ACTION:
            note(log, ~choice if game.seat == CHANCE else choice)
            if game.seat != CHANCE and seating.agents[game.seat] == LEARNER:  # the others are counted when asked
                seating.decisions[game.seat] += 1
        if planner.describe_question and game.seat >= 0 and not has(behaviour.rivals, game.turn):
            yes = call_question(planner.describe_question, (own, board, planner, memo))
            if yes != NO_ACTION:
                write_inputs(journal.answers, journal.used[ANSWERS], memo.signals)
                journal.answers.labels[journal.used[ANSWERS], 0] = choice == yes
                journal.used[ANSWERS] += 1
        step(engine, own, choice)
        forced, choice = step(engine, game, choice), NO_ACTION
        if is_lucky:
            call_expectimax(planner.expectimax, (own, board, planner, memo, 0, got))
            add_luck(journal, got, expected, game.players)
        if own.seat == NOBODY:  # where a game goes on for places, each place is a race of its own
            write_entry(journal, own, board, planner, memo)
            played = planned
    seating.waiting = OVER


@kernel
def write_targets(entries: Entries, trace_decay: float) -> None:
    """TD(λ), backwards. Luck is left out: it averages zero whatever the network says, and is most of the noise."""
    ahead = scratch(CHANCES)
    for index in range(len(entries) - 1, -1, -1):
        entry = entries[index]
        for seat in range(MAX_SEATS):
            entry.targets[seat] = ahead.seats[seat] - entry.luck[seat] if entry.passes else entry.values[seat]
            ahead.seats[seat] = entry.values[seat] + trace_decay * (entry.targets[seat] - entry.values[seat])


def _rows(passes: int) -> Sparse:
    inputs = 96 * passes + MAX_SEATS * MOST_INPUTS
    arrays = np.empty(inputs, np.int32), np.empty(inputs, np.float32), np.empty((passes, MAX_OUTPUTS), np.uint8)
    return Sparse(np.zeros(passes + 1, np.int32), *arrays)


def new_journal(entries: int) -> Journal:
    return Journal(np.array([1, 0, 0]), np.zeros(entries, dtype_of(Entry)), _rows(entries), _rows(entries // 8 + 8))


def doubled(journal: Journal) -> Journal:
    def twice(array: Array) -> Array:
        return np.concatenate([array, np.zeros_like(array)]).view(array.dtype)

    used, entries, *rows = journal
    return Journal(used, twice(entries), *(Sparse(*map(twice, arrays)) for arrays in rows))
