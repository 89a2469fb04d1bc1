"""PPO's hyperparameters. `learner.py` hands them to sb3-contrib's MaskablePPO."""

# ruff: noqa: RUF009  # `setting` gives a dataclass field

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from zoogym.agents.networks.widths import SCORER_WIDTHS, TRUNK_WIDTHS, layer_widths
from zoogym.agents.profile import profile_of
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.errors import InputError, one_of
from zoogym.training.settings import (
    MAX_ROLLOUT,
    MOST_STEPS,
    SELF,
    CommonSettings,
    Condition,
    of_type,
    real,
    setting,
    whole,
)

EFFECTS = "effects"
VECTOR = "vector"
# Where learning from effects does best with other values than learning from the vector. A game's profile adds its own.
FOR_EFFECTS: dict[str, Any] = {"widths": list(TRUNK_WIDTHS), "num_envs": 128, "rollout_steps": 16, "minibatch": 256}

SEES_EFFECTS = Condition(lambda settings: settings.observation == EFFECTS, f"with the observation {VECTOR!r}")
IS_SHAPED = Condition(lambda settings: settings.shaping or settings.final_shaping, "without shaping")
PLAYS_ITSELF = Condition(lambda settings: SELF in settings.opponents, f"without {SELF!r} among the opponents")
IS_EVALUATED_AT_THE_END = Condition(lambda settings: settings.evaluation_games, "in PPO without evaluation_games")


@dataclass(frozen=True)
class PpoSettings(CommonSettings):
    """The defaults here are those for the vector. `defaults_for` gives those for effects."""

    observation: str = setting(VECTOR, lambda name, value: one_of(name, value, [EFFECTS, VECTOR]))
    widths: list[int] = setting([192, 96], layer_widths)
    scorer_widths: list[int] = setting(list(SCORER_WIDTHS), layer_widths, SEES_EFFECTS)
    num_envs: int = setting(256, whole(1, 65_536))
    rollout_steps: int = setting(32, whole(2, 65_536))
    minibatch: int = setting(1024, whole(2, MAX_ROLLOUT))
    epochs: int = setting(2, whole(1, 100))
    learning_rate: float = setting(1.5e-3, real(0, 1))
    final_learning_rate: float = setting(1e-4, real(0, 1))
    gamma: float = setting(0.99, real(0, 1))
    gae_lambda: float = setting(0.9, real(0, 1))
    entropy: float = setting(0.01, real(0, 1))
    value_weight: float = setting(0.5, real(0, 100))

    # MaskablePPO's further keywords, under its own names. 0 stands for None.
    clip_range: float = setting(0.2, real(1e-6, 100))
    clip_range_vf: float = setting(0.0, real(0, 1e6))
    max_grad_norm: float = setting(0.5, real(1e-6, 1e9))
    target_kl: float = setting(0.0, real(0, 100))
    normalize_advantage: bool = setting(True, of_type(bool))

    shaping: float = setting(1.0, real(0, 1e6))
    final_shaping: float = setting(1.0, real(0, 1e6))
    keep_potential: bool = setting(True, of_type(bool), IS_SHAPED)

    snapshot_steps: int = setting(250_000, whole(1, MOST_STEPS), PLAYS_ITSELF)
    pool_size: int = setting(8, whole(1, 256), PLAYS_ITSELF)
    yardstick: str = setting("", of_type(str), IS_EVALUATED_AT_THE_END)

    @staticmethod
    def defaults_for(game: str, given: Mapping[str, Any]) -> dict[str, Any]:
        spec = spec_of(game)
        profile = profile_of(spec)
        if given.get("observation", EFFECTS if spec.effects else VECTOR) == VECTOR:
            return dict(profile.recipe)
        spec.require_effects()
        defaults = {"observation": EFFECTS, **profile.recipe, **FOR_EFFECTS, **profile.effects_recipe}
        if given.get("options") or "opponents" in given:  # those are meant for one table, and may not fit another
            defaults["variants"] = []
        return defaults

    def sb3_keywords(self) -> dict[str, Any]:
        """For MaskablePPO, but for the learning rate."""
        return {
            "n_steps": self.rollout_steps,
            "batch_size": self.minibatch_size,
            "n_epochs": self.epochs,
            "gamma": self.gamma,
            "gae_lambda": self.gae_lambda,
            "ent_coef": self.entropy,
            "vf_coef": self.value_weight,
            "clip_range": self.clip_range,
            "clip_range_vf": self.clip_range_vf or None,
            "max_grad_norm": self.max_grad_norm,
            "target_kl": self.target_kl or None,
            "normalize_advantage": self.normalize_advantage,
        }

    @property
    def rollout_size(self) -> int:
        """The steps between two updates, of all games together."""
        return self.num_envs * self.rollout_steps

    @property
    def minibatch_size(self) -> int:
        return min(self.minibatch, self.rollout_size)

    def check(self) -> None:
        super().check()
        size = self.rollout_size
        if size > MAX_ROLLOUT:
            raise InputError(f"num_envs times rollout_steps must be at most {MAX_ROLLOUT:,}, not {size:,}", "num_envs")
        if size % self.minibatch_size:
            raise InputError(f"minibatch must divide num_envs times rollout_steps, which is {size:,}", "minibatch")


def ppo_settings(game: str) -> dict[str, Any]:
    """Give the hyperparameters that `zoogym train` uses, as keywords for MaskablePPO.

    They are tuned for `EffectsPolicy`, and suit 64 to 256 games side by side.

    Args:
        game: "okavango" or "zoo".

    Returns:
        A new dict, with `n_steps`, `batch_size`, `gamma`, `ent_coef` and so on. Its `learning_rate` is a schedule,
        which falls linearly over each call of `learn`.

    Example:
        >>> from zoogym.training import ppo_settings
        >>> settings = ppo_settings("zoo") | {"clip_range": 0.1}
        >>> settings["n_steps"], settings["gamma"]
        (16, 0.997)
    """
    from stable_baselines3.common.utils import LinearSchedule

    settings = PpoSettings(game, **PpoSettings.defaults_for(game, {}))
    schedule = LinearSchedule(settings.learning_rate, settings.final_learning_rate, end_fraction=1)
    return settings.sb3_keywords() | {"learning_rate": schedule}
