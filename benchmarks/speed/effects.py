"""What effects, or a look at the positions, cost a vector environment. Run it as a module."""

import statistics
from collections.abc import Callable
from typing import Any

from zoogym.agents.environments import make_vector_env
from zoogym.benchmarks.speed.adapters import GAMES, LATE_STEPS
from zoogym.benchmarks.speed.timing import learner_rate
from zoogym.envs.adapters.vector_envs import SingleSeatVectorEnv
from zoogym.runtime.arrays import Array


def _with_children(env: SingleSeatVectorEnv) -> Callable[[Array], Any]:
    def step(actions: Array) -> None:
        env.step(actions)
        env.positions().children()

    return step


def shares_of_plain(game: str, opponent: str, spells: int = 7, seconds: float = 0.2) -> dict[str, float]:
    """Steps a second of a random learner, over the plain environment's: medians of alternating spells."""
    plain, with_effects, watched = (
        make_vector_env(game, opponent, num_envs=GAMES, observation=kind) for kind in ("vector", "effects", "vector")
    )
    loops = {
        "plain": (plain, plain.step),
        "effects": (with_effects, with_effects.step),
        "positions and children": (watched, _with_children(watched)),
    }
    for env, step in loops.values():
        env.reset(seed=0)
        for _ in range(LATE_STEPS):
            learner_rate(env.action_masks, step, 0)
    shares: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(spells):
        rates = {name: learner_rate(env.action_masks, step, seconds) for name, (env, step) in loops.items()}
        for name, rate in rates.items():
            shares[name].append(rate / rates["plain"])
    return {name: statistics.median(found) for name, found in shares.items() if name != "plain"}


if __name__ == "__main__":
    for title in ("okavango", "zoo"):
        for rival in ("greedy", "sparring"):
            for case, share in shares_of_plain(title, rival).items():
                print(f"{title} against {rival}, with {case}: {share:.2f} of the plain speed")
