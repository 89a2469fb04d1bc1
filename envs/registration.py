"""The environments' ids."""

import gymnasium
import pettingzoo

from zoogym.envs.spec import GAMES


def register_environments() -> None:
    for game in GAMES:
        # The factories are named, not imported: they know opponents by name, which this package does not.
        gymnasium.register(
            f"zoogym/{game.title()}-v0",
            entry_point="zoogym.agents.environments:make_env",
            vector_entry_point="zoogym.agents.environments:make_vector_env",
            kwargs={"game": game},
        )
        if hasattr(pettingzoo, "register"):  # from 1.27
            for kind, factory in (("aec", "env"), ("parallel", "parallel_env")):
                pettingzoo.register(kind, f"zoogym/{game}-v0", entry_point=f"zoogym.envs.{game}_v0:{factory}")
