"""The tutor, a person's progress and drills, on the board."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from zoogym.agents.profile import profile_of
from zoogym.envs.core.header import CHANCE
from zoogym.runtime.errors import InputError, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.ui.session.moves import after_moves
from zoogym.ui.session.session import Session
from zoogym.ui.teaching.archive import Archive, places_of_games
from zoogym.ui.teaching.drills import Drill, DrillSession
from zoogym.ui.teaching.progress import PersonProgress
from zoogym.ui.teaching.tutor import Objection, Tutor, objection_to


class Stop(NamedTuple):
    """A move that was not played."""

    at: str
    number: int  # it tells the page that the same move was stopped again
    moves: Sequence[str]
    objection: Objection
    is_in_drill: bool


class Drilling(NamedTuple):
    drills: list[Drill]
    number: int
    left: Session  # the game to go back to

    @property
    def drill(self) -> Drill:
        return self.drills[self.number]


class Lessons:
    def __init__(self, tutor: Tutor | None, games: Sequence[PathLike]) -> None:
        self.tutor = tutor
        self.drilling: Drilling | None = None
        self.is_solved = False  # the drill
        self.wants_progress = False
        self.progress: list[PersonProgress] | None = None
        self.problems: list[str] = []  # with the records that the progress left out
        self._places = places_of_games(games)
        self._archive = Archive()
        self._stop: Stop | None = None
        self._stops = 0

    def lets_pass(self, session: Session, at: str, moves: Sequence[str]) -> bool:
        game = session.game
        drill = self._asked_drill(session)
        if drill and profile_of(game.ruleset.spec).opens_offer(game.action_of(moves[0])):
            raise InputError("a drill asks for the best move that is not an offer")
        objection = None
        if drill:
            objection = objection_to(session.adviser, game, after_moves(game, moves), drill.tolerance)
            self.is_solved = objection is None
        elif self.tutor and game.seat != CHANCE:
            objection = objection_to(session.adviser, game, after_moves(game, moves), self.tutor.threshold / 100)
        self._stops += 1
        self._stop = Stop(at, self._stops, moves, objection, drill is not None) if objection else None
        return objection is None

    def stop_at(self, at: str) -> Stop | None:
        return self._stop if self._stop and self._stop.at == at else None

    def insisted(self, at: str) -> Sequence[str]:
        """The moves that the tutor has just stopped."""
        stop = self.stop_at(at)
        if stop is None or stop.is_in_drill:
            raise InputError("the tutor has stopped no move here")
        return stop.moves

    def weighs(self, session: Session) -> bool:
        return self.tutor is not None or self._asked_drill(session) is not None

    @property
    def withholds_hints(self) -> bool:
        return self.drilling is not None and not self.is_solved

    def check_hints(self) -> None:
        if self.withholds_hints:
            raise InputError("hints would give the drill's answer away; they come back once it is solved")

    def ask_for_progress(self, session: Session, is_wanted: bool) -> None:
        self.wants_progress = is_wanted
        self.progress = None
        self._places += session.autosave.paths

    @property
    def lacks_progress(self) -> bool:
        return self.wants_progress and self.progress is None

    def find_progress(self, session: Session, between: Callable[[], None]) -> None:
        """In every game. The one on the board comes first, and has the board's judge."""
        self._archive.advisers.setdefault(session.ruleset.spec.name, session.adviser)
        people = self._archive.progress(self._places, between)
        self.problems = self._archive.problems
        self.progress = sorted(people, key=lambda person: person.spec is not session.ruleset.spec)

    def start_drill(self, session: Session, person: Any, number: Any) -> Session:
        """Without a `person`, among the drills that are under way."""
        if person is not None and self.progress:
            drills = self.progress[whole_number("person", person, 0, len(self.progress) - 1)].drills
        else:
            drills = self.drilling.drills if self.drilling else []
        if not drills:
            raise InputError("there are no drills; open your progress first")
        number = whole_number("the drill", number, 0, len(drills) - 1)
        self.drilling = Drilling(drills, number, self.drilling.left if self.drilling else session)
        self.wants_progress = False
        self.is_solved = False
        drill = self.drilling.drill
        return DrillSession(drill, self._archive.adviser(drill.history.ruleset.spec.name))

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

    def _asked_drill(self, session: Session) -> Drill | None:
        """The drill, if the position shown is its own."""
        if self.drilling is None:
            return None
        drill = self.drilling.drill
        return drill if (session.game.state_bytes() == drill.history.trace.rows[drill.move.position]).all() else None
