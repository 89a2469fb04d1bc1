"""Answering the page. Agents and the judge think on threads of their own, so the page works meanwhile."""

import functools
import os
import secrets
import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from zoogym.agents import Agent
from zoogym.agents.advice.costs import FEWEST_ROLLOUTS
from zoogym.agents.methods import name_of
from zoogym.envs.core.header import CHANCE
from zoogym.envs.game import Game
from zoogym.envs.positions import positions_of
from zoogym.envs.records.history import History
from zoogym.envs.records.variations import Line
from zoogym.envs.views import rules_view
from zoogym.runtime.errors import InputError, one_of, printable, show, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.ui.naming import Naming
from zoogym.ui.replay import Replay
from zoogym.ui.session.autosave import games_folder
from zoogym.ui.session.moves import ask
from zoogym.ui.session.opening import SessionSettings
from zoogym.ui.session.session import Session
from zoogym.ui.teaching.explaining import hint_reasons
from zoogym.ui.teaching.judging import judge_game
from zoogym.ui.teaching.lessons import Lessons
from zoogym.ui.teaching.tutor import tutor_for
from zoogym.ui.web import showing
from zoogym.ui.web.account import Account
from zoogym.ui.web.editing import Editor
from zoogym.ui.web.lessons import shown_lessons
from zoogym.ui.web.review import Review
from zoogym.ui.web.showing import Hints, Json, Layers
from zoogym.ui.web.starting import Starter
from zoogym.ui.web.thinking import Thinkers

PACE = 0.3  # seconds a move, where only agents play
MOST_MOVES = 8  # in one request


class StaleError(InputError):
    """The request was made at a position that is no longer shown."""


class HintRequest(NamedTuple):
    at: str
    wants_moves: bool  # or else only the win chances


def _listed(name: str, value: Any, most: int) -> list[str]:
    if not isinstance(value, list) or len(value) > most or not all(isinstance(item, str) for item in value):
        raise InputError(f"{name} must be a list of at most {most} texts, not {show(value)}")
    return value


class WebBoard:
    """`handle` takes a request, `{"do": ..., "at": ...}`, and gives what the page should show."""

    def __init__(
        self,
        session: Session,
        settings: SessionSettings,
        agents: Sequence[Any],
        lessons: Lessons,
        asks_for_game: bool = False,
    ) -> None:
        self.lock = threading.RLock()
        self._starter = Starter(session.ruleset, settings, agents)
        self._editor = Editor()
        self._lessons = lessons
        self._thinkers = Thinkers(self.lock)
        self._asks_for_game = asks_for_game  # until something is done
        self._is_closed = False
        self._shows_hints = False
        self._news = 0
        self._begin(session)

    def _begin(self, session: Session) -> None:
        self.session = session
        self._epoch = secrets.token_hex(4)
        self._failure = ""
        self._notices: dict[str, str] = {}  # the last one, by `at`: what an undo or the like has done
        self._account = Account(session)
        self._hints: dict[HintRequest, Hints] = {}  # the last ones
        self._review: Review | None = None

    @property
    def kept_session(self) -> Session:
        """That of the person's game, also during a drill."""
        return self._lessons.drilling.left if self._lessons.drilling else self.session

    def holds(self, path: PathLike) -> bool:
        return not self._is_closed and self.kept_session.autosave.holds(path)

    def close(self) -> None:
        """Lets go of the game's file, which has all that was shown."""
        with self.lock:
            self.kept_session.autosave.close()
            self._editor.release()
            self._is_closed = True

    @property
    def at(self) -> str:
        """Names the position shown. A move carries it, so none is played twice or where it was not meant."""
        return f"{self._epoch}-{self.session.changes}"

    def handle(self, request: Any) -> Json:
        if not isinstance(request, dict):
            raise InputError("a request must be a JSON object")
        actions = self._actions(request)
        action = one_of("do", request.get("do"), ["look", "peek", "forms", "aim", "edit", *actions])
        layers = Layers(set(_listed("known", request.get("known", []), 2000)))
        with self.lock:
            if self._is_closed:
                raise InputError("this board is closed, as its game was opened again; play on the newer one")
            if action == "forms":
                unfinished = self._starter.unfinished(self.kept_session)
                return {
                    "forms": self._starter.forms(),
                    "unfinished": unfinished,
                    "folder": printable(str(games_folder())),
                }
            if action == "aim":
                ruleset = self._starter.start_of(request).ruleset
                return {"aim": rules_view(ruleset.spec).aim(ruleset.options)}
            if action == "edit":
                self._asks_for_game = False
                answer = self._editor.edit(request, self._starter.start_of(request), self.kept_session.game, layers)
                return answer | {"drawings": layers.packed()}
            if action not in ("look", "hints") and request.get("at") != self.at:
                raise StaleError("the game has moved on, so that was not played")
            if action == "peek":
                key = request.get("key")
                if self.session.game.over or not isinstance(key, str):
                    raise InputError("there is nothing to preview")
                return showing.peek(self.session, self._account.replay(), key, layers) | {"drawings": layers.packed()}
            if action != "look":
                if notice := self._with_named_refusal(actions[action]):
                    self._notices = {self.at: notice}
                self._failure = ""
                self._asks_for_game = False
                self._news += 1
            shown = self._shown(request, layers)
            self._start_thinking()
            return shown | {"isBusy": self._thinkers.is_busy}

    def _with_named_refusal(self, action: Callable[[], str | None]) -> str | None:
        try:
            return action()
        except InputError as error:
            raise InputError(Naming.of(self.session.history).refusal(error)) from None

    def _actions(self, request: Json) -> dict[str, Callable[[], str | None]]:
        """Each may give a notice of what it did."""

        def number(name: str, most: int) -> int:
            return whole_number(name, request.get(name), 0, most)

        def flag() -> bool:
            return bool(one_of("on", request.get("on"), [True, False]))

        def go_to_step() -> None:
            steps = self._account.replay().steps
            self.session.go(bisect_left(self.session.positions, steps[number("step", len(steps) - 1)].position))

        def play() -> str | None:
            moves = _listed("moves", request.get("moves"), MOST_MOVES)
            if not moves:
                raise InputError("there is no move in the request")
            return self.session.play(*moves) if self._lets_pass(moves) else None

        def go_to_round() -> None:
            self.session.go(self.session.next_round_stop(flag()))

        def show_hints() -> None:
            if flag():
                self._lessons.check_hints()
            self._shows_hints = flag()

        def set_tutor() -> None:
            self._lessons.tutor = tutor_for(request.get("threshold"))

        def show_progress() -> None:
            self.kept_session.save()
            self._lessons.ask_for_progress(self.kept_session, flag())

        return {
            "play": play,
            "play anyway": lambda: self.session.play(*self._lessons.insisted(self.at)),
            "undo": lambda: self.session.undo(),
            "redo": lambda: self.session.redo(),
            "stop": lambda: self.session.go(self.session.stops[number("stop", len(self.session.stops) - 1)]),
            "step": go_to_step,
            "round": go_to_round,
            "rename": lambda: self.session.rename(request.get("seat"), request.get("name")),
            "tutor": set_tutor,
            "progress": show_progress,
            "drill": lambda: self._begin(
                self._lessons.start_drill(self.session, request.get("person"), request.get("number"))
            ),
            "leave drills": lambda: self._begin(self._lessons.leave_drills()),
            "entry": lambda: self.session.go(number("entry", 1 << 53), request.get("line", -1)),
            "try": lambda: self.session.try_again(number("entry", 1 << 53), request.get("line", -1)),
            "delete": lambda: self.session.delete_variation(),
            "restore": lambda: self.session.restore_variation(),
            "promote": lambda: self.session.promote_variation(),
            "refuse": lambda: self.session.refuse_offers(request.get("seat", -1), flag()),
            "hints": show_hints,
            "review": lambda: setattr(self, "_review", Review(self.session) if request.get("on", True) else None),
            "retry": lambda: None,
            "take over": lambda: self.session.take_over(),
            "new": lambda: self._start(lambda: self._starter.session(request)),
            "resume": lambda: self._start(lambda: self._starter.resumed(request.get("file"))),
            "cancel editing": lambda: self._editor.close(is_cancelled=True),
        }

    def _lets_pass(self, moves: list[str]) -> bool:
        if not self._lessons.weighs(self.session):
            return True
        self.session.check_turn()
        with self._thinkers.judge_lock:
            return self._lessons.lets_pass(self.session, self.at, moves)

    def _start(self, open_game: Callable[[], Session]) -> str | None:
        former = self.kept_session
        former.save()
        if former.autosave.problem and not former.autosave.place:
            raise InputError(f"a new game would lose this one; {former.autosave.problem}")
        fresh = open_game()
        self._lessons.leave_game(former)
        self._starter.leave(former)
        former.autosave.close()
        self._editor.close(is_cancelled=False)
        self._begin(fresh)
        if not former.autosave.place:
            return None
        if former.played_game().over:
            return printable(f"the last game is kept as {os.path.basename(former.autosave.place)}")
        return "the last game is saved, and “new game” lists it"

    def _shown(self, request: Json, layers: Layers) -> Json:
        session = self.session
        session.save()
        stamp = f"{self.at}-{self._news}"
        if request.get("stamp") == stamp:
            return {"stamp": stamp}
        replay = self._account.replay()
        agent = session.waiting_agent
        shown: Json = showing.position(session, replay, layers) | {"stamp": stamp, "at": self.at}
        shown["account"] = account = self._account.shown(request.get("account"), request.get("told", 0))
        shown["waitsFor"] = None if agent is None else printable(name_of(agent))
        shown["failure"] = printable(self._failure or session.autosave.problem)
        shown["notice"] = replay.naming.text(self._notices.get(self.at, ""))
        shown["asksForGame"] = self._asks_for_game
        shown["lessons"] = shown_lessons(self._lessons, session, self.at, replay.naming, layers.keys)
        shown["editing"] = self._editor.request
        shown["canAmend"] = session is self.kept_session and session.is_just_set_up
        charted = min(whole_number("charted", request.get("charted", 0), 0, 1 << 40), account["from"])
        shown |= self._shown_advice(replay, charted, layers)
        return shown | {"drawings": layers.packed()}

    def _shown_advice(self, replay: Replay, charted: int, layers: Layers) -> Json:
        shown: Json = {"showsHints": self._gives_hints}
        hints = self._hints.get(HintRequest(self.at, self._gives_hints))
        if self._wants_chances and hints:
            shown |= self._account.shown_chances(charted)
            shown["assumes"] = hints.assumes
            shown["hints"] = showing.hints(self.session.game, hints, replay.naming, layers) if hints.best else None
        if self._review:
            self._review.follow()
            shown["review"] = self._review.shown(replay)
            if not shown.get("hints") and (move := self._review.move_at_hand()):
                shown["review"]["marks"] = layers.keys([replay.choice_marks(move)])
        return shown

    @property
    def _gives_hints(self) -> bool:
        return self._shows_hints and not self._lessons.withholds_hints

    @property
    def _wants_chances(self) -> bool:
        return self._gives_hints or self._review is not None

    def _start_thinking(self) -> None:
        session = self.session
        if self._failure or self._is_closed:
            return
        if (agent := session.waiting_agent) is not None:
            self._in_background(agent, functools.partial(self._let_agents_move, session, agent))
        is_at_rest = agent is None or all(session.agents)
        asked = HintRequest(self.at, self._gives_hints)
        if self._wants_chances and is_at_rest and asked not in self._hints:
            game = session.game.clone(0, "manual")
            self._in_background(session.adviser, functools.partial(self._advise, session, asked, game, self._account))
        if (review := self._review) is not None:
            review.follow()
            if not review.is_done and is_at_rest:
                line = session.lines.all[session.lines.logs.index(review.log)]
                self._in_background(session.adviser, functools.partial(self._judge, session, review, line))
        if self._lessons.lacks_progress:
            self._in_background(session.adviser, functools.partial(self._find_progress, session))

    def _in_background(self, thinker: Any, work: Callable[[], None]) -> None:
        epoch = self._epoch

        def go_on(failure: str) -> None:
            self._failure = failure if epoch == self._epoch else self._failure
            self._news += 1
            if not self._is_closed and (self.session.waiting_agent is None or failure):
                self.session.save()
            self._start_thinking()

        self._thinkers.start(thinker, work, go_on)

    def _let_agents_move(self, session: Session, agent: Agent) -> None:
        """A move that comes too late for its position is dropped."""
        with self.lock:
            if self.session is not session or session.waiting_agent is not agent:
                return
            at = self.at
            copy = session.agents_copy()
        move = ask(agent, copy)
        if all(session.agents):
            time.sleep(PACE)
        with self.lock:
            if self.at == at and not self._is_closed:
                session.add(move)

    def _advise(self, session: Session, asked: HintRequest, game: Game, account: Account) -> None:
        adviser = session.adviser
        with self.lock:
            rows = account.unjudged_rows()
        with self._thinkers.judge_lock:
            best = session.hints(game) if asked.wants_moves and game.seat not in (None, CHANCE) else []
            reasons = hint_reasons(adviser, game, best)
            chances = adviser.win_chances(positions_of(game.ruleset, rows), FEWEST_ROLLOUTS)
        with self.lock:
            account.learn_chances(rows, chances)
            marks = showing.hint_marks(game, best)
            self._hints = {asked: Hints(best, reasons, marks, adviser.assumes(game.ruleset, game))}

    def _judge(self, session: Session, review: Review, line: Line) -> None:
        history = History(session.ruleset, line.log, dict(session.notes), line.authors)
        with self._thinkers.judge_lock:
            judgement = judge_game(history, session.adviser, [0], self._thinkers.give_way)
        with self.lock:
            review.finish(history, judgement)

    def _find_progress(self, session: Session) -> None:
        with self._thinkers.judge_lock:
            self._lessons.find_progress(session, self._thinkers.give_way)
