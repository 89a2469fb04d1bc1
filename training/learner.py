"""What every method of learning shares: the counters, the logs, and saving and restoring.

A method subclasses `Learner`. `train.py` then calls `start`, and `train_rollout`, `evaluate` and `save` in a loop.
"""

import importlib
import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, Generic, TypeVar

import numpy as np
import torch

from zoogym.agents.judging.estimates import results_of
from zoogym.agents.loading.load import load_for_training
from zoogym.agents.loading.save import save_policy
from zoogym.agents.networks.divergence import check_not_diverged
from zoogym.agents.networks.policy import MlpAgent
from zoogym.envs.core.player import Player
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.interrupts import uninterrupted
from zoogym.training.checkpoints import CheckpointStore, checkpoint_name, snapshot_name
from zoogym.training.curves import EvaluationCurve, write_curve
from zoogym.training.evaluation import default_curve_opponents, evaluation_points
from zoogym.training.folder import PICTURE_FILE, RESULT_FILE, STATE_FILE, read_state, write_state
from zoogym.training.opponent_pool import OpponentPool
from zoogym.training.picture import draw_evaluation_curve, draw_training_curve
from zoogym.training.progress import RolloutReport, TrainingProgress
from zoogym.training.recipe import method_of
from zoogym.training.settings import CommonSettings
from zoogym.training.stages import Stage
from zoogym.training.tensorboard_log import TensorBoardLog

MethodSettings = TypeVar("MethodSettings", bound=CommonSettings)
ADAM_STATE = {"step", "exp_avg", "exp_avg_sq"}


def check_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # torch raises many kinds here
        raise InputError(f"cannot train on the device {show(name)}: {str(error).splitlines()[0][:120]}") from None
    return device


class Learner(ABC, Generic[MethodSettings]):
    """It goes on from the state in its stage's folder if there is one. It writes nothing until `start`."""

    def __init__(self, stage: Stage, device: str = "cpu") -> None:
        self.recipe = stage.recipe
        self.settings: MethodSettings = stage.recipe.method_settings()
        self.folder = stage.folder
        self.spec = spec_of(self.settings.game)
        self.ray: Any = None  # the module, if the games are played on a cluster
        self.progress, tensors = read_state(self.folder)
        self.log = TensorBoardLog(self.folder / "tensorboard", self.progress.steps)
        self._checkpoints = CheckpointStore(self.folder, self.progress, self.settings.keep_checkpoints)

        seed = key_of(self.settings.seed, self.progress.steps) % 2**32  # a resumed run must meet new games
        self._module, self._optimizer = self._build(check_device(device), seed)
        if tensors:
            self._restore(tensors)
        elif stage.start_from:
            self._start_from(load_for_training(stage.start_from, self.spec.name))
        self._teacher = load_for_training(stage.teacher, self.spec.name, seed) if stage.teacher else None

    # What each method defines.

    @abstractmethod
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        """Makes a new network, its optimiser, and what it plays in."""

    @abstractmethod
    def _take_weights(self, policy: MlpAgent) -> bool:
        """Copies them into the network. False if they do not fit."""

    @abstractmethod
    def _prepare(self) -> None:
        """Loads or compiles the kernels, which is no part of the training time."""

    @abstractmethod
    def _learn_from_rollout(self) -> RolloutReport:
        """Updates the network from one more rollout."""

    @abstractmethod
    def _update_pool(self) -> None:
        """Takes a snapshot for self-play, if one is due."""

    @abstractmethod
    def policy(self) -> MlpAgent:
        """The network as it is now, as an agent."""

    # What the run calls.

    def start(self) -> None:
        importlib.import_module("matplotlib.figure")  # now, so that a save after Ctrl-C is quick
        self._checkpoints.delete_leftovers()
        self._prepare()

    def train_rollout(self) -> None:
        started = time.perf_counter()
        cpu_started = time.process_time()
        rollout = self._learn_from_rollout()
        self.progress.count(rollout)
        self.check_health()
        self._update_pool()
        cpu_seconds = time.process_time() - cpu_started + rollout.remote_cpu_seconds
        self.progress.add_time(time.perf_counter() - started, cpu_seconds)

        figures = dict(rollout.figures)
        if rollout.win_shares:
            self.progress.add_point(rollout.win_shares)
            figures["rollout/win_share"] = float(np.mean(rollout.win_shares))
            figures |= {f"rollout/{name}": count for name, count in results_of(rollout.win_shares).items()}
        self.log.note(figures, self.progress.steps)

    def check_health(self) -> None:
        for weights in self._module.parameters():
            check_not_diverged(weights)

    def evaluate(self) -> None:
        """Adds the evaluation curve's points for the steps so far, if it lacks them."""
        settings = self.settings
        progress = self.progress
        if progress.evaluations and progress.evaluations[-1]["steps"] == progress.steps:
            return
        opponents = settings.evaluate_against or default_curve_opponents(settings.game)
        ruleset = Ruleset(settings.game, settings.options)
        points = evaluation_points(
            self.policy(), ruleset, opponents, settings.curve_games, settings.seed, progress.spent()
        )
        progress.evaluations += points
        figures = {f"evaluation/{point['opponent']}": point["win_share"] for point in points}
        self.log.note_always(figures, progress.steps)

    def save(self, as_checkpoint: bool = True) -> None:
        """The state comes first, so a run that has a policy can always go on."""
        self.check_health()
        policy = self.policy()
        checkpoint = checkpoint_name(self.progress.steps)
        if as_checkpoint:
            self._checkpoints.register(checkpoint)
        (self.folder / RESULT_FILE).unlink(missing_ok=True)  # it is about an earlier policy
        write_state(self.folder, self.progress, self._tensors())
        self._checkpoints.note_saved_state()
        self.log.write()
        save_policy(policy, self.folder)
        if as_checkpoint:
            self._checkpoints.write(checkpoint, policy)
        self._checkpoints.delete_surplus()
        self._save_curve()

    # What the methods share.

    def _teacher_at(self, progress: TrainingProgress) -> Player | None:
        """Whom to imitate in the rollout that follows `progress`."""
        return self._teacher if progress.is_imitating(self.settings) else None

    def _annealed(self, first: float, last: float) -> float:
        """A value that goes from `first` to `last` in a line, over the run."""
        return first + (last - first) * self.progress.fraction(self.settings)

    def _add_snapshot(self, pool: OpponentPool, policy: MlpAgent, kind: str, seated: Collection[int] = ()) -> None:
        """`seated` are the pool's places in games that go on."""
        name = snapshot_name(kind, self.progress.steps)
        with uninterrupted():
            self._checkpoints.write(name, policy)
            pool.add_snapshot(name, seated)
            self.progress.last_snapshot = self.progress.steps
            self._checkpoints.register(name)
            self._checkpoints.delete_surplus()

    def _save_curve(self) -> None:
        settings = self.settings
        if self.progress.evaluations:
            points = self.progress.evaluations
            curve = EvaluationCurve(settings.game, settings.options, settings.method, settings.seed, points)
            write_curve(self.folder, curve)
            draw_evaluation_curve(self.folder / PICTURE_FILE, curve)
        else:
            draw_training_curve(self.folder / PICTURE_FILE, self.progress.curve, settings)

    def _start_from(self, policy: Player) -> None:
        if not isinstance(policy, MlpAgent) or policy.users_objects:
            raise InputError(f"start_from must be a saved policy, not {show(self.settings.start_from)}")
        if policy.activation != "relu" or not self._take_weights(policy):
            raise InputError(
                f"{policy.name} has another network: it must come from a run with "
                f'method = "{method_of(policy)}" and widths = {policy.widths}, which observes the same'
            )

    def _tensors(self) -> dict[str, Array]:
        """Each parameter as "NAME:weights", and its optimiser's state as "NAME:exp_avg" and so on."""
        tensors = {}
        for name, weights in self._module.named_parameters():
            parts = {"weights": weights, **self._optimizer.state.get(weights, {})}
            for kind, tensor in parts.items():
                tensors[f"{name}:{kind}"] = tensor.numpy(force=True)
        return tensors

    def _restore(self, tensors: dict[str, Array]) -> None:
        optimizer_state = self._optimizer.state_dict()
        for index, (name, weights) in enumerate(self._module.named_parameters()):
            prefix = f"{name}:"
            saved = {key.removeprefix(prefix): torch.tensor(tensors[key]) for key in tensors if key.startswith(prefix)}
            if "weights" not in saved or saved["weights"].shape != weights.shape:
                raise InputError(f"{self.folder / STATE_FILE}: its weights do not fit the run's recipe")
            weights.data.copy_(saved.pop("weights"))
            if saved.keys() >= ADAM_STATE:  # a first step may have been interrupted
                optimizer_state["state"][index] = saved
        self._optimizer.load_state_dict(optimizer_state)
