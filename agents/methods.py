"""The names of the methods that make an agent, and telling other libraries' objects without importing those."""

import sys
from collections.abc import Collection
from typing import Any

CHOOSE_BATCH = "choose_batch"
ACT = "act"
CHOOSE = "choose"
PLAYING = (CHOOSE_BATCH, ACT, CHOOSE)  # in order of preference
EVALUATE = "evaluate"
FUNCTION = "__call__"  # of (observation, mask)


def name_of(thing: Any) -> str:
    return str(getattr(thing, "name", type(thing).__name__))


def is_instance_of(thing: Any, module: str, name: str) -> bool:
    """For a class of a library that is slow to import, or not installed."""
    return issubclass(type(thing), getattr(sys.modules.get(module), name, ()))


def is_torch_module(thing: Any) -> bool:
    return is_instance_of(thing, "torch.nn", "Module")


def is_sb3_model(thing: Any) -> bool:
    return is_instance_of(thing, "stable_baselines3.common.base_class", "BaseAlgorithm")


def is_sb3_policy(thing: Any) -> bool:
    return is_instance_of(thing, "stable_baselines3.common.policies", "BasePolicy")


def is_text_agent(thing: Any) -> bool:
    return is_instance_of(thing, "zoogym.agents.text.agent", "TextAgent")


def most_derived(thing: Any, names: Collection[str]) -> list[str]:
    """Those of the methods that the object or its nearest class defines. Inherited ones would play otherwise."""
    namespaces = [getattr(thing, "__dict__", {}), *map(vars, type(thing).__mro__)]
    for namespace in namespaces:
        defined = [name for name in names if name in namespace]
        if defined:
            return defined
    return []
