"""Positions on which a user's agent or function is tried out before it is used."""

import functools

import numpy as np

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.game import start_game
from zoogym.envs.positions import Positions

STRIDE = 3  # decisions from one sample to the next


def sample_decisions(ruleset: Ruleset, count: int) -> Positions:
    """From random games, and always the same."""
    generator = np.random.default_rng(0)
    game = start_game(ruleset, 0)
    found: list[Positions] = []
    for number in range(count * STRIDE):
        if game.over:
            game = start_game(ruleset, number)
        if number % STRIDE == 0:
            found.append(Positions.of(game))
        game.play_action(generator.choice(np.flatnonzero(game.action_mask())))
    return Positions.of(found)


@functools.cache
def _sample_under_defaults(spec: GameSpec, count: int) -> Positions:
    return sample_decisions(Ruleset(spec, {}), count)


def sample_positions(spec: GameSpec, count: int) -> Positions:
    """The same, under the default options."""
    return _sample_under_defaults(spec, count)[:]
