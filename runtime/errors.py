"""The error for a user's mistake, and the checks that many entry points share."""

import difflib
import numbers
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np


class InputError(ValueError):
    """The `ValueError` that zoogym raises for bad input. Its message is one line, and names the cause.

    Example:
        >>> from zoogym.envs import InputError, new_game
        >>> try:
        ...     new_game("zoo", players=9)
        ... except InputError as error:
        ...     print(error)
        players must be a whole number from 2 to 6, not 9
    """

    def __init__(self, message: str, key: Any = None) -> None:
        super().__init__(message)
        self.key = key  # the name of the setting at fault, by which a file's reader finds its line


def show(value: Any, width: int = 60) -> str:
    """A user's value for a message: quoted, on one line and not too long."""
    text = " ".join(repr(value).split("\n"))
    return text if len(text) <= width else text[: width - 3] + "..."


def printable(text: str) -> str:
    """A user's text for a terminal or a page, with control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {show(value)}", name)
    return int(value)


def real_number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {show(value)}", name)
    return float(value)


def list_of(name: str, value: Any, kind: type, what: str, least: int, most: int = 64) -> list[Any]:
    is_list = isinstance(value, list | tuple)
    if not is_list or not least <= len(value) <= most or any(type(item) is not kind for item in value):
        raise InputError(f"{name} must be a list of {least} to {most} {what}, not {show(value)}", name)
    return list(value)


def one_of(name: str, value: Any, allowed: Sequence[Any]) -> Any:
    """`value` if it is allowed. 1 does not pass for True."""
    plain = value.item() if isinstance(value, np.generic) else value
    for choice in allowed:
        if isinstance(plain, type(choice)) and plain == choice:
            return choice
    raise InputError(f"{name} must be one of {', '.join(map(str, allowed))}, not {show(value)}", name)


def known_keys(kind: str, given: Iterable[Any], allowed: Iterable[str]) -> None:
    names = list(allowed)
    for key in given:
        if key not in names:
            raise InputError(f"unknown {kind} {show(key)}; allowed: {', '.join(names) or 'none'}", key)


def nearest(text: str, choices: Sequence[str], count: int = 6) -> str:
    """The choices most like `text`, for a message."""
    best = difflib.get_close_matches(text[:200], choices, n=count, cutoff=0)
    return ", ".join(best) + (f" and {len(choices) - count} more" if len(choices) > count else "")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}", error.key) from None
