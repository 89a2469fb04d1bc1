"""An agent as it takes part in a contest: its name, its hash, and how to get a fresh one."""

import copy
import hashlib
import inspect
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zoogym.agents.loading import build_agent, resolve
from zoogym.agents.scripted import CompiledAgent
from zoogym.envs.core.agent import Agent, name_of
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, show

MAX_AGENTS = 200


@dataclass
class Entrant:
    name: str
    fingerprint: str | None
    source: Any
    settings: dict[str, Any]

    @property
    def is_compiled(self) -> bool:
        return isinstance(self.source, CompiledAgent)

    def fresh_agent(self, spec: GameSpec, seed: int) -> Agent:
        """A user's agent may keep state, so each chunk of games gets its own. Then workers change nothing."""
        source = self.source
        if not self.is_compiled:
            with suppress(Exception):  # what cannot be copied is shared
                source = copy.deepcopy(source)
        return build_agent(source, self.settings, spec, seed)


def _hash_of_code(source: Any) -> str | None:
    with suppress(TypeError, OSError):
        defined = source if inspect.isfunction(source) or inspect.isclass(source) else type(source)
        return hashlib.sha256(Path(inspect.getfile(defined)).read_bytes()).hexdigest()
    return None


def _entrant(name: Any, given: Any, spec: GameSpec) -> Entrant:
    source, settings = resolve(given)
    agent = build_agent(source, settings, spec, 0)
    if name is None:
        name = os.fspath(given) if isinstance(given, str | os.PathLike) else name_of(agent)
    if isinstance(agent, CompiledAgent):
        return Entrant(str(name), agent.fingerprint, agent, {})
    return Entrant(str(name), _hash_of_code(source), source, settings)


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
