"""ZOO for PettingZoo. Keywords are `render_mode` and the game's options."""

from functools import partial

from zoogym.envs.adapters.pettingzoo_envs import SimultaneousEnv, TurnEnv

__all__ = ["env", "parallel_env", "raw_env"]

env = raw_env = partial(TurnEnv, "zoo")
parallel_env = partial(SimultaneousEnv, "zoo")
