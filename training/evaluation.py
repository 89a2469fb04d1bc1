"""What a finished run is measured by."""

from collections.abc import Callable
from typing import Any

import numpy as np

from zoogym.agents.arena import AGENT_SEEDS, CONTEST_SEEDS, Arena, rotations_of
from zoogym.agents.core.estimates import results_of, share_interval
from zoogym.agents.loading.load import load_agent
from zoogym.envs.core.player import Player
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.vector.openings import Openings
from zoogym.training.recipe import SELF, Recipe
from zoogym.training.runs import Progress

GAMES_AT_ONCE = 1020  # whole deals at any number of seats


def evaluate(policy: Player, recipe: Recipe, opponent: str, on_games: Callable[[int], None]) -> dict[str, Any]:
    """Against copies of one opponent, on the deals that a match with the run's seed plays, and training never."""
    ruleset = Ruleset(recipe.game, recipe.options)
    players = ruleset.players
    total = -(-recipe.evaluation_games // players) * players
    seeds = (key_of(recipe.seed, AGENT_SEEDS, seat) % 2**32 for seat in range(1, players))
    agents = [policy, *(load_agent(opponent, recipe.game, seed) for seed in seeds)]
    shares = []
    for first in range(0, total, GAMES_AT_ONCE):
        fixtures = rotations_of(np.arange(players)[None], np.arange(first, min(first + GAMES_AT_ONCE, total)))
        arena = Arena(Openings([ruleset]), agents, fixtures, key_of(recipe.seed, CONTEST_SEEDS)).play()
        shares.append(arena.shares[fixtures.lineups == 0])
        on_games(len(fixtures.lineups))
    own = np.concatenate(shares)
    share, *interval = (round(end, 10) for end in share_interval(own.reshape(-1, players).sum(axis=1), players))
    return {"opponent": opponent, "games": total, "win_share": share, "interval": interval, **results_of(own)}


def result_of(
    policy: Player, recipe: Recipe, progress: Progress, on_progress: Callable[[float], None]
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
        "decisions": progress.decisions,
        "seconds": progress.seconds,
        "cpu_seconds": progress.cpu_seconds,
        "steps_per_second": progress.steps / seconds,
        "environment_share": progress.seconds_in_environment / seconds,
        "evaluations": [evaluate(policy, recipe, name, count) for name in opponents if recipe.evaluation_games],
    }
