"""A run as a list of stages, and what of its recipe may change when it is resumed.

Each stage is a plain run in a folder of its own. The last one has the run's own folder and recipe.
"""

import dataclasses
from pathlib import Path
from typing import Any, NamedTuple

from zoogym.runtime.errors import InputError
from zoogym.training.folder import RESULT_FILE, STATE_FILE, read_progress, read_run
from zoogym.training.limits import LIMITS, without_limits
from zoogym.training.recipe import Recipe, first_stage_of
from zoogym.training.settings import PPO
from zoogym.training.unused_fields import without_unused_fields

FIRST_STAGE = "first-stage"  # its folder, within the run's
# They decide nothing about the steps so far.
CHANGEABLE = (*LIMITS, "keep_checkpoints", "checkpoint_steps", "evaluate_every", "evaluate_against", "curve_games")


class Stage(NamedTuple):
    recipe: Recipe
    folder: Path
    start_from: str | Path  # the policy whose weights it begins with, if any
    teacher: str  # the agent that it imitates at first, if any


def stages_of(recipe: Recipe, folder: Path) -> list[Stage]:
    if not recipe.first_stage:
        return [Stage(recipe, folder, recipe.start_from, recipe.imitate)]
    first_recipe = without_unused_fields(first_stage_of(recipe))  # it inherits some that only the second stage uses
    first = Stage(first_recipe, folder / FIRST_STAGE, first_recipe.start_from, first_recipe.imitate)
    return [first, Stage(recipe, folder, start_from=first.folder, teacher="")]


def remaining_stages(recipe: Recipe, folder: Path) -> list[Stage]:
    """The last is always among them, as a finished run may go on."""
    *earlier, last = stages_of(recipe, folder)
    if (last.folder / STATE_FILE).exists():
        return [last]
    unfinished = [stage for stage in earlier if not (stage.folder / RESULT_FILE).exists()]
    return [*unfinished, last]


def _refuse_changes(folder: Path, stored: Recipe, recipe: Recipe) -> None:
    changeable = [*CHANGEABLE, "yardstick"] if stored.method == PPO else CHANGEABLE

    def fixed_values(of: Recipe) -> dict[str, Any]:
        values = {name: value for name, value in of.in_effect().items() if name not in changeable}
        values["first_stage"] = without_limits(of.first_stage) if of.first_stage else None
        return values

    before = fixed_values(stored)
    changed = [name for name, value in fixed_values(recipe).items() if value != before.get(name)]
    if changed:
        name = "method" if "method" in changed else changed[0]
        raise InputError(f"{folder} holds a run with another {name}; only its {', '.join(changeable)} can change")


def _limits_of(recipe: Recipe) -> dict[str, Any]:
    return {name: getattr(recipe, name) for name in LIMITS}


def _after_first_stage(folder: Path, stored: Recipe, recipe: Recipe) -> Recipe:
    """A first stage that is over stays as it was, and the second gets what it left of the new limits."""
    old_limits = _limits_of(first_stage_of(stored))
    new_limits = _limits_of(first_stage_of(recipe))
    if old_limits == new_limits:
        return recipe
    changes: dict[str, Any] = {"first_stage": recipe.first_stage | old_limits}
    for name, used in read_progress(folder / FIRST_STAGE).used().items():
        if not getattr(recipe, name):
            continue
        total = new_limits[name] + getattr(recipe, name)
        if total <= used:
            raise InputError(f"the first stage in {folder} took {used:,.7g} {name}; give both stages more than that")
        changes[name] = total - used
    return dataclasses.replace(recipe, **changes)


def resumed_recipe(folder: Path, recipe: Recipe) -> Recipe:
    """What the run in `folder` goes on with, when it is resumed with `recipe`."""
    stored = read_run(folder)
    _refuse_changes(folder, stored, recipe)
    stages = stages_of(recipe, folder)
    is_limited_by_decisions = any(stage.recipe.decisions for stage in stages)
    if is_limited_by_decisions and any(read_progress(stage.folder).decisions is None for stage in stages):
        raise InputError(f"the run in {folder} began before decisions were counted; limit its minutes or steps")
    if len(remaining_stages(recipe, folder)) < len(stages):
        return _after_first_stage(folder, stored, recipe)
    return recipe
