"""MaskablePPO, its environment and its opponents, one rollout at a time."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import configure

from zoogym.agents.loading import load_agent
from zoogym.agents.policy import Policy
from zoogym.agents.policy_files import load_policy, save_policy
from zoogym.agents.sb3 import policy_of_model
from zoogym.agents.scripted import CompiledAgent
from zoogym.envs.errors import InputError, show
from zoogym.envs.files import writable_folder
from zoogym.envs.kernel.rows import Array
from zoogym.envs.players import Agent
from zoogym.envs.ruleset import key_of
from zoogym.envs.spec import spec_of
from zoogym.training.curve import draw_curve
from zoogym.training.imitation import imitate
from zoogym.training.network import ReusedBuffer, SharedPolicy
from zoogym.training.pool import Member, Pool
from zoogym.training.recipe import Recipe
from zoogym.training.runs import CURVE_FILE, STATE_FILE, read_state, write_state
from zoogym.training.vec_env import NativeVecEnv


def check_device(name: str) -> torch.device:
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # torch raises many kinds here
        raise InputError(f"cannot train on the device {show(name)}: {str(error).splitlines()[0][:120]}") from None
    return device


class Learner:
    """It goes on from the state in `folder` if there is one. It writes nothing until `start`."""

    def __init__(self, recipe: Recipe, folder: Path, device: str) -> None:
        self.recipe, self.folder, self.spec = recipe, folder, spec_of(recipe.game)
        self.progress, tensors = read_state(folder)
        self.pool = Pool(recipe.opponents, recipe.pool_size, self.progress.pool, self._load)
        self.progress.pool = self.pool.members
        # A resumed run must not meet its first games again.
        seed = key_of(recipe.seed, self.progress.steps) % 2**32
        self.env = NativeVecEnv(
            recipe.game,
            recipe.num_envs,
            seed,
            opponents=self.pool.agents or [load_agent("random", recipe.game)],  # until the first snapshot
            variants=recipe.variants,
            keep_potential=recipe.keep_potential,
            **recipe.options,
        )
        self.model = self._new_model(check_device(device), seed)
        self.network: SharedPolicy = self.model.policy  # type: ignore[assignment]
        if tensors:
            self._restore(tensors)
        elif recipe.start_from:
            first = load_agent(recipe.start_from, recipe.game)
            if not isinstance(first, Policy):
                raise InputError(f"start_from must be a saved policy, not {show(recipe.start_from)}")
            self.network.start_from(first)
        self._teacher = load_agent(recipe.imitate, recipe.game, seed) if recipe.imitate else None
        if self._teacher is not None and not isinstance(self._teacher, CompiledAgent):
            raise InputError(f"imitate takes a built-in agent or a saved policy, not {show(recipe.imitate)}")
        self._shares: list[float] = []

    def start(self) -> None:
        self.model.set_logger(configure(str(self.folder / "tensorboard"), ["tensorboard"]))
        if self.pool.plays_itself and not any(member.is_snapshot for member in self.pool.members):
            self._take_snapshot()
        # This also loads or compiles the kernels, which is no part of the training time.
        self.env.versus.set_opponents(self.pool.agents, self.pool.odds())
        self.env.reset()

    def train_rollout(self) -> None:
        recipe, progress, started = self.recipe, self.progress, time.perf_counter()
        self.env.versus.set_shaping(self._faded(recipe.shaping, recipe.final_shaping))
        self.env.versus.set_opponents(self.pool.agents, self.pool.odds())
        self.env.seconds_stepping, self._shares = 0.0, []
        steps = recipe.num_envs * recipe.rollout_steps
        if isinstance(self._teacher, CompiledAgent) and progress.steps < recipe.imitation_steps:
            self._imitate(self._teacher)
        else:
            self.model.learn(steps, callback=self._note_games, reset_num_timesteps=False)
        progress.steps = self.model.num_timesteps
        if self.pool.plays_itself and progress.steps - progress.last_snapshot >= recipe.snapshot_steps:
            self._take_snapshot()
        progress.seconds += time.perf_counter() - started
        progress.seconds_in_environment += self.env.seconds_stepping
        if self._shares:
            share = float(np.mean(self._shares))
            progress.curve.append([progress.steps, round(progress.seconds, 1), len(self._shares), round(share, 4)])
            self.model.logger.record("rollout/win_share", share)

    def policy(self) -> Policy:
        shaping = self._faded(self.recipe.shaping, self.recipe.final_shaping)
        about = {"steps": self.progress.steps, "shaping": shaping, "recipe": self.recipe.as_dict()}
        return policy_of_model(self.model, self.spec, name=str(self.folder), about=about)

    def save(self) -> None:
        policy = self.policy()  # refuses NaN weights before they can replace good ones
        save_policy(policy, writable_folder(self.folder / "checkpoints") / f"step-{self.progress.steps:012}")
        write_state(self.folder, self.progress, self._tensors())
        save_policy(policy, self.folder)
        draw_curve(self.folder / CURVE_FILE, self.recipe, self.progress)

    def _new_model(self, device: torch.device, seed: int) -> MaskablePPO:
        recipe = self.recipe
        model = MaskablePPO(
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
        model.num_timesteps = self.progress.steps
        return model

    def _imitate(self, teacher: CompiledAgent) -> None:
        model = self.model
        model.logger.record("imitation/agreement", imitate(self.network, self.env, teacher, self.recipe.rollout_steps))
        model.num_timesteps += self.recipe.num_envs * self.recipe.rollout_steps
        model.logger.dump(model.num_timesteps)

    def _faded(self, first: float, last: float) -> float:
        return first + (last - first) * self.progress.fraction(self.recipe)

    def _note_games(self, local: dict[str, Any], _: dict[str, Any]) -> bool:
        for slot in local["dones"].nonzero()[0]:
            info, members = local["infos"][slot], self.pool.members
            self.progress.games += 1
            self.pool.note_game(info["opponents"], info["win_share"])
            # Against its own snapshots a learner stays near the fair share, which shows nothing.
            if members[0].is_snapshot or not any(members[index].is_snapshot for index in info["opponents"]):
                self._shares.append(info["win_share"])
        return True

    def _load(self, member: Member) -> Agent:
        if member.is_snapshot:
            return load_policy(self.folder / member.name, self.spec, name=member.name, temperature=1.0)
        return load_agent(member.name, self.recipe.game, seed=self.recipe.seed)

    def _take_snapshot(self) -> None:
        name = f"pool/step-{self.progress.steps:012}"
        writable_folder(self.folder / "pool")
        save_policy(self.policy(), self.folder / name)
        self.pool.add_snapshot(name, set(np.unique(self.env.versus.tables.seatings["agents"]).tolist()))
        self.progress.last_snapshot = self.progress.steps

    def _tensors(self) -> dict[str, Array]:
        tensors = {}
        for name, weights in self.network.named_parameters():
            for kind, tensor in {"weights": weights, **self.network.optimizer.state.get(weights, {})}.items():
                tensors[f"{name}:{kind}"] = tensor.detach().cpu().numpy()
        return tensors

    def _restore(self, tensors: dict[str, Array]) -> None:
        optimizer = self.network.optimizer.state_dict()
        for index, (name, weights) in enumerate(self.network.named_parameters()):
            saved = {key.split(":")[1]: torch.tensor(tensors[key]) for key in tensors if key.startswith(f"{name}:")}
            if "weights" not in saved or saved["weights"].shape != weights.shape:
                raise InputError(f"{self.folder / STATE_FILE}: its weights do not fit the run's recipe")
            weights.data.copy_(saved.pop("weights"))
            if saved:
                optimizer["state"][index] = saved
        self.network.optimizer.load_state_dict(optimizer)
