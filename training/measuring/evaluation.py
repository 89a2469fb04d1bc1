"""Playing a learner's policy against fixed agents: along a run, and at its end."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from zoogym.agents.arena import AGENT_SEEDS, CONTEST_SEEDS, Arena, rotations_of
from zoogym.agents.judging.estimates import results_of, share_interval
from zoogym.agents.loading.load import load_for_training
from zoogym.envs.core.player import Player
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.vector.openings import Openings
from zoogym.training.recipe import SELF, Recipe
from zoogym.training.runs import Progress

GAMES_AT_ONCE = 1020  # whole deals at any number of seats


def evaluate(
    policy: Player,
    ruleset: Ruleset,
    opponent: str,
    games: int,
    seed: int,
    on_games: Callable[[int], None] = lambda games: None,
) -> dict[str, Any]:
    """Against copies of one opponent, on the deals that a match with that seed plays, and training never."""
    players = ruleset.players
    total = -(-games // players) * players
    seeds = (key_of(seed, AGENT_SEEDS, seat) % 2**32 for seat in range(1, players))
    agents = [policy, *(load_for_training(opponent, ruleset.spec.name, own) for own in seeds)]
    shares = []
    for first in range(0, total, GAMES_AT_ONCE):
        fixtures = rotations_of(np.arange(players)[None], np.arange(first, min(first + GAMES_AT_ONCE, total)))
        arena = Arena(Openings([ruleset]), agents, fixtures, key_of(seed, CONTEST_SEEDS)).play()
        shares.append(arena.shares[fixtures.lineups == 0])
        on_games(len(fixtures.lineups))
    own = np.concatenate(shares)
    share, *interval = (round(end, 10) for end in share_interval(own.reshape(-1, players).sum(axis=1), players))
    return {"opponent": opponent, "games": total, "win_share": share, "interval": interval, **results_of(own)}


def curve_points(
    policy: Player, ruleset: Ruleset, opponents: Sequence[str], games: int, seed: int, spent: dict[str, Any]
) -> list[dict[str, Any]]:
    """One for each opponent. `spent` is what the training has taken so far."""
    return [spent | evaluate(policy, ruleset, name, games, seed) for name in dict.fromkeys(opponents)]


def result_of(
    policy: Player, recipe: Recipe, progress: Progress, on_progress: Callable[[float], None]
) -> dict[str, Any]:
    """`on_progress` is told how much of the evaluation is done."""
    named = (*recipe.opponents, recipe.yardstick, *recipe.evaluate_against)
    opponents = [name for name in dict.fromkeys(named) if name not in (SELF, "")] or ["greedy"]
    ruleset, games = Ruleset(recipe.game, recipe.options), recipe.evaluation_games
    seconds, played = max(progress.seconds, 1e-9), 0

    def count(more: int) -> None:
        nonlocal played
        played += more
        on_progress(min(played / games / len(opponents), 1))

    return progress.spent() | {
        "steps_per_second": progress.steps / seconds,
        "environment_share": progress.seconds_in_environment / seconds,
        "evaluations": [evaluate(policy, ruleset, name, games, recipe.seed, count) for name in opponents if games],
    }
