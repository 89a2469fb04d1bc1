"""The effects of many positions: as whole tables for observations, or as a list of the legal actions' rows."""

from typing import NamedTuple

import numpy as np

from zoogym.envs.core.effects import call_write_effects
from zoogym.envs.core.header import HEADER, WORDS, count_legal
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array, ByteRows, FloatRows, Floats, IntRows, Ints, Masks
from zoogym.runtime.compiling.compiler import Pointer, kernel
from zoogym.runtime.intrinsics.bits import lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import address_of, as_row, clear_rows
from zoogym.runtime.threads import share_rows, task_address


class Work(NamedTuple):
    write: int  # the address of the game's kernel
    boards: Ints  # [row]: an address
    states: ByteRows
    tables: ByteRows


@kernel
def _write_rows(start: int, stop: int, arguments: Pointer[Work]) -> int:
    write, boards, states, tables = arguments[0]
    for row in range(start, stop):
        clear_rows(tables, row, row + 1)
        game = as_row(states[row], HEADER)
        if game.seat >= 0:
            call_write_effects(write, (game, boards[row], tables[row]))
    return 0


@kernel
def _write_tables(queue: IntRows, task: int, work: Work) -> None:
    share_rows(queue, task, len(work.states), address_of(work))


@kernel
def _count_legal(states: ByteRows) -> int:
    total = 0
    for row in range(len(states)):
        total += count_legal(as_row(states[row], HEADER).legal)
    return total


@kernel
def _list_rows(
    write: int, board: int, states: ByteRows, table: Masks, units: Floats, rows: Ints, actions: Ints, effects: FloatRows
) -> None:
    """`table` is [action, effect] of zeros, and is left so."""
    entry = 0
    for row in range(len(states)):
        game = as_row(states[row], HEADER)
        if game.seat < 0:
            continue
        call_write_effects(write, (game, board, table))
        for word in range(WORDS):
            legal = game.legal[word]
            while legal:
                action = 64 * word + lowest(legal)
                legal = without_lowest(legal)
                rows[entry] = row
                actions[entry] = action
                for effect in range(len(units)):
                    effects[entry, effect] = table[action, effect] * units[effect]
                    table[action, effect] = 0
                entry += 1


def write_tables(queue: Array, spec: GameSpec, states: Array, boards: Array, tables: Array) -> None:
    """`boards` has the address of each row's board. `tables` is int8 [row, action, effect]."""
    as_bytes = tables.view(np.uint8).reshape(len(tables), spec.actions * spec.require_effects().size)
    _write_tables(queue, task_address(_write_rows), Work(spec.effects_address, boards, states, as_bytes))


def list_effects(ruleset: Ruleset, states: Array) -> tuple[Array, Array, Array]:
    """For each legal action: its row, its number, and its effects in the rules' units."""
    spec = ruleset.spec
    layout = spec.require_effects()
    entries = _count_legal(states)
    rows = np.empty(entries, np.int64)
    actions = np.empty(entries, np.int64)
    effects = np.empty((entries, layout.size), np.float32)
    table = np.zeros((spec.actions, layout.size), np.int8)
    _list_rows(spec.effects_address, ruleset.board.ctypes.data, states, table, layout.units, rows, actions, effects)
    return rows, actions, effects
