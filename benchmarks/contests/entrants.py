"""An agent as it takes part in a contest: its name, its hash, and how to get a fresh one."""

import copy
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from zoogym.agents.base import BaseAgent, hash_of
from zoogym.agents.identity import source_digest
from zoogym.agents.loading.load import build_agent, built_in_names, load_agent, resolve
from zoogym.agents.loading.names import split_name
from zoogym.agents.loading.sources import is_factory
from zoogym.agents.wrapper import UsersAgent
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.errors import InputError, show

MAX_AGENTS = 200


@dataclass
class Entrant:
    name: str
    fingerprint: str
    source: Any  # an agent, or what `build_agent` makes one of
    settings: dict[str, Any]
    typed: str | None  # its name on a command line, if it has one
    code: str | None  # a hash of the user's files that it is written in
    is_compiled: bool
    is_batched: bool
    plays_by_noise_alone: bool
    twin_key: str | None  # the same for entrants that play alike; None for one that is known to draw at random

    def fresh_agent(self, spec: GameSpec, seed: int) -> BaseAgent:
        """A user's agent may keep state, so each part of a contest gets its own. Then workers change nothing."""
        return build_agent(self.source if self.is_compiled else _copied(self.source, seed), self.settings, spec, seed)


def _copied(source: Any, seed: int | None) -> Any:
    """What cannot be copied is shared. A built-in agent inside it that was given no seed gets one, so games repeat."""
    copies: dict[int, Any] = {}
    with suppress(Exception):
        if forwards_attributes(source):
            twin = copies[id(source)] = object.__new__(type(source))
            vars(twin).update(copy.deepcopy(vars(source), copies))
        else:
            twin = copy.deepcopy(source, copies)
        if seed is not None:
            inner_agents = [part for part in copies.values() if issubclass(type(part), BaseAgent)]
            for inner_seed, inner in enumerate(inner_agents, seed):
                inner.seed_unless_given(inner_seed)
        return twin
    return source


def forwards_attributes(thing: Any) -> bool:
    """A wrapper that `copy` and `pickle` would ask for `__setstate__` before it has anything to forward to."""
    kind = type(thing)
    is_plain = kind.__reduce_ex__ is object.__reduce_ex__ and kind.__reduce__ is object.__reduce__
    own = any(hasattr(kind, name) for name in ("__setstate__", "__deepcopy__", "__slots__"))
    return hasattr(kind, "__getattr__") and kind.__new__ is object.__new__ and is_plain and not own


def _built_in_name(agent: BaseAgent) -> str | None:
    """Unless its settings have been changed since it was made."""
    with suppress(InputError):
        base, _ = split_name(agent.name)
        is_built_in = base in (*built_in_names(agent.spec), "level")
        if is_built_in and load_agent(agent.name, agent.spec.name, 0).fingerprint == agent.fingerprint:
            return agent.name
    return None


def _fingerprint(agent: BaseAgent, twin: BaseAgent, settings: Mapping[str, Any], ruleset: Ruleset) -> str:
    """What comes out different each time that it is made, such as a time of day, tells nothing about it."""
    own = agent.fingerprint_under(ruleset)
    return own if twin is agent or twin.fingerprint_under(ruleset) == own else hash_of(agent.name, repr(settings))


def _twin_key(agent: BaseAgent, fingerprint: str, origin: str | int) -> str | None:
    """A user's hash leaves the code out, so such agents are alike only if they come from one name or object."""
    if agent.draws_at_random:
        return None
    is_users = isinstance(agent, UsersAgent) or agent.is_altered
    return hash_of(fingerprint, origin if is_users else "")


def make_entrant(name: Any, given: Any, ruleset: Ruleset) -> Entrant:
    """It is a snapshot: what is changed in the agent later changes no game."""
    source, settings = resolve(given)
    agent = build_agent(source, settings, ruleset.spec, 0)
    is_compiled = agent.compiled_policy is not None
    is_made_anew = is_factory(source) and not is_compiled and (isinstance(agent, UsersAgent) or agent.is_altered)
    twin = build_agent(source, settings, ruleset.spec, 0) if is_made_anew else agent
    fingerprint = _fingerprint(agent, twin, settings, ruleset)
    if not is_made_anew:  # Workers then need none of its files.
        source = _copied(agent.unwrapped, None)
        settings = {}
    typed = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    return Entrant(
        name=str(name) if name is not None else typed or agent.name,
        fingerprint=fingerprint,
        source=source,
        settings=settings,
        typed=typed or (_built_in_name(agent) if is_compiled else None),
        code=None if is_compiled else source_digest(agent),
        is_compiled=is_compiled,
        is_batched=agent.is_batched,
        plays_by_noise_alone=agent.plays_by_noise_alone,
        twin_key=_twin_key(agent, fingerprint, typed or id(given)),
    )


def named_agents(agents: Any) -> list[tuple[Any, Any]]:
    """`agents` is a list of what `load_agent` takes, or a dict of those by name."""
    if not isinstance(agents, list | tuple | Mapping) or not 2 <= len(agents) <= MAX_AGENTS:
        raise InputError(f"a contest needs a list or dict of 2 to {MAX_AGENTS} agents, not {show(agents)}")
    return list(agents.items()) if isinstance(agents, Mapping) else [(None, agent) for agent in agents]


def labels_of(entrants: list[Entrant]) -> list[str]:
    """Their names, numbered where one is repeated."""
    repeats = Counter(entrant.name for entrant in entrants)
    return [
        entrant.name if repeats[entrant.name] == 1 else f"{entrant.name} #{number}"
        for number, entrant in enumerate(entrants, 1)
    ]
