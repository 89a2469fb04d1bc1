"""A game as it went, from a `Game` or a record file, and any of its earlier positions."""

import copy
import functools
import os
from dataclasses import dataclass
from typing import Any

from zoogym.envs.errors import InputError, show
from zoogym.envs.files import PathLike
from zoogym.envs.game import Game, luck_from
from zoogym.envs.records import Record, read_record
from zoogym.envs.ruleset import Ruleset, key_of
from zoogym.envs.trace import Trace, trace_logs


@dataclass
class History:
    ruleset: Ruleset
    log: Any
    notes: dict[str, Any]

    @functools.cached_property
    def trace(self) -> Trace:
        return trace_logs(self.ruleset, [self.log])

    @property
    def names(self) -> tuple[str, ...]:
        """[seat]: its agent, or an empty text where the game does not say."""
        given, players = self.notes.get("agents"), self.ruleset.players
        return tuple(map(str, given)) if isinstance(given, list | tuple) and len(given) == players else ("",) * players

    def game_at(self, position: int, seed: int | None) -> Game:
        """With a new future."""
        game = Game(self.ruleset, self.trace.rows[position], luck_from(key_of(seed)), self.trace.log_before(position))
        game.notes = copy.deepcopy(self.notes)
        return game


def history_of(source: Game | Record | PathLike) -> History:
    if isinstance(source, Game):
        return History(source.ruleset, source.history, source.notes)
    if not isinstance(source, Record | str | os.PathLike):
        raise InputError(f"expected a game or the path of a record, not {show(source)}")
    record = source if isinstance(source, Record) else read_record(source)
    return History(record.walker.ruleset, record.log, record.notes)
