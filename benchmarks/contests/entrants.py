"""An agent as it takes part in a contest: its name, its hash, and how to get a fresh one."""

import copy
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from zoogym.agents.loading import build_agent, built_in_agents, resolve
from zoogym.agents.names import split_name
from zoogym.agents.scripted import CompiledAgent
from zoogym.benchmarks.contests.identity import hash_of_play
from zoogym.envs.core.agent import Agent, compiled_core, name_of
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, show

MAX_AGENTS = 200


@dataclass
class Entrant:
    name: str
    fingerprint: str | None  # None if what decides its play cannot be told
    source: Any
    settings: dict[str, Any]
    typed: str | None = None  # its name on a command line, if it has one

    @property
    def is_compiled(self) -> bool:
        return compiled_core(self.source) is self.source

    def fresh_agent(self, spec: GameSpec, seed: int) -> Agent:
        """A user's agent may keep state, so each chunk of games gets its own. Then workers change nothing."""
        return build_agent(self.source if self.is_compiled else _copied(self.source, seed), self.settings, spec, seed)


def _copied(source: Any, seed: int) -> Any:
    """What cannot be copied is shared. A built-in agent inside it that was given no seed gets one, so games repeat."""
    copies: dict[int, Any] = {}
    with suppress(Exception):
        if forwards_attributes(source):
            twin = copies[id(source)] = object.__new__(type(source))
            vars(twin).update(copy.deepcopy(vars(source), copies))
        else:
            twin = copy.deepcopy(source, copies)
        for index, inner in enumerate(part for part in copies.values() if issubclass(type(part), CompiledAgent)):
            inner.seed_unless_given(seed + index)
        return twin
    return source


def forwards_attributes(thing: Any) -> bool:
    """A wrapper that `copy` and `pickle` would ask for `__setstate__` before it has anything to forward to."""
    kind = type(thing)
    is_plain = kind.__reduce_ex__ is object.__reduce_ex__ and kind.__reduce__ is object.__reduce__
    own = any(hasattr(kind, name) for name in ("__setstate__", "__deepcopy__", "__slots__"))
    return hasattr(kind, "__getattr__") and kind.__new__ is object.__new__ and is_plain and not own


def _built_in_name(core: CompiledAgent, spec: GameSpec) -> str | None:
    """Unless its settings have been changed since it was made."""
    with suppress(InputError):
        base, settings = split_name(core.name)
        if maker := built_in_agents(spec).get(base):
            return (
                core.name
                if compiled_core(maker(core.name, spec, 0, settings)).fingerprint == core.fingerprint
                else None
            )
    return None


def _entrant(name: Any, given: Any, spec: GameSpec) -> Entrant:
    source, settings = resolve(given)
    agent = build_agent(source, settings, spec, 0)
    typed = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    name = (typed or name_of(agent)) if name is None else name
    if (core := compiled_core(agent)) is not None:
        own = core if isinstance(source, str) else copy.deepcopy(core)  # its settings may be changed later
        return Entrant(str(name), core.fingerprint, own, {}, typed or _built_in_name(core, spec))
    if isinstance(agent, CompiledAgent) and isinstance(source, str):
        source = agent  # so that workers need none of its files
    twin = agent if agent is source else build_agent(source, settings, spec, 0)
    return Entrant(str(name), hash_of_play(agent, twin), source, settings, typed)


def enter(agents: Any, spec: GameSpec) -> list[Entrant]:
    """`agents` is a list of what `load_agent` takes, or a dict of those by name."""
    if not isinstance(agents, list | tuple | Mapping) or not 2 <= len(agents) <= MAX_AGENTS:
        raise InputError(f"a contest needs a list or dict of 2 to {MAX_AGENTS} agents, not {show(agents)}")
    named = agents.items() if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    return [_entrant(name, given, spec) for name, given in named]


def labels_of(entrants: list[Entrant]) -> list[str]:
    """Their names, numbered where one is repeated."""
    repeats = Counter(entrant.name for entrant in entrants)
    return [
        entrant.name if repeats[entrant.name] == 1 else f"{entrant.name} #{number}"
        for number, entrant in enumerate(entrants, 1)
    ]
