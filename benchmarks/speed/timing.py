"""Timing a loop on one core. It imports nothing of ours, as the peers' interpreters run it too."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

REPEATS = 3


def rate(work: Callable[[], int], seconds: float) -> float:
    """Steps a second, the median of three spells. `work` gives the number of steps that it made."""
    work()
    rates = []
    for _ in range(REPEATS):
        steps, elapsed, started = 0, 0.0, time.perf_counter()
        while elapsed < seconds / REPEATS or not steps:
            steps += work()
            elapsed = time.perf_counter() - started
        rates.append(steps / elapsed)
    return statistics.median(rates)


@contextmanager
def one_core() -> Iterator[None]:
    """Pin this thread, and the processes that it starts, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(usual)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)


def learner_rate(masks: Callable[[], Any], step: Callable[[Any], Any], seconds: float) -> float:
    """Getting the masks and stepping are timed. Choosing, which is the learner's work, is not."""
    generator, steps, spent, until = np.random.default_rng(), 0, 0.0, time.perf_counter() + seconds
    while not steps or time.perf_counter() < until:
        started = time.perf_counter()
        listed = masks()
        spent, allowed = spent + time.perf_counter() - started, np.atleast_2d(listed)
        actions = (allowed * generator.integers(1, 256, allowed.shape, np.uint8)).argmax(axis=1)
        started = time.perf_counter()
        step(actions)
        steps, spent = steps + len(actions), spent + time.perf_counter() - started
    return steps / spent


def single_step(env: Any) -> Callable[[Any], None]:
    def step(actions: Any) -> None:
        if any(env.step(int(actions[0]))[2:4]):
            env.reset()

    return step


def aec_loop(env: Any, uniform: Callable[[], float]) -> Callable[[], int]:
    """Whole games of `last`, a random legal move, `step`. It is the same code for us and for the peer."""
    env.reset(seed=0)

    def play() -> int:
        steps = 0
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(int(legal[int(uniform() * len(legal))]))
                steps += 1
        return steps

    return play
