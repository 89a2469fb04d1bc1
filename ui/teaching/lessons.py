"""The tutor, a person's progress and drills, on the board."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from zoogym.agents.advice.costs import CostlyMove
from zoogym.agents.profile import profile_of
from zoogym.envs.core.header import CHANCE
from zoogym.envs.game import game_at
from zoogym.envs.records.first_line import HUMAN
from zoogym.runtime.errors import InputError, printable, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.ui.session.autosave import games_folder
from zoogym.ui.session.moves import after_moves
from zoogym.ui.session.session import Session
from zoogym.ui.teaching.progress import Archive, Drill, PersonProgress, places_of_games
from zoogym.ui.teaching.tutor import Tutor, costly_move

Json = dict[str, Any]


class Stop(NamedTuple):
    """A move that was not played."""

    at: str
    moves: Sequence[str]
    move: CostlyMove


class Drilling(NamedTuple):
    drills: list[Drill]
    number: int
    left: Session  # the game to go back to


class Lessons:
    def __init__(self, tutor: Tutor | None, games: Sequence[PathLike]) -> None:
        self.tutor = tutor
        self.drilling: Drilling | None = None
        self.wants_progress = False
        self._places = places_of_games(games)
        self._archives: dict[str, Archive] = {}  # by game
        self._progress: list[PersonProgress] | None = None
        self._problems: list[str] = []
        self._stop: Stop | None = None
        self._is_solved = False

    def lets_pass(self, session: Session, at: str, moves: Sequence[str]) -> bool:
        game = session.game
        move = None
        if self._is_asking(session):
            if profile_of(game.ruleset.spec).opens_offer(game.action_of(moves[0])):
                raise InputError("a drill asks for the best move that is not an offer")
            move = costly_move(session.adviser, game, after_moves(game, moves), self._drill.tolerance)
            self._is_solved = move is None
        elif self.tutor and game.seat != CHANCE:
            move = self.tutor.objection(session.adviser, game, moves)
        self._stop = Stop(at, moves, move) if move else None
        return move is None

    def weighs(self, session: Session) -> bool:
        return self.tutor is not None or self._is_asking(session)

    def ask_for_progress(self, session: Session, is_wanted: bool) -> None:
        self.wants_progress = is_wanted
        self._progress = None
        self._places += session.autosave.paths

    @property
    def lacks_progress(self) -> bool:
        return self.wants_progress and self._progress is None

    def find_progress(self, session: Session, between: Callable[[], None]) -> None:
        archive = self._archives.setdefault(session.ruleset.spec.name, Archive(session.adviser))
        self._progress = archive.progress(self._places, between)
        self._problems = archive.problems

    def start_drill(self, session: Session, person: Any, number: Any) -> Session:
        """Without a `person`, among the drills that are under way."""
        if person is not None and self._progress:
            drills = self._progress[whole_number("person", person, 0, len(self._progress) - 1)].drills
        else:
            drills = self.drilling.drills if self.drilling else []
        if not drills:
            raise InputError("there are no drills; open your progress first")
        number = whole_number("the drill", number, 0, len(drills) - 1)
        self.drilling = Drilling(drills, number, self.drilling.left if self.drilling else session)
        self.wants_progress = False
        self._is_solved = False
        game = game_at(self._drill.history, self._drill.move.position, 0)
        seats = {"agents": [HUMAN] * game.players}
        return Session(game, [None] * game.players, seats, session.adviser, None, None, False, is_kept=False)

    def leave_game(self, session: Session) -> None:
        """It still counts towards the progress."""
        self._places += session.autosave.paths
        self.drilling = None

    def leave_drills(self) -> Session:
        if self.drilling is None:
            raise InputError("no drill is under way")
        left = self.drilling.left
        self.drilling = None
        return left

    def shown(self, session: Session, at: str, named: Callable[[str], str]) -> Json:
        shown: Json = {"tutor": self.tutor and self.tutor.threshold, "stop": None, "drill": None, "progress": None}
        if (stop := self._stop) and stop.at == at:
            verdict = f"'{stop.move.played_words}' would cost {stop.move.verdict}. Try another move."
            better = f"The best is '{stop.move.better_words}'."
            insists = None if self._is_asking(session) else stop.moves
            shown["stop"] = {"text": named(verdict), "better": named(better), "moves": insists}
        if self.drilling:
            shown["drill"] = self._shown_drill(self.drilling, named)
        if self.wants_progress:
            people = None if self._progress is None else list(map(_shown_person, self._progress))
            shown["progress"] = {"people": people, "problems": self._problems, "folder": printable(str(games_folder()))}
        return shown

    @property
    def _drill(self) -> Drill:
        assert self.drilling
        return self.drilling.drills[self.drilling.number]

    def _is_asking(self, session: Session) -> bool:
        """Whether the position shown is the drill's own."""
        if self.drilling is None:
            return False
        return bool((session.game.state_bytes() == self._drill.history.trace.rows[self._drill.move.position]).all())

    def _shown_drill(self, drilling: Drilling, named: Callable[[str], str]) -> Json:
        move = self._drill.move
        text = f"Find a better move than you did in round {move.round} of {printable(self._drill.path.name)}."
        if self._is_solved:
            text = named(f"Right. In the game, '{move.played_words}' cost {move.verdict}.")
        return {"number": drilling.number, "count": len(drilling.drills), "text": text, "isSolved": self._is_solved}


def _shown_person(progress: PersonProgress) -> Json:
    figures = {"summary": progress.summary(), "losses": [100 * loss for loss in progress.losses]}
    return {"name": printable(progress.person), "drills": len(progress.drills), **figures}
