"""Learning by MaskablePPO, one rollout at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import KVWriter, Logger

from zoogym.agents.loading.files import load_policy
from zoogym.agents.loading.load import load_agent
from zoogym.agents.networks.policy import MlpAgent, Policy
from zoogym.agents.networks.sb3 import policy_of_model
from zoogym.envs.core.player import Player
from zoogym.training.base_learner import BaseLearner
from zoogym.training.pool import Member, Pool
from zoogym.training.ppo.imitation import imitate
from zoogym.training.ppo.network import ReusedBuffer, SharedPolicy
from zoogym.training.vec_env import NativeVecEnv


class _Figures(KVWriter):
    def __init__(self, figures: dict[str, float]) -> None:
        self._figures = figures

    def write(self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0) -> None:
        for name, value in key_values.items():
            if isinstance(value, int | float | np.number) and "tensorboard" not in key_excluded[name]:
                self._figures[name] = float(value)


class Learner(BaseLearner):
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        recipe = self.recipe
        self.pool = Pool(recipe.opponents, recipe.pool_size, self.progress.pool, self._load)
        self.progress.pool = self.pool.members
        self.env = NativeVecEnv(
            recipe.game,
            recipe.num_envs,
            seed,
            opponents=self.pool.agents or [load_agent("random", recipe.game)],  # until the first snapshot
            variants=recipe.variants,
            on_illegal="raise",
            keep_potential=recipe.keep_potential,
            **recipe.options,
        )
        self.model = MaskablePPO(
            SharedPolicy,
            self.env,
            learning_rate=lambda _: self._faded(recipe.learning_rate, recipe.final_learning_rate),
            n_steps=recipe.rollout_steps,
            batch_size=min(recipe.minibatch, recipe.num_envs * recipe.rollout_steps),
            n_epochs=recipe.epochs,
            gamma=recipe.gamma,
            gae_lambda=recipe.gae_lambda,
            ent_coef=recipe.entropy,
            vf_coef=recipe.value_weight,
            rollout_buffer_class=ReusedBuffer,
            policy_kwargs={"widths": recipe.widths, "optimizer_kwargs": {"eps": 1e-5, "fused": device.type == "cpu"}},
            seed=seed,
            device=device,
        )
        self.model.num_timesteps = self.progress.steps
        self.network: SharedPolicy = self.model.policy  # type: ignore[assignment]
        return self.network, self.network.optimizer

    def _prepare(self) -> None:
        self.model.set_logger(Logger(None, [_Figures(self.figures)]))
        if self.pool.plays_itself and not any(member.is_snapshot for member in self.pool.members):
            self._take_snapshot()
        self.env.games.set_opponents(self.pool.agents, self.pool.odds())
        self.env.reset()

    def _learn(self, teacher: Player | None) -> int:
        recipe, model, env = self.recipe, self.model, self.env
        env.games.set("shaping", self._faded(recipe.shaping, recipe.final_shaping))
        env.games.set_opponents(self.pool.agents, self.pool.odds())
        env.seconds_stepping, steps = 0.0, recipe.num_envs * recipe.rollout_steps
        if teacher is None:
            model.learn(steps, callback=self._note_games, reset_num_timesteps=False)
        else:
            self.figures["imitation/agreement"] = imitate(self.network, env, teacher, recipe.rollout_steps)
            model.num_timesteps += steps
        self.progress.steps = model.num_timesteps
        self.progress.seconds_in_environment += env.seconds_stepping
        if self.pool.plays_itself and self.progress.steps - self.progress.last_snapshot >= recipe.snapshot_steps:
            self.check_health()
            self._take_snapshot()
        asked = env.games.seated.seatings["decisions"]  # of the opponents, or of the teacher for the learner's seat
        decisions = int(asked.sum()) + (0 if teacher else steps)
        asked[:] = 0
        return decisions

    def check_health(self) -> None:
        super().check_health()
        if hasattr(self.env, "observations"):
            with torch.no_grad():
                self.network.heads(torch.as_tensor(self.env.observations, device=self.network.device), None)

    def policy(self) -> Policy:
        shaping = self._faded(self.recipe.shaping, self.recipe.final_shaping)
        about = {"steps": self.progress.steps, "shaping": shaping, "recipe": self.recipe.in_effect()}
        return policy_of_model(self.model, self.spec, name=str(self.folder), about=about)

    def _take_weights(self, policy: MlpAgent) -> bool:
        own = [layer for layer in self.network.modules() if isinstance(layer, torch.nn.Linear)]
        given = [layer for layers in policy.layers.values() for layer in layers]
        if [weight.T.shape for weight, _ in given] != [layer.weight.shape for layer in own]:
            return False
        for layer, (weight, bias) in zip(own, given, strict=True):
            layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
        return True

    def _note_game(self, opponents: Sequence[int], win_share: float) -> None:
        members = self.pool.members
        self.progress.games += 1
        self.pool.note_game(opponents, win_share)
        # Against its own snapshots a learner stays near the fair share, which shows nothing.
        if members[0].is_snapshot or not any(members[index].is_snapshot for index in opponents):
            self._shares.append(win_share)

    def _load(self, member: Member) -> Player:
        if member.is_snapshot:
            return load_policy(self.folder / member.name, self.spec, name=member.name, temperature=1.0)
        return load_agent(member.name, self.recipe.game, seed=self.recipe.seed)

    def _take_snapshot(self) -> None:
        self._add_to_pool(self.pool, self.policy(), "step", self._seated())

    def _seated(self) -> set[int]:
        """The pool's members in games that go on after a rollout."""
        return set(np.unique(self.env.games.seated.seatings["agents"]).tolist())

    def _note_games(self, local: dict[str, Any], _: dict[str, Any]) -> bool:
        for slot in local["dones"].nonzero()[0]:
            self._note_game(local["infos"][slot]["opponents"], local["infos"][slot]["win_share"])
        return True
