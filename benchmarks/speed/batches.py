"""The speed of `make_batch`, of positions and data, of the rules alone, and of the memory that a step has to write."""

import functools
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from zoogym.agents.compiled import run_policy
from zoogym.agents.loading.load import load_agent
from zoogym.benchmarks.speed.kernels import play_unobserved
from zoogym.benchmarks.speed.timing import rate
from zoogym.envs.batch import Batch, Step, make_batch
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.arrays import Array
from zoogym.training import collect

POSITIONS, LONGEST_LEAD = 1024, 8000


def _scripted(agent: str, game: str) -> Any:
    return load_agent(agent, game, seed=0)


def _unobserved(batch: Batch, agent: str) -> Callable[[Array], None]:
    rules = batch.ruleset
    choose = _scripted(agent, rules.spec.name).compiled_policy.addresses[0]
    return functools.partial(play_unobserved, rules.engine, choose, rules.opening, batch.states, batch.luck)


@functools.cache
def _positions(game: str, players: int, agent: str) -> Array:
    batch = make_batch(game, POSITIONS, seed=1, players=players)
    batch.reset()
    _unobserved(batch, agent)(np.random.default_rng(0).integers(LONGEST_LEAD, size=POSITIONS))
    return batch.states


def running_batch(game: str, players: int, size: int, agent: str = "random", **settings: Any) -> Batch:
    """A batch whose games are at every stage, as in a long run. Openings alone would flatter it."""
    batch = make_batch(game, size, seed=0, players=players, **settings)
    batch.reset()
    batch.states[:] = _positions(game, players, agent)[np.arange(size) % POSITIONS]
    return batch


def _stepping(batch: Batch, choose: Callable[[], Array]) -> Callable[[], int]:
    held: list[Step] = []

    def step() -> int:
        held[:] = [batch.step(choose())]  # a caller still has the last step's arrays while it makes the next
        return batch.num_envs

    for _ in range(3):
        step()
    return step


def random_rate(game: str, players: int, size: int, seconds: float, **settings: Any) -> float:
    batch = running_batch(game, players, size, **settings)
    return rate(_stepping(batch, batch.sample_actions), seconds)


def greedy_rate(game: str, players: int, size: int, seconds: float) -> float:
    """With greedy's thinking in place of the sampling."""
    batch = running_batch(game, players, size, "greedy", reuse_buffers=True)
    greedy = _scripted("greedy", game)
    generator = np.random.default_rng(0)

    def choose() -> Array:
        return run_policy(
            greedy.compiled_policy, batch.ruleset, batch.states, generator.bit_generator.random_raw(size).view(np.int64)
        )

    return rate(_stepping(batch, choose), seconds)


def rules_rate(game: str, players: int, seconds: float) -> float:
    batch = running_batch(game, players, POSITIONS)
    play, steps = _unobserved(batch, "random"), np.full(POSITIONS, 50)
    return rate(lambda: play(steps) or int(steps.sum()), seconds)


def write_rate(bytes_per_step: int, size: int, seconds: float) -> float:
    """Steps a second if a step were only a memset of its output."""
    memory = np.empty(bytes_per_step * size, np.uint8)

    def fill() -> int:
        memory.fill(1)
        return size

    return rate(fill, seconds)


def byte_counts(game: str, players: int) -> dict[str, int]:
    batch = make_batch(game, 1, players=players)
    step = batch.reset()
    return {
        "state": batch.states.nbytes,
        "luck": batch.luck.nbytes,
        "observation": step.observation.nbytes,
        "output": sum(array.nbytes for array in step),
    }


def position_rates(game: str, players: int, size: int, seconds: float) -> dict[str, float]:
    """Positions made a second, from a running batch's. Children are made from fewer, so that as many come out."""
    batch = running_batch(game, players, size)
    positions, actions = batch.positions(), batch.sample_actions()
    parents = positions[: max(size * size // len(positions.children()[0]), 1)]
    return {
        "step": rate(lambda: len(positions.step(actions)), seconds),
        "children": rate(lambda: len(parents.children()[0]), seconds),
    }


def collect_rate(game: str, rows: int) -> float:
    """Rows a second of experts' play."""
    agents = ["expert"] * spec_of(game).check_options({})["players"]
    collect(game, agents, 1)
    started = time.perf_counter()
    return len(collect(game, agents, rows)) / (time.perf_counter() - started)
