"""A person's game in the terminal: showing it, asking for moves, and the commands at the prompt."""

import shutil
import sys
from collections.abc import Callable
from contextlib import suppress

import click

from zoogym.envs.core.header import CHANCE
from zoogym.envs.records.events import Event
from zoogym.envs.views import rules_view
from zoogym.runtime.errors import InputError, nearest, printable, show
from zoogym.runtime.interrupts import stoppable, uninterrupted
from zoogym.ui.naming import Naming
from zoogym.ui.session.session import Session
from zoogym.ui.story import story_of
from zoogym.ui.teaching.explaining import hint_headings, hint_reasons
from zoogym.ui.teaching.tutor import Tutor
from zoogym.ui.words import line_words, move_words

RECAP = 10
LETTERS = "abcde"  # of the hints
HELP = """\
type a move, its number, or the start of just one move; or
  hint         the best moves, with their win chances; a hint's letter plays it
  undo         take back your last move; the luck after it is drawn anew
  redo         put back what undo took
  refuse       turn down all offers from now on, or stop doing so
  stop         agree to stop: see the standings, save and leave
  save [FILE]  write the record, and keep it up to date from now on
  board        show the position and the moves again
  rules        the rules in short
  quit         save and leave"""


def _in_columns(moves: list[str]) -> str:
    cells = [f"{number:>3} {move}" for number, move in enumerate(moves, 1)]
    width = max(map(len, cells)) + 2
    rows = -(-len(cells) // max(shutil.get_terminal_size().columns // width, 1))
    return "\n".join("".join(cell.ljust(width) for cell in cells[row::rows]).rstrip() for row in range(rows))


class TerminalGame:
    def __init__(self, session: Session, window: bool, tutor: Tutor | None = None) -> None:
        self.session = session
        self.window = window
        self._tutor = tutor
        self._hinted: dict[str, tuple[str, ...]] = {}  # the last hints' lines, by letter
        self._hinted_at = -1  # the session's count of changes then
        self._naming = Naming.by_number(session.history)
        self._people = [seat for seat, agent in enumerate(session.agents) if agent is None]
        self._story = story_of(session.history)
        self._told = max(len(self._story.events) - RECAP, 0)
        if window:
            from zoogym.envs.render.window import can_show

            if not can_show():
                raise InputError("--window needs a screen, and Tk or Qt for matplotlib")

    def run(self) -> None:
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  # gives input() line editing and history
        session = self.session
        self._say(f"you are {' and '.join(f'player {seat}' for seat in self._people)}")
        click.echo(f"{rules_view(session.ruleset.spec).aim(session.ruleset.options)}\n{HELP}\n")
        with stoppable():
            try:
                while self._take_turn():
                    pass
            finally:  # also after a signal, or an agent's error
                with uninterrupted():
                    self._leave()

    def _say(self, text: str) -> None:
        click.echo(self._naming.text(text))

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
            "rules": lambda _: click.echo("\n".join(rules_view(session.ruleset.spec).rules(session.ruleset.options))),
            "help": lambda _: click.echo(HELP),
        }
        changes = session.changes
        while session.changes == changes:
            try:
                typed = input(f"{self._asked()}> ").strip()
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
                    self._play(self._moves(typed))
            except InputError as error:
                click.echo(self._naming.refusal(error))
        return True

    def _asked(self) -> str:
        seat = self.session.game.seat
        if seat is None:
            return "undo, save or quit"
        return "table" if seat == CHANCE else self._naming.text(f"player {seat}")

    def _play(self, moves: list[str]) -> None:
        if self._passes_tutor(moves):
            with uninterrupted():
                self.session.play(*moves)
                self._keep()

    def _passes_tutor(self, moves: list[str]) -> bool:
        session = self.session
        if self._tutor is None or session.game.seat == CHANCE:
            return True
        if objection := self._tutor.objection(session.adviser, session.game, moves):
            self._say(objection.in_words())
        return objection is None

    def _moves(self, typed: str) -> list[str]:
        """Several are joined by commas, or are a hint's line."""
        game = self.session.game
        name = self.session.ruleset.spec.spelling(typed)
        if self._hinted_at == self.session.changes and name in self._hinted:
            return list(self._hinted[name])
        if game.over or not name:
            raise InputError("the game is over: undo, save or quit" if game.over else "type a move, or help")
        if game.seat == CHANCE:
            short = {choice.label.split()[0]: choice.move for choice in self.session.controls.controls(game).choices}
            kind, _, last = name.rpartition(" ")
            return [short[last] if last in short and kind in ("", short[last].split()[0]) else name]
        if worded := self._by_words(typed):
            return [worded]
        return [self._move(typed, name)] if "," not in name else name.split(",")

    def _worded_moves(self) -> dict[str, str]:
        game = self.session.game
        return {move: self._naming.text(move_words(game, move)) for move in game.legal_moves()}

    def _by_words(self, typed: str) -> str | None:
        """The one move whose words, as they are listed, begin so. The engine's names come first."""
        start = " ".join(typed.lower().split())
        words = self._worded_moves()
        if any(move.lower().startswith(start) for move in words):
            return None
        begun = [move for move in words if words[move].lower().startswith(start)]
        return begun[0] if len(begun) == 1 else None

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

    def _events(self) -> list[Event]:
        self._story = story_of(self.session.history, self._story)
        return self._story.events

    def _tell(self) -> None:
        events = self._events()
        for event in events[self._told :]:
            self._say(f"  {event.text}")
        self._told = len(events)

    def _show(self, _: str) -> None:
        game = self.session.game
        view = self.session.controls
        self._say(f"\n{game}")
        if game.over:
            self._ending()
        elif game.seat == CHANCE:
            controls = view.controls(game)
            self._say(f"{controls.prompt} {', '.join(choice.label for choice in controls.choices)}")
        else:
            moves = view.menu(game) or [_in_columns(list(self._worded_moves().values()))]
            click.echo("\n".join([self.session.guide.clocks(game.state), *view.notes(game), *moves]))
        if self.window:
            from zoogym.envs.render.window import show as show_picture

            show_picture(game.picture(), 0.05)

    def _ending(self) -> None:
        game = self.session.game
        if len(self._people) > 1:
            return self._standings()
        (seat,) = self._people
        if seat in game.winners:
            click.echo("you win!")
        elif not game.winners:
            click.echo("a draw")
        else:
            click.echo(f"you take place {game.places()[seat]}" if game.ruleset.by_place else "you lose")

    def _standings(self) -> None:
        self._say("\n  ".join(["the standings:", *self.session.standings()]))

    def _hint(self, _: str) -> None:
        game = self.session.game
        best = self.session.hints(game)
        reasons = hint_reasons(self.session.adviser, game, best)
        self._hinted = {letter: advice.line for letter, advice in zip(LETTERS, best, strict=False)}
        self._hinted_at = self.session.changes
        click.echo(self.session.adviser.assumes(game.ruleset, game))
        for letter, advice, reason, heading in zip(LETTERS, best, reasons, hint_headings(best), strict=False):
            if heading:
                click.echo(f"{heading}:")
            self._say(f"  {letter} {line_words(game, advice.line)}")
            self._say(f"      {advice.figures(best[0])}. {reason}".rstrip())

    def _undo(self, _: str) -> None:
        self._say(self.session.undo())
        self._told = len(self._events())

    def _redo(self, _: str) -> None:
        self._say(self.session.redo())

    def _refuse(self, _: str) -> None:
        session = self.session
        seat = session.game.seat if session.game.seat in self._people else self._people[0]
        session.refuse_offers(seat or 0, seat not in session.refusing)
        self._say(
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
            click.echo(whereabouts if self.session.game.over else f"{whereabouts}; play on with --resume")
