"""Making a game known by its name, and its environments' ids."""

import gymnasium
import pettingzoo

from zoogym.envs.core.spec import GAMES, Modules


def register_game(game: str, rules: str, profile: str | None = None) -> None:
    """`rules` names a package with a `SPEC`, and `profile`, for a game from outside, a module with a `PROFILE`."""
    GAMES[game] = Modules(rules, profile)
    # The factories are named, not imported: they know opponents by name, which this package does not.
    gymnasium.register(
        f"zoogym/{game.title()}-v0",
        entry_point="zoogym.agents.environments:make_env",
        vector_entry_point="zoogym.agents.environments:make_vector_env",
        kwargs={"game": game},
        # It checks its calls itself, and what is set on a wrapper would never reach it.
        order_enforce=False,
        disable_env_checker=True,
    )
    if hasattr(pettingzoo, "register"):  # from 1.27
        for kind, name in (("aec", "TurnEnv"), ("parallel", "SimultaneousEnv")):
            entry_point = f"zoogym.envs.adapters.pettingzoo_envs:{name}"
            pettingzoo.register(kind, f"zoogym/{game}-v0", entry_point, kwargs={"game": game})
