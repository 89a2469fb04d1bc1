"""A run's limits, and how its two stages share them. A recipe is a plain dict of checked values here."""

from collections.abc import Mapping
from typing import Any

LIMITS = ("minutes", "decisions", "steps")


def first_stages_share(values: Mapping[str, Any]) -> float:
    """How much of the run is its first stage: by a limit that both stages have, or else half."""
    for name in ("steps", "decisions", "minutes"):
        first = values["first_stage"].get(name, 0)
        second = values.get(name, 0)
        if first and second:
            return first / (first + second)
    return 0.5


def with_shared_limits(values: Mapping[str, Any], first_share: float) -> dict[str, Any]:
    """A limit that the first stage does not name is the whole run's. Each stage then gets its part of it."""
    first_stage = dict(values["first_stage"])
    second_stage = dict(values)
    for name in LIMITS:
        total = values.get(name, 0)
        if not total or name in first_stage:
            continue
        if name == "minutes":
            first_stage[name] = total * first_share
        else:
            first_stage[name] = max(round(total * first_share), 1)
        second_stage[name] = total - first_stage[name] or total  # one step cannot be split, and 0 is no limit
    return second_stage | {"first_stage": first_stage}


def without_limits(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in LIMITS}
