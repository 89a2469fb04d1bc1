"""Positions in words, to read out and to start from. docs/formats.md has the format."""

import copy
import os
from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.options import overlaid, plain_word
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.core.typed import table_of
from zoogym.envs.views import position_view
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, show, whole_number
from zoogym.runtime.files.paths import as_path
from zoogym.runtime.files.reading import read_json, read_toml

FORMAT = 1
Position = dict[str, Any]


def describe(ruleset: Ruleset, row: Array) -> Position:
    """What is on the table, without the game and its options."""
    state = ruleset.fields(row)
    return {"round": int(state.round_number), "turn": int(state.turn), **position_view(ruleset.spec).describe(state)}


def whole_position(ruleset: Ruleset, row: Array) -> Position:
    """With the options that are not at their defaults, so that it needs nothing else."""
    usual = ruleset.spec.check_options({})
    options = {name: value for name, value in ruleset.options.items() if value != usual[name]}
    return copy.deepcopy({"format": FORMAT, "game": ruleset.spec.name, "options": options, **describe(ruleset, row)})


def set_up(spec: GameSpec, options: Mapping[str, Any], source: Any) -> Ruleset:
    """The ruleset that starts from a position or its file. `options` go on top of the position's own."""
    if isinstance(source, Mapping):
        with located("position"):
            return _set_up(spec, options, source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a position is a dict, or the path of a TOML or JSON file, not {show(source)}")
    if ".json" not in as_path(source).name.lower():
        return read_toml(source, lambda given: _set_up(spec, options, _filled(given)))
    given = read_json(source)
    with located(source):
        return _set_up(spec, options, given)


def _filled(given: Position) -> Position:
    if not given:  # as a failed export leaves it
        raise InputError("the file is empty, so it holds no position")
    return given


def _own_options(given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputError(f"options must be a table, not {show(given)}", "options")
    options = table_of("options", given, [*map(plain_word, given)])  # the game knows its own
    if isinstance(options.get("board"), str):  # a position must not make its reader open other files
        raise InputError("a position's board must be the board's whole content, not a path", "board")
    return {name: plain_word(value) for name, value in options.items()}


def _set_up(spec: GameSpec, options: Mapping[str, Any], given: Mapping[str, Any]) -> Ruleset:
    view = position_view(spec)
    named = next((value for key, value in given.items() if plain_word(key) == "game"), spec.name)
    if not isinstance(named, str) or plain_word(named) != spec.name:
        raise InputError(f"it is a position of {show(named)}, not of {spec.name}", "game")
    position = table_of("a position", given, ["format", "game", "options", "round", "turn", *view.PARTS])
    version = position.get("format", FORMAT)
    if type(version) is not int or version != FORMAT:
        raise InputError(f"it has format {show(version)}, but this zoogym reads format {FORMAT}", "format")
    chosen = overlaid(_own_options(position.get("options", {})), options)
    seats = position.get(view.BY_SEAT)
    listed = len(seats) if isinstance(seats, list | tuple) else None
    ruleset = Ruleset(spec, {"players": listed, **chosen} if listed else chosen)
    if seats is not None and listed != ruleset.players:
        found = show(seats) if listed is None else f"{listed} entries"
        raise InputError(f"{view.BY_SEAT} must list each of the {ruleset.players} seats, not {found}", view.BY_SEAT)
    row = ruleset.opening.copy()
    state = ruleset.fields(row)
    # Where a game begins with a round 0, that is still to be played unless the position places the seats.
    first = int(state.round_number)
    state.round_number = whole_number("round", position.get("round", 1 if seats else first), first, state.max_rounds)
    state.turn = whole_number("turn", position.get("turn", 0), 0, ruleset.players - 1)
    view.set_up(state, ruleset.options, position)
    return ruleset.starting_at(row)
