"""A game's other lines of play, as its record's first line holds them. docs/formats.md has the format."""

import functools
import operator
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.errors import InputError, located, show, whole_number
from zoogym.envs.game import Game, luck_from
from zoogym.envs.records.trace import trace_logs

Log = tuple[int, ...]  # as `Game.history`


def game_after(ruleset: Ruleset, log: Sequence[int], key: int = 0) -> Game:
    """It waits at chance."""
    return Game(ruleset, trace_logs(ruleset, [log]).rows[-1], luck_from(key), log, "manual")


def shared_start(first: Log, second: Log) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, first, second)))


@functools.lru_cache(maxsize=256)
def names_from(ruleset: Ruleset, log: Log, start: int) -> tuple[str, ...]:
    game, names = game_after(ruleset, log[:start]), []
    for code in log[start:]:
        names.append(game.move_of(code) if code >= 0 else ruleset.spec.chance_name(game.state, ~code))
        game.play(names[-1])
    return tuple(names)


def as_notes(ruleset: Ruleset, main: Log, others: Sequence[Log]) -> list[dict[str, Any]]:
    starts = [shared_start(main, log) for log in others]
    return [
        {"back": len(main) - start, "then": list(names_from(ruleset, log, start))}
        for log, start in zip(others, starts, strict=True)
    ]


def from_notes(ruleset: Ruleset, main: Log, notes: Any) -> list[Log]:
    logs = []
    with located("the record's lines"):
        for line in notes if isinstance(notes, list) else [notes]:
            if not isinstance(line, dict) or not isinstance(line.get("then"), list):
                raise InputError(f'each must have "back" and "then", not {show(line)}')
            game = game_after(ruleset, main[: len(main) - whole_number("back", line.get("back"), 0, len(main))])
            for name in line["then"]:
                game.play(name)
            logs.append(tuple(game.history.tolist()))
    return logs
