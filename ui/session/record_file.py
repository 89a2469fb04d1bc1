"""The file of a game that is being played. A move is appended to it, and any other change rewrites it atomically."""

import os
import weakref
from collections import defaultdict
from contextlib import ExitStack, suppress

from zoogym.envs.game import Game, history_of, lines_of, load_game
from zoogym.envs.records.first_line import JsonLine
from zoogym.envs.records.format import (
    first_line_text,
    line_text,
    read_record_text,
    record_lines,
    record_text,
    stored_bytes,
    within_limit,
    write_record,
)
from zoogym.envs.records.transcript import Transcript
from zoogym.envs.records.variations import shared_start
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.folders import claimed_file
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.writing import check_writable

# The system writes what lies within one page whole or not at all, so a kill cannot leave half a line there.
PAGE_BYTES = 4096


class RecordWriter:
    """The record of a game that changes. Only what is new is put into words."""

    def __init__(self) -> None:
        self._transcripts: dict[int, Transcript] = defaultdict(Transcript)
        self._lines: list[JsonLine] = []  # after the first
        self._texts: list[str] = []  # [line]

    def text(self, game: Game) -> str:
        first, *lines = record_lines(history_of(game), lines_of(game)[1:], game.is_table, False, self._transcripts)
        kept = shared_start(self._lines, lines)
        self._texts[kept:] = map(line_text, lines[kept:])
        self._lines = lines
        return within_limit(first_line_text(first) + "".join(self._texts))


def _marks_of(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class RecordFile:
    """A record's file that this process holds. It overwrites nothing but `text`, the record that it knows of."""

    def __init__(self, name: PathLike, text: str = "") -> None:
        check_writable(name)
        self.name = os.fspath(name)
        self.path = as_path(name).absolute()  # a notebook may change its working folder
        self.text = text
        self._marks: tuple[int, int, int] | None = None  # of the file as this last wrote it
        self._is_overwritten = False
        claim = ExitStack()
        claim.enter_context(claimed_file(name))
        self.release = weakref.finalize(self, claim.close)

    def write(self, text: str) -> None:
        if not (self._marks and text.startswith(self.text) and self._appends(text[len(self.text) :])):
            self._rewrite(text)
        self.text = text

    def _appends(self, text: str) -> bool:
        """False, with the file as it was, unless that can be done in one indivisible write."""
        content = stored_bytes(self.path, text)
        with suppress(OSError), open(self.path, "r+b", buffering=0) as file:
            status = os.fstat(file.fileno())
            if _marks_of(status) == self._marks and status.st_size % PAGE_BYTES + len(content) <= PAGE_BYTES:
                file.seek(status.st_size)
                if file.write(content) == len(content):
                    os.fsync(file.fileno())
                    self._marks = _marks_of(os.fstat(file.fileno()))
                    return True
                file.truncate(status.st_size)
        return False

    def _rewrite(self, text: str) -> None:
        self._marks = None
        self._is_overwritten = self._is_overwritten or self._has_another_record(text)
        if self._is_overwritten:
            raise InputError(f"{self.name} was changed by another program, so it is left as it is")
        write_record(self.path, text)
        if self.path.is_file():  # a pipe or a device is given the whole record each time
            self._marks = _marks_of(self.path.stat())

    def _has_another_record(self, text: str) -> bool:
        """Only boards take the lock: an editor, or `Game.save`, does not."""
        if not self.path.is_file():
            return False
        try:
            if read_record_text(self.path) in ("", self.text):
                return False
            return record_text(load_game(self.path, 0, "manual").record()) not in (self.text, text)
        except InputError:
            return True
