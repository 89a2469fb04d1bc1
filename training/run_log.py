"""The curve and the checkpoints of a training loop that is the user's own."""

import os
import tempfile
import time
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from zoogym.agents.base import BaseAgent
from zoogym.agents.loading.files import policy_paths
from zoogym.agents.loading.load import load_agent, load_for_training
from zoogym.agents.loading.save import save_policy
from zoogym.agents.networks.policy import MlpAgent
from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.errors import InputError, located, show, whole_number
from zoogym.runtime.files.folders import claimed_folder
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.writing import writable_folder, write_atomically
from zoogym.runtime.interrupts import uninterrupted
from zoogym.training.budget import spent_on_policy, write_spent_on_policy
from zoogym.training.checkpoints import CHECKPOINTS, checkpoint_name, policies_in, steps_of
from zoogym.training.curves import (
    EVALUATIONS_FILE,
    CurvePoint,
    EvaluationCurve,
    Spent,
    is_due,
    read_curve,
    spent_at,
    write_curve,
)
from zoogym.training.evaluation import default_curve_opponents, evaluation_points
from zoogym.training.folder import PICTURE_FILE, RUN_FILE
from zoogym.training.picture import draw_evaluation_curve
from zoogym.training.settings import CURVE_GAMES, MOST_GAMES, MOST_STEPS

_open_logs: "weakref.WeakValueDictionary[str, RunLog]" = weakref.WeakValueDictionary()  # by their folders' real paths


class RunLog:
    """A logger for your own training loop, which writes the same evaluation curve and checkpoints as `zoogym train`.

    Call `note` as you train, and read the folder with `read_runs`. The log locks its folder until the end of a `with`
    block, a call of `close`, or a `note` with `last=True`.

    Args:
        out: The run's folder.
        game: "okavango" or "zoo".
        evaluate_every: The number of steps between two points of the curve.
        evaluate_against: The names of the agents to evaluate against. The default is "expert".
        curve_games: The number of games against each of them, for each point.
        checkpoint_steps: Save a checkpoint on passing each multiple of this. With 0, no network is saved.
        method: A name for your way of training, which labels the run in frames and plots.
        seed: The run's seed, which labels it and seeds the evaluation games.
        resume: Whether to go on with a log that is already in `out`. Without this, such a folder is refused.
        **options: The game's options for the evaluation games.

    Example:
        >>> from zoogym.training import RunLog
        >>> with RunLog("runs/mine", "okavango", evaluate_every=1000, curve_games=10) as log:
        ...     for steps in (500, 1000):
        ...         points = log.note("greedy", steps)  # pass your network here
        >>> [(point["steps"], point["opponent"]) for point in points]
        [(1000, 'expert')]
    """

    def __init__(
        self,
        out: PathLike,
        game: str,
        *,
        evaluate_every: int,
        evaluate_against: Sequence[str] | str = (),
        curve_games: int = CURVE_GAMES,
        checkpoint_steps: int = 0,
        method: str = "own",
        seed: int = 0,
        resume: bool = False,
        **options: Any,
    ) -> None:
        self._ruleset = Ruleset(game, options)
        self._evaluate_every = whole_number("evaluate_every", evaluate_every, 1, MOST_STEPS)
        self._checkpoint_steps = whole_number("checkpoint_steps", checkpoint_steps, 0, MOST_STEPS)
        self._curve_games = whole_number("curve_games", curve_games, 1, MOST_GAMES)
        self._opponents = _checked_opponents(evaluate_against, game)
        if not isinstance(method, str):
            raise InputError(f"method is a name, not {show(method)}")
        seed = whole_number("seed", seed, 0, 2**32 - 1)
        self._curve = EvaluationCurve(game, self._ruleset.options, method, seed, [])
        self._checked_kind: type | None = None  # of the last agent that was found to play and to save

        self._folder = as_path(out).absolute()
        self._claim()
        try:
            if (self._folder / EVALUATIONS_FILE).exists():
                self._curve = self._stored_curve(resume)
            else:
                write_curve(self._folder, self._curve)
            written = self._last_written()
        except BaseException:
            self.close()
            raise
        self._written_steps = written["steps"]
        self._steps = written["steps"]
        self._set_clocks(written["seconds"], written["cpu_seconds"] or 0)

    @property
    def steps(self) -> int:
        """The step count to go on from: the last one noted, or in a resumed log the last one written."""
        return self._steps

    def note(self, agent: Any, steps: int, decisions: int | None = None, last: bool = False) -> list[CurvePoint]:
        """Report progress. If an evaluation or a checkpoint is due, the log makes it now.

        The time that this takes is not counted as training time.

        Args:
            agent: The learner as it is now: anything that `load_agent` takes. With `checkpoint_steps` it must be a
                network that `save_policy` can write.
            steps: The training steps so far. The count must never go down.
            decisions: The decisions of all seats so far, such as `envs.decisions`. It lets you compare methods whose
                steps differ.
            last: Whether this is the end of the run. The log then evaluates the agent, saves it if it has
                `checkpoint_steps`, and closes.

        Returns:
            The new points of the curve, as a dict for each opponent, or none if no evaluation was due. A point has
            "steps", "decisions", "seconds", "cpu_seconds", "opponent", "games", "win_share", "interval", "wins",
            "draws" and "losses".
        """
        steps = whole_number("steps", steps, 0, MOST_STEPS)
        if steps < self._steps:
            raise InputError(
                f"the log in {self._folder} is at {self._steps:,} steps, and cannot go back to {steps:,}; "
                "count on from its `steps`, or choose another folder"
            )
        if decisions is not None:
            decisions = whole_number("decisions", decisions, 0, MOST_STEPS)
        if not self._release.alive:
            self._reopen()

        spent = Spent(
            steps=steps,
            decisions=decisions,
            seconds=time.perf_counter() - self._started,
            cpu_seconds=time.process_time() - self._cpu_started,
        )
        new_points = self._do_what_is_due(agent, spent, last)
        self._set_clocks(spent["seconds"], spent["cpu_seconds"] or 0)  # the log's own time is not the training's
        self._steps = steps
        if last:
            self.close()
        return new_points

    def close(self) -> None:
        """Unlock the folder. A later `note` locks it again, unless another log has written there."""
        if self._release.alive:
            self._release()
            del _open_logs[self._real_path]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _claim(self) -> None:
        self._real_path = os.path.realpath(self._folder)
        if self._real_path in _open_logs:
            raise InputError(f"{self._folder} is in use by another RunLog; close that one, or choose another folder")
        lock = ExitStack()
        lock.enter_context(claimed_folder(self._folder, EVALUATIONS_FILE, CHECKPOINTS))
        self._release = weakref.finalize(self, lock.close)
        _open_logs[self._real_path] = self

    def _reopen(self) -> None:
        self._claim()
        is_unchanged = read_curve(self._folder) == self._curve and self._last_written()["steps"] == self._written_steps
        if not is_unchanged:
            self.close()
            raise InputError(f"another log has written in {self._folder}; go on with a new RunLog and resume=True")

    def _stored_curve(self, resume: bool) -> EvaluationCurve:
        if not resume or (self._folder / RUN_FILE).exists():
            advice = "" if resume else "add resume=True to go on with it, or "
            raise InputError(f"{self._folder} already holds a run; {advice}choose another folder")
        stored = read_curve(self._folder)
        for name in ("game", "options", "method", "seed"):
            if getattr(stored, name) != getattr(self._curve, name):
                raise InputError(f"{self._folder} holds a run with {name} {show(getattr(stored, name))}")
        return stored

    def _last_written(self) -> Spent:
        """What had been spent at the last point or checkpoint in the folder."""
        known = [spent_at({"steps": 0}), *map(spent_at, self._curve.points[-1:])]
        on_policy = spent_on_policy(self._folder, self._curve)
        if on_policy:
            known.append(on_policy)
        latest = max(known, key=lambda spent: spent["steps"])
        checkpoints = map(steps_of, policies_in(self._folder, CHECKPOINTS))
        latest["steps"] = max([latest["steps"], *checkpoints])
        return latest

    def _set_clocks(self, seconds: float, cpu_seconds: float) -> None:
        self._started = time.perf_counter() - seconds
        self._cpu_started = time.process_time() - cpu_seconds

    def _do_what_is_due(self, agent: Any, spent: Spent, last: bool) -> list[CurvePoint]:
        """All that can refuse the agent comes before anything is written."""
        curve = self._curve
        steps = spent["steps"]
        has_point = bool(curve.points) and curve.points[-1]["steps"] == steps
        evaluates = is_due(self._evaluate_every, self._steps, steps) or (last and not has_point)
        adds_checkpoint = is_due(self._checkpoint_steps, self._steps, steps)
        if last and self._checkpoint_steps:
            adds_checkpoint = checkpoint_name(steps) not in policies_in(self._folder, CHECKPOINTS)
        saves = adds_checkpoint or (evaluates and self._checkpoint_steps > 0)
        is_new_kind = type(agent) is not self._checked_kind
        if not (evaluates or saves or is_new_kind):
            return []

        policy = load_agent(agent, curve.game, curve.seed)
        points = []
        if evaluates:
            points = evaluation_points(policy, self._ruleset, self._opponents, self._curve_games, curve.seed, spent)
        with located(f"with checkpoint_steps, the agent at {steps:,} steps must be saved"):
            files = _files_of(policy) if self._checkpoint_steps and (saves or is_new_kind) else {}
        self._checked_kind = type(agent)

        with uninterrupted():
            if adds_checkpoint:
                writable_folder(self._folder / CHECKPOINTS)
                _write_policy(self._folder / checkpoint_name(steps), files)
            if saves:
                _write_policy(self._folder / "policy", files)
                write_spent_on_policy(self._folder, spent)
            if points:
                write_curve(self._folder, curve._replace(points=curve.points + points))
                curve.points.extend(points)
            if saves or points:
                self._written_steps = steps
        if points:
            draw_evaluation_curve(self._folder / PICTURE_FILE, curve)
        return [point.copy() for point in points]


def _checked_opponents(given: Any, game: str) -> list[str]:
    listed = [given] if isinstance(given, str | os.PathLike) else given
    if not isinstance(listed, list | tuple) or not all(isinstance(name, str | os.PathLike) for name in listed):
        raise InputError(f"evaluate_against must be a list of agents' names, not {show(given)}")
    names = [os.fspath(name) for name in listed] or default_curve_opponents(game)
    for name in names:
        load_for_training(name, game)
    return names


def _files_of(policy: BaseAgent) -> dict[str, bytes]:
    """What `save_policy` writes, by each file's suffix. An MLP's description comes after its weights."""
    with tempfile.TemporaryDirectory() as scratch:
        save_policy(policy, Path(scratch, "policy" if isinstance(policy, MlpAgent) else "policy.onnx"))
        return {path.suffix: path.read_bytes() for path in sorted(Path(scratch).iterdir(), reverse=True)}


def _write_policy(stem: Path, files: dict[str, bytes]) -> None:
    """It replaces an earlier policy of that name, also one of the other kind."""
    for suffix, content in files.items():
        write_atomically(stem.with_suffix(suffix), content)
    for path in (*policy_paths(stem), stem.with_suffix(".onnx")):
        if path.suffix not in files:
            path.unlink(missing_ok=True)
