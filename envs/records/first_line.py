"""A record's first line: the game that it is of, how that was played, and the user's own notes."""

import difflib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from zoogym.envs.core.options import plain_word
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.records.setups import describe, set_up
from zoogym.runtime.errors import InputError, one_of, show

PLAIN_FORMAT = 1
SET_UP_FORMAT = 2  # it starts from a position
STUDY_FORMAT = 3  # it has variations, or is a real table's
AUTHORS_FORMAT = 4  # it says who made each move
OWN_KEYS = ("format", "game", "options", "position", "real_table")
NEWER_OPTIONS = {"play_on", "prices", "grants", "tiles"}  # the first release's records list all but these
HUMAN = "human"  # a person's seat among the `agents`
YOU = "you"  # likewise, where a list of rivals left it out
JsonLine = dict[str, Any]


@dataclass
class FirstLine:
    version: int
    ruleset: Ruleset
    notes: dict[str, Any]
    variations: Any  # still to be checked
    old_lines: list[JsonLine]  # the variations of formats 1 and 2
    is_table: bool | None  # None where the record does not say
    lists_all_options: bool  # as programs do, and people who type do not


def people_in(notes: Mapping[str, Any]) -> list[int]:
    """The seats that the record gives to people."""
    names = notes.get("agents")
    listed = names if isinstance(names, list | tuple) else ()
    return [seat for seat, name in enumerate(listed) if plain_word(name) in (HUMAN, YOU)]


def check_names(names: Any, players: int) -> None:
    is_right = isinstance(names, list) and len(names) == players and all(isinstance(name, str) for name in names)
    if names is not None and not is_right:
        raise InputError(f"agents must be a list of {players} names, not {show(names)}")


def write_first_line(
    ruleset: Ruleset, notes: Mapping[str, Any], variations: list[JsonLine], is_table: bool, names_authors: bool
) -> JsonLine:
    """In the lowest format that holds all this."""
    version = STUDY_FORMAT if variations or is_table else SET_UP_FORMAT if ruleset.is_set_up else PLAIN_FORMAT
    if names_authors:
        version = AUTHORS_FORMAT
    options = json.loads(json.dumps(ruleset.options))  # the caller's own copy
    line: JsonLine = {"format": version, "game": ruleset.spec.name, "options": options}
    if ruleset.is_set_up:
        line["position"] = describe(ruleset, ruleset.opening)
    if is_table:
        line["real_table"] = True
    if version >= STUDY_FORMAT:  # the earlier ones leave this name free
        notes = {"variations_note" if plain_word(key) == "variations" else key: value for key, value in notes.items()}
    for key, value in notes.items():
        if key in line or (key != "agents" and _meaning(key, value, version, {**line, **notes})):
            raise InputError(f"a game's notes cannot hold {key!r}, which the record itself sets")
        _check_not_misspelt(key, value, line)
    return {**line, **notes, **({"variations": variations} if variations else {})}


def read_first_line(line: JsonLine) -> FirstLine:
    version = line.get("format", next((value for key, value in line.items() if plain_word(key) == "format"), None))
    if type(version) is not int:
        raise InputError('a record starts with a line like {"format": 1, "game": "zoo", "options": {}}')
    if not PLAIN_FORMAT <= version <= AUTHORS_FORMAT:
        raise InputError(f"the record has format {show(version)}, but this zoogym reads formats up to {AUTHORS_FORMAT}")
    own: JsonLine = {}
    notes: dict[str, Any] = {}
    for key, value in line.items():
        meaning = _meaning(key, value, version, line)
        if meaning in own:
            raise InputError(f"it gives {meaning} twice; keep one")
        if meaning is not None:
            own[meaning] = value
        if meaning in (None, "agents"):
            notes[meaning or key] = value
    spec = spec_of(plain_word(own.get("game")))
    options = _options_of(own.get("options", {}))
    ruleset = _ruleset_of(spec, options, own.get("position"), version)
    check_names(notes.get("agents"), ruleset.players)
    for key, value in notes.items():
        _check_not_misspelt(key, value, own)
        _check_no_stray_option(key, value, ruleset, options)
    is_table = own.get("real_table", False if version >= STUDY_FORMAT else None)
    return FirstLine(
        version,
        ruleset,
        notes,
        variations=own.get("variations", []),
        old_lines=own.get("lines", []),
        is_table=None if is_table is None else one_of("real_table", is_table, [True, False]),
        lists_all_options=ruleset.options.keys() - NEWER_OPTIONS <= options.keys(),
    )


def _meaning(key: Any, value: Any, version: int, line: JsonLine) -> str | None:
    """Which of the format's keys this is, in whatever letter case. None for a note."""
    word = plain_word(key)
    if word in ("format", "game", "agents") and key != word and word in line:
        return None
    if word == "position" and version != SET_UP_FORMAT and not isinstance(value, dict):
        return "position" if str(value).lower().endswith((".toml", ".json")) else None  # a file's name is refused
    if word in (*OWN_KEYS, "agents") or (word == "variations" and version >= STUDY_FORMAT):
        return str(word)
    # Format 1 leaves these names free, so there they count only where they hold variations.
    if word in ("variations", "lines") and isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return str(word) if any(item.keys() & {"after", "back", "then"} for item in value) else None
    return None


def _options_of(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise InputError(f"options must be an object, not {show(given)}")
    options = {plain_word(name): plain_word(value) for name, value in given.items()}
    if len(options) < len(given):
        raise InputError(f"options names one twice: {show(list(given))}")
    if isinstance(options.get("board"), str):  # a record must not make its reader open other files
        raise InputError("board must be null or the board's whole content, not a path")
    return options


def _ruleset_of(spec: GameSpec, options: dict[str, Any], position: Any, version: int) -> Ruleset:
    if isinstance(position, dict):
        return set_up(spec, options, position)
    if position is not None or version == SET_UP_FORMAT:
        raise InputError(f"a record of format {SET_UP_FORMAT} has the position that it starts from, as an object")
    return Ruleset(spec, options)


def _check_not_misspelt(key: Any, value: Any, own: JsonLine) -> None:
    """As a note it would leave another game than was meant."""
    missing = [name for name in ("options", "position") if name not in own]
    if isinstance(value, dict) and (meant := difflib.get_close_matches(str(key).lower()[:50], missing, 1, 0.8)):
        raise InputError(f"the note {show(key)} looks like {meant[0]!r}; spell it so, or give it another name")


def _check_no_stray_option(key: str, value: Any, ruleset: Ruleset, given: dict[str, Any]) -> None:
    name = plain_word(key)
    if name not in ruleset.options or name in given or name == "board":
        return
    meant = ruleset.options
    with suppress(InputError):  # no value of that option, so a note after all
        meant = ruleset.spec.check_options(ruleset.options | {name: plain_word(value)})
    if meant != ruleset.options:
        raise InputError(f'{show(key)} is an option of the game, so it belongs inside "options"')
