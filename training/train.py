"""A whole training run: its folder, its checkpoints, and stopping cleanly."""

import dataclasses
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from zoogym.agents.policies.policy import NetworkAgent
from zoogym.envs.errors import InputError
from zoogym.envs.storage.folders import claimed_folder
from zoogym.envs.storage.paths import PathLike
from zoogym.training import require_training_extra
from zoogym.training.recipe import LOOKAHEAD, Recipe
from zoogym.training.runs import RUN_FILE, Progress, read_run, write_run

__all__ = ["Outcome", "train"]


class Outcome(NamedTuple):
    """What `train` gives."""

    policy: NetworkAgent
    progress: Progress
    interrupted: bool


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM only sets the event; a second one acts as usual."""
    asked = threading.Event()
    on_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if on_main}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def ask(*_: object) -> None:
        asked.set()
        restore()

    for number in usual:
        signal.signal(number, ask)
    try:
        yield asked
    finally:
        restore()


def _check_continues(folder: Path, recipe: Recipe, resume: bool) -> None:
    if not (folder / RUN_FILE).exists():
        return
    if not resume:
        raise InputError(f"{folder} already holds a run; add --resume to go on with it, or choose another folder")
    stored = dataclasses.replace(read_run(folder), minutes=recipe.minutes, steps=recipe.steps).as_dict()
    if changed := [name for name, value in recipe.as_dict().items() if value != stored[name]]:
        raise InputError(f"{folder} holds a run with another {changed[0]}; only its minutes and steps can change")


def train(
    recipe: Recipe,
    out: PathLike,
    resume: bool = False,
    device: str = "cpu",
    on_progress: Callable[[Progress], None] = lambda progress: None,
    on_save: Callable[[Progress], None] = lambda progress: None,
) -> Outcome:
    """Train to the recipe's limit, saving into `out` as it goes."""
    require_training_extra()
    from zoogym.training.lookahead.learner import LookaheadLearner
    from zoogym.training.ppo.learner import Learner

    with claimed_folder(out, RUN_FILE) as folder:
        _check_continues(folder, recipe, resume)
        learner = (LookaheadLearner if recipe.method == LOOKAHEAD else Learner)(recipe, folder, device)
        write_run(folder, recipe)
        progress, saved_at = learner.progress, learner.progress.seconds
        with _deferred_interrupt() as interrupt:
            learner.start()
            is_last = False
            while not is_last:
                if progress.fraction(recipe) < 1:
                    learner.train_rollout()
                on_progress(progress)
                is_last = progress.fraction(recipe) >= 1 or interrupt.is_set()
                if is_last or progress.seconds - saved_at >= recipe.checkpoint_seconds:
                    learner.save()
                    on_save(progress)
                    saved_at = progress.seconds
        learner.logger.close()
        return Outcome(learner.policy(), progress, interrupt.is_set())
