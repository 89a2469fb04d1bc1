"""ZOO for PettingZoo: `env` is the turn-based AEC environment, and `parallel_env` the Parallel one.

Example:
    >>> from zoogym.envs import zoo_v0
    >>> zoo_v0.env(players=2).possible_agents
    ['player_0', 'player_1']
"""

from typing import Any

from zoogym.envs.adapters.pettingzoo_envs import SimultaneousEnv, TurnEnv

__all__ = ["env", "parallel_env", "raw_env"]


class raw_env(TurnEnv):
    """ZOO as a PettingZoo AEC environment. It behaves as `okavango_v0.env` does.

    Args:
        render_mode: "ansi" for text, "rgb_array" for a picture, "human" to show every step, or None.
        observation: "masked", "vector" or "effects", as for `make_batch`.
        dtype: "float32" or "uint8", as for `make_batch`.
        **options: The game's options, such as `players=4`. See docs/zoo.md for the list.

    Example:
        >>> from zoogym.envs import zoo_v0
        >>> env = zoo_v0.env(players=4)
        >>> env.reset(seed=0)
        >>> env.agent_selection, env.observe("player_0")["action_mask"].shape
        ('player_0', (194,))
    """

    def __init__(
        self, render_mode: str | None = None, *, observation: str = "masked", dtype: Any = "float32", **options: Any
    ) -> None:
        super().__init__("zoo", render_mode, observation=observation, dtype=dtype, **options)


class parallel_env(SimultaneousEnv):
    """ZOO as a PettingZoo Parallel environment. It behaves as `okavango_v0.parallel_env` does.

    Args:
        render_mode: As for `zoo_v0.env`.
        observation: As for `zoo_v0.env`.
        dtype: As for `zoo_v0.env`.
        **options: The game's options. See docs/zoo.md for the list.

    Example:
        >>> from zoogym.envs import zoo_v0
        >>> observations, infos = zoo_v0.parallel_env().reset(seed=0)
        >>> infos["player_1"]["active_agent"]
        'player_0'
    """

    def __init__(
        self, render_mode: str | None = None, *, observation: str = "masked", dtype: Any = "float32", **options: Any
    ) -> None:
        super().__init__("zoo", render_mode, observation=observation, dtype=dtype, **options)


env = raw_env
