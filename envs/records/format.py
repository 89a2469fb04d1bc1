"""Game records: a played game, and variations that hang on it. docs/formats.md has the format."""

import copy
import gzip
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from zoogym.envs.core.header import CHANCE, ENDINGS
from zoogym.envs.records.authors import UNKNOWN, Authors, has_doubts, refusing_seats, seat_authors, seats_in_doubt
from zoogym.envs.records.first_line import (
    AUTHORS_FORMAT,
    HUMAN,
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
from zoogym.envs.records.transcript import Transcript
from zoogym.envs.records.variations import Line, Log, check_count, migrate_lines, read_variations, shared_start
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
    authors: tuple[Authors, ...]  # [line]: the played game's, and then each variation's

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


def record_lines(
    history: History,
    variations: Sequence[Line],
    is_table: bool,
    legal: bool = False,
    transcripts: Mapping[int, Transcript] | None = None,
) -> list[JsonLine]:
    """`transcripts` has one for each line of play. Kept from call to call, they spare naming a move twice."""
    check_count(variations)
    if transcripts is None:
        transcripts = defaultdict(lambda: Transcript(legal))
    ruleset = history.ruleset
    recorded = history.recordable()
    left_out = len(history.log) - len(recorded.log)
    log = history.log if isinstance(history.log, tuple) else tuple(history.log.tolist())
    seats = seat_authors(history.notes, ruleset.players)
    game = transcripts[0]
    game.follow(ruleset, log, left_out, history.by, seats)
    names_authors = game.first_author_line is not None or has_doubts(history.notes)
    entries = []
    for number, variation in enumerate(variations, 1):
        start = shared_start(log, variation.log)
        if start < left_out:
            raise InputError("this game's record starts at its first whole turn, so no variation can begin before that")
        own = transcripts[number]
        own.follow(ruleset, variation.log, start, variation.authors, seats)
        entries.append({"after": start - left_out, "then": own.as_variation()})
        parts_at_agent = any(_is_agents(line.get("seat", CHANCE), seats) for line in own.lines[:1])
        names_authors |= own.first_author_line is not None or parts_at_agent
    first = write_first_line(recorded.ruleset, copy.deepcopy(history.notes), entries, is_table, names_authors)
    return [first, *game.lines, *game.ending]


def _is_agents(seat: int, seats: Sequence[str]) -> bool:
    return seat >= 0 and seats[seat] not in (HUMAN, UNKNOWN)


def first_line_text(first: JsonLine) -> str:
    """Only what can be read again is written."""
    with located("the record's first line"):
        # The variations are plain already, and may pass the limit of the notes.
        has_variations = first["format"] >= STUDY_FORMAT and "variations" in first
        variations = {"variations": first["variations"]} if has_variations else {}
        plain = json.loads(json_text(first | dict.fromkeys(variations), indent=None))
        check_names(plain.get("agents"), plain["options"]["players"])
    text = line_text(plain | variations)
    if len(text) > MAX_LINE_BYTES:
        raise InputError(f"the variations would pass the limit of {MAX_LINE_BYTES // MEGABYTE} MB; delete some")
    return text


def line_text(line: JsonLine) -> str:
    return json.dumps(line) + "\n"


def record_text(lines: Sequence[JsonLine]) -> str:
    return within_limit("".join([first_line_text(lines[0]), *map(line_text, lines[1:])]))


def within_limit(text: str) -> str:
    if len(text) > MAX_RECORD_BYTES:
        raise InputError(
            f"the record would pass the limit of {MAX_RECORD_BYTES // MEGABYTE} MB; leave out the legal moves"
        )
    return text


def stored_bytes(path: PathLike, text: str) -> bytes:
    return gzip.compress(text.encode(), mtime=0) if str(path).endswith(".gz") else text.encode()


def write_record(path: PathLike, text: str) -> None:
    write_atomically(path, stored_bytes(path, text))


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
        played = Line(tuple(game.log), tuple(game.authors))
        variations = read_variations(first.ruleset, played, first.variations)
        variations += migrate_lines(first.ruleset, played, first.old_lines)
        check_count(variations)
    is_table = first.is_table
    if is_table is None:  # formats 1 and 2 do not say, but only at a real table does a people's game wait for chance
        is_table = bool(game.stepper.state.seat == CHANCE and people_in(first.notes))
    authors = tuple(line.authors for line in (played, *variations))
    if first.version < AUTHORS_FORMAT and (variations or has_doubts(first.notes)):
        authors = tuple(_with_doubts(first, line, (played, *variations)) for line in (played, *variations))
    return Record(game.stepper, game.log, first.notes, tuple(line.log for line in variations), is_table, authors)


def _with_doubts(first: FirstLine, line: Line, lines: Sequence[Line]) -> Authors:
    """The earlier formats do not say when a seat changed hands, nor who moved in place of its holder."""
    trace = History(first.ruleset, line.log, first.notes).trace
    usual = seat_authors(first.notes, first.ruleset.players)
    doubted = seats_in_doubt(first.notes)
    others = lines[1:] if line is lines[0] else lines[:1]
    starts = ((shared_start(line.log, other.log), len(other.log)) for other in others)
    partings = {start for start, length in starts if start < length}
    states = trace.states[~trace.forced]
    refusing = refusing_seats(first.notes)
    authors = list(line.authors)
    for entry, (seat, turn) in enumerate(zip(states.seat[:-1].tolist(), states.turn[:-1].tolist(), strict=True)):
        may_be_a_persons = entry in partings and _is_agents(seat, usual)
        may_be_the_boards = seat in refusing and seat != turn
        if authors[entry] is None and (seat in doubted or may_be_a_persons or may_be_the_boards):
            authors[entry] = UNKNOWN
    return tuple(authors)


def _played_game(first: FirstLine, lines: Iterator[tuple[int, str]]) -> Reading:
    """Programs write no forced move, so a record that is just as they write one is never ambiguous."""
    if first.lists_all_options:
        lines, first_try = itertools.tee(lines)
        with suppress(InputError):
            return only_reading(first.ruleset, _parsed(first_try), is_strict=True)
    return only_reading(first.ruleset, _parsed(lines), is_strict=False)
