"""Making a game known by its name, and its environments' ids."""

import pettingzoo

from zoogym.envs.core.spec import GAMES, Modules
from zoogym.runtime.gymnasium_ids import register_gymnasium_id


def register_game(
    game: str, rules: str, profile: str | None = None, views: str | None = None, ui: str | None = None
) -> None:
    """Each further argument names a module, as `Modules` describes. Only the rules are needed."""
    GAMES[game] = Modules(rules, profile, views, ui)
    register_gymnasium_id(game)
    if hasattr(pettingzoo, "register"):  # from 1.27
        for kind, name in (("aec", "TurnEnv"), ("parallel", "SimultaneousEnv")):
            entry_point = f"zoogym.envs.adapters.pettingzoo_envs:{name}"
            pettingzoo.register(kind, f"zoogym/{game}-v0", entry_point, kwargs={"game": game})
