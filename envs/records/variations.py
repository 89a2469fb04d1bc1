"""Other ways that a game might have gone, as its record's first line holds them."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

from zoogym.envs.core.header import CHANCE, NOBODY
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.authors import Authors, author_named
from zoogym.envs.records.first_line import JsonLine
from zoogym.envs.records.stepper import Stepper, stepper_after
from zoogym.runtime.errors import InputError, known_keys, located, nearest, show, whole_number

MOST_VARIATIONS = 100
Log = tuple[int, ...]  # as `Game.history`: a variation's has all that leads to it, too
# Programs that played on from such a record left its `lines` as they were.
SHIFTED = (
    'they count from the end of the game, so if lines were added to it, add their number to each "back"; '
    'without "lines" the game opens alone'
)


class Line(NamedTuple):
    """A line of play: the played game, or a variation."""

    log: Log
    authors: Authors = ()


def shared_start(first: Sequence[Any], second: Sequence[Any]) -> int:
    """How many entries they have before they part. Whole slices are compared, as that is far faster than a loop."""
    shortest = min(len(first), len(second))
    if first[:shortest] == second[:shortest]:
        return shortest
    return bisect_left(range(shortest), True, key=lambda last: first[: last + 1] != second[: last + 1])


def names_from(ruleset: Ruleset, log: Log, start: int) -> tuple[str, ...]:
    """Of the log's moves and chance events after the first `start`."""
    stepper = stepper_after(ruleset, log[:start])
    names = []
    for code in log[start:]:
        names.append(stepper.name_of(code))
        stepper.follow(code)
    return tuple(names)


def check_count(variations: Sequence[Any]) -> None:
    if len(variations) > MOST_VARIATIONS:
        raise InputError(f"a record has at most {MOST_VARIATIONS} variations, not {len(variations):,}; delete some")


def read_variations(ruleset: Ruleset, game: Line, entries: Any) -> tuple[Line, ...]:
    if not isinstance(entries, list):
        raise InputError(f"variations must be a list, not {show(entries)}")
    check_count(entries)
    variations = []
    for number, entry in enumerate(entries, 1):
        with located(f"variation {number}"):
            if not isinstance(entry, dict) or not isinstance(entry.get("then"), list):
                raise InputError(f'it must look like {{"after": 2, "then": ["roll"]}}, not {show(entry)}')
            known_keys("key", entry, ("after", "then"))
            start = whole_number("after", entry.get("after"), 0, len(game.log))
            stepper = stepper_after(ruleset, game.log[:start])
            own = list(map(_with_author, entry["then"]))
            log = game.log[:start] + tuple(_follow(stepper, name) for name, _ in own)
            variations.append(Line(log, game.authors[:start] + tuple(author for _, author in own)))
    return tuple(variations)


def migrate_lines(ruleset: Ruleset, game: Line, lines: list[JsonLine]) -> tuple[Line, ...]:
    """Formats 1 and 2 have variations as the note `lines`, each so many entries `back` from the game's end."""
    check_count(lines)
    try:
        starts = [len(game.log) - whole_number("back", line.get("back"), 0, len(game.log)) for line in lines]
        entries = [{"after": start, "then": line.get("then")} for start, line in zip(starts, lines, strict=True)]
        return read_variations(ruleset, game, entries)
    except InputError as error:
        raise InputError(f"lines: {error}; {SHIFTED}") from None


def _with_author(typed: Any) -> tuple[Any, str | None]:
    if not isinstance(typed, dict):
        return typed, None
    known_keys("key in a variation's move", typed, ("move", "by"))
    return typed.get("move"), author_named(typed["by"]) if "by" in typed else None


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
