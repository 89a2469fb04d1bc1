"""A run's folder. docs/formats.md lists its files."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoogym.agents.judging.estimates import results_of
from zoogym.agents.loading.files import MAX_WEIGHTS_BYTES, policy_paths, read_tensors
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.reading import parse_json_object, read_json
from zoogym.runtime.files.versions import versions
from zoogym.runtime.files.writing import json_text, write_atomically
from zoogym.training.measuring.curve_file import SPENT
from zoogym.training.pool import Member
from zoogym.training.recipe import LIMITS, PPO, Recipe, first_stage_of, make_recipe, without_unused_fields

FIRST_STAGE = "first-stage"  # a run's folder within this one's
# Before format 3 a first stage took no share of the run's limits, and there was no imitation_share or
# `Progress.imitated_steps`. Format 1 also lacks keep_checkpoints, `Progress.kept`, and a curve's wins and draws.
FORMAT = 3
RUN_FILE, STATE_FILE, CURVE_FILE, RESULT_FILE = "run.json", "resume.safetensors", "curve.png", "result.json"
CHECKPOINTS, POOL = "checkpoints", "pool"
OWN_POLICY = re.compile(rf"({CHECKPOINTS}/step|{POOL}/step|{POOL}/exploiter)-\d{{12,}}")
MOST_POINTS = 4000  # of a curve


@dataclass
class Progress:
    steps: int = 0
    games: int = 0
    seconds: float = 0.0
    seconds_in_environment: float = 0.0
    last_snapshot: int = 0
    imitated_steps: int = 0  # the steps when it last imitated
    # Each point is [steps, seconds, games since the last point, their mean win share, wins, draws].
    curve: list[list[float]] = field(default_factory=list)
    pool: list[Member] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the checkpoints and snapshots that are ours to delete
    # A run that began before format 3 has not counted these two.
    decisions: int | None = 0  # of every seat, in the games that it learnt from
    cpu_seconds: float | None = 0.0
    evaluations: list[dict[str, Any]] = field(default_factory=list)  # the points of evaluations.json

    def spent(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SPENT}

    def spend(self, decisions: int, cpu_seconds: float) -> None:
        if self.decisions is not None and self.cpu_seconds is not None:
            self.decisions += decisions
            self.cpu_seconds += cpu_seconds

    def used(self) -> dict[str, float]:
        """Of each of LIMITS."""
        return {"minutes": self.seconds / 60, "decisions": self.decisions or 0, "steps": self.steps}

    def fraction(self, recipe: Recipe) -> float:
        """How much of the run is done."""
        return min(max(used / limit for name, used in self.used().items() if (limit := getattr(recipe, name))), 1)

    def is_imitating(self, recipe: Recipe) -> bool:
        return self.steps < recipe.imitation_steps and self.fraction(recipe) < recipe.imitation_share

    def is_finished(self, recipe: Recipe) -> bool:
        """However short the run, at least one rollout against its opponents follows the imitation."""
        has_only_imitated = self.steps == self.imitated_steps and recipe.imitation_share < 1
        return self.fraction(recipe) >= 1 and not has_only_imitated

    def add_point(self, shares: Sequence[float]) -> None:
        """For a rollout's games. A long curve is merged into half as many points, of about equal weight."""
        results = results_of(shares)
        point = [self.steps, round(self.seconds, 1), len(shares), round(float(np.mean(shares)), 4)]
        self.curve.append([*point, results["wins"], results["draws"]])
        if len(self.curve) > MOST_POINTS:
            games = np.cumsum([point[2] for point in self.curve])
            places = (games - 1) * (MOST_POINTS // 2) // games[-1]
            groups = groupby(zip(places, self.curve, strict=True), lambda pair: pair[0])
            self.curve = [merged([point for _, point in group]) for _, group in groups]

    def recent_share(self, games: int = 1000) -> float | None:
        """The win share over about that many of the last games."""
        return merged(points)[3] if (points := _last(self.curve, games)) else None

    def recent_results(self, games: int = 1000) -> dict[str, int] | None:
        """The wins, draws and losses in the same games."""
        if not (points := _last(self.curve, games)) or len(total := merged(points)) < 6:
            return None
        return {"wins": int(total[4]), "draws": int(total[5]), "losses": int(total[2] - total[4] - total[5])}


def _last(curve: list[list[float]], games: int) -> list[list[float]]:
    counted, first = 0.0, len(curve)
    while first and counted < games:
        first -= 1
        counted += curve[first][2]
    return curve[first:]


def merged(points: Sequence[list[float]]) -> list[float]:
    """Points of a curve as one. It has wins and draws if they all do."""
    games = sum(point[2] for point in points)
    share = round(sum(point[2] * point[3] for point in points) / games, 4)
    counts = [sum(point[column] for point in points) for column in range(4, min(map(len, points)))]
    return [*points[-1][:2], games, share, *counts]


def checkpoint_name(steps: int) -> str:
    return f"{CHECKPOINTS}/step-{steps:012}"


def steps_of(name: str) -> int:
    """Of a checkpoint or a snapshot."""
    return int(name.rpartition("-")[2])


def surplus_checkpoints(names: list[str], most: int) -> list[str]:
    """Those to delete so that `most` stay, spread evenly over the run and with the latest among them."""
    steps = {steps_of(name): name for name in names}
    surplus = []
    while len(order := sorted(steps)) > most:
        gaps = np.subtract(order[1:], [0, *order[:-2]])  # that each would leave
        surplus.append(steps.pop(order[gaps.argmin()]))
    return surplus


def is_in_first_stage(folder: Path, recipe: Recipe) -> bool:
    is_past = (folder / FIRST_STAGE / RESULT_FILE).exists() or (folder / STATE_FILE).exists()
    return bool(recipe.first_stage) and not is_past


def write_run(folder: Path, recipe: Recipe) -> None:
    facts = {"format": FORMAT, "recipe": recipe.in_effect(), "versions": versions("torch", "sb3-contrib", "gymnasium")}
    write_atomically(folder / RUN_FILE, json_text(facts))


def read_run(folder: Path) -> Recipe:
    facts = read_json(folder / RUN_FILE)
    with located(folder / RUN_FILE):
        if facts.get("format") not in (1, 2, FORMAT) or not isinstance(facts.get("recipe"), dict):
            raise InputError(f"not a run of format 1 to {FORMAT}: its format is {show(facts.get('format'))}")
        fields = {"method": PPO} | facts["recipe"]
        if facts["format"] < 3 and isinstance(first := fields.get("first_stage"), dict) and first:
            limits = {name: 0 if first.keys() & LIMITS else fields.get(name, 0) for name in LIMITS}
            fields["first_stage"] = limits | first
        return without_unused_fields(make_recipe(fields))


def _after_first_stage(folder: Path, stored: Recipe, recipe: Recipe) -> dict[str, Any]:
    """A first stage that is over stays as it was, and the second gets what it left of the new limits."""
    old, new = first_stage_of(stored), first_stage_of(recipe)
    old_limits = {name: getattr(old, name) for name in LIMITS}
    if old_limits == {name: getattr(new, name) for name in LIMITS}:
        return {}
    progress = read_state(folder / FIRST_STAGE)[0]
    fields: dict[str, Any] = {"first_stage": recipe.first_stage | old_limits}
    for name, used in progress.used().items():
        if getattr(recipe, name):
            whole = getattr(recipe, name) + getattr(new, name)
            if whole <= used:
                raise InputError(
                    f"the first stage in {folder} took {used:,.7g} {name}; give both stages more than that"
                )
            fields[name] = whole - used
    return fields


def resumed_recipe(folder: Path, recipe: Recipe) -> Recipe:
    """What the run in `folder` goes on with. Only what decides nothing about the steps so far may differ."""

    def fixed(given: Recipe) -> dict[str, Any]:
        first = {name: value for name, value in given.first_stage.items() if name not in LIMITS}
        fields = given.in_effect() | {"first_stage": first if given.first_stage else None}
        return {name: value for name, value in fields.items() if name not in changeable}

    stored = read_run(folder)
    changeable = [*LIMITS, "keep_checkpoints", "checkpoint_steps", "evaluate_every", "evaluate_against", "curve_games"]
    changeable += ["yardstick"] if stored.method == PPO else []
    if changed := [name for name, value in fixed(recipe).items() if value != fixed(stored).get(name)]:
        name = "method" if "method" in changed else changed[0]
        raise InputError(f"{folder} holds a run with another {name}; only its {', '.join(changeable)} can change")
    if recipe.decisions and None in (read_state(stage)[0].decisions for stage in (folder, folder / FIRST_STAGE)):
        raise InputError(f"the run in {folder} began before decisions were counted; limit its minutes or steps")
    if recipe.first_stage and not is_in_first_stage(folder, recipe):
        return replace(recipe, **_after_first_stage(folder, stored, recipe))
    return recipe


def write_state(folder: Path, progress: Progress, tensors: dict[str, Array]) -> None:
    """One file, so that the weights, the optimiser and the counters always belong together."""
    text = np.frombuffer(json.dumps(vars(progress) | {"pool": list(map(vars, progress.pool))}).encode(), np.uint8)
    write_atomically(folder / STATE_FILE, safetensors.numpy.save({"progress": text, **tensors}))


def read_state(folder: Path) -> tuple[Progress, dict[str, Array]]:
    """A run that has not saved yet has an empty state."""
    if not (folder / STATE_FILE).exists():
        if any(path.exists() for path in policy_paths(folder)):
            raise InputError(
                f"{folder / STATE_FILE} is missing, so the run cannot go on. "
                f"To train on from its policy, give --start-from {folder} and a new folder"
            )
        return Progress(), {}
    tensors = read_tensors(folder / STATE_FILE)
    try:
        saved: dict[str, Any] = parse_json_object(tensors.pop("progress").tobytes().decode(), MAX_WEIGHTS_BYTES)
        saved["pool"] = [Member(**member) for member in saved["pool"]]
        saved["kept"] = [name for name in saved.get("kept", ()) if OWN_POLICY.fullmatch(name)]
        saved = {"decisions": None, "cpu_seconds": None} | saved
        return Progress(**saved), tensors
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / STATE_FILE}: damaged ({show(error)})") from None
