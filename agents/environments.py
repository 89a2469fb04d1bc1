"""The factories behind the registered Gymnasium ids. They turn opponents' names into agents."""

import functools
from typing import Any

from zoogym.agents.loading.load import built_in_names, load_for_training
from zoogym.agents.wrapper import UsersAgent
from zoogym.envs.adapters.gymnasium_envs import SingleSeatEnv
from zoogym.envs.adapters.vector_envs import SingleSeatVectorEnv
from zoogym.envs.core.spec import spec_of
from zoogym.envs.vector.roster import DEFAULT_OPPONENT, Opponents


def _load_opponent(game: str, source: Any, seed: int, earlier: Any) -> Any:
    """A file or a model in training is read again, as it may have changed. An environment supplies all randomness."""
    is_built_in = isinstance(source, str) and source in built_in_names(spec_of(game))
    plays_itself = earlier is source or (isinstance(earlier, UsersAgent) and earlier.unwrapped is source)
    if earlier is not None and (is_built_in or plays_itself):
        return earlier
    return load_for_training(source, game, seed=seed)


def load_opponents(opponents: Any, game: str) -> Opponents:
    """For an environment's keyword `opponents`. It loads later opponents and line-ups in the same way."""
    return Opponents(opponents, functools.partial(_load_opponent, game))


def make_env(game: str, opponents: Any = DEFAULT_OPPONENT, **settings: Any) -> SingleSeatEnv:
    return SingleSeatEnv(game, opponents=load_opponents(opponents, game), **settings)


def make_vector_env(game: str, opponents: Any = DEFAULT_OPPONENT, **settings: Any) -> SingleSeatVectorEnv:
    return SingleSeatVectorEnv(game, opponents=load_opponents(opponents, game), **settings)


# `gymnasium.make` reads the render modes from the entry point.
make_env.metadata = SingleSeatEnv.metadata  # type: ignore[attr-defined]
