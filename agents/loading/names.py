"""Agents' names, with their settings in brackets."""

import os
import re
from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.options import listed_items, parse_value
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.paths import as_path

WITH_SETTINGS = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)
LEVEL = re.compile(r"level\s*\(\s*([-+]?[0-9.]+)\s*\)")  # its one setting needs no name
Settings = dict[str, Any]


def exists(name: str) -> bool:
    """As a file, a run's folder, a policy's stem or what SB3's `save` was given."""
    return any(os.path.exists(f"{as_path(name)}{suffix}") for suffix in ("", ".json", ".zip"))


def split_name(name: str) -> tuple[str, Settings]:
    """`search(rollouts=200)` as "search" and its settings."""
    parts, settings = WITH_SETTINGS.fullmatch(name.strip()), Settings()
    if not parts or exists(name):
        return name.strip(), {}
    if level := LEVEL.fullmatch(name.strip()):
        return "level", {"number": parse_value(level[1])}
    for item in listed_items(parts[2]):
        key, _, text = (part.strip() for part in item.partition("="))
        if not key.isidentifier() or not text:
            raise InputError(
                f"write an agent's settings as name(setting=value, ...), with paths in quotes: {show(name)}"
            )
        if key in settings:
            raise InputError(f"the setting {key} is given twice in {show(name)}")
        settings[key] = parse_value(text)
    return parts[1].strip(), settings


def join_name(base: str, settings: Mapping[str, Any]) -> str:
    """What `split_name` takes apart."""

    def typed(value: Any) -> str:
        if not isinstance(value, str | os.PathLike):
            return repr(value)
        return f'"{os.fspath(value)}"' if "'" in os.fspath(value) else f"'{os.fspath(value)}'"

    return f"{base}({', '.join(f'{key}={typed(value)}' for key, value in settings.items())})"
