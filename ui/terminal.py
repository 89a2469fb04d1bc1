"""A person's game in the terminal: showing it, asking for moves, and the commands at the prompt."""

import shutil
import sys
from collections.abc import Callable
from contextlib import suppress

import click

from zoogym.envs.core.header import CHANCE
from zoogym.envs.errors import InputError, nearest, printable, show
from zoogym.envs.kernel.interrupts import stoppable, uninterrupted
from zoogym.envs.records.events import narrate
from zoogym.ui.session.session import Session

RECAP = 10
HELP = """\
type a move, its number, or the start of just one move; or
  hint         the best moves, with their win chances
  undo         take back your last move; the luck after it is drawn anew
  redo         put back what undo took
  refuse       turn down all offers from now on, or stop doing so
  stop         agree to stop: see the standings, save and leave
  save [FILE]  write the record, and keep it up to date from now on
  board        show the position and the moves again
  quit         save and leave"""


def _in_columns(moves: list[str]) -> str:
    cells = [f"{number:>3} {move}" for number, move in enumerate(moves, 1)]
    width = max(map(len, cells)) + 2
    rows = -(-len(cells) // max(shutil.get_terminal_size().columns // width, 1))
    return "\n".join("".join(cell.ljust(width) for cell in cells[row::rows]).rstrip() for row in range(rows))


class TerminalGame:
    def __init__(self, session: Session, window: bool) -> None:
        self.session, self.window = session, window
        self._people = [seat for seat, agent in enumerate(session.agents) if agent is None]
        self._told = max(len(narrate(session.history.trace)) - RECAP, 0)
        if window:
            from zoogym.envs.pictures.window import can_show

            if not can_show():
                raise InputError("--window needs a screen, and Tk or Qt for matplotlib")

    def run(self) -> None:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  # gives input() line editing and history
        click.echo(f"you are player{'s' * (len(self._people) > 1)} {', '.join(map(str, self._people))}\n{HELP}\n")
        with stoppable():
            try:
                while self._take_turn():
                    pass
            finally:  # also after a signal, or an agent's error
                with uninterrupted():
                    self._leave()

    def _leave(self) -> None:
        autosave = self.session.autosave
        self.session.save()
        if autosave.problem and not autosave.place:
            raise InputError(autosave.problem)
        with suppress(OSError):  # the terminal may be gone
            self._announce()

    def _take_turn(self) -> bool:
        """Up to a person's next entry. False when they leave."""
        session = self.session
        session.let_agents_move()
        self._keep()
        self._tell()
        self._show("")
        commands: dict[str, Callable[[str], None]] = {
            "hint": self._hint,
            "undo": self._undo,
            "redo": self._redo,
            "refuse": self._refuse,
            "save": self._save,
            "board": self._show,
            "help": lambda _: click.echo(HELP),
        }
        changes = session.changes
        while session.changes == changes:
            seat = session.game.seat
            try:
                typed = input(
                    "undo, save or quit> " if seat is None else "table> " if seat == CHANCE else f"player {seat}> "
                ).strip()
            except EOFError:
                click.echo()
                return False
            word, _, rest = typed.partition(" ")
            if word.lower() == "stop":
                self._standings()
            if word.lower() in ("quit", "exit", "stop"):
                return False
            try:
                if word.lower() in commands:
                    commands[word.lower()](rest.strip())
                else:
                    with uninterrupted():
                        session.play(*self._moves(typed))
                        self._keep()
            except InputError as error:
                click.echo(printable(str(error)))
        return True

    def _moves(self, typed: str) -> list[str]:
        """Several are a line as `hint` prints it."""
        game, name = self.session.game, self.session.ruleset.spec.spelling(typed)
        if game.over or not name:
            raise InputError("the game is over: undo, save or quit" if game.over else "type a move, or help")
        if game.seat == CHANCE:
            short = {choice.label.split()[0]: choice.move for choice in self.session.view.controls(game).choices}
            kind, _, last = name.rpartition(" ")
            return [short[last] if last in short and kind in ("", short[last].split()[0]) else name]
        return [self._move(typed, name)] if "," not in name else name.split(",")

    def _move(self, typed: str, name: str) -> str:
        moves = self.session.game.legal_moves()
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
        events = narrate(self.session.history.trace)
        for event in events[self._told :]:
            click.echo(f"  {event.text}")
        self._told = len(events)

    def _show(self, _: str) -> None:
        game, view = self.session.game, self.session.view
        click.echo(f"\n{game}")
        if game.over:
            self._ending()
        elif game.seat == CHANCE:
            controls = view.controls(game)
            click.echo(f"{controls.prompt} {', '.join(choice.label for choice in controls.choices)}")
        else:
            click.echo("\n".join([*view.notes(game), *(view.menu(game) or [_in_columns(game.legal_moves())])]))
        if self.window:
            from zoogym.envs.pictures.window import show as show_picture

            show_picture(game.picture(), 0.05)

    def _ending(self) -> None:
        game = self.session.game
        if len(self._people) > 1:
            return self._standings()
        (seat,) = self._people
        lost = f"you take place {game.places()[seat]}" if game.ruleset.by_place else "you lose"
        click.echo("you win!" if seat in game.winners else lost if game.winners else "a draw")

    def _standings(self) -> None:
        click.echo("\n  ".join(["the standings:", *self.session.standings()]))

    def _hint(self, _: str) -> None:
        game = self.session.game
        best = self.session.hints(game)
        lines, moves = [", ".join(advice.line) for advice in best], game.legal_moves()
        click.echo(self.session.adviser.assumes(game.ruleset, game))
        for line, advice in zip(lines, best, strict=True):
            click.echo(f"{moves.index(advice.move) + 1:>3} {line:{max(map(len, lines))}}  {advice.figures(best[0])}")

    def _undo(self, _: str) -> None:
        click.echo(self.session.undo())
        self._told = len(narrate(self.session.history.trace))

    def _redo(self, _: str) -> None:
        click.echo(self.session.redo())

    def _refuse(self, _: str) -> None:
        session = self.session
        seat = session.game.seat if session.game.seat in self._people else self._people[0]
        session.refuse_offers(seat or 0, seat not in session.refusing)
        click.echo(
            f"player {seat} {'refuses all offers' if seat in session.refusing else 'is asked about offers again'}"
        )

    def _keep(self) -> None:
        """It says where as soon as the game has a new place, as a kill leaves no time to."""
        autosave = self.session.autosave
        place = autosave.place
        self.session.save()
        if autosave.problem or autosave.place != place:
            with suppress(OSError):
                click.echo(printable(autosave.problem or f"the game is kept in {autosave.place}"))

    def _save(self, typed: str) -> None:
        self.session.save_as(typed.strip("'\"") or None)
        self._announce()

    def _announce(self) -> None:
        if whereabouts := self.session.whereabouts():
            click.echo(whereabouts + "; play on with --resume" * (not self.session.game.over))
