"""A person's game in the terminal: showing it, asking for moves, and the commands at the prompt."""

import itertools
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import click

from zoogym.agents.loading import as_search
from zoogym.envs.core.agent import Agent, AgentError, name_of
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.errors import InputError, nearest, printable, show
from zoogym.envs.game import Game, game_at, history_of
from zoogym.envs.kernel.interrupts import stoppable, uninterrupted
from zoogym.envs.records.events import narrate
from zoogym.envs.storage.paths import PathLike, as_path, is_same_file

YOU = "you"  # the person's name in the record
HINTS_SHOWN, RECAP = 5, 10
HELP = """\
type a move, its number, or the start of just one move; or
  hint         the best moves, with their win chances
  undo         take back your last move; the luck after it is drawn anew
  save [FILE]  write the record, and keep it up to date from now on
  board        show the position and the moves again
  quit         save and leave"""


def _in_columns(moves: list[str]) -> str:
    cells = [f"{number:>3} {move}" for number, move in enumerate(moves, 1)]
    width = max(map(len, cells)) + 2
    rows = -(-len(cells) // max(shutil.get_terminal_size().columns // width, 1))
    return "\n".join("".join(cell.ljust(width) for cell in cells[row::rows]).rstrip() for row in range(rows))


class TerminalGame:
    def __init__(
        self,
        game: Game,
        seat: int,
        rivals: Mapping[int, Agent],
        hint: str,
        seed: int | None,
        path: str | None,
        window: bool,
    ) -> None:
        self.game, self.seat, self.rivals, self.path, self.window = game, seat, rivals, path, window
        self.adviser = as_search(hint, game.name, seed=seed or 0)
        self._seeds = (None if seed is None else key_of(seed, index, 0) % 2**32 for index in itertools.count())
        self._told = max(len(narrate(history_of(game).trace)) - RECAP, 0)
        self._spare: Path | None = None  # where a game that was given no file is kept, once the person has moved
        if window:
            from zoogym.envs.pictures.window import can_show

            if not can_show():
                raise InputError("--window needs a screen, and Tk or Qt for matplotlib")

    def run(self) -> None:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  # gives input() line editing and history
        click.echo(f"you are player {self.seat}\n{HELP}\n")
        with stoppable():
            try:
                while self._take_turn():
                    pass
            finally:  # also after a signal, or an agent's error
                with uninterrupted():
                    self._leave()

    def _leave(self) -> None:
        if self.path is None and self.game.over:
            self._drop_spare()
        elif self.path is not None or self._spare is not None:
            with suppress(OSError):  # the terminal may be gone
                self._announce(self._keep())

    def _take_turn(self) -> bool:
        """Up to the person's next move. False when the person leaves."""
        while self.game.seat not in (None, self.seat):
            self._let_rival_move()
        with uninterrupted():
            self._keep()
        self._tell()
        self._show("")
        commands: dict[str, Callable[[str], None]] = {
            "hint": self._hint,
            "undo": self._undo,
            "save": self._save,
            "board": self._show,
            "help": self._help,
        }
        position = self.game
        while self.game is position:
            try:
                typed = input("undo, save or quit> " if self.game.over else f"player {self.seat}> ").strip()
            except EOFError:
                click.echo()
                return False
            word, _, rest = typed.partition(" ")
            if word.lower() in ("quit", "exit"):
                return False
            try:
                if word.lower() not in commands:
                    with uninterrupted():
                        self.game.play(self._move(typed))
                        self._keep(has_moved=True)
                    return True
                commands[word.lower()](rest.strip())
            except InputError as error:
                click.echo(printable(str(error)))
        return True

    def _let_rival_move(self) -> None:
        rival = self.rivals[self.game.seat or 0]
        try:  # The rival gets a copy with another future, so it cannot look ahead.
            move = rival.choose(self.game.clone(next(self._seeds)))
            with uninterrupted():
                self.game.play(move)
        except Exception as error:
            raise AgentError(f"agent {show(name_of(rival), 200)} failed: {show(error, 200)}") from error

    def _move(self, typed: str) -> str:
        moves, name = self.game.legal_moves(), self.game.ruleset.spec.spelling(typed)
        if self.game.over or not name:
            raise InputError("the game is over: undo, save or quit" if self.game.over else "type a move, or help")
        numbered = {str(number): move for number, move in enumerate(moves, 1)}
        if name in moves or name in numbered:
            return numbered.get(name, name)
        # A number that is cut short is more likely a slip than an abbreviation.
        begun = [move for move in moves if move.startswith(name) and not name[-1].isdigit()]
        if len(begun) == 1:
            return begun[0]
        if name.isdigit():
            raise InputError(f"there is no move {show(typed)}; the numbers go from 1 to {len(moves)}")
        raise InputError(f"{show(typed)} is not a legal move; nearest: {nearest(name, begun or moves, 4)}")

    def _tell(self) -> None:
        events = narrate(history_of(self.game).trace)
        for event in events[self._told :]:
            click.echo(f"  {event.text}")
        self._told = len(events)

    def _show(self, _: str) -> None:
        click.echo(f"\n{self.game}")
        if self.game.over:
            lost = f"you take place {self.game.places()[self.seat]}" if self.game.ruleset.by_place else "you lose"
            click.echo("you win!" if self.seat in self.game.winners else lost if self.game.winners else "a draw")
        else:
            click.echo(_in_columns(self.game.legal_moves()))
        if self.window:
            from zoogym.envs.pictures.window import show as show_picture

            show_picture(self.game.picture(), 0.05)

    def _help(self, _: str) -> None:
        click.echo(HELP)

    def _hint(self, _: str) -> None:
        if self.game.over:
            raise InputError("the game is over, so there is nothing to hint at")
        moves, best = self.game.legal_moves(), self.adviser.analyse(self.game.clone(next(self._seeds)))[:HINTS_SHOWN]
        width = max(len(estimate.move) for estimate in best)
        for move, chance, low, high, rollouts in best:
            odds = f"wins {chance:4.0%} (95% interval {low:.0%} to {high:.0%}, {rollouts:,} rollouts)"
            click.echo(f"{moves.index(move) + 1:>3} {move:{width}}  {odds}")

    def _undo(self, _: str) -> None:
        history = history_of(self.game)
        decisions = history.trace.decisions
        yours = decisions[history.trace.states.seat[decisions] == self.seat]
        if not len(yours):
            raise InputError("you have made no move to undo")
        self.game = game_at(history, yours[-1], next(self._seeds))
        self._told = len(narrate(history_of(self.game).trace))
        click.echo(f"took back: {self.game.move_of(history.trace.codes[yours[-1]])}")

    def _keep(self, has_moved: bool = False) -> PathLike | None:
        """Writes the record in the first place that takes it, so that even a kill loses nothing. Gives that place."""
        if self.path is not None:
            try:
                self.game.save(self.path)
            except InputError as error:
                with suppress(OSError):
                    click.echo(printable(str(error)))
            else:
                self._drop_spare()
                return self.path
        elif self._spare is None and not has_moved:
            return None
        for place in itertools.chain(filter(None, [self._spare]), map(self._free_name, ("", tempfile.gettempdir()))):
            with suppress(InputError):
                self.game.save(place)
                self._spare = place
                return place
        return None

    def _free_name(self, folder: str) -> Path:
        names = (Path(folder, f"{self.game.name}-{number}.jsonl") for number in itertools.count(1))
        return next(name for name in names if not os.path.lexists(name))

    def _drop_spare(self) -> None:
        if self._spare is not None:
            self._spare.unlink(missing_ok=True)
        self._spare = None

    def _save(self, typed: str) -> None:
        path = typed.strip("'\"") or self.path or str(self._spare or self._free_name(""))
        is_spare = self._spare is not None and is_same_file(path, self._spare)
        if os.path.lexists(as_path(path)) and not is_spare and not (self.path and is_same_file(path, self.path)):
            raise InputError(f"{show(path)} exists; save under another name")
        with uninterrupted():
            self.game.save(path)
            self.path, self._spare = path, None if is_spare else self._spare
            self._drop_spare()
        self._announce(path)

    def _announce(self, path: PathLike | None) -> None:
        if path is None:
            raise InputError("the game could not be saved anywhere")
        click.echo(f"saved as {printable(str(path))}" + "; play on with --resume" * (not self.game.over))
