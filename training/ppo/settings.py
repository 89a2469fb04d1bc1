"""PPO's hyperparameters. `learner.py` hands them to sb3-contrib's MaskablePPO."""

# ruff: noqa: RUF009  # `setting` gives a dataclass field

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from zoogym.agents.profile import profile_of
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.errors import InputError
from zoogym.training.settings import (
    MAX_ROLLOUT,
    MOST_STEPS,
    SELF,
    CommonSettings,
    Condition,
    layer_widths,
    of_type,
    real,
    setting,
    whole,
)

IS_SHAPED = Condition(lambda settings: settings.shaping or settings.final_shaping, "without shaping")
PLAYS_ITSELF = Condition(lambda settings: SELF in settings.opponents, f"without {SELF!r} among the opponents")
IS_EVALUATED_AT_THE_END = Condition(lambda settings: settings.evaluation_games, "in PPO without evaluation_games")


@dataclass(frozen=True)
class PpoSettings(CommonSettings):
    widths: list[int] = setting([192, 96], layer_widths)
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

    shaping: float = setting(1.0, real(0, 1e6))
    final_shaping: float = setting(1.0, real(0, 1e6))
    keep_potential: bool = setting(True, of_type(bool), IS_SHAPED)

    snapshot_steps: int = setting(250_000, whole(1, MOST_STEPS), PLAYS_ITSELF)
    pool_size: int = setting(8, whole(1, 256), PLAYS_ITSELF)
    yardstick: str = setting("", of_type(str), IS_EVALUATED_AT_THE_END)

    @staticmethod
    def defaults_for(game: str, given: Mapping[str, Any]) -> dict[str, Any]:
        return dict(profile_of(spec_of(game)).recipe)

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
