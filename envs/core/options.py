"""Options that are tables, such as ZOO's prices. One entry can be given by itself, as "prices.tiger"."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from zoogym.envs.errors import InputError, known_keys, located, show
from zoogym.envs.storage.reading import parse_json_object


def plain_word(word: Any) -> Any:
    """A name as people type it, in the engine's spelling: " Dead end" is "dead_end"."""
    return "_".join(word.lower().replace("-", " ").split()) if isinstance(word, str) else word


def with_defaults(game: str, given: Mapping[str, Any], defaults: Mapping[str, Any], *tables: str) -> dict[str, Any]:
    """Every option. An entry that is given by itself goes on top of its table."""
    entries = {name: name.split(".", 1) for name in given if isinstance(name, str) and name.split(".")[0] in tables}
    entries = {name: parts for name, parts in entries.items() if len(parts) == 2}
    options = {name: value for name, value in given.items() if name not in entries}
    known_keys(f"option of {game}", options, defaults)
    for name, (table, entry) in entries.items():
        others = _entries(table, options.get(table))
        options[table] = others | {plain_word(entry): given[name]}
    return {**defaults, **options}


def overlaid(options: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A whole table among `changes` also replaces the entries that `options` gave by themselves."""
    kept = {name: value for name, value in options.items() if "." not in name or name.split(".")[0] not in changes}
    return kept | dict(changes)


def _entries(name: str, table: Any) -> dict[Any, Any]:
    if not isinstance(table, Mapping | None):
        raise InputError(
            f"{name} must be a table of numbers by name, as {name}.NAME=NUMBER gives, not {show(table)}", name
        )
    plain = [plain_word(entry) for entry in table or ()]
    if twice := [entry for index, entry in enumerate(plain) if entry in plain[:index]]:
        raise InputError(f"{name} names {show(twice[0])} twice", name)
    return dict(zip(plain, (table or {}).values(), strict=True))


def checked_table(
    name: str, table: Any, allowed: Sequence[str], check: Callable[[str, Any], int]
) -> dict[str, int] | None:
    """The entries that were given, in the order of `allowed`; None if there are none."""
    entries = _entries(name, table)
    known_keys(f"entry of {name}", entries, allowed)
    try:
        return {entry: check(f"{name}.{entry}", entries[entry]) for entry in allowed if entry in entries} or None
    except InputError as error:
        raise InputError(str(error), error.key.split(".")[-1]) from None  # the word that a file has


WORDS = {"true": True, "false": False, "none": None, "null": None}
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(,|$))")


def typed_value(name: str, text: str) -> Any:
    """An option's value from what a person typed."""
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    try:
        if text.startswith("{"):
            with located(f"the option {name}"):
                return parse_json_object(text)
        return text if name == "board" else int(THOUSANDS.sub("", text))
    except InputError:
        raise
    except ValueError:
        return text.lower()
