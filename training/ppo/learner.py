"""Learning by MaskablePPO, one rollout at a time."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from zoogym.agents.loading import load_agent
from zoogym.agents.policies.policy import Policy
from zoogym.agents.policies.sb3 import policy_of_model
from zoogym.agents.scripted import CompiledAgent
from zoogym.training.base_learner import BaseLearner
from zoogym.training.ppo.imitation import imitate
from zoogym.training.ppo.network import ReusedBuffer, SharedPolicy
from zoogym.training.vec_env import NativeVecEnv


class Learner(BaseLearner):
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        recipe = self.recipe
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
        self.model.set_logger(self.logger)
        self.env.games.set_opponents(self.pool.agents, self.pool.odds())
        self.env.reset()

    def _learn(self, teacher: CompiledAgent | None) -> None:
        recipe, model, env = self.recipe, self.model, self.env
        env.games.set("shaping", self._faded(recipe.shaping, recipe.final_shaping))
        env.games.set_opponents(self.pool.agents, self.pool.odds())
        env.seconds_stepping, steps = 0.0, recipe.num_envs * recipe.rollout_steps
        if teacher is None:
            model.learn(steps, callback=self._note_games, reset_num_timesteps=False)
        else:
            self.logger.record("imitation/agreement", imitate(self.network, env, teacher, recipe.rollout_steps))
            model.num_timesteps += steps
            self.logger.dump(model.num_timesteps)
        self.progress.steps = model.num_timesteps
        self.progress.seconds_in_environment += env.seconds_stepping

    def check_health(self) -> None:
        super().check_health()
        if hasattr(self.env, "observations"):
            with torch.no_grad():
                self.network.heads(torch.as_tensor(self.env.observations, device=self.network.device), None)

    def policy(self) -> Policy:
        shaping = self._faded(self.recipe.shaping, self.recipe.final_shaping)
        about = {"steps": self.progress.steps, "shaping": shaping, "recipe": self.recipe.as_dict()}
        return policy_of_model(self.model, self.spec, name=str(self.folder), about=about)

    def _seated(self) -> set[int]:
        return set(np.unique(self.env.games.seated.seatings["agents"]).tolist())

    def _note_games(self, local: dict[str, Any], _: dict[str, Any]) -> bool:
        for slot in local["dones"].nonzero()[0]:
            self._note_game(local["infos"][slot]["opponents"], local["infos"][slot]["win_share"])
        return True
