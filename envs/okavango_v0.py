"""Okavango for PettingZoo: `env` is the turn-based AEC environment, and `parallel_env` the Parallel one.

Example:
    >>> from zoogym.envs import okavango_v0
    >>> okavango_v0.env(players=3).possible_agents
    ['player_0', 'player_1', 'player_2']
"""

from typing import Any

from zoogym.envs.adapters.pettingzoo_envs import SimultaneousEnv, TurnEnv

__all__ = ["env", "parallel_env", "raw_env"]


class raw_env(TurnEnv):
    """Okavango as a PettingZoo AEC environment, with the agents "player_0", "player_1" and so on.

    The action mask is in the observation and in `info["action_mask"]`, and an illegal action raises `InputError`.
    `action_space(agent).sample()` draws only among the legal actions. `state()` joins all seats' observations. The
    class checks its own calls, so it needs no wrappers, and you can subclass it.

    Args:
        render_mode: "ansi" for text, "rgb_array" for a picture, "human" to show every step, or None.
        observation: "masked", "vector", "planes" or "effects", as for `make_batch`.
        dtype: "float32" or "uint8", as for `make_batch`.
        **options: The game's options, such as `players=4`. See docs/okavango.md for the list.

    Attributes:
        game: The `Game` that is being played, for you to read. Moves must go through `step`.

    Example:
        >>> from zoogym.envs import okavango_v0
        >>> env = okavango_v0.env(max_rounds=2)
        >>> env.reset(seed=0)
        >>> for agent in env.agent_iter():
        ...     observation, reward, terminated, truncated, info = env.last()
        ...     env.step(None if terminated or truncated else env.action_space(agent).sample())
        >>> observation["observation"].shape, truncated
        ((592,), True)
    """

    def __init__(
        self, render_mode: str | None = None, *, observation: str = "masked", dtype: Any = "float32", **options: Any
    ) -> None:
        super().__init__("okavango", render_mode, observation=observation, dtype=dtype, **options)


class parallel_env(SimultaneousEnv):
    """Okavango as a PettingZoo Parallel environment, for trainers that need that API.

    Only one seat decides at a time. Every info names it as "active_agent", and only its action counts. The other
    agents' action masks are all zeros.

    Args:
        render_mode: As for `okavango_v0.env`.
        observation: As for `okavango_v0.env`.
        dtype: As for `okavango_v0.env`.
        **options: The game's options. See docs/okavango.md for the list.

    Example:
        >>> from zoogym.envs import okavango_v0
        >>> env = okavango_v0.parallel_env()
        >>> observations, infos = env.reset(seed=0)
        >>> agent = infos["player_0"]["active_agent"]
        >>> observations, rewards, *_ = env.step({agent: observations[agent]["action_mask"].argmax()})
        >>> rewards
        {'player_0': 0.0, 'player_1': 0.0}
    """

    def __init__(
        self, render_mode: str | None = None, *, observation: str = "masked", dtype: Any = "float32", **options: Any
    ) -> None:
        super().__init__("okavango", render_mode, observation=observation, dtype=dtype, **options)


env = raw_env
