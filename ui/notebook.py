"""`play`, for a notebook."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from zoogym.agents.advice.adviser import CHAMPION
from zoogym.envs.core.spec import GAMES
from zoogym.envs.errors import InputError, one_of, show
from zoogym.envs.game import Game
from zoogym.envs.storage.paths import PathLike
from zoogym.ui.session.seating import Manner, check_new_file, fresh_game, resumed_game, whole_table

if TYPE_CHECKING:
    from zoogym.ui.web.widget import BoardWidget


def play(
    game: str | Game | PathLike,
    agents: Any = CHAMPION,
    *,
    seat: int | None = None,
    save: PathLike | None = None,
    table: bool = False,
    hint: Any = CHAMPION,
    seed: int | None = None,
    position: Any = None,
    **options: Any,
) -> "BoardWidget":
    """The board as a widget, whose `game` is the position that it shows. The keywords are `zoogym play`'s flags.

    `game` is a game's name, a `Game`, which stays as it is, or a record's path. `agents` are your rivals, or with
    "human" among them every seat.
    """
    from zoogym.ui.web.board import WebBoard
    from zoogym.ui.web.widget import BoardWidget

    listed, resumed = list(agents) if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents], None
    is_named = isinstance(game, str) and (game.strip().lower() in GAMES or not os.path.splitext(game)[1])
    if isinstance(game, str) and is_named:
        played, path = (
            fresh_game(one_of("game", game.strip().lower(), list(GAMES)), listed, options, seed, position),
            save,
        )
    elif options or position is not None:
        raise InputError(
            f"a game that has begun keeps its options and start, so it takes no {next(iter(options), 'position')}"
        )
    elif isinstance(game, Game):
        played, path = game.clone(seed, "manual"), save
    elif isinstance(game, str | os.PathLike):
        (played, path), resumed = resumed_game(game, seed, save), game
    else:
        raise InputError(f"play takes a game's name, a Game or a record's path, not {show(game)}")
    seats, names = whole_table(played, listed, seat)
    check_new_file(save, resumed)
    manner = Manner(hint, seed)
    return BoardWidget(
        WebBoard(manner.session(played, seats, names, path, one_of("table", table, [True, False])), manner, listed)
    )
