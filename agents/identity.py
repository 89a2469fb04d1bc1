"""What a user's agent is known by: what it declares, and the settings and weights that it holds.

Its code is left out. Whether a change of code has changed its play shows when stored games are played again.
"""

import functools
import hashlib
import linecache
import numbers
import os
import random
import sys
import sysconfig
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.methods import is_instance_of, is_sb3_model, is_torch_module

PLAIN = (str, bytes, bool, numbers.Number, np.generic, os.PathLike, type(None))
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
NO_PART_OF_PLAY = ("name", "_generator", "_seed")  # of an agent of ours
# Nothing of what these libraries' objects hold is part of an agent's play, or all of it is named elsewhere here.
OPAQUE = ("logging", "threading", "_io", "pyspiel", "torch", "zoogym.envs", "stable_baselines3", "sb3_contrib")


def is_users(module: ModuleType | None) -> bool:
    """As against a library's. A notebook's code is in `__main__`."""
    if module is None or module.__name__ == "__main__":
        return True
    path = Path(getattr(module, "__file__", None) or sysconfig.get_path("stdlib"))
    is_installed = bool({"site-packages", "dist-packages"} & set(path.parts)) or module.__name__.startswith("zoogym.")
    return not is_installed and not path.is_relative_to(sysconfig.get_path("stdlib"))


def _is_tensor(thing: Any) -> bool:
    return is_instance_of(thing, "torch", "Tensor")


def _is_weights(thing: Any) -> bool:
    is_floats = type(thing) is np.ndarray and thing.dtype.kind == "f"
    return is_floats or _is_tensor(thing) or is_torch_module(thing) or is_sb3_model(thing) or _is_agent(thing)


def _is_agent(thing: Any) -> bool:
    return issubclass(type(thing), BaseAgent)  # an object that forwards its attributes may lie to `isinstance`


def _is_generator(thing: Any) -> bool:
    return issubclass(type(thing), GENERATORS) or is_instance_of(thing, "torch", "Generator")


def _attributes(thing: Any) -> dict[str, Any]:
    state: Any = object.__getstate__(thing)  # its dict, or that and its slots
    found: dict[str, Any] = {}
    for part in state if isinstance(state, tuple) else [state]:
        found |= part or {}
    return found


def _names_in(code: CodeType) -> set[str]:
    """With those of inner code, as some Pythons keep a comprehension apart."""
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if type(inner) is CodeType))


def _reached_by(function: FunctionType) -> list[Any]:
    """The weights and generators in its globals and its closure. Other things there are often logs or counters."""
    reached = [function.__globals__.get(name) for name in sorted(_names_in(function.__code__))]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty one
            reached.append(cell.cell_contents)
    return [thing for thing in reached if _is_weights(thing) or _is_generator(thing)]


def _contents(thing: Any) -> Iterable[Any]:
    kind = type(thing)
    if issubclass(kind, Mapping):
        return [part for item in thing.items() for part in item]
    if issubclass(kind, list | tuple | deque):
        return thing
    if issubclass(kind, set | frozenset):
        return sorted(map(describe, thing))
    if kind is functools.partial:
        return [thing.func, thing.args, thing.keywords]
    if kind is MethodType:
        return [thing.__func__, thing.__self__]
    if kind is FunctionType:
        return [thing.__name__, thing.__defaults__, _reached_by(thing)]
    if is_sb3_model(thing):
        return [thing.policy]
    if is_torch_module(thing):
        own = {name: value for name, value in vars(thing).items() if name[0] != "_" and name != "training"}
        return [list(thing.state_dict().values()), list(thing.children()), [] if _is_opaque(kind) else own]
    if _is_agent(thing):
        own = {name: value for name, value in thing.__getstate__().items() if name not in NO_PART_OF_PLAY}
        return [thing.fingerprint, own if thing.is_altered or thing.compiled_policy is None else []]
    if issubclass(kind, type | ModuleType) or _is_opaque(kind) or _is_generator(thing):
        return []
    methods = [method for method in vars(kind).values() if type(method) is FunctionType]
    return [_attributes(thing), [_reached_by(method) for method in methods if _reached_by(method)]]


def _is_opaque(kind: type) -> bool:
    return any(f"{kind.__module__}.".startswith(f"{name}.") for name in OPAQUE)


def held_parts(thing: Any) -> Iterator[Any]:
    """It, and all that it holds, in a fixed order."""
    waiting = [thing]
    seen = {}  # each is kept, so that its id stays its own
    while waiting:
        part = waiting.pop()
        if issubclass(type(part), (*PLAIN, np.ndarray)) or _is_tensor(part):
            yield part
        elif id(part) not in seen or type(part) is tuple:  # equal tuples may be one object or two
            seen[id(part)] = part
            yield part
            waiting += _contents(part)


def holds_generator(parts: Iterable[Any]) -> bool:
    return any(_is_generator(part) or _is_agent(part) for part in parts)


def _as_bytes(part: Any) -> bytes:
    if _is_tensor(part):
        part = part.detach().cpu().double().numpy()
    if issubclass(type(part), np.ndarray):
        content = ascii(part.tolist()).encode() if part.dtype.hasobject else part.tobytes()
        return f"{part.dtype}{part.shape}".encode() + content
    return ascii(str(part) if issubclass(type(part), PLAIN) else type(part).__name__).encode()


def describe(thing: Any) -> str:
    """A hash. A `fingerprint` that it declares stands for all that it holds."""
    kind = type(thing)
    is_declared = not _is_agent(thing) and (hasattr(kind, "fingerprint") or "fingerprint" in _attributes(thing))
    facts = [kind.__name__, str(thing.fingerprint)] if is_declared else [thing, getattr(kind, "version", None)]
    digest = hashlib.sha256()
    for part in held_parts(facts):
        digest.update(hashlib.sha256(_as_bytes(part)).digest())
    return digest.hexdigest()


def source_digest(thing: Any) -> str:
    """A hash of the text of the user's own files, or notebook cells, that it is written in."""
    parts = list(held_parts(thing))
    members = [member for kind in set(map(type, parts)) for level in kind.__mro__ for member in vars(level).values()]
    functions = [part for part in (*parts, *members) if type(part) is FunctionType]
    files = {function.__code__.co_filename for function in functions if is_users(sys.modules.get(function.__module__))}
    for file in files:
        linecache.checkcache(file)
    return hashlib.sha256(ascii(sorted(map(linecache.getlines, files))).encode()).hexdigest()
