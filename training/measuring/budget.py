"""What it took to train a policy, from the folder of its run."""

import os
from typing import Any

from zoogym.runtime.files.paths import as_path
from zoogym.training.measuring.curve_file import EVALUATIONS_FILE, SPENT, read_curve
from zoogym.training.recipe import changed_fields, first_stage_of
from zoogym.training.runs import FIRST_STAGE, RUN_FILE, read_run, read_state


def _sum(amounts: list[Any]) -> Any:
    return None if None in amounts else round(sum(amounts), 1)


def training_of(agent: Any) -> dict[str, Any] | None:
    """For the name of a run's folder or of its last policy: the method, the seed, the recipe, and what was SPENT."""
    if not isinstance(agent, str | os.PathLike):
        return None
    path = as_path(agent)
    folder = path.parent if path.stem == "policy" and not os.path.isdir(path) else path
    if os.path.isfile(folder / RUN_FILE):
        recipe = read_run(folder)
        stages = [read_state(stage)[0].spent() for stage in (folder / FIRST_STAGE, folder)]
        fields = changed_fields(recipe)
        if recipe.first_stage and recipe.decisions:  # the limit of the whole run
            fields["decisions"] += first_stage_of(recipe).decisions
        facts = {"method": recipe.method, "seed": recipe.seed, "recipe": fields}
        return facts | {name: _sum([stage[name] for stage in stages]) for name in SPENT}
    if os.path.isfile(folder / EVALUATIONS_FILE) and (curve := read_curve(folder)).points:
        facts = {"method": curve.method, "seed": curve.seed, "recipe": {}}
        return facts | {name: _sum([curve.points[-1].get(name)]) for name in SPENT}
    return None
