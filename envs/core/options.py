"""Options as people give them: typed values, and tables whose entries may come by themselves, as "prices.tiger"."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, get_origin

from zoogym.runtime.errors import InputError, known_keys, located, show
from zoogym.runtime.files.reading import parse_json_object, parse_toml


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
QUOTED = re.compile(r"""r?(?:"([^"]*)"|'([^']*)')""")
TOKEN = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)


def listed_items(text: str) -> Iterator[str]:
    """Between the commas that are in no brackets and no quotes."""
    depth = 0
    start = 0
    for token in TOKEN.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "," and depth == 0:
            yield text[start : token.start()]
            start = token.end()
    if text[start:].strip():
        yield text[start:] if depth == 0 else ""


def parse_value(text: str, kind: Any = None) -> Any:
    """What a person typed for a setting of that type. Text that is no other value stays as it is.

    With a type it is TOML or a JSON object, where a name needs no quotes and a list no brackets. With none, as for
    an agent's setting, it is a Python literal, whose quotes hold what is typed between them, backslashes too.
    """
    if kind is str and not text.startswith(("'", '"')):
        return text
    if text in ("true", "false") or (kind and text.lower() in WORDS and get_origin(kind) is not list):
        return WORDS[text.lower()]
    if get_origin(kind) is list and not text.startswith("["):
        text = f"[{text}]"
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        if kind is None:
            return ast.literal_eval(QUOTED.sub(lambda quoted: repr(quoted[1] or quoted[2] or ""), text))
        with suppress(ValueError):
            return int(THOUSANDS.sub("", text))
        return parse_toml(f"value = {text}")["value"]
    if kind == list[str]:
        return [name.strip() for name in listed_items(text[1:-1])]
    return parse_json_object(text) if kind and text.startswith("{") else text


def typed_value(name: str, text: str) -> Any:
    """A game's option. Its words are in any case, and `board` may be a path."""
    with located(f"the option {name}"):
        value = parse_value(text, object)
    if name == "board" and not isinstance(value, dict | None):
        return text
    return value.lower() if isinstance(value, str) else value
