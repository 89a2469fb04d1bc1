"""Reading the files that people type."""

import gzip
import io
import json
import re
import tomllib
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.paths import PathLike, as_path

MEGABYTE = 1 << 20
MAX_DEPTH, MAX_JSON, MAX_TOML_LINE_DOTS = 32, 4 * MEGABYTE, 1000
Content = TypeVar("Content")


def read_bytes(path: PathLike, limit: int) -> bytes:
    """A file's content, unpacked if it is gzipped. More than `limit` bytes are refused."""
    try:
        with as_path(path).open("rb") as file:
            data = file.read(limit + 1)
        if data[:2] == b"\x1f\x8b" and len(data) <= limit:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: damaged gzip file ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit // MEGABYTE} MB")
    return data


def read_text(path: PathLike, limit: int) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark, with any system's line ends."""
    data = read_bytes(path, limit)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 or UTF-16 text; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        items = (item for group in level for item in (group.values() if isinstance(group, dict) else group))
        level = [item for item in items if isinstance(item, dict | list)]
    if level:
        raise InputError(f"nested too deeply: the limit is {MAX_DEPTH} levels")


def parse_json_object(text: str, limit: int = MAX_JSON) -> dict[str, Any]:
    if len(text) > limit:
        raise InputError(f"longer than the limit of {limit // MEGABYTE} MB")
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise InputError(f"not valid JSON: {error.msg} at {line}column {error.colno}") from None
    except (RecursionError, ValueError):
        raise InputError("not valid JSON: nested too deeply, or a number is too long") from None
    if not isinstance(value, dict):
        raise InputError(f"expected a JSON object in braces, not {show(value)}")
    if text.count("[") + text.count("{") > MAX_DEPTH:
        _check_depth(value)
    return value


def read_json(path: PathLike) -> dict[str, Any]:
    text = read_text(path, MAX_JSON)
    with located(path):
        return parse_json_object(text)


def parse_toml(text: str) -> dict[str, Any]:
    if any(line.count(".") > MAX_TOML_LINE_DOTS for line in text.split("\n")):  # tomllib is quadratic in a key's dots
        raise InputError(f"nested too deeply: the limit is {MAX_DEPTH} levels")
    try:
        values = tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))
    except RecursionError:
        raise InputError(f"nested too deeply: the limit is {MAX_DEPTH} levels") from None
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}") from None
    _check_depth(values)
    return values


def read_toml(path: PathLike, check: Callable[[dict[str, Any]], Content]) -> Content:
    """`check` of the file's content. Its errors get the file's name, and the line that first names their key."""
    text = read_text(path, MEGABYTE)
    try:
        return check(parse_toml(text))
    except InputError as error:
        word = rf"(?<![\w-]){re.escape(str(error.key))}(?![\w-])"
        lines = [line.partition("#")[0] for line in text.split("\n")] if error.key is not None else []
        # Where the key is set, or else where it is mentioned.
        numbers = [
            n for form in (rf"{word}\W*=", word) for n, line in enumerate(lines, 1) if re.search(form, line, re.I)
        ]
        raise InputError(f"{path}{f', line {numbers[0]}' if numbers else ''}: {error}") from None
