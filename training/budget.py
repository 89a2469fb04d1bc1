"""What it took to train a policy, from the folder of its run."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from zoogym.envs.core.spec import spec_of
from zoogym.runtime.errors import InputError, located, real_number, show, whole_number
from zoogym.runtime.files.paths import as_path
from zoogym.runtime.files.reading import read_json
from zoogym.runtime.files.writing import json_text, write_atomically
from zoogym.training.curves import EVALUATIONS_FILE, SPENT, EvaluationCurve, Spent, read_curve, spent_at, total_of
from zoogym.training.folder import RUN_FILE, read_progress, read_run
from zoogym.training.recipe import Recipe, default_values
from zoogym.training.settings import MOST_STEPS
from zoogym.training.stages import stages_of

SPENT_FILE = "spent.json"  # in a RunLog's folder: what its latest policy took
SPENT_FORMAT = 1


def write_spent_on_policy(folder: Path, spent: Spent) -> None:
    write_atomically(folder / SPENT_FILE, json_text({"format": SPENT_FORMAT, **spent}))


def spent_on_policy(folder: Path, curve: EvaluationCurve) -> Spent | None:
    """For the latest policy of a log's folder. A log without SPENT_FILE saved its policy at its last point."""
    if not (folder / SPENT_FILE).exists():
        return spent_at(curve.points[-1]) if curve.points else None
    facts = read_json(folder / SPENT_FILE)
    with located(folder / SPENT_FILE):
        if facts.get("format") != SPENT_FORMAT:
            raise InputError(f"it has format {show(facts.get('format'))}, but this zoogym reads format {SPENT_FORMAT}")
        whole_number("steps", facts.get("steps"), 0, MOST_STEPS)
        for name in SPENT:
            real_number(name, facts.get(name) or 0, 0, MOST_STEPS)
    return spent_at(facts)


def _total_spent(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    totals = {name: total_of(part[name] for part in parts) for name in SPENT}
    return {name: None if total is None else round(total, 1) for name, total in totals.items()}


def _changed_fields(recipe: Recipe) -> dict[str, Any]:
    """Those that differ from the defaults of its game and method, but for the seed. PPO also names what it observes."""
    defaults = default_values(recipe)
    defaults["options"] = spec_of(recipe.game).check_options({})
    defaults["seed"] = recipe.seed
    defaults["observation"] = None
    return {name: value for name, value in recipe.in_effect().items() if value != defaults[name]}


def _training_of_run(folder: Path) -> dict[str, Any]:
    recipe = read_run(folder)
    stages = stages_of(recipe, folder)
    fields = _changed_fields(recipe)
    if recipe.decisions:
        fields["decisions"] = sum(stage.recipe.decisions for stage in stages)
    spent = _total_spent([read_progress(stage.folder).spent() for stage in stages])
    return {"method": recipe.method, "seed": recipe.seed, "recipe": fields, **spent}


def _training_of_log(folder: Path) -> dict[str, Any] | None:
    curve = read_curve(folder)
    spent = spent_on_policy(folder, curve)
    if spent is None:
        return None
    return {"method": curve.method, "seed": curve.seed, "recipe": {}, **_total_spent([spent])}


def training_of(agent: Any) -> dict[str, Any] | None:
    """For the name of a run's folder or of its latest policy: the method, the seed, the recipe, and what was spent."""
    if not isinstance(agent, str | os.PathLike):
        return None
    path = as_path(agent)
    is_policy_file = path.stem == "policy" and not os.path.isdir(path)
    folder = path.parent if is_policy_file else path
    if os.path.isfile(folder / RUN_FILE):
        return _training_of_run(folder)
    if os.path.isfile(folder / EVALUATIONS_FILE):
        return _training_of_log(folder)
    return None
