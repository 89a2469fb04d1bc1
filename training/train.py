"""A whole training run: its folder, its checkpoints, and stopping cleanly."""

import dataclasses
import warnings
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from zoogym.agents.policies.policy import NetworkAgent
from zoogym.envs.errors import InputError
from zoogym.envs.kernel.interrupts import stoppable, uninterrupted
from zoogym.envs.storage.folders import claimed_folder
from zoogym.envs.storage.paths import PathLike
from zoogym.envs.storage.writing import json_text, write_atomically
from zoogym.training import require_training_extra
from zoogym.training.evaluation import result_of
from zoogym.training.local_ray import ray_session
from zoogym.training.recipe import LOOKAHEAD, Recipe, first_stage_of, unused_fields
from zoogym.training.runs import (
    CHECKPOINTS,
    FIRST_STAGE,
    POOL,
    RESULT_FILE,
    RUN_FILE,
    STATE_FILE,
    Progress,
    is_in_first_stage,
    read_run,
    write_run,
)

if TYPE_CHECKING:
    from zoogym.training.base_learner import BaseLearner

__all__ = ["Outcome", "train"]
CHANGEABLE = ("minutes", "steps", "keep_checkpoints")  # when a run is resumed


class Outcome(NamedTuple):
    """What `train` gives."""

    policy: NetworkAgent
    progress: Progress
    interrupted: bool


def _check_continues(folder: Path, recipe: Recipe, resume: bool) -> None:
    if not (folder / RUN_FILE).exists():
        return
    if not resume:
        raise InputError(f"{folder} already holds a run; add --resume to go on with it, or choose another folder")
    stored = dataclasses.replace(read_run(folder), **{name: getattr(recipe, name) for name in CHANGEABLE}).as_dict()
    if changed := [name for name, value in recipe.in_effect().items() if value != stored[name]]:
        raise InputError(f"{folder} holds a run with another {changed[0]}; only its {', '.join(CHANGEABLE)} can change")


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

    if unused := unused_fields(recipe):
        warnings.warn(f"these fields of the recipe do nothing in such a run: {', '.join(unused)}", stacklevel=2)
    with claimed_folder(out, RUN_FILE, CHECKPOINTS, POOL) as folder, stoppable():
        _check_continues(folder, recipe, resume)
        if is_in_first_stage(folder, recipe):
            write_run(folder, recipe)
            first = train(first_stage_of(recipe), folder / FIRST_STAGE, True, device, on_progress, on_save, ray=ray)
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

    def save() -> None:
        with uninterrupted():
            learner.save()
            on_save(progress)

    try:
        learner.start()
        while not is_last:
            if progress.fraction(recipe) < 1:
                learner.train_rollout()
            on_progress(progress)
            is_last = progress.fraction(recipe) >= 1
            if is_last or progress.seconds - saved_at >= recipe.checkpoint_seconds:
                save()
                saved_at = progress.seconds
    except KeyboardInterrupt:
        with suppress(KeyboardInterrupt):
            save()
        return False
    return True
