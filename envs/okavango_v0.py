"""Okavango for PettingZoo. Keywords are `render_mode` and the game's options."""

from functools import partial

from zoogym.envs.pettingzoo_envs import SimultaneousEnv, TurnEnv

env = raw_env = partial(TurnEnv, "okavango")
parallel_env = partial(SimultaneousEnv, "okavango")
