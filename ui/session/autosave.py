"""Keeping a game's record on disk, so that even a kill loses nothing."""

import os
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import platformdirs

from zoogym.envs.game import Game
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.paths import PathLike, as_path, free_path, is_same_file
from zoogym.runtime.files.writing import writable_folder
from zoogym.runtime.interrupts import uninterrupted
from zoogym.ui.session.record_file import RecordFile, RecordWriter


class Autosave:
    """A game that was given no file, or whose file cannot be written, is kept in a spare one, among the user's data."""

    def __init__(self, path: PathLike | None, opened: Game) -> None:
        """A file that is there already holds `opened`."""
        is_stored = path is not None and as_path(path).exists()
        self._writer = RecordWriter()
        self._own = None if path is None else RecordFile(path, self._writer.text(opened) if is_stored else "")
        self._spare: RecordFile | None = None
        self.place = self._own.name if self._own and is_stored else ""  # where the game is kept
        self.problem = ""

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in (self._own, self._spare) if file]

    def holds(self, path: PathLike) -> bool:
        return any(is_same_file(path, own) for own in self.paths)

    def write(self, game: Game) -> None:
        """What goes wrong is left in `problem`."""
        self.problem = ""
        try:
            text = self._writer.text(game)
            if not self._write_own(text):
                self._write_spare(text, game.name)
        except InputError as error:
            self.place = ""
            self.problem = f"the game is not saved: {error}"

    def _write_own(self, text: str) -> bool:
        if self._own is None:
            return False
        try:
            self._own.write(text)
        except InputError as error:
            self.problem = str(error)
            return False
        self.place = self._own.name
        self.drop_spare()
        return True

    def _write_spare(self, text: str, game: str) -> None:
        if self._spare is not None:
            try:
                if self._spare.text != text:
                    self._spare.write(text)
            except InputError:
                self._spare.release()
                self._spare = None
        self._spare = self._spare or _new_spare(text, game)
        self.place = self._spare.name
        if self.problem:
            self.problem += f"; the game is kept in {self.place}"

    def move_to(self, path: PathLike, game: Game) -> None:
        """Write it there, now and from now on."""
        if self.holds(path):
            return self.write(game)
        if os.path.lexists(as_path(path)):
            raise InputError(f"{show(os.fspath(path))} exists; save under another name")
        with uninterrupted(), ExitStack() as on_failure:
            file = RecordFile(path)
            on_failure.callback(file.release)
            file.write(self._writer.text(game))
            on_failure.pop_all()
            if self._own is not None:
                self._own.release()
            self._own = file
            self.place = file.name
            self.problem = ""
            self.drop_spare()

    def close(self) -> None:
        for file in filter(None, (self._own, self._spare)):
            file.release()

    def drop_spare(self) -> None:
        if self._spare is not None:
            with suppress(OSError):
                self._spare.path.unlink()
            self._spare.release()
        self._spare = None


def games_folder() -> Path:
    """Where games are kept that were given no file."""
    return platformdirs.user_data_path("zoogym", appauthor=False) / "games"


def _new_spare(text: str, game: str) -> RecordFile:
    try:
        return _first_written(games_folder(), text, game)
    except InputError:  # as in a container whose home folder is read-only
        return _first_written(Path(tempfile.gettempdir()), text, game)


def _first_written(folder: Path, text: str, game: str) -> RecordFile:
    path = free_path(writable_folder(folder) / f"{game}-{time.strftime('%Y-%m-%d-%H%M%S')}.jsonl")
    file = RecordFile(path)
    try:
        file.write(text)
    except InputError:
        file.release()
        raise
    return file
