"""What each move in one position is worth."""

from typing import Any

import pandas as pd

from zoogym.agents.advice.adviser import USUAL_JUDGE, adviser_for
from zoogym.envs.core.header import CHANCE, NOBODY
from zoogym.envs.game import Game, game_at, history_of
from zoogym.runtime.errors import InputError, whole_number
from zoogym.runtime.files.paths import PathLike

ROLLOUTS = 400


def move_chances(
    game: Game | PathLike, judge: Any = USUAL_JUDGE, *, rollouts: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """A row for each legal move, the best first: its win chance for the seat that decides, as `judge` sees it.

    `game` is a game in progress, or the path of a record that stops at a decision. A champion and a user's judge
    score the positions, unless `rollouts` asks for that many a move; other agents play 400. `attrs["assumes"]` says
    which.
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
    count = whole_number("rollouts", ROLLOUTS if rollouts is None else rollouts, 1, 10**7)
    adviser = adviser_for(judge, game.name, seed, by_rollouts=rollouts is not None)
    frame = pd.DataFrame([advice._replace(line=", ".join(advice.line)) for advice in adviser.moves(game, count)])  # type: ignore[arg-type]
    frame.attrs["assumes"] = adviser.assumes(game.ruleset, game)
    return frame
