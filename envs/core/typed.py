"""Checks for the parts of a position as people type it. Their errors name the entry at fault."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from zoogym.envs.core.options import plain_word
from zoogym.runtime.errors import InputError, known_keys, nearest, show


def table_of(name: str, given: Any, allowed: Iterable[str]) -> dict[str, Any]:
    """With its keys in the engine's spelling."""
    if not isinstance(given, Mapping):
        raise InputError(f"{name} must be a table, not {show(given)}", name)
    table: dict[str, Any] = {}
    for key, value in given.items():
        if plain_word(key) in table:
            raise InputError(f"{name} names {show(key)} twice", key)
        table[plain_word(key)] = value
    known_keys(f"entry of {name}", table, allowed)
    return table


def list_of(name: str, given: Any, most: int) -> list[Any]:
    if not isinstance(given, list | tuple) or len(given) > most:
        raise InputError(f"{name} must be a list of at most {most}, not {show(given)}", name)
    return list(given)


def index_of(kind: str, given: Any, names: Sequence[str]) -> int:
    if not isinstance(given, str) or plain_word(given) not in names:
        raise InputError(f"{show(given)} is no {kind}; nearest: {nearest(str(given), names)}", given)
    return names.index(plain_word(given))
