"""Playing a learner's policy against fixed agents: along a run, and at its end."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from zoogym.agents.arena import AGENT_SEEDS, CONTEST_SEEDS, Arena, rotations_of
from zoogym.agents.judging.estimates import results_of, share_interval
from zoogym.agents.loading.load import load_for_training
from zoogym.agents.profile import profile_of
from zoogym.envs.core.player import Player
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import spec_of
from zoogym.envs.vector.openings import Openings
from zoogym.training.curves import CurvePoint, Spent
from zoogym.training.progress import TrainingProgress
from zoogym.training.recipe import Recipe
from zoogym.training.settings import SELF

GAMES_AT_ONCE = 1020  # whole deals at any number of seats


def default_curve_opponents(game: str) -> list[str]:
    return ["expert" if profile_of(spec_of(game)).expert else "random"]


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
    games += -games % players  # each deal is played under every rotation of the seats
    agents = [policy]
    for seat in range(1, players):
        agents.append(load_for_training(opponent, ruleset.spec.name, key_of(seed, AGENT_SEEDS, seat) % 2**32))
    matchups = np.arange(players)[None]
    batches = []
    for first in range(0, games, GAMES_AT_ONCE):
        numbers = np.arange(first, min(first + GAMES_AT_ONCE, games))
        fixtures = rotations_of(matchups, numbers)
        arena = Arena(Openings([ruleset]), agents, fixtures, key_of(seed, CONTEST_SEEDS)).play()
        batches.append(arena.shares[fixtures.lineups == 0])
        on_games(len(numbers))
    win_shares = np.concatenate(batches)  # [game], of the policy
    won_by_deal = win_shares.reshape(-1, players).sum(axis=1)
    mean, low, high = (round(number, 10) for number in share_interval(won_by_deal, players))
    return {"opponent": opponent, "games": games, "win_share": mean, "interval": [low, high], **results_of(win_shares)}


def evaluation_points(
    policy: Player, ruleset: Ruleset, opponents: Sequence[str], games: int, seed: int, spent: Spent
) -> list[CurvePoint]:
    """One point of the evaluation curve for each opponent."""
    results = [evaluate(policy, ruleset, name, games, seed) for name in dict.fromkeys(opponents)]
    return [cast(CurvePoint, {**spent, **result}) for result in results]


def result_of(
    policy: Player, recipe: Recipe, progress: TrainingProgress, on_progress: Callable[[float], None]
) -> dict[str, Any]:
    """What result.json holds. `on_progress` is told how much of the evaluation is done."""
    named = dict.fromkeys([*recipe.opponents, recipe.yardstick, *recipe.evaluate_against])
    opponents = [name for name in named if name not in (SELF, "")] or ["greedy"]
    ruleset = Ruleset(recipe.game, recipe.options)
    games_each = recipe.evaluation_games
    games_played = 0

    def count(games: int) -> None:
        nonlocal games_played
        games_played += games
        on_progress(min(games_played / games_each / len(opponents), 1))

    evaluations = []
    if games_each:
        evaluations = [evaluate(policy, ruleset, name, games_each, recipe.seed, count) for name in opponents]
    seconds = max(progress.seconds, 1e-9)
    return {
        **progress.spent(),
        "steps_per_second": progress.steps / seconds,
        "environment_share": progress.seconds_in_environment / seconds,
        "evaluations": evaluations,
    }
