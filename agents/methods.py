"""The one place that looks at an object to see by which methods it plays and judges."""

import inspect
import sys
from typing import Any

CHOOSE_BATCH, ACT, CHOOSE = PLAYING = ("choose_batch", "act", "choose")  # in order of preference
EVALUATE = "evaluate"


def name_of(thing: Any) -> str:
    return str(getattr(thing, "name", type(thing).__name__))


def is_instance_of(thing: Any, module: str, name: str) -> bool:
    """For a class of a library that is slow to import, or not installed."""
    return issubclass(type(thing), getattr(sys.modules.get(module), name, ()))


def is_torch_module(thing: Any) -> bool:
    return is_instance_of(thing, "torch.nn", "Module")


def is_sb3_model(thing: Any) -> bool:
    return is_instance_of(thing, "stable_baselines3.common.base_class", "BaseAlgorithm")


def is_ours(method: Any) -> bool:
    function = getattr(method, "__func__", None)
    return getattr(function, "__globals__", {}).get("__name__", "").startswith("zoogym.")


def _names_positions(method: Any) -> bool:
    try:
        first = next(iter(inspect.signature(method).parameters.values()))
    except (TypeError, ValueError, StopIteration):
        return False
    return first.name == "positions" or "Positions" in str(first.annotation)


def _has(thing: Any, name: str) -> bool:
    """`act` and `evaluate` are common names for other things. So where an object could play without them, their
    parameter must show that they are meant."""
    method = getattr(thing, name, None)
    if not callable(method):
        return False
    if name in (CHOOSE, CHOOSE_BATCH) or _names_positions(method):
        return True
    chooses = _has(thing, CHOOSE) or _has(thing, CHOOSE_BATCH)
    return not callable(thing) and not (name == ACT and chooses)


def can_evaluate(thing: Any) -> bool:
    method = getattr(thing, EVALUATE, None)
    return method.__self__.can_judge if is_ours(method) else _has(thing, EVALUATE)  # type: ignore[union-attr]


def playing_methods(thing: Any) -> list[str]:
    """The best first. Those that it inherits or forwards yield to any of its own, as they would play otherwise."""
    present = [name for name in PLAYING if _has(thing, name)]
    for level in (getattr(thing, "__dict__", {}), *map(vars, type(thing).__mro__)):
        if own := [name for name in present if name in level]:
            return own
    inner = getattr(getattr(thing, present[0]), "__self__", thing) if present else thing
    return present if inner is thing else [name for name in playing_methods(inner) if name in present] or present


def is_agent(thing: Any) -> bool:
    return not isinstance(thing, type) and (bool(playing_methods(thing)) or can_evaluate(thing))
