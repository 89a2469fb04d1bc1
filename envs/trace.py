"""Every position that games went through, as one array, so that numpy can tell what each step changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import as_row, call
from zoogym.envs.kernel.rows import Array, Bools, ByteRows, Bytes, Ints
from zoogym.envs.loop import APPLY_CHANCE, APPLY_MOVE, BOARD, LIST_MOVES, copy_row
from zoogym.envs.ruleset import Ruleset
from zoogym.envs.status import CHANCE, NOBODY, STATUS, Status, count_legal, first_legal, forbid_all, is_legal

NO_STEP = 1 << 20  # the code beside a game's last position


@helper
def list_moves(engine: Array, game: Status) -> None:
    forbid_all(game.legal)
    if game.seat >= 0:
        call(engine[LIST_MOVES], (game, engine[BOARD]))


@kernel
def follow_log(engine: Ints, state: Bytes, log: Ints, rows: ByteRows, codes: Ints, forced: Bools) -> int:
    """Plays `log` on `state`, as far as it is lawful. Gives the number of positions, and keeps those that fit."""
    game, read, step = as_row(state, STATUS), 0, 0
    while True:
        list_moves(engine, game)
        code, is_forced = NO_STEP, count_legal(game.legal) == 1
        if is_forced:
            code = first_legal(game.legal)
        elif read < len(log) and (log[read] < 0 if game.seat == CHANCE else is_legal(game.legal, log[read])):
            code, read = log[read], read + 1
        if step < len(rows):
            copy_row(state, rows[step])
            codes[step], forced[step] = code, is_forced
        step += 1
        if code == NO_STEP or game.seat == NOBODY:
            return step
        if game.seat == CHANCE:
            call(engine[APPLY_CHANCE], (game, engine[BOARD], ~code))
        else:
            call(engine[APPLY_MOVE], (game, engine[BOARD], code))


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


def trace_logs(ruleset: Ruleset, logs: Sequence[Any]) -> Trace:
    def follow(log: Array, trace: Trace, first: int) -> int:
        out = trace.rows[first:], trace.codes[first:], trace.forced[first:]
        return int(follow_log(ruleset.engine, ruleset.opening.copy(), log, *out))

    def blank(positions: int) -> Trace:
        rows = np.empty((positions, len(ruleset.opening)), np.uint8)
        return Trace(ruleset, rows, np.empty(positions, np.int64), np.empty(positions, np.bool_))

    # A log leaves forced moves out, so a first pass counts the positions.
    arrays, nowhere = [np.array(log, np.int64) for log in logs], blank(0)
    trace, first = blank(sum(follow(log, nowhere, 0) for log in arrays)), 0
    for log in arrays:
        first += follow(log, trace, first)
    return trace
