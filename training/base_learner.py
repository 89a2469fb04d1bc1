"""What every way of learning shares: the pool of opponents, the counters, and saving and restoring."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from stable_baselines3.common.logger import configure

from zoogym.agents.loading import load_agent
from zoogym.agents.policies.files import load_policy, save_policy
from zoogym.agents.policies.policy import NetworkAgent
from zoogym.agents.scripted import CompiledAgent
from zoogym.envs.core.agent import Agent
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.core.spec import spec_of
from zoogym.envs.errors import InputError, show
from zoogym.envs.kernel.rows import Array
from zoogym.envs.storage.writing import writable_folder
from zoogym.training.curve import draw_curve
from zoogym.training.pool import Member, Pool
from zoogym.training.recipe import Recipe, method_of
from zoogym.training.runs import CURVE_FILE, STATE_FILE, read_state, write_state


def check_device(name: str) -> torch.device:
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # torch raises many kinds here
        raise InputError(f"cannot train on the device {show(name)}: {str(error).splitlines()[0][:120]}") from None
    return device


class BaseLearner(ABC):
    """It goes on from the state in `folder` if there is one. It writes nothing until `start`."""

    def __init__(self, recipe: Recipe, folder: Path, device: str) -> None:
        self.recipe, self.folder, self.spec = recipe, folder, spec_of(recipe.game)
        self.progress, tensors = read_state(folder)
        self.pool = Pool(recipe.opponents, recipe.pool_size, self.progress.pool, self._load)
        self.progress.pool = self.pool.members
        # A resumed run must not meet its first games again.
        seed = key_of(recipe.seed, self.progress.steps) % 2**32
        self._module, self._optimizer = self._build(check_device(device), seed)
        if tensors:
            self._restore(tensors)
        elif recipe.start_from:
            self._start_from(load_agent(recipe.start_from, recipe.game))
        teacher = load_agent(recipe.imitate, recipe.game, seed) if recipe.imitate else None
        if teacher is not None and not isinstance(teacher, CompiledAgent):
            raise InputError(f"imitate takes a built-in agent or a saved policy, not {show(recipe.imitate)}")
        self._teacher = teacher
        self._shares: list[float] = []

    @abstractmethod
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        """A new network, whose linear layers are in the order of its policy's, and what it plays in."""

    @abstractmethod
    def _prepare(self) -> None:
        """Loads or compiles the kernels, which is no part of the training time."""

    @abstractmethod
    def _learn(self, teacher: CompiledAgent | None) -> None:
        """One rollout. It notes its games, and adds to the steps and the seconds in the environment."""

    @abstractmethod
    def policy(self) -> NetworkAgent: ...

    def start(self) -> None:
        self.logger = configure(str(self.folder / "tensorboard"), ["tensorboard"])
        if self.pool.plays_itself and not any(member.is_snapshot for member in self.pool.members):
            self._take_snapshot()
        self._prepare()

    def train_rollout(self) -> None:
        recipe, progress, started = self.recipe, self.progress, time.perf_counter()
        self._shares = []
        self._learn(self._teacher if progress.steps < recipe.imitation_steps else None)
        if self.pool.plays_itself and progress.steps - progress.last_snapshot >= recipe.snapshot_steps:
            self._take_snapshot()
        progress.seconds += time.perf_counter() - started
        if self._shares:
            share = float(np.mean(self._shares))
            progress.curve.append([progress.steps, round(progress.seconds, 1), len(self._shares), round(share, 4)])
            self.logger.record("rollout/win_share", share)

    def save(self) -> None:
        policy = self.policy()  # refuses NaN weights before they can replace good ones
        save_policy(policy, writable_folder(self.folder / "checkpoints") / f"step-{self.progress.steps:012}")
        write_state(self.folder, self.progress, self._tensors())
        save_policy(policy, self.folder)
        draw_curve(self.folder / CURVE_FILE, self.recipe, self.progress)

    def _seated(self) -> set[int]:
        """The pool's members in games that go on after a rollout."""
        return set()

    def _faded(self, first: float, last: float) -> float:
        return first + (last - first) * self.progress.fraction(self.recipe)

    def _note_game(self, opponents: Sequence[int], win_share: float) -> None:
        members = self.pool.members
        self.progress.games += 1
        self.pool.note_game(opponents, win_share)
        # Against its own snapshots a learner stays near the fair share, which shows nothing.
        if members[0].is_snapshot or not any(members[index].is_snapshot for index in opponents):
            self._shares.append(win_share)

    def _load(self, member: Member) -> Agent:
        if member.is_snapshot:
            return load_policy(self.folder / member.name, self.spec, name=member.name, temperature=1.0)
        return load_agent(member.name, self.recipe.game, seed=self.recipe.seed)

    def _take_snapshot(self) -> None:
        name = f"pool/step-{self.progress.steps:012}"
        writable_folder(self.folder / "pool")
        save_policy(self.policy(), self.folder / name)
        self.pool.add_snapshot(name, self._seated())
        self.progress.last_snapshot = self.progress.steps

    def _linear_layers(self) -> list[torch.nn.Linear]:
        return [layer for layer in self._module.modules() if isinstance(layer, torch.nn.Linear)]

    def _start_from(self, policy: Agent) -> None:
        if not isinstance(policy, NetworkAgent):
            raise InputError(f"start_from must be a saved policy, not {show(self.recipe.start_from)}")
        own, given = self._linear_layers(), [layer for layers in policy.layers.values() for layer in layers]
        if policy.activation != "relu" or [w.T.shape for w, _ in given] != [layer.weight.shape for layer in own]:
            raise InputError(
                f"{policy.name} has another network: it must come from a run with "
                f'method = "{method_of(policy)}" and widths = {policy.widths}'
            )
        for layer, (weight, bias) in zip(own, given, strict=True):
            layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})

    def _tensors(self) -> dict[str, Array]:
        tensors = {}
        for name, weights in self._module.named_parameters():
            for kind, tensor in {"weights": weights, **self._optimizer.state.get(weights, {})}.items():
                tensors[f"{name}:{kind}"] = tensor.detach().cpu().numpy()
        return tensors

    def _restore(self, tensors: dict[str, Array]) -> None:
        optimizer = self._optimizer.state_dict()
        for index, (name, weights) in enumerate(self._module.named_parameters()):
            saved = {key.split(":")[1]: torch.tensor(tensors[key]) for key in tensors if key.startswith(f"{name}:")}
            if "weights" not in saved or saved["weights"].shape != weights.shape:
                raise InputError(f"{self.folder / STATE_FILE}: its weights do not fit the run's recipe")
            weights.data.copy_(saved.pop("weights"))
            if saved:
                optimizer["state"][index] = saved
        self._optimizer.load_state_dict(optimizer)
