"""A run's folder: the names of its files, its run.json and its saved state. docs/formats.md describes them."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoogym.agents.loading.files import MAX_WEIGHTS_BYTES, policy_paths, read_tensors
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.reading import parse_json_object, read_json
from zoogym.runtime.files.versions import versions
from zoogym.runtime.files.writing import json_text, write_atomically
from zoogym.training.checkpoints import OWN_POLICY
from zoogym.training.curves import CurvePoint
from zoogym.training.limits import LIMITS
from zoogym.training.opponent_pool import PoolOpponent
from zoogym.training.ppo.settings import VECTOR
from zoogym.training.progress import TrainingProgress
from zoogym.training.recipe import Recipe, make_recipe
from zoogym.training.settings import PPO
from zoogym.training.unused_fields import without_unused_fields

# Before format 4 a point of the training curve was a list.
# Before format 3 a first stage took no share of the run's limits, and decisions and CPU time were not counted.
# Format 1 also lacks the method, the list of kept checkpoints, and a curve's wins and draws.
FORMAT = 4
RUN_FILE = "run.json"
STATE_FILE = "resume.safetensors"
RESULT_FILE = "result.json"
PICTURE_FILE = "curve.png"


def write_run(folder: Path, recipe: Recipe) -> None:
    facts = {"format": FORMAT, "recipe": recipe.in_effect(), "versions": versions("torch", "sb3-contrib", "gymnasium")}
    write_atomically(folder / RUN_FILE, json_text(facts))


def _with_whole_limits_in_both_stages(values: dict[str, Any]) -> dict[str, Any]:
    """Before format 3, a first stage that named no limit had all of the second's."""
    first_stage = values.get("first_stage")
    if not isinstance(first_stage, dict) or not first_stage:
        return values
    names_a_limit = first_stage.keys() & LIMITS
    limits = {name: 0 if names_a_limit else values.get(name, 0) for name in LIMITS}
    return values | {"first_stage": limits | first_stage}


def read_run(folder: Path) -> Recipe:
    facts = read_json(folder / RUN_FILE)
    with located(folder / RUN_FILE):
        if facts.get("format") not in range(1, FORMAT + 1) or not isinstance(facts.get("recipe"), dict):
            raise InputError(f"not a run of format 1 to {FORMAT}: its format is {show(facts.get('format'))}")
        values = {"method": PPO, "observation": VECTOR} | facts["recipe"]  # the first runs knew no others
        if facts["format"] < 3:
            values = _with_whole_limits_in_both_stages(values)
        return without_unused_fields(make_recipe(values))


def write_state(folder: Path, progress: TrainingProgress, tensors: dict[str, Array]) -> None:
    """One file, so that the weights, the optimiser and the counters always belong together."""
    text = json.dumps(progress, default=vars)
    text_as_tensor = np.frombuffer(text.encode(), np.uint8)
    write_atomically(folder / STATE_FILE, safetensors.numpy.save({"progress": text_as_tensor, **tensors}))


def _point_of_list(numbers: list[Any]) -> CurvePoint:
    """A point from before format 4."""
    steps, seconds, games, win_share, *counts = numbers
    wins, draws = counts or (None, None)
    return CurvePoint(
        steps=steps,
        decisions=None,
        seconds=seconds,
        cpu_seconds=None,
        games=games,
        win_share=win_share,
        wins=wins,
        draws=draws,
        losses=games - sum(counts) if counts else None,
    )


def _progress_of(saved: dict[str, Any]) -> TrainingProgress:
    uncounted: dict[str, Any] = {"decisions": None, "cpu_seconds": None}
    progress = TrainingProgress(**uncounted | saved)
    progress.pool = [PoolOpponent(**opponent) for opponent in saved["pool"]]
    progress.curve = [_point_of_list(point) if isinstance(point, list) else point for point in saved["curve"]]
    progress.kept = [name for name in progress.kept if OWN_POLICY.fullmatch(name)]  # nothing else may be deleted
    return progress


def read_state(folder: Path) -> tuple[TrainingProgress, dict[str, Array]]:
    """The progress, and the tensors of the network and the optimiser. A run that has not saved yet has none."""
    if not (folder / STATE_FILE).exists():
        if any(path.exists() for path in policy_paths(folder)):
            raise InputError(
                f"{folder / STATE_FILE} is missing, so the run cannot go on. "
                f"To train on from its policy, give --start-from {folder} and a new folder"
            )
        return TrainingProgress(), {}
    tensors = read_tensors(folder / STATE_FILE)
    try:
        text = tensors.pop("progress").tobytes().decode()
        return _progress_of(parse_json_object(text, MAX_WEIGHTS_BYTES)), tensors
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / STATE_FILE}: damaged ({show(error)})") from None


def read_progress(folder: Path) -> TrainingProgress:
    progress, _ = read_state(folder)
    return progress
