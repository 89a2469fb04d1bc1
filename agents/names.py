"""Agents' names, with their settings in brackets."""

import ast
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from zoogym.envs.errors import InputError, show
from zoogym.envs.storage.paths import as_path

WITH_SETTINGS = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)
QUOTED = re.compile(r"""r?(?:"([^"]*)"|'([^']*)')""")
TOKEN = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)
Settings = dict[str, Any]


def exists(name: str) -> bool:
    """As a file, a run's folder, a policy's stem or what SB3's `save` was given."""
    return any(os.path.exists(f"{as_path(name)}{suffix}") for suffix in ("", ".json", ".zip"))


def listed_items(text: str) -> Iterator[str]:
    """Between the commas that are in no brackets and no quotes."""
    depth, start = 0, 0
    for token in TOKEN.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "," and depth == 0:
            yield text[start : token.start()]
            start = token.end()
    if text[start:].strip():
        yield text[start:] if depth == 0 else ""


def _value(text: str) -> Any:
    """A literal, or else the text itself. Quotes hold what is typed between them, backslashes too."""
    try:
        return ast.literal_eval(QUOTED.sub(lambda quoted: repr(quoted[1] or quoted[2] or ""), text))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return {"true": True, "false": False}.get(text, text)


def split_name(name: str) -> tuple[str, Settings]:
    """`search(rollouts=200)` as "search" and its settings."""
    parts, settings = WITH_SETTINGS.fullmatch(name.strip()), Settings()
    if not parts or exists(name):
        return name.strip(), {}
    for item in listed_items(parts[2]):
        key, _, text = (part.strip() for part in item.partition("="))
        if not key.isidentifier() or not text:
            raise InputError(
                f"write an agent's settings as name(setting=value, ...), with paths in quotes: {show(name)}"
            )
        if key in settings:
            raise InputError(f"the setting {key} is given twice in {show(name)}")
        settings[key] = _value(text)
    return parts[1].strip(), settings


def join_name(base: str, settings: Mapping[str, Any]) -> str:
    """What `split_name` takes apart."""

    def typed(value: Any) -> str:
        if not isinstance(value, str | os.PathLike):
            return repr(value)
        return f'"{os.fspath(value)}"' if "'" in os.fspath(value) else f"'{os.fspath(value)}'"

    return f"{base}({', '.join(f'{key}={typed(value)}' for key, value in settings.items())})"
