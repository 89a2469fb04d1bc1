"""Every position that games went through, as one array, so that numpy can tell what each step changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from zoogym.envs.core.header import CHANCE, HEADER, choice_of, is_legal
from zoogym.envs.core.loop import NO_ACTION, copy_row, step
from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.arrays import Array, Bools, ByteRows, Bytes, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.pointers import as_row

NO_STEP = 1 << 20  # the code beside a game's last position


@kernel
def follow_log(engine: Ints, state: Bytes, log: Ints, rows: ByteRows, codes: Ints, forced: Bools) -> int:
    """Plays `log` on `state`, as far as it is lawful. Gives the number of positions, and keeps those that fit."""
    game, read, positions, choice = as_row(state, HEADER), 0, 0, NO_ACTION
    while True:
        code = step(engine, game, choice)
        is_forced = code != NO_ACTION
        if not is_forced:
            fits = read < len(log) and (log[read] < 0 if game.seat == CHANCE else is_legal(game.legal, log[read]))
            code, read = log[read] if fits else NO_STEP, read + 1
        if positions < len(rows):
            copy_row(state, rows[positions])
            codes[positions], forced[positions] = code, is_forced
        positions += 1
        choice = choice_of(code)
        if code == NO_STEP:
            return positions


@dataclass
class Trace:
    """Step i is one move or chance event, and leads from position i to position i + 1. Games follow each other."""

    ruleset: Ruleset
    rows: Array  # uint8 [position, byte]
    codes: Array  # [position]: as in a log, or NO_STEP
    forced: Array  # [position]: the seat had one legal move

    @property
    def states(self) -> Any:
        """The positions by field name: `states.round_number[i]`."""
        return self.rows.view(self.ruleset.fields(self.ruleset.opening).dtype)[:, 0].view(np.recarray)

    @property
    def ends(self) -> Array:
        """[game]: its last position."""
        return np.flatnonzero(self.codes == NO_STEP)

    @property
    def decisions(self) -> Array:
        """The positions at which a seat made a choice."""
        return np.flatnonzero((self.codes >= 0) & (self.codes != NO_STEP) & ~self.forced)

    def state(self, position: int) -> Any:
        return self.ruleset.fields(self.rows[position])

    def log_before(self, position: int) -> Array:
        """In a trace of one game."""
        return self.codes[:position][~self.forced[:position]]

    def tail(self, positions: int) -> "Trace":
        return Trace(self.ruleset, self.rows[-positions:], self.codes[-positions:], self.forced[-positions:])


def _blank(ruleset: Ruleset, positions: int) -> Trace:
    rows = np.empty((positions, len(ruleset.opening)), np.uint8)
    return Trace(ruleset, rows, np.empty(positions, np.int64), np.empty(positions, np.bool_))


def _follow(row: Array, log: Array, trace: Trace, first: int) -> int:
    out = trace.rows[first:], trace.codes[first:], trace.forced[first:]
    return int(follow_log(trace.ruleset.engine, row, log, *out))


def row_after(ruleset: Ruleset, log: Sequence[int]) -> Array:
    """The last position alone."""
    row = ruleset.opening.copy()
    _follow(row, np.array(log, np.int64), _blank(ruleset, 0), 0)
    return row


def trace_logs(ruleset: Ruleset, logs: Sequence[Any]) -> Trace:
    # A log leaves forced moves out, so a first pass counts the positions.
    arrays = [np.array(log, np.int64) for log in logs]
    nowhere = _blank(ruleset, 0)
    trace = _blank(ruleset, sum(_follow(ruleset.opening.copy(), log, nowhere, 0) for log in arrays))
    first = 0
    for log in arrays:
        first += _follow(ruleset.opening.copy(), log, trace, first)
    return trace
