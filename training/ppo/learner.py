"""Proximal policy optimisation with action masks, by sb3-contrib's MaskablePPO, one rollout at a time.

In: `PpoSettings`. The learner has one seat in each of `num_envs` games, and the opponent pool fills the others.
Out: an `EffectsAgent`, or for the plain vector a `Policy`.
The learning rate and the weight of the shaped reward are annealed over the run.
"""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import KVWriter, Logger
from stable_baselines3.common.utils import obs_as_tensor

from zoogym.agents.loading.files import load_policy
from zoogym.agents.loading.load import load_agent
from zoogym.agents.networks.effects_agent import EffectsAgent
from zoogym.agents.networks.effects_policy import EffectsPolicy
from zoogym.agents.networks.policy import MlpAgent
from zoogym.agents.networks.sb3 import policy_of_model
from zoogym.envs.core.player import Player
from zoogym.training.adapters.sb3_vec_env import NativeVecEnv
from zoogym.training.learner import Learner
from zoogym.training.opponent_pool import OpponentPool, PoolOpponent
from zoogym.training.ppo.imitation import imitate
from zoogym.training.ppo.network import ReusedBuffer, SharedPolicy
from zoogym.training.ppo.settings import EFFECTS, PpoSettings
from zoogym.training.progress import RolloutReport


class _LoggedFigures(KVWriter):
    """Keeps the numbers that SB3 logs, for our own TensorBoard log."""

    def __init__(self) -> None:
        self.figures: dict[str, float] = {}

    def write(self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0) -> None:
        for name, value in key_values.items():
            if isinstance(value, int | float | np.number) and "tensorboard" not in key_excluded[name]:
                self.figures[name] = float(value)


class PpoLearner(Learner[PpoSettings]):
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        self.pool = OpponentPool(self.settings.opponents, self.settings.pool_size, self.progress.pool, self._load)
        self.progress.pool = self.pool.opponents
        self.env = self._make_env(seed)
        self.model = self._make_model(device, seed)
        self.model.num_timesteps = self.progress.steps
        self.network: SharedPolicy | EffectsPolicy = self.model.policy  # type: ignore[assignment]
        return self.network, self.network.optimizer

    def _make_env(self, seed: int) -> NativeVecEnv:
        settings = self.settings
        return NativeVecEnv(
            settings.game,
            settings.num_envs,
            seed,
            opponents=self.pool.agents or [load_agent("random", settings.game)],  # until the first snapshot
            variants=settings.variants,
            observation=settings.observation,
            on_illegal="raise",
            keep_potential=settings.keep_potential,
            **settings.options,
        )

    def _make_model(self, device: torch.device, seed: int) -> MaskablePPO:
        settings = self.settings
        network: dict[str, Any] = {"widths": settings.widths}
        if settings.observation == EFFECTS:
            policy: Any = EffectsPolicy
            buffer = None
            network["scorer_widths"] = settings.scorer_widths
        else:
            policy = SharedPolicy
            buffer = ReusedBuffer
            network["optimizer_kwargs"] = {"eps": 1e-5, "fused": device.type == "cpu"}
        return MaskablePPO(
            policy,
            self.env,
            learning_rate=lambda _: self._annealed(settings.learning_rate, settings.final_learning_rate),
            rollout_buffer_class=buffer,
            policy_kwargs=network,
            seed=seed,
            device=device,
            **settings.sb3_keywords(),
        )

    def _load(self, opponent: PoolOpponent) -> Player:
        if opponent.is_snapshot:  # it samples its moves, as the learner does
            return load_policy(self.folder / opponent.name, self.spec, name=opponent.name, temperature=1.0)
        return load_agent(opponent.name, self.settings.game, seed=self.settings.seed)

    def _take_weights(self, policy: MlpAgent) -> bool:
        if isinstance(self.network, EffectsPolicy):
            return isinstance(policy, EffectsAgent) and self.network.network.load_layers(policy.layers)
        own_layers = [layer for layer in self.network.modules() if isinstance(layer, torch.nn.Linear)]
        given_layers = [layer for layers in policy.layers.values() for layer in layers]
        if [weight.T.shape for weight, _ in given_layers] != [layer.weight.shape for layer in own_layers]:
            return False
        for layer, (weight, bias) in zip(own_layers, given_layers, strict=True):
            layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
        return True

    def _prepare(self) -> None:
        self._logged = _LoggedFigures()
        self.model.set_logger(Logger(None, [self._logged]))
        if self.pool.plays_itself and not self.pool.snapshots():
            self._take_snapshot()
        self.env.games.set_opponents(self.pool.agents, self.pool.odds())
        self._counted_decisions = self.env.decisions
        self.env.reset()

    def _learn_from_rollout(self) -> RolloutReport:
        env = self.env
        env.games.set("shaping", self._shaping())
        env.games.set_opponents(self.pool.agents, self.pool.odds())
        env.seconds_stepping = 0.0
        self._logged.figures = {}
        self._ended_games = 0
        self._win_shares: list[float] = []

        steps = self.settings.rollout_size
        teacher = self._teacher_at(self.progress)
        if teacher is None:
            self.model.learn(steps, callback=self._note_ended_games, reset_num_timesteps=False)
        else:
            agreement = imitate(self.network, env, teacher, self.settings.rollout_steps)
            self._logged.figures["imitation/agreement"] = agreement
            self.model.num_timesteps += steps

        decisions = env.decisions - self._counted_decisions
        self._counted_decisions = env.decisions
        if teacher is not None:  # the environment counts both its answer and the step
            decisions -= steps
        return RolloutReport(
            steps=steps,
            decisions=decisions,
            games=self._ended_games,
            is_imitation=teacher is not None,
            win_shares=self._win_shares,
            seconds_in_environment=env.seconds_stepping,
            figures=self._logged.figures,
        )

    def _note_ended_games(self, step_locals: dict[str, Any], _step_globals: dict[str, Any]) -> bool:
        """SB3 calls it after each step, and goes on if it gives True."""
        for slot in np.flatnonzero(step_locals["dones"]):
            info = step_locals["infos"][slot]
            self._ended_games += 1
            self.pool.note_game(info["opponents"], info["win_share"])
            if self._counts_for_the_curve(info["opponents"]):
                self._win_shares.append(info["win_share"])
        return True

    def _counts_for_the_curve(self, places: list[int]) -> bool:
        """Against its own snapshots a learner stays near the fair share, so those count only if there are no others."""
        opponents = self.pool.opponents
        has_only_snapshots = opponents[0].is_snapshot  # the fixed agents come first
        return has_only_snapshots or not any(opponents[place].is_snapshot for place in places)

    def _update_pool(self) -> None:
        steps_since = self.progress.steps - self.progress.last_snapshot
        if self.pool.plays_itself and steps_since >= self.settings.snapshot_steps:
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        seated = np.unique(self.env.games.seated.seatings["agents"]).tolist()
        self._add_snapshot(self.pool, self.policy(), "step", seated)

    def _shaping(self) -> float:
        return self._annealed(self.settings.shaping, self.settings.final_shaping)

    def check_health(self) -> None:
        """Also of the logits, which can grow beyond use while each weight is small."""
        super().check_health()
        if hasattr(self.env, "observations"):  # once it has been reset
            with torch.no_grad():
                self.network.heads(obs_as_tensor(self.env.observations, self.network.device), None)

    def policy(self) -> MlpAgent:
        about = {"steps": self.progress.steps, "shaping": self._shaping(), "recipe": self.recipe.in_effect()}
        if isinstance(self.network, EffectsPolicy):
            return EffectsAgent(self.spec, self.network.network.layers(), "relu", str(self.folder), about=about)
        return policy_of_model(self.model, self.spec, name=str(self.folder), about=about)
