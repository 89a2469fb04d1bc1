"""What every way of learning shares: the counters, the log, and saving and restoring."""

import importlib
import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import torch

from zoogym.agents.judging.estimates import results_of
from zoogym.agents.loading.files import policy_paths
from zoogym.agents.loading.load import load_for_training
from zoogym.agents.loading.save import save_policy
from zoogym.agents.networks.policy import MlpAgent
from zoogym.envs.core.player import Player
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.writing import writable_folder
from zoogym.runtime.interrupts import uninterrupted
from zoogym.training.measuring.curve_file import Curve, write_curve
from zoogym.training.measuring.evaluation import curve_points
from zoogym.training.measuring.logs import TensorBoardLog
from zoogym.training.measuring.picture import draw_curve, draw_evaluations
from zoogym.training.pool import Pool
from zoogym.training.recipe import Recipe, method_of, usual_curve_opponents
from zoogym.training.runs import (
    CHECKPOINTS,
    CURVE_FILE,
    FIRST_STAGE,
    OWN_POLICY,
    POOL,
    RESULT_FILE,
    STATE_FILE,
    checkpoint_name,
    read_state,
    steps_of,
    surplus_checkpoints,
    write_state,
)

LARGEST = 1e6  # of a weight or an output. PPO's mask would not hold a logit much further from 0.


def check_device(name: str) -> torch.device:
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # torch raises many kinds here
        raise InputError(f"cannot train on the device {show(name)}: {str(error).splitlines()[0][:120]}") from None
    return device


class DivergedError(InputError):
    """The network's numbers have grown beyond use."""


def check_sane(numbers: torch.Tensor) -> None:
    if not numbers.detach().abs().max() < LARGEST:  # also if there is a NaN
        raise DivergedError("training diverged")


class BaseLearner(ABC):
    """It goes on from the state in `folder` if there is one. It writes nothing until `start`."""

    cluster: Any = None  # Ray, if the games are played there

    def __init__(self, recipe: Recipe, folder: Path, device: str) -> None:
        self.recipe, self.folder, self.spec = recipe, folder, spec_of(recipe.game)
        self.progress, tensors = read_state(folder)
        self._saved_pool = self._live_pool()  # what the saved state needs
        # A resumed run must not meet its first games again.
        seed = key_of(recipe.seed, self.progress.steps) % 2**32
        self._module, self._optimizer = self._build(check_device(device), seed)
        if tensors:
            self._restore(tensors)
        elif first := (folder / FIRST_STAGE if recipe.first_stage else recipe.start_from):
            self._start_from(load_for_training(first, recipe.game))
        imitates = recipe.imitate and not recipe.first_stage
        self._teacher = load_for_training(recipe.imitate, recipe.game, seed) if imitates else None
        self._shares: list[float] = []  # in the last rollout's games
        self.figures: dict[str, float] = {}  # for the log
        self.log = TensorBoardLog(folder / "tensorboard", self.progress.steps)

    @abstractmethod
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        """A new network, and what it plays in."""

    @abstractmethod
    def _prepare(self) -> None:
        """Loads or compiles the kernels, which is no part of the training time."""

    @abstractmethod
    def _learn(self, teacher: Player | None) -> int:
        """One rollout. It notes its games, and adds to the steps and the seconds in the environment.

        Gives the decisions that all seats made.
        """

    @abstractmethod
    def _take_weights(self, policy: MlpAgent) -> bool:
        """False if they do not fit."""

    @abstractmethod
    def policy(self) -> MlpAgent: ...

    def start(self) -> None:
        importlib.import_module("matplotlib.figure")  # now, so that a save after Ctrl-C is quick
        self._tidy()
        self._prepare()

    def _tidy(self) -> None:
        """The saved state is written before the files that it lists, and before the surplus ones are deleted."""
        kept = self.progress.kept
        unfinished = [name for name in kept if not all(map(Path.exists, policy_paths(self.folder / name)))]
        snapshots = {f"{POOL}/{path.stem}" for path in self.folder.glob(f"{POOL}/*")}
        unsaved = [name for name in snapshots if OWN_POLICY.fullmatch(name) and steps_of(name) > self.progress.steps]
        self._delete([*unfinished, *unsaved])

    def train_rollout(self) -> None:
        recipe, progress, started = self.recipe, self.progress, time.perf_counter()
        cpu_before = time.process_time()
        self._shares = []
        teacher = self._teacher if progress.is_imitating(recipe) else None
        decisions = self._learn(teacher)
        progress.spend(decisions, time.process_time() - cpu_before)
        if teacher:
            progress.imitated_steps = progress.steps
        self.check_health()
        progress.seconds += time.perf_counter() - started
        if self._shares:
            progress.add_point(self._shares)
            self.figures["rollout/win_share"] = float(np.mean(self._shares))
            self.figures |= {f"rollout/{name}": count for name, count in results_of(self._shares).items()}
        self.log.note(self.figures, progress.steps)
        self.figures.clear()

    def check_health(self) -> None:
        for weights in self._module.parameters():
            check_sane(weights)

    def evaluate(self) -> None:
        """Adds the curve's points for the steps so far, if it lacks them."""
        recipe, progress = self.recipe, self.progress
        if progress.evaluations and progress.evaluations[-1]["steps"] == progress.steps:
            return
        opponents = recipe.evaluate_against or usual_curve_opponents(recipe.game)
        ruleset = Ruleset(recipe.game, recipe.options)
        points = curve_points(self.policy(), ruleset, opponents, recipe.curve_games, recipe.seed, progress.spent())
        progress.evaluations += points
        self.log.note_always(
            {f"evaluation/{point['opponent']}": point["win_share"] for point in points}, progress.steps
        )

    def save(self, as_checkpoint: bool = True) -> None:
        """The state comes first, so a run that has a policy can always go on."""
        self.check_health()
        recipe, policy, kept = self.recipe, self.policy(), self.progress.kept
        name = checkpoint_name(self.progress.steps)
        if as_checkpoint and name not in kept:
            kept.append(name)
        (self.folder / RESULT_FILE).unlink(missing_ok=True)  # it is about an earlier policy
        write_state(self.folder, self.progress, self._tensors())
        self._saved_pool = self._live_pool()
        self.log.write()
        save_policy(policy, self.folder)
        if as_checkpoint:
            writable_folder(self.folder / CHECKPOINTS)
            save_policy(policy, self.folder / name)
        self._delete_surplus()
        if self.progress.evaluations:
            curve = Curve(recipe.game, recipe.options, recipe.method, recipe.seed, self.progress.evaluations)
            write_curve(self.folder, curve)
            draw_evaluations(self.folder / CURVE_FILE, curve)
        else:
            draw_curve(self.folder / CURVE_FILE, recipe, self.progress)

    def _delete_surplus(self) -> None:
        """Checkpoints past the recipe's number, and snapshots that neither the pool nor the saved state needs."""
        kept = self.progress.kept
        if not self.recipe.keep_checkpoints:
            kept.clear()  # so they stay, whatever is set when it is resumed
            return
        needed = self._saved_pool | self._live_pool()
        surplus = [name for name in kept if name.startswith(POOL) and name not in needed]
        surplus += surplus_checkpoints(
            [name for name in kept if name.startswith(CHECKPOINTS)], self.recipe.keep_checkpoints
        )
        self._delete(surplus)

    def _delete(self, names: list[str]) -> None:
        for name in names:
            for path in policy_paths(self.folder / name):
                path.unlink(missing_ok=True)
        self.progress.kept = [name for name in self.progress.kept if name not in names]

    def _add_to_pool(self, pool: Pool, policy: MlpAgent, kind: str, seated: Collection[int] = ()) -> None:
        """`seated` are the members in games that go on."""
        name = f"{POOL}/{kind}-{self.progress.steps:012}"
        with uninterrupted():
            writable_folder(self.folder / POOL)
            save_policy(policy, self.folder / name)
            pool.add_snapshot(name, seated)
            self.progress.last_snapshot = self.progress.steps
            self.progress.kept += [name] * (name not in self.progress.kept)
            self._delete_surplus()

    def _live_pool(self) -> set[str]:
        return {member.name for member in self.progress.pool if not member.is_retired}

    def _faded(self, first: float, last: float) -> float:
        return first + (last - first) * self.progress.fraction(self.recipe)

    def _start_from(self, policy: Player) -> None:
        if not isinstance(policy, MlpAgent) or policy.users_objects:
            raise InputError(f"start_from must be a saved policy, not {show(self.recipe.start_from)}")
        if policy.activation != "relu" or not self._take_weights(policy):
            raise InputError(
                f"{policy.name} has another network: it must come from a run with "
                f'method = "{method_of(policy)}" and widths = {policy.widths}'
            )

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
            if {"step", "exp_avg", "exp_avg_sq"} <= saved.keys():  # a first step may have been interrupted
                optimizer["state"][index] = saved
        self._optimizer.load_state_dict(optimizer)
