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
    """Estimate the deciding seat's probability of winning after each legal move in one position.

    Args:
        game: A `Game` in progress, or the path of a record that stops at a decision.
        judge: The agent that estimates, as `load_agent` takes it. A champion, or an agent of yours with `evaluate`,
            scores the positions directly. Any other agent plays 400 rollouts for each move.
        rollouts: Play at least this many rollouts for each move, with any judge. That gives confidence intervals.
        seed: The seed of the rollouts.

    Returns:
        A frame with a row for each `move`, the best first, and its `win_chance`. `low` and `high` are the 95% interval
        of its `rollouts`, or NaN if there were none. `line` is the rest of the turn as the judge would play it. A step
        of a ZOO offer stands for the best whole offer that it leads to, and also has `odds_taken` and
        `chance_if_taken`. `attrs["assumes"]` says what the figures mean.

    Example:
        >>> from zoogym.benchmarks.analysis import move_chances
        >>> from zoogym.envs import new_game
        >>> game = new_game("zoo", seed=0)
        >>> game.play("route asia cw")
        >>> sorted(move_chances(game).move)
        ['car', 'plane', 'roll']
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
