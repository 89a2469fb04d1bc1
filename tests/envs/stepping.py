"""States as numpy records, stepped by the rules one choice at a time, with no forced move played."""

import numpy as np

from zoogym.agents import load_agent
from zoogym.envs import make_batch
from zoogym.envs.core.loop import step_once
from zoogym.runtime.rows import dtype_of


def record_of(positions, row):
    return positions.state_bytes()[row].copy().view(dtype_of(positions.ruleset.spec.state)).view(np.recarray)[0]


def copied(state):
    return np.array([state]).view(np.recarray)[0]


def after(ruleset, state, *choices):
    rows = np.array([state])
    for choice in choices:
        step_once(ruleset.engine, rows.view(np.uint8), choice)
    return rows.view(np.recarray)[0]


def members(bits):
    return [number for number in range(64) if int(bits) >> number & 1]


def named_effects(positions, layout):
    """For each legal action: the state, the action and its effects by name."""
    for row, action, effects in zip(*positions.effects(), strict=True):
        yield record_of(positions, row), int(action), dict(zip(layout.effects, effects.tolist(), strict=True))


def positions_from_play(game, agent, steps, games=4, **options):
    """Every decision of some games, in which one move in five is random."""
    batch = make_batch(game, games, seed=1, **options)
    player = load_agent(agent, game, seed=0)
    generator = np.random.default_rng(0)
    batch.reset()
    for _ in range(steps):
        positions = batch.positions()
        yield positions
        batch.step(np.where(generator.random(games) < 0.2, batch.sample_actions(), player.act(positions)))
