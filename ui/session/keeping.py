"""Keeping a game's record on disk, so that even a kill loses nothing."""

import itertools
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from zoogym.envs.errors import InputError, show
from zoogym.envs.game import Game
from zoogym.envs.kernel.interrupts import uninterrupted
from zoogym.envs.storage.paths import PathLike, as_path, is_same_file


class Keeper:
    """A game that was given no file, or whose file cannot be written, is kept in a spare one."""

    def __init__(self, path: PathLike | None) -> None:
        self.path, self.problem = path, ""
        self.spare: Path | None = None
        self.place: PathLike | None = None  # where it was last written

    def keep(self, game: Game, needs_spare: bool) -> None:
        self.problem = ""
        if self.path is not None:
            try:
                game.save(self.path)
            except InputError as error:
                self.problem = str(error)
            else:
                self.drop_spare()
                self.place = self.path
                return
        elif self.spare is None and not needs_spare:
            return
        self.place, folders = None, ("", tempfile.gettempdir())
        for place in itertools.chain(filter(None, [self.spare]), (_free_name(game, folder) for folder in folders)):
            with suppress(InputError):
                game.save(place)
                self.spare = self.place = place
                return
        self.problem = "the game could not be saved anywhere"

    def save_as(self, game: Game, typed: str) -> None:
        """And keep it there from now on. With no name, where it is."""
        path = typed or self.path or self.spare or _free_name(game, "")
        is_spare = self.spare is not None and is_same_file(path, self.spare)
        if os.path.lexists(as_path(path)) and not is_spare and not (self.path and is_same_file(path, self.path)):
            raise InputError(f"{show(os.fspath(path))} exists; save under another name")
        with uninterrupted():
            game.save(path)
            self.path, self.place, self.spare = path, path, None if is_spare else self.spare
            self.drop_spare()

    def drop_spare(self) -> None:
        if self.spare is not None:
            self.spare.unlink(missing_ok=True)
        self.spare = None


def _free_name(game: Game, folder: str) -> Path:
    names = (Path(folder, f"{game.name}-{number}.jsonl") for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
