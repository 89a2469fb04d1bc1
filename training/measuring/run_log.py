"""The curve and the checkpoints of a training loop that is the user's own."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zoogym.agents.base import BaseAgent
from zoogym.agents.loading.load import load_agent, load_for_training
from zoogym.agents.loading.save import save_policy
from zoogym.agents.networks.policy import MlpAgent
from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.errors import InputError, show, whole_number
from zoogym.runtime.files.folders import claimed_folder
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.writing import writable_folder
from zoogym.training.measuring.curve_file import EVALUATIONS_FILE, Curve, is_due, read_curve, write_curve
from zoogym.training.measuring.evaluation import curve_points
from zoogym.training.measuring.picture import draw_evaluations
from zoogym.training.recipe import CURVE_GAMES, MOST_STEPS, usual_curve_opponents
from zoogym.training.runs import CHECKPOINTS, CURVE_FILE, RUN_FILE, checkpoint_name


class RunLog:
    """Writes the curve and the checkpoints of `zoogym train` for a loop of your own, which calls `note` as it goes.

    The keywords are the recipe's fields of those names, and the game's options. `method` names your way of training.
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
        self._every = whole_number("evaluate_every", evaluate_every, 1, MOST_STEPS)
        self._checkpoint_steps = whole_number("checkpoint_steps", checkpoint_steps, 0, MOST_STEPS)
        self._games = whole_number("curve_games", curve_games, 1, 10**7)
        self._opponents = _opponents(evaluate_against, game)
        if not isinstance(method, str):
            raise InputError(f"method is a name, not {show(method)}")
        self._curve = Curve(game, self._ruleset.options, method, whole_number("seed", seed, 0, 2**32 - 1), [])
        with claimed_folder(out, EVALUATIONS_FILE, CHECKPOINTS) as self._folder:
            if (self._folder / EVALUATIONS_FILE).exists():
                self._curve = self._resumed(resume)
            write_curve(self._folder, self._curve)
        self._steps: int | None = None
        last = self._curve.points[-1] if self._curve.points else {}
        self._set_clocks(last.get("seconds") or 0, last.get("cpu_seconds") or 0)

    def _resumed(self, resume: bool) -> Curve:
        if not resume or (self._folder / RUN_FILE).exists():
            advice = "" if resume else "add resume=True to go on with it, or "
            raise InputError(f"{self._folder} already holds a run; {advice}choose another folder")
        stored = read_curve(self._folder)
        for name in ("game", "options", "method", "seed"):
            if getattr(stored, name) != getattr(self._curve, name):
                raise InputError(f"{self._folder} holds a run with {name} {show(getattr(stored, name))}")
        return stored

    def _set_clocks(self, seconds: float, cpu_seconds: float) -> None:
        self._started = time.perf_counter() - seconds
        self._cpu_started = time.process_time() - cpu_seconds

    def note(self, agent: Any, steps: int, decisions: int | None = None, last: bool = False) -> list[dict[str, Any]]:
        """Tell it the steps so far, and the decisions of all seats if you count them. Gives any new points.

        When one is due, and with `last`, it evaluates and saves `agent`, which is anything that `load_agent` takes.
        """
        steps = whole_number("steps", steps, self._steps or 0, MOST_STEPS)
        decisions = None if decisions is None else whole_number("decisions", decisions, 0, MOST_STEPS)
        points = self._curve.points
        if self._steps is None:  # a loop that was resumed may take some steps again
            points[:] = [point for point in points if point["steps"] <= steps]
            self._steps = points[-1]["steps"] if points else 0
        is_noted = bool(points) and points[-1]["steps"] == steps
        evaluates = is_due(self._every, self._steps, steps) or (last and not is_noted)
        saves = self._checkpoint_steps > 0 and (last or is_due(self._checkpoint_steps, self._steps, steps))
        new = self._write(agent, steps, decisions, evaluates, saves) if evaluates or saves else []
        self._steps = steps
        return new

    def _write(
        self, agent: Any, steps: int, decisions: int | None, evaluates: bool, saves: bool
    ) -> list[dict[str, Any]]:
        """Its own time is no part of the training's."""
        seconds, cpu_seconds = time.perf_counter() - self._started, time.process_time() - self._cpu_started
        spent = {"steps": steps, "decisions": decisions, "seconds": seconds, "cpu_seconds": cpu_seconds}
        curve, new = self._curve, []
        policy = load_agent(agent, curve.game, curve.seed)
        with claimed_folder(self._folder, EVALUATIONS_FILE, CHECKPOINTS):
            if saves:
                writable_folder(self._folder / CHECKPOINTS)
                _save(policy, self._folder / checkpoint_name(steps))
            if evaluates and self._checkpoint_steps:  # so that the curve's last point says what this policy took
                _save(policy, self._folder / "policy")
            if evaluates:
                new = curve_points(policy, self._ruleset, self._opponents, self._games, curve.seed, spent)
                curve.points.extend(new)
                write_curve(self._folder, curve)
                draw_evaluations(self._folder / CURVE_FILE, curve)
        self._set_clocks(seconds, cpu_seconds)
        return new


def _opponents(given: Any, game: str) -> list[str]:
    listed = [given] if isinstance(given, str | os.PathLike) else given
    if not isinstance(listed, list | tuple) or not all(isinstance(name, str | os.PathLike) for name in listed):
        raise InputError(f"evaluate_against must be a list of agents' names, not {show(given)}")
    names = [os.fspath(name) for name in listed] or usual_curve_opponents(game)
    for name in names:
        load_for_training(name, game)
    return names


def _save(policy: BaseAgent, stem: Path) -> None:
    save_policy(policy, stem if isinstance(policy, MlpAgent) else f"{stem}.onnx")
