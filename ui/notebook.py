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
    """Play or study a game on a board in a Jupyter notebook. It needs the extra "ui".

    Args:
        game: "okavango" or "zoo" for a new game, the path of a record to resume, or a `Game`, which is copied.
        agents: Your opponents: one agent as `load_agent` takes it, or a list. A list with "human" in it names every
            seat in order. The default is "champion", or the agents that a record names.
        seat: Your seat. The default is 0, or your seat in a resumed game.
        save: The file in which the game's record is kept. Running the same call again resumes that game. A new game is
            otherwise kept in your data folder.
        table: With True you enter the dice, tiles and cards of a game at a real table. The default is False, or what a
            resumed record says.
        hint: The agent that gives hints.
        tutor: Stop any move of yours that costs more than this many percentage points of win chance. True means 5.
        names: What the board calls each seat, from seat 0, in up to 12 letters.
        games: Further records, or folders of them, that count towards your progress.
        seed: The seed of the game. With None it differs each time.
        position: A position to start from, as for `new_game`.
        **options: The game's options. See docs/okavango.md and docs/zoo.md for the lists.

    Returns:
        A widget, which the notebook shows as the board. Its attribute `game` is a copy of the `Game` that is shown. Its
        method `close()` lets other programs open the record.

    Example:
        >>> from zoogym.ui import play
        >>> board = play("okavango", "greedy", seed=0, save="mine.jsonl")
        >>> board.game.seat
        0
        >>> board.close()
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
