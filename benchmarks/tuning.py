"""Tuning the expert's weights by play: `python -m zoogym.benchmarks.tuning GAME ROUNDS [RIVAL...]`.

It is SPSA. In each round two experts, nudged opposite ways, play a few deals, and the weights move towards the
winner's. The result is the mean over the second half of the rounds.
"""

import sys
from collections.abc import Mapping, Sequence

import numpy as np

from zoogym.agents.arena import Arena, rotations_of
from zoogym.agents.loading.load import load_for_training
from zoogym.agents.scripted import MAX_WEIGHT, Expert, expert_parts
from zoogym.envs.core.player import Player
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import spec_of
from zoogym.envs.vector.openings import Openings

TUNING_SEEDS = 1 << 62  # no match meets these deals
DEALS, NUDGE, SMALLEST_SCALE, STEP = 12, 0.3, 0.1, 0.6


def _lead(ruleset: Ruleset, agents: Sequence[Player], matchup: list[int], key: int) -> float:
    """The win share of agent 0 less that of agent 1."""
    games = np.arange(DEALS * ruleset.players)
    fixtures = rotations_of(np.array([matchup, [1, 0, *matchup[2:]]]), games)
    shares = Arena(Openings([ruleset]), agents, fixtures, key).play().shares
    return float(shares[fixtures.lineups == 0].mean() - shares[fixtures.lineups == 1].mean())


def tune_expert(
    game: str, rounds: int, rivals: Sequence[str] = (), start: Mapping[str, float] | None = None, seed: int = 0
) -> dict[str, float]:
    """Further seats go to the expert as it stands, or to one of `rivals`."""
    spec = spec_of(game)
    parts = expert_parts(spec)
    rulesets = [Ruleset(game, options) for options in parts.tuning_options]
    others = [load_for_training(rival, game, seed) for rival in rivals]
    first = {**parts.defaults, **(start or {})}
    weights, generator, trail = np.array(list(first.values())), np.random.default_rng(seed), []
    scales = np.where(weights == 0, 1.5, np.maximum(np.abs(weights), SMALLEST_SCALE))
    floors = np.array([-MAX_WEIGHT if name in parts.signed else 0.01 for name in first])
    for number in range(rounds):
        nudge = NUDGE * scales * generator.choice([-1, 1], len(weights))
        nudged = [(weights + side * nudge).clip(floors, MAX_WEIGHT) for side in (1, -1, 0)]
        experts = [Expert("expert", spec, seed, dict(zip(first, values, strict=True))) for values in nudged]
        ruleset = rulesets[number % len(rulesets)]
        matchup = [0, 1, *[int(generator.integers(2, 3 + len(others)))] * (ruleset.players - 2)]
        lead = _lead(ruleset, [*experts, *others], matchup, key_of(seed, TUNING_SEEDS, number))
        weights = (weights + STEP * (1 - 0.7 * number / rounds) * lead * nudge).clip(floors, MAX_WEIGHT)
        trail.append(weights)
    return dict(zip(first, np.mean(trail[rounds // 2 :], axis=0).round(3).tolist(), strict=True))


if __name__ == "__main__":
    print(tune_expert(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
