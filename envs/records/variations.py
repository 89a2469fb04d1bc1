"""Other ways that a game might have gone, as its record's first line holds them."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from zoogym.envs.core.header import CHANCE, NOBODY
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.stepper import Stepper
from zoogym.envs.records.trace import trace_logs
from zoogym.runtime.errors import InputError, known_keys, located, nearest, show, whole_number

MOST_VARIATIONS = 100
Log = tuple[int, ...]  # as `Game.history`: a variation's has all that leads to it, too
StoredVariation = dict[str, Any]
# Programs that played on from such a record left its `lines` as they were.
SHIFTED = (
    'they count from the end of the game, so if lines were added to it, add their number to each "back"; '
    'without "lines" the game opens alone'
)


def shared_start(first: Log, second: Log) -> int:
    """How many entries they have before they part."""
    shortest = min(len(first), len(second))
    return next((index for index in range(shortest) if first[index] != second[index]), shortest)


@functools.lru_cache(maxsize=4 * MOST_VARIATIONS)  # a board writes all its variations after every move
def names_from(ruleset: Ruleset, log: Log, start: int) -> tuple[str, ...]:
    """Of the log's moves and chance events after the first `start`."""
    stepper = Stepper(ruleset.starting_at(trace_logs(ruleset, [log[:start]]).rows[-1]))
    names = []
    for code in log[start:]:
        names.append(stepper.name_of(code))
        stepper.follow(code)
    return tuple(names)


def check_count(variations: Sequence[Any]) -> None:
    if len(variations) > MOST_VARIATIONS:
        raise InputError(f"a record has at most {MOST_VARIATIONS} variations, not {len(variations):,}; delete some")


def write_variations(ruleset: Ruleset, game: Log, variations: Sequence[Log], left_out: int) -> list[StoredVariation]:
    """`left_out` is how many of the game's first entries come before its record's start."""
    check_count(variations)
    entries = []
    for log in variations:
        start = shared_start(game, log)
        if start < left_out:
            raise InputError("this game's record starts at its first whole turn, so no variation can begin before that")
        entries.append({"after": start - left_out, "then": list(names_from(ruleset, log, start))})
    return entries


def read_variations(ruleset: Ruleset, game: Log, entries: Any) -> tuple[Log, ...]:
    if not isinstance(entries, list):
        raise InputError(f"variations must be a list, not {show(entries)}")
    check_count(entries)
    if not entries:
        return ()
    trace = trace_logs(ruleset, [game])
    rows = trace.rows[np.flatnonzero(~trace.forced)]  # [entries played]
    variations = []
    for number, entry in enumerate(entries, 1):
        with located(f"variation {number}"):
            if not isinstance(entry, dict) or not isinstance(entry.get("then"), list):
                raise InputError(f'it must look like {{"after": 2, "then": ["roll"]}}, not {show(entry)}')
            known_keys("key", entry, ("after", "then"))
            start = whole_number("after", entry.get("after"), 0, len(game))
            stepper = Stepper(ruleset.starting_at(rows[start]))
            variations.append(game[:start] + tuple(_follow(stepper, name) for name in entry["then"]))
    return tuple(variations)


def migrate_lines(ruleset: Ruleset, game: Log, lines: list[StoredVariation]) -> tuple[Log, ...]:
    """Formats 1 and 2 have variations as the note `lines`, each so many entries `back` from the game's end."""
    check_count(lines)
    try:
        starts = [len(game) - whole_number("back", line.get("back"), 0, len(game)) for line in lines]
        entries = [{"after": start, "then": line.get("then")} for start, line in zip(starts, lines, strict=True)]
        return read_variations(ruleset, game, entries)
    except InputError as error:
        raise InputError(f"lines: {error}; {SHIFTED}") from None


def _follow(stepper: Stepper, typed: Any) -> int:
    """Plays a move or chance event, and gives its entry for the log."""
    if not isinstance(typed, str):
        raise InputError(f"a move or chance event must be text, not {show(typed)}")
    if stepper.state.seat == NOBODY:
        raise InputError(f"found {show(typed)}, but the game is over")
    is_chance = stepper.state.seat == CHANCE
    choices = stepper.ruleset.spec.chance_outcomes(stepper.state) if is_chance else stepper.moves()
    name = stepper.ruleset.spec.spelling(typed)
    if name not in choices:
        raise InputError(f"{show(typed)} cannot happen here; possible: {nearest(name, list(choices))}")
    stepper.play(choices[name])
    return ~choices[name] if is_chance else choices[name]
