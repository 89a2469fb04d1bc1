"""The speed of the PettingZoo, Gymnasium and SB3 environments. Run as a module, it compares opponents."""

import importlib.util
import random
import statistics
from collections.abc import Callable
from typing import Any

from zoogym.agents.environments import make_env, make_vector_env
from zoogym.benchmarks.speed.timing import REPEATS, aec_loop, learner_rate, rate, single_step
from zoogym.envs.adapters.pettingzoo_envs import TurnEnv
from zoogym.runtime.arrays import Array
from zoogym.training import make_vec_env

GAMES = 256
WARM_UP_STEPS, LATE_STEPS = 40, 200  # a strong opponent thinks longer late in a game
OPPONENTS = ("greedy", "expert", "pretrained", "sparring", "champion")


def has_sb3() -> bool:
    return importlib.util.find_spec("sb3_contrib") is not None


def aec_rate(game: str, players: int, seconds: float) -> float:
    return rate(aec_loop(TurnEnv(game, players=players), random.Random(0).random), seconds)


def _learner_rate(masks: Callable[[], Any], step: Callable[[Array], Any], seconds: float) -> float:
    for _ in range(WARM_UP_STEPS):
        learner_rate(masks, step, 0)
    return statistics.median(learner_rate(masks, step, seconds / REPEATS) for _ in range(REPEATS))


def _sb3_rate(env: Any, seconds: float) -> float:
    env.reset()
    return _learner_rate(lambda: env.env_method("action_masks"), env.step, seconds)


def learner_rates(game: str, players: int, seconds: float) -> dict[str, float | None]:
    """The learner's steps a second against `greedy`. SB3's are None without the extra `train`."""
    single, vector = make_env(game, players=players), make_vector_env(game, num_envs=GAMES, players=players)
    single.reset(seed=0)
    vector.reset(seed=0)
    rates: dict[str, float | None] = {
        "gymnasium_single": _learner_rate(single.action_masks, single_step(single), seconds),
        "gymnasium_vector": _learner_rate(vector.action_masks, vector.step, seconds),
        "sb3_native": None,
        "sb3_dummy": None,
    }
    if has_sb3():
        from stable_baselines3.common.vec_env import DummyVecEnv

        rates["sb3_native"] = _sb3_rate(make_vec_env(game, GAMES, seed=0, players=players), seconds)
        rates["sb3_dummy"] = _sb3_rate(DummyVecEnv([lambda: make_env(game, players=players)] * GAMES), seconds)
    return rates


def opponent_rates(game: str, spells: int = 7, seconds: float = 0.5, warm_up: int = LATE_STEPS) -> dict[str, float]:
    """Medians of alternating spells, in Gymnasium's vector environment. The learner plays at random."""
    envs = {name: make_vector_env(game, num_envs=GAMES, opponents=name) for name in OPPONENTS}
    for env in envs.values():
        env.reset(seed=0)
        for _ in range(warm_up):
            learner_rate(env.action_masks, env.step, 0)
    rounds = [[learner_rate(env.action_masks, env.step, seconds) for env in envs.values()] for _ in range(spells)]
    return {name: statistics.median(rates) for name, rates in zip(envs, zip(*rounds, strict=True), strict=True)}


if __name__ == "__main__":
    for title in ("okavango", "zoo"):
        found = opponent_rates(title)
        for opponent, steps in found.items():
            print(f"{title}, {opponent}: {steps:,.0f} steps a second, {steps / found['champion']:.1f} times champion's")
