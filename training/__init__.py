"""Training players, and collecting data for that. torch is imported only where it is used."""

import importlib.util
from typing import TYPE_CHECKING, Any

from zoogym.agents.environments import load_opponents
from zoogym.runtime.errors import InputError
from zoogym.training.data.collecting import collect
from zoogym.training.data.rows import Data, load_data
from zoogym.training.ppo.settings import ppo_settings
from zoogym.training.run_log import RunLog

if TYPE_CHECKING:
    from zoogym.training.adapters.sb3_vec_env import NativeVecEnv
    from zoogym.training.ppo.effects_policy import EffectsPolicy

__all__ = ["Data", "EffectsPolicy", "RunLog", "collect", "load_data", "make_vec_env", "ppo_settings"]


def require_training_extra(with_sb3: bool = True) -> None:
    modules = ["torch", "tensorboard"]
    if with_sb3:
        modules += ["stable_baselines3", "sb3_contrib"]
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise InputError(f"training needs {module}: install zoogym with its extra, as in pip install '.[train]'")


def make_vec_env(
    game: str, num_envs: int = 256, opponents: Any = "greedy", seed: int | None = None, **settings: Any
) -> "NativeVecEnv":
    """An SB3 VecEnv on the kernel. `settings` are the single-seat environments' and the game's options."""
    require_training_extra()
    from zoogym.training.adapters.sb3_vec_env import NativeVecEnv

    return NativeVecEnv(game, num_envs, seed, opponents=load_opponents(opponents, game), **settings)


def __getattr__(name: str) -> Any:
    """`EffectsPolicy` extends a class of SB3's, so torch is imported when it is first asked for."""
    if name != "EffectsPolicy":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_training_extra()
    from zoogym.training.ppo.effects_policy import EffectsPolicy

    return EffectsPolicy
