"""A whole training run: its folder, its checkpoints, and stopping cleanly."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

import loky

from zoogym.agents.loading.load import load_for_training
from zoogym.agents.networks.policy import MlpAgent
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.folders import claimed_folder
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.writing import json_text, write_atomically
from zoogym.runtime.interrupts import stoppable, uninterrupted
from zoogym.training import require_training_extra
from zoogym.training.local_ray import ray_session
from zoogym.training.measuring.curve_file import is_due
from zoogym.training.measuring.evaluation import result_of
from zoogym.training.recipe import LOOKAHEAD, SELF, Recipe, first_stage_of, unused_fields, without_unused_fields
from zoogym.training.runs import (
    CHECKPOINTS,
    FIRST_STAGE,
    POOL,
    RESULT_FILE,
    RUN_FILE,
    STATE_FILE,
    Progress,
    is_in_first_stage,
    resumed_recipe,
    write_run,
)

if TYPE_CHECKING:
    from zoogym.training.base_learner import BaseLearner

__all__ = ["Outcome", "train"]


class Outcome(NamedTuple):
    """What `train` gives."""

    policy: MlpAgent
    progress: Progress
    interrupted: bool


def _check_every_field_counts(recipe: Recipe) -> None:
    if unused := unused_fields(recipe):
        causes = "; ".join(f"{name} would do nothing {reason}" for name, reason in unused.items())
        raise InputError(f"{causes}; leave {'it' if len(unused) == 1 else 'them'} out of the recipe")


@contextmanager
def _one_thread_a_core() -> Iterator[None]:
    """torch counts the host's cores, also in a container that may use only a few."""
    import torch

    usual = torch.get_num_threads()
    torch.set_num_threads(min(usual, loky.cpu_count()))
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def _learner_class(recipe: Recipe) -> type["BaseLearner"]:
    if recipe.method == LOOKAHEAD:
        from zoogym.training.lookahead.learner import LookaheadLearner

        return LookaheadLearner
    from zoogym.training.ppo.learner import Learner

    return Learner


def train(
    recipe: Recipe,
    out: PathLike,
    resume: bool = False,
    device: str = "cpu",
    on_progress: Callable[[Progress], None] = lambda progress: None,
    on_save: Callable[[Progress], None] = lambda progress: None,
    on_evaluation: Callable[[float], None] = lambda done: None,
    ray: str | None = None,
) -> Outcome:
    """Train to the recipe's limit, saving into `out` as it goes, then measure the policy into its result.json.

    Ctrl-C, or a signal that would end the process, saves the run and returns. With `ray`, a cluster's address or
    "local", the method lookahead plays its games there, with the same result.
    """
    if ray is not None and recipe.method != LOOKAHEAD:
        raise InputError(f"only the method lookahead plays on Ray, not {recipe.method}")
    require_training_extra(with_sb3=recipe.method != LOOKAHEAD)
    from zoogym.training.base_learner import DivergedError

    _check_every_field_counts(recipe)
    for name in dict.fromkeys([*recipe.all_opponents(), recipe.yardstick, *recipe.evaluate_against]):
        if name not in (SELF, ""):
            load_for_training(name, recipe.game)  # some are met only at the end, or in the second stage
    with claimed_folder(out, RUN_FILE, CHECKPOINTS, POOL) as folder, stoppable(), _one_thread_a_core():
        if (folder / RUN_FILE).exists():
            if not resume:
                raise InputError(
                    f"{folder} already holds a run; add --resume to go on with it, or choose another folder"
                )
            recipe = resumed_recipe(folder, recipe)
        if is_in_first_stage(folder, recipe):
            write_run(folder, recipe)
            stage = without_unused_fields(first_stage_of(recipe))  # those are the second stage's
            first = train(stage, folder / FIRST_STAGE, True, device, on_progress, on_save, ray=ray)
            if first.interrupted:
                return first
        learner = _learner_class(recipe)(recipe, folder, device)
        try:
            with closing(learner.log), nullcontext() if ray is None else ray_session(ray) as learner.cluster:
                write_run(folder, recipe)
                is_finished = _run(learner, on_progress, on_save)
        except DivergedError:
            kept = (
                f"the last good checkpoint is kept in {folder}"
                if (folder / STATE_FILE).exists()
                else "nothing was saved"
            )
            raise InputError(
                f"training diverged after {learner.progress.steps:,} steps, and {kept}; try a lower learning_rate"
            ) from None
        policy, progress = learner.policy(), learner.progress
        with suppress(KeyboardInterrupt):
            if is_finished:
                result = {"out": str(folder)} | result_of(policy, recipe, progress, on_evaluation)
                write_atomically(folder / RESULT_FILE, json_text(result))
                return Outcome(policy, progress, False)
        return Outcome(policy, progress, True)


def _run(learner: "BaseLearner", on_progress: Callable[[Progress], None], on_save: Callable[[Progress], None]) -> bool:
    """False if it was interrupted. Either way, all that was learnt is saved."""
    recipe, progress = learner.recipe, learner.progress
    saved_at, is_last = progress.seconds, False

    def save(as_checkpoint: bool) -> None:
        with uninterrupted():
            learner.save(as_checkpoint)
            on_save(progress)

    try:
        learner.start()
        while not is_last:
            steps_before = progress.steps
            if not progress.is_finished(recipe):
                learner.train_rollout()
            on_progress(progress)
            is_last = progress.is_finished(recipe)
            evaluates = is_due(recipe.evaluate_every, steps_before, progress.steps)
            if evaluates or (is_last and recipe.evaluate_every):
                learner.evaluate()
            is_checkpoint = is_last or is_due(recipe.checkpoint_steps, steps_before, progress.steps)
            if is_checkpoint or evaluates or progress.seconds - saved_at >= recipe.checkpoint_seconds:
                save(is_checkpoint or not recipe.checkpoint_steps)
                saved_at = progress.seconds
    except KeyboardInterrupt:
        with suppress(KeyboardInterrupt):
            save(True)
        return False
    return True
