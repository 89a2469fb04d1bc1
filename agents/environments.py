"""The factories behind the registered Gymnasium ids. They turn opponents' names into agents."""

from typing import Any

from zoogym.agents.loading import load_agent
from zoogym.envs.adapters.gymnasium_envs import SingleSeatEnv
from zoogym.envs.adapters.vector_envs import SingleSeatVectorEnv
from zoogym.envs.core.agent import Agent


def load_opponents(opponents: Any, game: str) -> list[Agent]:
    """One agent or a list of them. An environment supplies their randomness, so their own seed is fixed."""
    listed = opponents if isinstance(opponents, list | tuple) else [opponents]
    return [load_agent(opponent, game, seed=index) for index, opponent in enumerate(listed)]


def make_env(game: str, opponents: Any = "greedy", **settings: Any) -> SingleSeatEnv:
    return SingleSeatEnv(game, opponents=load_opponents(opponents, game), **settings)


def make_vector_env(game: str, opponents: Any = "greedy", **settings: Any) -> SingleSeatVectorEnv:
    return SingleSeatVectorEnv(game, opponents=load_opponents(opponents, game), **settings)


# `gymnasium.make` reads the render modes from the entry point.
make_env.metadata = SingleSeatEnv.metadata  # type: ignore[attr-defined]
