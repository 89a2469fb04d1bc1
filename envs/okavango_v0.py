"""Okavango for PettingZoo. Keywords are `render_mode`, `observation`, `dtype` and the game's options."""

from typing import Any

from zoogym.envs.adapters.pettingzoo_envs import SimultaneousEnv, TurnEnv

__all__ = ["env", "parallel_env", "raw_env"]


class raw_env(TurnEnv):
    """Okavango as an AEC environment. It needs no wrappers, and can be subclassed."""

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__("okavango", render_mode, **options)


class parallel_env(SimultaneousEnv):
    """Okavango as a Parallel environment, in which only the deciding seat's action counts."""

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__("okavango", render_mode, **options)


env = raw_env
