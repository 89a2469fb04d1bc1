"""A plan as bytes, with its policies' weights and its users' modules in it, for a worker that shares no disk."""

import copyreg
import dataclasses
import functools
import inspect
import io
import pickle
import random
import sys
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any

import cloudpickle
import numpy as np

from zoogym.agents.loading.objects import Source
from zoogym.agents.methods import is_instance_of, is_torch_module
from zoogym.benchmarks.contests.entrants import Entrant
from zoogym.benchmarks.contests.plan import Plan
from zoogym.envs.core.player import AgentError, Request
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.samples import sample_decisions
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.users_modules import is_users

CACHED_FUNCTION = type(functools.cache(len))
TRIAL_ROWS = 13  # a prime, so that a short cycle of moves does not come round again
ADVICE = (
    "Move the agent and what it uses to the top level of a module that can be imported, name it as module:attribute, "
    "and make locks, open files and the like inside its __init__"
)


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    return functools.lru_cache(**settings)(function)


def _fill(thing: Any, attributes: dict[str, Any]) -> None:
    vars(thing).update(attributes)


def _forwards_attributes(thing: Any) -> bool:
    """A wrapper that `pickle` would ask for `__setstate__` before it has anything to forward to."""
    kind = type(thing)
    is_plain = kind.__reduce_ex__ is object.__reduce_ex__ and kind.__reduce__ is object.__reduce__
    has_own_way = any(hasattr(kind, name) for name in ("__setstate__", "__slots__"))
    is_users_wrapper = hasattr(kind, "__getattr__") and not kind.__module__.startswith("zoogym.")
    return is_users_wrapper and kind.__new__ is object.__new__ and is_plain and not has_own_way


def _is_parametrized(thing: Any) -> bool:
    """torch refuses to pickle such a module, as plain `pickle` could not name its class."""
    return is_torch_module(thing) and "parametrizations" in thing._modules


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is CACHED_FUNCTION and is_users(inspect.getmodule(thing)):  # pickle would only name it
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if (spiel := sys.modules.get("pyspiel")) and thing is type(spiel.Bot):  # this metaclass has no importable name
            return type, (spiel.Bot,)
        if is_instance_of(thing, "torch", "Tensor") and not thing.is_leaf:  # such as a kept activation
            return thing.detach().__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        if _forwards_attributes(thing) or _is_parametrized(thing):
            return copyreg._reconstructor, (type(thing), object, None), vars(thing), None, None, _fill  # type: ignore[attr-defined]
        return super().reducer_override(thing)


def _dumps(thing: Any) -> bytes:
    packed = io.BytesIO()
    _Packer(packed).dump(thing)
    return packed.getvalue()


def _imports_of(entrant: Entrant) -> AbstractContextManager[Any]:
    return entrant.source.imports if isinstance(entrant.source, Source) else entrant.source._imports


def _entrant_as_bytes(entrant: Entrant) -> bytes:
    """With the user's modules that it is written in, if those can be packed, and else by their names."""
    with suppress(Exception), ExitStack() as registered:
        for name in set(entrant.modules) - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            registered.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        return _dumps(entrant)
    try:
        return _dumps(entrant)
    except Exception as error:
        raise InputError(
            f"agent {show(entrant.name)} cannot be sent to workers: {show(error, 120)}. {ADVICE}"
        ) from None


def pack(plan: Plan) -> bytes:
    members = []
    for member in plan.members:
        with _imports_of(member):
            members.append((member.name, _imports_of(member), _entrant_as_bytes(member)))
    empty = dataclasses.replace(plan, entrants=[], luck_judge=None)
    return pickle.dumps((sys.path, pickle.dumps(empty), members, plan.adjusts_luck))


def _rebuilt(name: str, imports: AbstractContextManager[Any], packed: bytes) -> Entrant:
    try:
        with imports:
            entrant = pickle.loads(packed)
    except Exception as error:
        raise InputError(f"a worker cannot rebuild the agent {show(name)}: {show(error, 200)}. {ADVICE}") from None
    if isinstance(entrant.source, Source):
        entrant.source.imports = imports
    else:
        entrant.source._imports = imports
    return entrant


def _seed_global_generators(seed: int | None) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(random.getrandbits(62))


def _trial_moves(entrant: Entrant, ruleset: Ruleset) -> list[int]:
    player = entrant.player(0)
    _seed_global_generators(0)
    request = Request.without_past(sample_decisions(ruleset, TRIAL_ROWS), np.arange(TRIAL_ROWS))
    return player.decide(request).tolist()


def _has_unseedable_state(entrant: Entrant, member: tuple[Any, ...], ruleset: Ruleset) -> bool:
    """Whether its play moves on from call to call, and begins again in each copy, as with a home-made generator."""
    if entrant.is_compiled or entrant.takes_seed or entrant.text_versions or not entrant.agent.users_objects:
        return False
    with suppress(AgentError):  # the games will show such a failure, with its record
        first = _trial_moves(entrant, ruleset)
        return first != _trial_moves(entrant, ruleset) and first == _trial_moves(_rebuilt(*member), ruleset)
    return False


@functools.lru_cache(maxsize=1)
def unpack(packed: bytes) -> Plan:
    """In a worker, and only what `pack` made in this very run."""
    folders, empty, members, has_judge = pickle.loads(packed)
    sys.path += [folder for folder in folders if folder not in sys.path]
    plan = pickle.loads(empty)
    entrants = [_rebuilt(*member) for member in members]
    plan.luck_judge = entrants.pop() if has_judge else None
    plan.entrants = entrants
    for entrant, member in zip(entrants, members, strict=False):
        if _has_unseedable_state(entrant, member, plan.ruleset):
            raise InputError(
                f"agent {show(entrant.name)} plays by a state that changes from call to call, and every worker would "
                "begin with the same one. Play without workers, draw on a generator of random, numpy or torch, "
                "or give a class that takes `seed`"
            )
    _seed_global_generators(None)  # a module that seeds them when it is imported has done so in every worker
    return plan
