"""Game records: a played game, and variations that hang on it. docs/formats.md has the format."""

import copy
import gzip
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from zoogym.envs.core.header import CHANCE, ENDINGS, NOBODY
from zoogym.envs.records.first_line import (
    STUDY_FORMAT,
    FirstLine,
    JsonLine,
    check_names,
    people_in,
    read_first_line,
    write_first_line,
)
from zoogym.envs.records.history import History
from zoogym.envs.records.readings import Reading, only_reading
from zoogym.envs.records.stepper import Stepper
from zoogym.envs.records.variations import Log, check_count, migrate_lines, read_variations, write_variations
from zoogym.runtime.errors import InputError, located
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.reading import MEGABYTE, parse_json_object, read_text
from zoogym.runtime.files.writing import json_text, write_atomically

MAX_RECORD_BYTES = 256 * MEGABYTE
MAX_LINE_BYTES = 32 * MEGABYTE  # the first has all the variations: some two million moves
FILLED_LINE = re.compile(r"\s*(?P<content>.*)")  # with the blank ones before it


@dataclass
class Record:
    """A record that has been checked against the rules."""

    stepper: Stepper  # after the played game's last line and the forced moves that follow it
    log: list[int]
    notes: dict[str, Any]  # the first line's further keys
    variations: tuple[Log, ...]
    is_table: bool  # its chance events are a real table's

    def summary(self) -> dict[str, Any]:
        state = self.stepper.state
        ruleset = self.stepper.ruleset
        return {
            "game": ruleset.spec.name,
            "options": ruleset.options,
            "agents": self.notes.get("agents"),
            "decisions": sum(code >= 0 for code in self.log),
            "rounds": int(state.round_number),
            "end": ENDINGS.get(state.ending),
            "rewards": self.stepper.rewards,
            "variations": len(self.variations),
            "real_table": self.is_table,
        }


def record_lines(history: History, variations: Sequence[Log], is_table: bool, legal: bool) -> list[JsonLine]:
    recorded = history.recordable()
    left_out = len(history.log) - len(recorded.log)
    entries = write_variations(history.ruleset, tuple(history.log.tolist()), variations, left_out)
    lines = [write_first_line(recorded.ruleset, copy.deepcopy(history.notes), entries, is_table)]
    stepper = Stepper(recorded.ruleset)
    for code in recorded.log.tolist():
        if code < 0:
            lines.append({"chance": stepper.name_of(code)})
        else:
            lines.append({"seat": int(stepper.state.seat), "move": stepper.name_of(code)})
            if legal:
                lines[-1]["legal"] = sorted(stepper.moves())
        stepper.follow(code)
    if stepper.state.seat == NOBODY:
        lines.append({"end": ENDINGS[stepper.state.ending], "rewards": stepper.rewards})
    return lines


def _has_variations(first: JsonLine) -> bool:
    return first["format"] == STUDY_FORMAT and "variations" in first


def record_text(lines: Sequence[JsonLine]) -> str:
    """Only what can be read again is written."""
    with located("the record's first line"):
        # The variations are plain already, and may pass the limit of the notes.
        variations = {"variations": lines[0]["variations"]} if _has_variations(lines[0]) else {}
        first = json.loads(json_text(lines[0] | dict.fromkeys(variations), indent=None))
        check_names(first.get("agents"), first["options"]["players"])
    texts = [json.dumps(line) + "\n" for line in (first | variations, *lines[1:])]
    if len(texts[0]) > MAX_LINE_BYTES:
        raise InputError(f"the variations would pass the limit of {MAX_LINE_BYTES // MEGABYTE} MB; delete some")
    if sum(map(len, texts)) > MAX_RECORD_BYTES:
        raise InputError(
            f"the record would pass the limit of {MAX_RECORD_BYTES // MEGABYTE} MB; leave out the legal moves"
        )
    return "".join(texts)


def write_record(path: PathLike, text: str) -> None:
    content = text.encode()
    write_atomically(path, gzip.compress(content, mtime=0) if str(path).endswith(".gz") else content)


def read_record_text(path: PathLike) -> str:
    return read_text(path, MAX_RECORD_BYTES)


def read_record(path: PathLike) -> Record:
    text = read_record_text(path)
    try:
        return _parse(text)
    except InputError as error:
        raise InputError(f"{path}, {error}", error.key) from None


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """With their numbers. A run of blank lines is passed in one step, as a small gzipped file can hold millions."""
    number = 1
    for found in FILLED_LINE.finditer(text):
        if not found["content"]:
            return
        number += text.count("\n", found.start(), found.start("content"))
        yield number, found["content"].rstrip()


def _parsed(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, JsonLine]]:
    for number, content in lines:
        with located(f"line {number}"):
            line = parse_json_object(content, MAX_LINE_BYTES)
        yield number, line


def _parse(text: str) -> Record:
    lines = _filled_lines(text)
    number, line = next(_parsed(lines), (0, {}))
    if not number:
        raise InputError("line 1: the file is empty, but a record starts with its format and game")
    with located(f"line {number}"):
        first = read_first_line(line)
    game = _played_game(first, lines)
    with located(f"line {number}"):
        log = tuple(game.log)
        variations = read_variations(first.ruleset, log, first.variations)
        variations += migrate_lines(first.ruleset, log, first.old_lines)
        check_count(variations)
    is_table = first.is_table
    if is_table is None:  # formats 1 and 2 do not say, but only at a real table does a people's game wait for chance
        is_table = bool(game.stepper.state.seat == CHANCE and people_in(first.notes))
    return Record(game.stepper, game.log, first.notes, variations, is_table)


def _played_game(first: FirstLine, lines: Iterator[tuple[int, str]]) -> Reading:
    """Programs write no forced move, so a record that is just as they write one is never ambiguous."""
    if first.lists_all_options:
        lines, first_try = itertools.tee(lines)
        with suppress(InputError):
            return only_reading(first.ruleset, _parsed(first_try), is_strict=True)
    return only_reading(first.ruleset, _parsed(lines), is_strict=False)
