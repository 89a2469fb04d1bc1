"""What each move in one position is worth."""

from typing import Any

import pandas as pd

from zoogym.agents.loading import as_search
from zoogym.envs.core.header import CHANCE, NOBODY
from zoogym.envs.errors import InputError, whole_number
from zoogym.envs.game import Game, game_at, history_of
from zoogym.envs.storage.paths import PathLike


def move_chances(game: Game | PathLike, judge: Any = "search", *, rollouts: int = 400, seed: int = 0) -> pd.DataFrame:
    """A row for each legal move, the best first: its win chance for the seat that decides, as `judge` sees it.

    `game` is a game in progress, or the path of a record that stops at a decision. Each move gets at least
    `rollouts` rollouts.
    """
    if not isinstance(game, Game):
        history = history_of(game)
        last = history.trace.state(-1)
        if last.seat == CHANCE:
            example = next(iter(history.ruleset.spec.chance_outcomes(last)))
            raise InputError(f"{game}: the record stops before a chance event; add its line, such as {example!r}")
        game = game_at(history, len(history.trace.rows) - 1, seed)
    if game.state.seat == NOBODY:
        raise InputError("the game is over, so it has no moves; Replay(game).game_at(step) gives an earlier position")
    return pd.DataFrame(as_search(judge, game.name, seed).analyse(game, whole_number("rollouts", rollouts, 1, 10**7)))
