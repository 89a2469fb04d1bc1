"""A whole training run: its stages one after another, their checkpoints, and stopping cleanly."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import loky

from zoogym.agents.loading.load import load_for_training
from zoogym.agents.networks.divergence import DivergedError
from zoogym.agents.networks.policy import MlpAgent
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.folders import claimed_folder
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.writing import json_text, write_atomically
from zoogym.runtime.interrupts import stoppable, uninterrupted
from zoogym.training import require_training_extra
from zoogym.training.checkpoints import CHECKPOINTS, POOL
from zoogym.training.curves import is_due
from zoogym.training.evaluation import result_of
from zoogym.training.folder import RESULT_FILE, RUN_FILE, STATE_FILE, write_run
from zoogym.training.local_ray import ray_session
from zoogym.training.progress import TrainingProgress
from zoogym.training.recipe import Recipe
from zoogym.training.settings import LOOKAHEAD, SELF
from zoogym.training.stages import Stage, remaining_stages, resumed_recipe, stages_of
from zoogym.training.unused_fields import refuse_unused_fields

if TYPE_CHECKING:
    from zoogym.training.learner import Learner

__all__ = ["Outcome", "train"]

_training = threading.Lock()  # held while this process trains


class Outcome(NamedTuple):
    """What `train` gives, as a named tuple.

    Attributes:
        policy: The trained agent: an `EffectsAgent`, a `Policy` or a `PlanningPolicy`.
        progress: How far the run came. Its attributes `steps`, `decisions`, `games`, `seconds` and `cpu_seconds` are
            totals, and `evaluations` lists the points of the evaluation curve, as `RunLog.note` gives them.
        interrupted: Whether Ctrl-C or a signal stopped the run early. It can then be resumed.

    Example:
        >>> from zoogym.training.recipe import make_recipe
        >>> from zoogym.training.train import train
        >>> tiny = {"steps": 1, "num_envs": 4, "evaluation_games": 0}
        >>> recipe = make_recipe({"game": "zoo", "opponents": ["greedy"], **tiny})
        >>> policy, progress, interrupted = train(recipe, "runs/tiny")
        >>> progress.steps, interrupted
        (64, False)
    """

    policy: MlpAgent
    progress: TrainingProgress
    interrupted: bool


class Callbacks(NamedTuple):
    on_progress: Callable[[TrainingProgress], None]
    on_save: Callable[[TrainingProgress], None]
    on_evaluation: Callable[[float], None]


@contextmanager
def _only_run_of_the_process() -> Iterator[None]:
    """A run seeds and draws from torch's global generator, and sets torch's number of threads."""
    if not _training.acquire(blocking=False):
        raise InputError(
            "this process is already training. Two runs would share torch's random generator, and their seeds would "
            "no longer decide their policies; train one after the other, or give each a process of its own"
        )
    try:
        yield
    finally:
        _training.release()


@contextmanager
def _one_thread_a_core() -> Iterator[None]:
    """torch counts the host's cores, also in a container that may use only a few."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, loky.cpu_count()))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _check_agents(stage: Stage) -> None:
    """Before any training, as some are met only at its end."""
    settings = stage.recipe.method_settings()
    names = [*settings.all_opponents(), settings.yardstick, *settings.evaluate_against]
    for name in dict.fromkeys(names):
        if name not in (SELF, ""):
            load_for_training(name, settings.game)


def make_learner(stage: Stage, device: str = "cpu") -> "Learner[Any]":
    if stage.recipe.method == LOOKAHEAD:
        from zoogym.training.lookahead.learner import LookaheadLearner

        return LookaheadLearner(stage, device)
    from zoogym.training.ppo.learner import PpoLearner

    return PpoLearner(stage, device)


def train(
    recipe: Recipe,
    out: PathLike,
    resume: bool = False,
    device: str = "cpu",
    on_progress: Callable[[TrainingProgress], None] = lambda progress: None,
    on_save: Callable[[TrainingProgress], None] = lambda progress: None,
    on_evaluation: Callable[[float], None] = lambda done: None,
    ray: str | None = None,
    *,
    on_stage: Callable[[Recipe, Path], None] = lambda recipe, folder: None,
) -> Outcome:
    """Train a player as `zoogym train` does, and then evaluate it on fresh games.

    Ctrl-C, or a signal that would end the process, saves the run and returns. A process trains one run at a time, so
    give each of several parallel runs its own process. torch gets at most one thread for each core. A run that diverges
    stops with an `InputError`, and keeps its last good checkpoint.

    Args:
        recipe: The settings of the run, from `make_recipe` or `read_recipe`.
        out: The run's folder, which gets the policy, checkpoints, curves, TensorBoard logs and "result.json". You can
            then give this path wherever an agent is asked for. See docs/formats.md for its files.
        resume: Whether to go on with a run that is already in `out`. Without this, such a folder is refused. The recipe
            may then differ only in `minutes`, `steps`, `decisions` and `keep_checkpoints`.
        device: A torch device, or "auto".
        on_progress: A function that is called after each rollout, with the `Outcome.progress` so far.
        on_save: A function that is called after each save, with the same argument.
        on_evaluation: A function that is called during the final evaluation, with the share of it that is done.
        ray: The address of a Ray cluster, or "local". The method lookahead then plays its games there, with the same
            result. PPO does not take this.
        on_stage: A function that is called as each stage begins, with its recipe and its folder.

    Returns:
        An `Outcome`, with the trained policy.

    Example:
        >>> from zoogym.agents import load_agent
        >>> from zoogym.training.recipe import make_recipe
        >>> from zoogym.training.train import train
        >>> tiny = {"steps": 128, "num_envs": 4, "evaluation_games": 2}
        >>> outcome = train(make_recipe({"game": "okavango", "opponents": ["greedy"], **tiny}), "runs/first")
        >>> load_agent("runs/first", "okavango").fingerprint == outcome.policy.fingerprint
        True
    """
    if ray is not None and recipe.method != LOOKAHEAD:
        raise InputError(f"only the method lookahead plays on Ray, not {recipe.method}")
    require_training_extra(with_sb3=recipe.method != LOOKAHEAD)
    refuse_unused_fields(recipe)
    callbacks = Callbacks(on_progress, on_save, on_evaluation)
    with _only_run_of_the_process(), ExitStack() as stack:
        for stage in stages_of(recipe, as_path(out)):
            _check_agents(stage)
        folder = stack.enter_context(claimed_folder(out, RUN_FILE, CHECKPOINTS, POOL))
        stack.enter_context(stoppable())
        stack.enter_context(_one_thread_a_core())
        if (folder / RUN_FILE).exists():
            if not resume:
                raise InputError(
                    f"{folder} already holds a run; add --resume to go on with it, or choose another folder"
                )
            recipe = resumed_recipe(folder, recipe)
        for stage in remaining_stages(recipe, folder):
            if stage.folder != folder:
                write_run(folder, recipe)  # so that the whole run can be resumed during this stage
                stack.enter_context(claimed_folder(stage.folder, RUN_FILE, CHECKPOINTS, POOL))
            on_stage(stage.recipe, stage.folder)
            outcome = _train_stage(stage, device, ray, callbacks)
            if outcome.interrupted:
                break
        return outcome


def _train_stage(stage: Stage, device: str, ray: str | None, callbacks: Callbacks) -> Outcome:
    learner = make_learner(stage, device)
    try:
        with closing(learner.log), ExitStack() as stack:
            if ray is not None:
                learner.ray = stack.enter_context(ray_session(ray))
            write_run(stage.folder, stage.recipe)
            _learn_to_the_limit(learner, callbacks)
    except DivergedError:
        has_saved = (stage.folder / STATE_FILE).exists()
        kept = f"the last good checkpoint is kept in {stage.folder}" if has_saved else "nothing was saved"
        raise InputError(
            f"training diverged after {learner.progress.steps:,} steps, and {kept}; try a lower learning_rate"
        ) from None
    except KeyboardInterrupt:
        return Outcome(learner.policy(), learner.progress, interrupted=True)

    policy = learner.policy()
    try:
        result = result_of(policy, stage.recipe, learner.progress, callbacks.on_evaluation)
        write_atomically(stage.folder / RESULT_FILE, json_text({"out": str(stage.folder), **result}))
    except KeyboardInterrupt:
        return Outcome(policy, learner.progress, interrupted=True)
    return Outcome(policy, learner.progress, interrupted=False)


def _save(learner: "Learner[Any]", callbacks: Callbacks, as_checkpoint: bool) -> None:
    with uninterrupted():
        learner.save(as_checkpoint)
        callbacks.on_save(learner.progress)


def _learn_to_the_limit(learner: "Learner[Any]", callbacks: Callbacks) -> None:
    """All that was learnt is saved, also after Ctrl-C."""
    settings = learner.settings
    progress = learner.progress
    seconds_at_save = progress.seconds
    try:
        learner.start()
        is_last = False
        while not is_last:
            steps_before = progress.steps
            if not progress.is_finished(settings):  # a resumed run may be finished already
                learner.train_rollout()
            callbacks.on_progress(progress)
            is_last = progress.is_finished(settings)

            is_evaluation_due = is_due(settings.evaluate_every, steps_before, progress.steps)
            if is_evaluation_due or (is_last and settings.evaluate_every):
                learner.evaluate()

            is_checkpoint_due = is_last or is_due(settings.checkpoint_steps, steps_before, progress.steps)
            is_save_due = progress.seconds - seconds_at_save >= settings.checkpoint_seconds
            if is_checkpoint_due or is_evaluation_due or is_save_due:
                _save(learner, callbacks, as_checkpoint=is_checkpoint_due or not settings.checkpoint_steps)
                seconds_at_save = progress.seconds
    except KeyboardInterrupt:
        with suppress(KeyboardInterrupt):
            _save(learner, callbacks, as_checkpoint=True)
        raise
