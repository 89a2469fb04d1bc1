"""What a finished run is measured by."""

from collections.abc import Callable
from typing import Any

import numpy as np

from zoogym.agents.arena import AGENT_SEEDS, CONTEST_SEEDS, Arena, lineups_of
from zoogym.agents.estimates import results_of, share_interval
from zoogym.agents.loading import load_agent
from zoogym.envs.core.agent import Agent
from zoogym.envs.core.header import seat_shares
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.training.recipe import SELF, Recipe
from zoogym.training.runs import Progress

GAMES_AT_ONCE = 240  # whole deals at any number of seats


def evaluate(policy: Agent, recipe: Recipe, opponent: str, on_games: Callable[[int], None]) -> dict[str, Any]:
    """Against copies of one opponent, on the deals that a match with the run's seed plays, and training never."""
    ruleset, shares = Ruleset(recipe.game, recipe.options), []
    players, total = ruleset.players, -(-recipe.evaluation_games // ruleset.players) * ruleset.players
    agents = [
        policy,
        *(
            load_agent(opponent, recipe.game, key_of(recipe.seed, AGENT_SEEDS, seat) % 2**32)
            for seat in range(1, players)
        ),
    ]
    for first in range(0, total, GAMES_AT_ONCE):
        games = np.arange(first, min(first + GAMES_AT_ONCE, total))
        lineups = lineups_of(np.arange(players)[None], games)
        arena = Arena(ruleset, agents, lineups, key_of(recipe.seed, CONTEST_SEEDS), games // players, games)
        arena.play()
        shares.append(seat_shares(arena.headers["winners"], players)[lineups == 0])
        on_games(len(games))
    own = np.concatenate(shares)
    share, *interval = (round(end, 10) for end in share_interval(own.reshape(-1, players).sum(axis=1), players))
    return {"opponent": opponent, "games": total, "win_share": share, "interval": interval, **results_of(own)}


def result_of(
    policy: Agent, recipe: Recipe, progress: Progress, on_progress: Callable[[float], None]
) -> dict[str, Any]:
    """`on_progress` is told how much of the evaluation is done."""
    opponents = list(
        dict.fromkeys(name for name in (*recipe.opponents, recipe.yardstick) if name not in (SELF, ""))
    ) or ["greedy"]
    seconds, played = max(progress.seconds, 1e-9), 0

    def count(games: int) -> None:
        nonlocal played
        played += games
        on_progress(min(played / recipe.evaluation_games / len(opponents), 1))

    return {
        "steps": progress.steps,
        "seconds": progress.seconds,
        "steps_per_second": progress.steps / seconds,
        "environment_share": progress.seconds_in_environment / seconds,
        "evaluations": [evaluate(policy, recipe, name, count) for name in opponents if recipe.evaluation_games],
    }
