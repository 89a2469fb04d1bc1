"""`play`, for a notebook."""

import os
import weakref
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any

from zoogym.agents.advice.adviser import CHAMPION, USUAL_JUDGE
from zoogym.envs.core.spec import GAMES
from zoogym.envs.game import Game, history_of, lines_of, load_game
from zoogym.runtime.errors import InputError, one_of, show
from zoogym.runtime.files.paths import PathLike
from zoogym.ui.session.lines import LinesOfPlay
from zoogym.ui.session.opening import SessionSettings, check_same_start, file_for, fresh_game, start_of, would_overwrite
from zoogym.ui.session.seating import SeatPlan, seating_of
from zoogym.ui.teaching.lessons import Lessons
from zoogym.ui.teaching.tutor import tutor_for

if TYPE_CHECKING:
    from zoogym.ui.web.board import WebBoard
    from zoogym.ui.web.widget import BoardWidget

_boards: "weakref.WeakSet[WebBoard]" = weakref.WeakSet()


def play(
    game: str | Game | PathLike,
    agents: Any = None,
    *,
    seat: int | None = None,
    save: PathLike | None = None,
    table: bool | None = None,
    hint: Any = USUAL_JUDGE,
    tutor: bool | float | None = None,
    names: Sequence[str] = (),
    games: Sequence[PathLike] = (),
    seed: int | None = None,
    position: Any = None,
    **options: Any,
) -> "BoardWidget":
    """The board as a widget, whose `game` is the position that it shows. The keywords are `zoogym play`'s flags.

    `game` is a game's name, a `Game`, which stays as it is, or a record's path. `agents` are your rivals, or with
    "human" among them every seat: by default `champion`, or those that the record names. Running the same call
    again resumes the game in `save`.
    """
    from zoogym.ui.web.board import WebBoard
    from zoogym.ui.web.widget import BoardWidget

    table = None if table is None else one_of("table", table, [True, False])
    resumed = None if isinstance(game, Game) or _is_a_name(game) else game
    if not isinstance(resumed, str | os.PathLike | None) or game is None:
        raise InputError(f"play takes a game's name, a Game or a record's path, not {show(game)}")
    # An earlier board on the same file gives way, and its agents wait meanwhile.
    target = resumed if save is None else save
    earlier = next((board for board in list(_boards) if target is not None and board.holds(target)), None)
    with earlier.lock if earlier else nullcontext():
        if earlier:
            earlier.kept_session.save()
        listed = _listed(agents)
        if isinstance(game, str) and resumed is None:
            listed = listed or [CHAMPION]
            opened = fresh_game(one_of("game", game.strip().lower(), list(GAMES)), listed, options, seed, position)
        else:
            opened = game.clone(seed, "manual") if isinstance(game, Game) else load_game(game, seed, "manual")
            check_same_start(opened, options, position)
        seating = seating_of(opened, listed, seat)
        if save is not None and would_overwrite(save, resumed):
            opened = _played_on(opened, seating, save, seed)
        settings = SessionSettings(hint, seed)
        lessons = Lessons(tutor_for(tutor), _listed(games))
        path = file_for(opened, resumed, save)
        before_claiming = earlier.close if earlier and path else lambda: None
        session = settings.session(opened, seating, path, table, before_claiming, _listed(names))
    board = WebBoard(session, settings, seating.agents, lessons)
    _boards.add(board)
    return BoardWidget(board)


def _is_a_name(game: Any) -> bool:
    if not isinstance(game, str):
        return False
    return game.strip().lower() in GAMES or not (os.path.splitext(game)[1] or os.path.isfile(game))


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def _played_on(asked: Game, seating: SeatPlan, save: PathLike, seed: int | None) -> Game:
    """The game in `save`, if the same call began it."""
    with suppress(InputError):
        stored = load_game(save, seed, "manual")
        lines = LinesOfPlay(tuple(lines_of(stored)))
        if (
            not stored.ruleset.difference_from(asked.ruleset)
            and start_of(stored) == start_of(asked)
            and stored.notes.get("agents") == seating.names
            and lines.through(tuple(history_of(asked).recordable().log.tolist())) is not None
        ):
            return stored
    name = os.fspath(save)
    raise InputError(f"{name!r} exists, and is not this game; open it with play({name!r}), or save under another name")
