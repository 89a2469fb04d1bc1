"""The fields of a recipe that would do nothing, by the conditions that the settings declare."""

import dataclasses

from zoogym.runtime.errors import InputError
from zoogym.training.recipe import Recipe, default_values, first_stage_of


def _without_effect(stage: Recipe) -> dict[str, str]:
    """The reason for each field that does nothing in one stage, whatever its value."""
    settings = stage.method_settings()
    reasons = {name: f"with the method {stage.method}" for name in stage.as_dict() if not hasattr(settings, name)}
    for field in dataclasses.fields(settings):
        for condition in field.metadata["conditions"]:
            if not condition.holds(settings):
                reasons.setdefault(field.name, condition.otherwise)
    return reasons


def unused_fields(recipe: Recipe) -> dict[str, str]:
    """The reason for each field that has been changed from its default, and does nothing in any stage."""
    defaults = default_values(recipe)
    reasons = _without_effect(recipe)
    unused = {
        name: reasons[name] for name, value in recipe.as_dict().items() if name in reasons and value != defaults[name]
    }
    if not recipe.first_stage:
        return unused
    first_reasons = _without_effect(first_stage_of(recipe))
    for name in unused.keys() - recipe.first_stage.keys():  # the first stage inherits these
        if name in first_reasons:
            unused[name] = first_reasons[name]
        else:
            del unused[name]
    for name, value in recipe.first_stage.items():
        if name in first_reasons and value != defaults[name]:
            unused[f"first_stage.{name}"] = first_reasons[name]
    return unused


def refuse_unused_fields(recipe: Recipe) -> None:
    unused = unused_fields(recipe)
    if unused:
        causes = "; ".join(f"{name} would do nothing {reason}" for name, reason in unused.items())
        raise InputError(f"{causes}; leave {'it' if len(unused) == 1 else 'them'} out of the recipe")


def without_unused_fields(recipe: Recipe) -> Recipe:
    """The same run, with those fields at their defaults. Stored runs may have such fields."""
    defaults = default_values(recipe)
    values = recipe.as_dict()
    for path in unused_fields(recipe):
        name = path.removeprefix("first_stage.")
        table = values if name == path else values["first_stage"]
        table[name] = defaults[name]
    return Recipe(**values)
