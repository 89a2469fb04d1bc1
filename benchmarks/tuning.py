"""Tuning the expert's weights by play: `python -m zoogym.benchmarks.tuning GAME ROUNDS [RIVAL...]`.

It is SPSA. In each round two experts, nudged opposite ways, play a few deals, and the weights move towards the
winner's. The result is the mean over the second half of the rounds.
"""

import importlib
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from zoogym.agents.arena import Arena, seat_shares
from zoogym.agents.loading import load_agent
from zoogym.agents.scripted import MAX_WEIGHT, Expert, expert_defaults
from zoogym.benchmarks.schedule import lineups_of
from zoogym.envs.players import Agent
from zoogym.envs.ruleset import Ruleset, key_of

TUNING_SEEDS = 1 << 62  # no match meets these deals
DEALS, NUDGE, SMALLEST_SCALE, STEP = 12, 0.3, 0.1, 0.6
VARIANTS: dict[str, list[dict[str, Any]]] = {
    "okavango": [{}, {}, {}, {"players": 3, "variant": "medium"}, {}, {"players": 4}],
    "zoo": [{}, {}, {"offers_per_turn": 0}, {}, {"players": 2}, {"players": 4}],
}


def _lead(ruleset: Ruleset, agents: Sequence[Agent], table: list[int], key: int) -> float:
    """The win share of agent 0 less that of agent 1."""
    games = np.arange(DEALS * ruleset.players)
    lineups = lineups_of(np.array([table, [1, 0, *table[2:]]]), games)
    arena = Arena(ruleset, agents, lineups, key, games // ruleset.players, games)
    arena.play()
    shares = seat_shares(arena.statuses["winners"], ruleset.players)
    return float(shares[lineups == 0].mean() - shares[lineups == 1].mean())


def tune_expert(
    game: str, rounds: int, rivals: Sequence[str] = (), start: Mapping[str, float] | None = None, seed: int = 0
) -> dict[str, float]:
    """Further seats go to the expert as it stands, or to one of `rivals`."""
    rulesets = [Ruleset(game, variant) for variant in VARIANTS[game]]
    spec, others = rulesets[0].spec, [load_agent(rival, game, seed) for rival in rivals]
    first = expert_defaults(spec) | dict(start or {})
    weights, generator, trail = np.array(list(first.values())), np.random.default_rng(seed), []
    scales = np.where(weights == 0, 1.5, np.maximum(np.abs(weights), SMALLEST_SCALE))
    signed = importlib.import_module(f"zoogym.agents.{game}.expert_weights").SIGNED
    floors = np.array([-MAX_WEIGHT if name in signed else 0.01 for name in first])
    for number in range(rounds):
        nudge = NUDGE * scales * generator.choice([-1, 1], len(weights))
        nudged = [(weights + side * nudge).clip(floors, MAX_WEIGHT) for side in (1, -1, 0)]
        experts = [Expert("expert", spec, seed, dict(zip(first, values, strict=True))) for values in nudged]
        ruleset = rulesets[number % len(rulesets)]
        table = [0, 1, *[int(generator.integers(2, 3 + len(others)))] * (ruleset.players - 2)]
        lead = _lead(ruleset, [*experts, *others], table, key_of(seed, TUNING_SEEDS, number))
        weights = (weights + STEP * (1 - 0.7 * number / rounds) * lead * nudge).clip(floors, MAX_WEIGHT)
        trail.append(weights)
    return dict(zip(first, np.mean(trail[rounds // 2 :], axis=0).round(3).tolist(), strict=True))


if __name__ == "__main__":
    print(tune_expert(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
