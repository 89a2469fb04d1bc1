"""A hash of all that decides a user's agent's play: its code, attributes, closures, globals and weights."""

import copyreg
import dis
import hashlib
import importlib
import inspect
import random
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from zoogym.agents.acting import Acting
from zoogym.agents.policies.sb3 import is_sb3_model
from zoogym.agents.scripted import CompiledAgent
from zoogym.envs.core.agent import compiled_core

PLAIN = (type(None), bool, int, float, complex, str, bytes, type(...))
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
# What Python keeps in a class by itself.
BOOKKEEPING = {"__dict__", "__weakref__", "__module__", "__doc__", "__slotnames__", "__annotations__", "_abc_impl"}
BOOKKEEPING |= {"__firstlineno__", "__dataclass_fields__", "__dataclass_params__", "__orig_bases__", "__parameters__"}


def is_users(module: ModuleType | None) -> bool:
    """As against a library's, which is known by its name. A notebook's code is in `__main__`."""
    if module is None or module.__name__ == "__main__":
        return True
    path = Path(getattr(module, "__file__", None) or sysconfig.get_path("stdlib"))
    is_installed = bool({"site-packages", "dist-packages"} & set(path.parts)) or module.__name__.startswith("zoogym.")
    return not is_installed and not path.is_relative_to(sysconfig.get_path("stdlib"))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


class _Walk:
    def __init__(self, with_generators: bool) -> None:
        self._with_generators = with_generators
        self._seen: dict[int, tuple[Any, bytes]] = {}  # each is kept, so that its id stays its own

    def digest(self, thing: Any) -> bytes:
        if type(thing) in PLAIN:
            return hashlib.sha256(thing if type(thing) is bytes else ascii(thing).encode()).digest()
        if id(thing) not in self._seen:
            self._seen[id(thing)] = thing, b"a circle"
            hashed = hashlib.sha256(type(thing).__qualname__.encode())
            for part in self._parts(thing):
                hashed.update(self.digest(part))
            self._seen[id(thing)] = thing, hashed.digest()
        return self._seen[id(thing)][1]

    def _parts(self, thing: Any) -> Any:
        kind = type(thing)  # an object that forwards its attributes may lie to `isinstance`
        if kind in (list, tuple):
            return thing
        if kind is dict:
            return [part for item in thing.items() for part in item]
        if issubclass(kind, set | frozenset):
            return sorted(map(self.digest, thing))
        if issubclass(kind, np.ndarray):
            return [str(thing.dtype), thing.shape, thing.tolist() if thing.dtype.hasobject else thing.tobytes()]
        if sys.modules.get("torch") and issubclass(kind, sys.modules["torch"].Tensor):
            return [thing.detach().cpu().double().numpy()]
        if issubclass(kind, GENERATORS) and not self._with_generators:
            return []
        if issubclass(kind, CompiledAgent):
            return self._compiled_parts(thing)
        if kind.__module__.startswith(("stable_baselines3", "sb3_contrib")) and is_sb3_model(thing):
            return [kind, thing.policy.state_dict(), repr(thing.policy)]
        return self._code_parts(thing, kind)

    def _compiled_parts(self, agent: Any) -> list[Any]:
        """Its generator is known by its seed. A subclass or a replaced method may add to its play."""
        own = {name: value for name, value in vars(agent).items() if name not in ("_linked", "_generator", "name")}
        return (
            [agent.fingerprint, agent._seed] if compiled_core(agent) is agent else [type(agent), agent.fingerprint, own]
        )

    def _code_parts(self, thing: Any, kind: type) -> list[Any]:
        if kind is CodeType:
            return [thing.co_code, thing.co_consts, thing.co_names]
        if kind is MethodType:
            return [thing.__func__, thing.__self__]
        if issubclass(kind, ModuleType):
            return [thing.__name__]
        if kind is FunctionType:
            return self._function_parts(thing)
        if issubclass(kind, type):
            if not is_users(sys.modules.get(thing.__module__)):
                return [thing.__module__.partition(".")[0], thing.__qualname__]
            return [thing.__bases__, {name: item for name, item in vars(thing).items() if name not in BOOKKEEPING}]
        if kind is property:
            return [thing.fget]
        if inspect.ismemberdescriptor(thing) or inspect.isgetsetdescriptor(thing) or inspect.isbuiltin(thing):
            return [thing.__name__, getattr(thing, "__self__", None)]
        for name in ("__wrapped__", "py_func", "func"):  # caches and compilers, which are nothing but their function
            if kind.__module__.split(".")[0] in ("functools", "builtins", "numba") and kind.__name__ != "partial":
                with suppress(AttributeError):
                    return [getattr(thing, name)]
        reduced = copyreg.dispatch_table.get(kind, lambda _: kind.__reduce_ex__(thing, 4))(thing)
        if not isinstance(reduced, str) and len(reduced) > 2 and type(reduced[2]) is dict:  # less what loading adds
            own = {name: value for name, value in reduced[2].items() if type(value) is not Acting}
            reduced = (*reduced[:2], own or None, *reduced[3:])
        return (
            [kind, reduced]
            if isinstance(reduced, str)
            else [*reduced[:3], *(list(more or ()) for more in reduced[3:5])]
        )

    def _function_parts(self, function: FunctionType) -> list[Any]:
        if not is_users(sys.modules.get(function.__module__ or "")):  # a library's decorator may hold the user's code
            return [function.__module__, function.__qualname__, getattr(function, "__wrapped__", None)]
        instructions, cells = list(_instructions(function.__code__)), []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty one
                cells.append(cell.cell_contents)
        named = [step.argval for step in instructions if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        used = [function.__globals__[name] for name in named if name in function.__globals__]
        for name in (step.argval for step in instructions if step.opname == "IMPORT_NAME"):
            with suppress(ImportError, ValueError):
                used.append(importlib.import_module(name))
        # Of a user's module, only the names that the code mentions.
        mentioned = list(dict.fromkeys(step.argval for step in instructions if step.opcode in dis.hasname))
        modules = [thing for thing in (*used, *cells) if type(thing) is ModuleType and is_users(thing)]
        for module in modules:
            found = [vars(module)[name] for name in mentioned if name in vars(module)]
            modules += [
                thing for thing in found if type(thing) is ModuleType and is_users(thing) and thing not in modules
            ]
            used += found
        return [function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), cells, used]


def hash_of_play(agent: Any, twin: Any) -> str | None:
    """None if some part cannot be read, or if `twin`, which was made in the same way, is another agent.

    Generators that differ between the two were not seeded, so they tell nothing about the agent.
    """
    with suppress(Exception):
        for with_generators in (True, False):
            first, second = (_Walk(with_generators).digest(one) for one in (agent, twin))
            if first == second:
                return first.hex()
    return None
