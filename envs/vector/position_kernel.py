"""Compiled code for many positions. Each task reads rows of states and writes fresh arrays."""

from typing import NamedTuple

from zoogym.envs.core.header import (
    CHANCE,
    HEADER,
    NOBODY,
    OUTCOMES,
    STREAMS,
    WORDS,
    Header,
    count_legal,
    is_legal,
    write_mask,
)
from zoogym.envs.core.loop import NO_ACTION, advance, copy_row, list_chances, observe
from zoogym.runtime.arrays import Array, ByteRows, DoubleRows, IntRows, Ints, Masks
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import Pointer, helper, kernel
from zoogym.runtime.intrinsics.bits import derive, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import address_of, as_row, scratch
from zoogym.runtime.rows import Row, dtype_of, field
from zoogym.runtime.threads import share_slots


class Task(NamedTuple):
    shares: int  # the rows are split into this many, so that one team of threads serves any number of them
    engine: Ints
    states: ByteRows
    given: Ints  # [row]: a choice, a seat, or the number of its first child; or one key for all
    out: ByteRows
    parents: Ints
    choices: Ints


class Luck(Row):
    streams: Array = field("i8", STREAMS)


LUCK = dtype_of(Luck)
call_clear_stale = by_address(Header)


@helper
def row_of(task: Task, share: int) -> int:
    return share * len(task.states) // task.shares


@helper
def play_copy(engine: Array, state: Array, code: int, out: Array) -> None:
    copy_row(state, out)
    if code != NO_ACTION:
        advance(engine, as_row(out, HEADER), engine[:0], engine[:0], code)


@kernel
def step_rows(start: int, stop: int, arguments: Pointer[Task]) -> int:
    """Gives the number of choices that are not possible."""
    task, outcomes, refused = arguments[0], scratch(OUTCOMES), 0
    for row in range(row_of(task, start), row_of(task, stop)):
        game, choice = as_row(task.states[row], HEADER), task.given[row]
        code = choice if is_legal(game.legal, choice) else NO_ACTION
        list_chances(task.engine, game, outcomes)
        for index in range(outcomes.listed):
            code = outcomes.codes[index] if outcomes.numbers[index] == choice else code
        refused += code == NO_ACTION and game.seat != NOBODY
        play_copy(task.engine, task.states[row], code, task.out[row])
    return refused


@kernel
def sample_rows(start: int, stop: int, arguments: Pointer[Task]) -> int:
    task, luck = arguments[0], scratch(LUCK).streams
    for row in range(row_of(task, start), row_of(task, stop)):
        copy_row(task.states[row], task.out[row])
        game = as_row(task.out[row], HEADER)
        if game.seat == CHANCE:
            for stream in range(STREAMS):
                luck[stream] = derive(derive(task.given[0], row), stream)
            advance(task.engine, game, luck, luck[:0], NO_ACTION)
    return 0


@kernel
def number_children(engine: Ints, states: ByteRows, firsts: Ints) -> int:
    """Gives the number of all rows' children, and fills in that of each row's first."""
    outcomes, children = scratch(OUTCOMES), 0
    for row in range(len(states)):
        game = as_row(states[row], HEADER)
        list_chances(engine, game, outcomes)
        firsts[row], children = children, children + count_legal(game.legal) + outcomes.listed
    return children


@kernel
def expand_rows(start: int, stop: int, arguments: Pointer[Task]) -> int:
    task, outcomes = arguments[0], scratch(OUTCOMES)
    for row in range(row_of(task, start), row_of(task, stop)):
        game, child = as_row(task.states[row], HEADER), task.given[row]
        list_chances(task.engine, game, outcomes)
        for word in range(WORDS):
            actions = game.legal[word]
            while actions:
                action, actions = 64 * word + lowest(actions), without_lowest(actions)
                play_copy(task.engine, task.states[row], action, task.out[child])
                task.parents[child], task.choices[child], child = row, action, child + 1
        for index in range(outcomes.listed):
            play_copy(task.engine, task.states[row], outcomes.codes[index], task.out[child])
            task.parents[child], task.choices[child], child = row, outcomes.numbers[index], child + 1
    return 0


@kernel
def observe_rows(start: int, stop: int, arguments: Pointer[Task]) -> int:
    task = arguments[0]
    for row in range(row_of(task, start), row_of(task, stop)):
        observe(task.engine, as_row(task.states[row], HEADER), task.given[row], task.out[row])
    return 0


@kernel
def run_task(queue: IntRows, address: int, task: Task) -> int:
    return share_slots(queue, address, address_of(task))


@kernel
def write_masks(states: ByteRows, masks: Masks) -> None:
    for row in range(len(states)):
        write_mask(as_row(states[row], HEADER).legal, masks[row])


@kernel
def write_keys(clear_stale: int, board_key: int, states: IntRows, hashed: int, spare: Ints, keys: Ints) -> None:
    """`states` are viewed as words, of which the first `hashed` count. `spare` is as long as one of them."""
    for row in range(len(states)):
        copy_row(states[row], spare)
        call_clear_stale(clear_stale, (as_row(spare, HEADER),))
        key = 0
        for word in range(hashed):
            key ^= derive(spare[word] ^ board_key, word)
        keys[row] = key


@kernel
def write_odds(engine: Ints, states: ByteRows, odds: DoubleRows) -> None:
    """Into zeros."""
    outcomes = scratch(OUTCOMES)
    for row in range(len(states)):
        list_chances(engine, as_row(states[row], HEADER), outcomes)
        for index in range(outcomes.listed):
            odds[row, outcomes.numbers[index]] = outcomes.odds[index]
