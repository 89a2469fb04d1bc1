"""What a user's object holds, from one pass of Python's own pickler over it. Nothing is copied, and no pickle is kept.

In goes the object. Out come its random generators, its weights, the built-in agents inside it, the user's modules
that it is written in, and hashes by which a contest sees that it has changed.
"""

import dis
import functools
import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from zoogym.agents.base import BaseAgent, is_loaded
from zoogym.agents.generators import Generator, as_generator
from zoogym.agents.methods import is_instance_of, is_sb3_model, is_text_agent, is_torch_module
from zoogym.runtime.users_modules import is_users

NO_PART_OF_PLAY = ("name", "_seed", "_imports", "_followed_games", "_pool")  # of a loaded agent
NO_PART_OF_ASKING = ("ask", "_counts", "_version")  # of a TextAgent, beside its version
SAMPLED_WEIGHTS = 64  # of each tensor of a language model, which may have billions
ASSIGNMENTS = ("STORE_ATTR", "STORE_DEREF", "STORE_GLOBAL")
CLASS_MACHINERY = ("__dict__", "__weakref__", "__module__", "__doc__", "__slotnames__", "__firstlineno__", "_abc_impl")


@dataclass
class Inventory:
    generators: list[Generator] = field(default_factory=list)
    agents: list[BaseAgent] = field(default_factory=list)
    parameters: list[Any] = field(default_factory=list)  # torch's
    modules: set[ModuleType] = field(default_factory=set)  # the user's own
    names: set[str] = field(default_factory=set)  # all that its code mentions, as it may import those later
    text_agents: list[Any] = field(default_factory=list)
    modules_of_asks: set[ModuleType] = field(
        default_factory=set
    )  # the user's own too, but only a version stands for them
    # Hashes.
    state: Any = field(default_factory=hashlib.sha256)  # of all that it holds, but for its generators' states
    weights: Any = field(default_factory=hashlib.sha256)  # of its torch parameters and its built-in agents
    code: Any = field(default_factory=hashlib.sha256)  # of the user's functions, as they were loaded


def tensor_bytes(tensor: Any) -> bytes:
    return repr(tuple(tensor.shape)).encode() + tensor.detach().cpu().double().numpy().tobytes()


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


class _Stocktaker(pickle.Pickler):
    """It pickles each object as a list of what that holds."""

    def __init__(self, inventory: Inventory) -> None:
        super().__init__(SimpleNamespace(write=inventory.state.update), pickle.HIGHEST_PROTOCOL)
        self.inventory = inventory

    def persistent_id(self, thing: Any) -> str | None:
        """A set of strings has another order in each process."""
        is_set_of_words = type(thing) in (set, frozenset) and all(type(member) is str for member in thing)
        return ascii(sorted(thing)) if is_set_of_words else None

    def reducer_override(self, thing: Any) -> Any:
        if thing is list:
            return NotImplemented
        try:
            contents = self._contents(thing)
        except Exception:  # such as a lock, an open file or a class with a base in C++
            contents = [type(thing), object.__getstate__(thing) if type(thing).__dictoffset__ else None]
        return list, (), None, iter(contents)

    def _contents(self, thing: Any) -> list[Any]:
        kind = type(thing)
        if generator := as_generator(thing):
            self.inventory.generators.append(generator)
            return []
        if is_loaded(thing):
            return self._of_agent(thing)
        if is_text_agent(thing):
            return self._of_text_agent(thing)
        if is_instance_of(thing, "torch", "Tensor"):
            return self._of_tensor(thing)
        if is_torch_module(thing):
            return self._of_module(thing)
        if is_sb3_model(thing):  # and not its environment or its buffers
            return [thing.policy]
        if kind is FunctionType:
            return self._of_function(thing)
        if issubclass(kind, type):
            return self._of_class(thing)
        if issubclass(kind, ModuleType):
            self._note_module(thing)
            return []
        if kind in (staticmethod, classmethod) or hasattr(kind, "cache_clear"):
            return [thing.__wrapped__]
        if kind is property:
            return [thing.fget]
        reduced = thing.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return [reduced] if isinstance(reduced, str) else [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]

    def _note_module(self, module: ModuleType | None) -> bool:
        """Gives whether it is the user's."""
        if module is not None and is_users(module):
            self.inventory.modules.add(module)
        return is_users(module)

    def _of_agent(self, agent: BaseAgent) -> list[Any]:
        self.inventory.agents.append(agent)
        if not agent.users_objects:
            self.inventory.weights.update(agent.fingerprint.encode())
        return [type(agent), {name: part for name, part in agent.__getstate__().items() if name not in NO_PART_OF_PLAY}]

    def _of_text_agent(self, agent: Any) -> list[Any]:
        """Its `ask` is known by its version alone, as a client or a log changes with every call."""
        behind = _AskStocktaker(agent.ask).inventory
        self.inventory.text_agents.append(agent)
        self.inventory.generators += behind.generators
        self.inventory.agents += behind.agents
        self.inventory.modules_of_asks |= behind.modules
        identity = ascii([agent.PROTOCOL, agent.retries, agent.version])
        self.inventory.weights.update(identity.encode())
        return [
            type(agent),
            identity,
            {name: part for name, part in vars(agent).items() if name not in NO_PART_OF_ASKING},
        ]

    def _of_tensor(self, tensor: Any) -> list[Any]:
        content = tensor_bytes(tensor)
        if is_instance_of(tensor, "torch.nn", "Parameter"):
            self.inventory.parameters.append(tensor)
            self.inventory.weights.update(content)
        return [content]

    def _of_module(self, module: Any) -> list[Any]:
        """Its hooks are kept under numbers that count through the process."""
        attributes = {name: part for name, part in vars(module).items() if name != "training" and "_hooks" not in name}
        return [type(module), attributes, [*module._forward_pre_hooks.values(), *module._forward_hooks.values()]]

    def _of_class(self, kind: type) -> list[Any]:
        if not self._note_module(sys.modules.get(kind.__module__)):
            return [kind.__name__]
        members = {name: member for name, member in vars(kind).items() if name not in CLASS_MACHINERY}
        return [kind.__name__, kind.__bases__, members]

    def _of_function(self, function: FunctionType) -> list[Any]:
        if not self._note_module(sys.modules.get(function.__module__)):
            return [function.__name__, getattr(function, "__wrapped__", None)]
        names: list[str] = []
        for code in _nested(function.__code__):
            names += code.co_names
            constants = [constant for constant in code.co_consts if not isinstance(constant, CodeType | frozenset)]
            self.inventory.code.update(code.co_code + ascii([code.co_names, constants]).encode())
        self.inventory.names.update(names)
        reached = [function.__globals__[name] for name in names if name in function.__globals__]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty one
                reached.append(cell.cell_contents)
        own_modules = [part for part in reached if type(part) is ModuleType and is_users(part)]
        reached += [vars(module)[name] for module in own_modules for name in names if name in vars(module)]
        return [function.__name__, function.__defaults__, function.__kwdefaults__, reached]


class _AskStocktaker(_Stocktaker):
    """For a `TextAgent`'s function. It also gathers the texts and numbers that the user's code reads and never sets."""

    def __init__(self, ask: Any) -> None:
        super().__init__(Inventory())
        self._named: list[tuple[str, Any]] = []
        self._assigned: set[str] = set()
        self._note_values({"ask": getattr(ask, "__self__", ask)})
        with suppress(Exception):  # such as from a library's cache that changes meanwhile. What was seen still counts
            self.dump(ask)

    @property
    def version(self) -> str:
        settings = [(name, value) for name, value in self._named if name not in self._assigned]
        hashes = self.inventory.code.hexdigest(), self.inventory.weights.hexdigest()
        return hashlib.sha256(ascii([hashes, settings]).encode()).hexdigest()[:8]

    def _note_values(self, variables: Mapping[str, Any]) -> None:
        """With the public attributes of those that are objects."""
        for name, value in sorted(variables.items()):  # a function's globals come in any order
            if isinstance(value, functools.partial):
                self._note_values(
                    {f"{name} {key}": part for key, part in (*enumerate(value.args), *value.keywords.items())}
                )
            is_object = not isinstance(value, type | ModuleType) and not is_loaded(value) and not is_text_agent(value)
            attributes = getattr(value, "__dict__", {}) if is_object else {}
            for key, part in {name: value, **attributes}.items():
                if type(part) in (str, int, float, bool) and (key == name or not key.startswith("_")):
                    self._named.append((key, part))

    def _of_function(self, function: FunctionType) -> list[Any]:
        if is_users(sys.modules.get(function.__module__)):
            with suppress(ValueError):  # an empty cell
                variables = inspect.getclosurevars(function)
                self._note_values({**variables.globals, **variables.nonlocals})
            defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
            self._note_values({f"default {place}": value for place, value in enumerate(defaults)})
            if function.__name__ != "__init__":
                steps = (step for code in _nested(function.__code__) for step in dis.get_instructions(code))
                self._assigned |= {step.argval for step in steps if step.opname in ASSIGNMENTS}
        return super()._of_function(function)

    def _of_text_agent(self, agent: Any) -> list[Any]:
        return [agent.ask]

    def _of_tensor(self, tensor: Any) -> list[Any]:
        if is_instance_of(tensor, "torch.nn", "Parameter"):
            self.inventory.weights.update(tensor_bytes(tensor.flatten()[:SAMPLED_WEIGHTS]))
        return []


def version_of_ask(ask: Any) -> str:
    return _AskStocktaker(ask).version


def take_inventory(things: list[Any]) -> Inventory:
    inventory = Inventory()
    try:
        _Stocktaker(inventory).dump(things)
    except RecursionError:  # what lies that deep is not known, so it must never pass for unchanged
        inventory.code.update(os.urandom(16))
    return inventory
