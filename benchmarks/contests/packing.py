"""A plan as bytes, with its policies' weights and its users' modules in it, for a worker that shares no disk."""

import copyreg
import dataclasses
import functools
import inspect
import io
import pickle
import sys
from contextlib import ExitStack, suppress
from types import FunctionType
from typing import Any

import cloudpickle

from zoogym.agents.identity import held_parts, is_users
from zoogym.benchmarks.contests.entrants import Entrant, forwards_attributes
from zoogym.benchmarks.contests.plan import Plan
from zoogym.runtime.errors import InputError, show

CACHED_FUNCTION = type(functools.cache(len))
CODE = FunctionType, type
ADVICE = (
    "Move the agent and what it uses to the top level of a module that can be imported, name it as module:attribute, "
    "and make locks, open files and the like inside its __init__"
)


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    return functools.lru_cache(**settings)(function)


def _fill(thing: Any, attributes: dict[str, Any]) -> None:
    vars(thing).update(attributes)


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is CACHED_FUNCTION and is_users(inspect.getmodule(thing)):  # pickle would only name it
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if forwards_attributes(thing):
            return copyreg._reconstructor, (type(thing), object, None), vars(thing), None, None, _fill  # type: ignore[attr-defined]
        return super().reducer_override(thing)


def _dumps(thing: Any) -> bytes:
    packed = io.BytesIO()
    _Packer(packed).dump(thing)
    return packed.getvalue()


def _entrant_as_bytes(entrant: Entrant) -> bytes:
    """With the user's modules that it is written in, if those can be packed, and else by their names."""
    with suppress(Exception), ExitStack() as registered:
        parts = held_parts(entrant.source)
        owners = {(part if issubclass(type(part), CODE) else type(part)).__module__ for part in parts}
        for name in owners - cloudpickle.list_registry_pickle_by_value():
            if (module := sys.modules.get(name)) and is_users(module):
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return _dumps(entrant)
    try:
        return _dumps(entrant)
    except Exception as error:
        raise InputError(
            f"agent {show(entrant.name)} cannot be sent to workers: {show(error, 120)}. {ADVICE}"
        ) from None


def pack(plan: Plan) -> bytes:
    members = [(member.name, _entrant_as_bytes(member)) for member in plan.members]
    empty = dataclasses.replace(plan, entrants=[], luck_judge=None)
    return pickle.dumps((sys.path, pickle.dumps(empty), members, plan.adjusts_luck))


@functools.lru_cache(maxsize=1)
def unpack(packed: bytes) -> Plan:
    """Only what `pack` made in this very run."""
    folders, empty, members, has_judge = pickle.loads(packed)
    sys.path += [folder for folder in folders if folder not in sys.path]
    plan = pickle.loads(empty)
    for name, member in members:
        try:
            plan.entrants.append(pickle.loads(member))
        except Exception as error:
            raise InputError(f"a worker cannot rebuild the agent {show(name)}: {show(error, 200)}. {ADVICE}") from None
    if has_judge:
        plan.luck_judge = plan.entrants.pop()
    return plan
