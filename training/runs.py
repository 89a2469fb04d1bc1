"""A run's folder. docs/formats.md lists its files."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoogym.agents.policies.files import read_tensors
from zoogym.envs.errors import InputError, located, show
from zoogym.envs.kernel.rows import Array
from zoogym.envs.storage.reading import parse_json_object, read_json
from zoogym.envs.storage.versions import versions
from zoogym.envs.storage.writing import write_atomically
from zoogym.training.pool import Member
from zoogym.training.recipe import PPO, Recipe, make_recipe

FORMAT = 1
RUN_FILE, STATE_FILE, CURVE_FILE = "run.json", "resume.safetensors", "curve.png"


@dataclass
class Progress:
    steps: int = 0
    games: int = 0
    seconds: float = 0.0
    seconds_in_environment: float = 0.0
    last_snapshot: int = 0
    # Each point is [steps, seconds, games since the last point, their mean win share].
    curve: list[list[float]] = field(default_factory=list)
    pool: list[Member] = field(default_factory=list)

    def fraction(self, recipe: Recipe) -> float:
        """How much of the run is done."""
        by_time = self.seconds / (60 * recipe.minutes) if recipe.minutes else 0
        return min(max(by_time, self.steps / recipe.steps if recipe.steps else 0), 1)

    def recent_share(self, games: int = 1000) -> float | None:
        """The win share over about that many of the last games."""
        counted, won = 0.0, 0.0
        for _, _, played, share in reversed(self.curve):
            counted, won = counted + played, won + played * share
            if counted >= games:
                break
        return won / counted if counted else None


def write_run(folder: Path, recipe: Recipe) -> None:
    facts = {"format": FORMAT, "recipe": recipe.as_dict(), "versions": versions("torch", "sb3-contrib", "gymnasium")}
    write_atomically(folder / RUN_FILE, json.dumps(facts, indent=2) + "\n")


def read_run(folder: Path) -> Recipe:
    facts = read_json(folder / RUN_FILE)
    with located(folder / RUN_FILE):
        if facts.get("format") != FORMAT or not isinstance(facts.get("recipe"), dict):
            raise InputError(f"not a run of format {FORMAT}: its format is {show(facts.get('format'))}")
        return make_recipe({"method": PPO} | facts["recipe"])


def write_state(folder: Path, progress: Progress, tensors: dict[str, Array]) -> None:
    """One file, so that the weights, the optimiser and the counters always belong together."""
    text = np.frombuffer(json.dumps(dataclasses.asdict(progress)).encode(), np.uint8)
    write_atomically(folder / STATE_FILE, safetensors.numpy.save({"progress": text, **tensors}))


def read_state(folder: Path) -> tuple[Progress, dict[str, Array]]:
    """A run that has not saved yet has an empty state."""
    if not (folder / STATE_FILE).exists():
        return Progress(), {}
    tensors = read_tensors(folder / STATE_FILE)
    try:
        saved: dict[str, Any] = parse_json_object(tensors.pop("progress").tobytes().decode())
        saved["pool"] = [Member(**member) for member in saved["pool"]]
        return Progress(**saved), tensors
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / STATE_FILE}: damaged ({show(error)})") from None
