"""An agent as it takes part in a contest: its name, its hashes, and the player that it is in each chunk of games."""

import copy
import functools
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zoogym.agents.base import REPLACEABLE, BaseAgent, hash_of
from zoogym.agents.inventory import Inventory, take_inventory
from zoogym.agents.loading.load import build_agent, built_in_names, load_agent, resolve
from zoogym.agents.loading.names import split_name
from zoogym.agents.loading.objects import Source
from zoogym.agents.methods import FUNCTION
from zoogym.agents.search.agent import SearchAgent
from zoogym.agents.wrapper import UsersAgent, declared_identity
from zoogym.benchmarks.contests.seeding import SeededPlayer, generator_states
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.users_modules import sources_hash

MAX_AGENTS = 200


@dataclass
class Entrant:
    name: str
    spec: GameSpec
    source: BaseAgent | Source  # the agent, or the class or factory that makes it
    typed: str | None  # its name on a command line, if it has one
    fingerprint: str
    # Two more hashes, for one that plays in Python.
    declared: str | None  # of its class's name, its version and its weights
    code: str | None  # of the user's code that it runs, and of all else that it holds
    modules: list[str]  # the user's own, that it is written in
    is_compiled: bool
    is_batched: bool  # it plays in Python, and gains by being asked for many rows at once
    has_generator: bool  # of its own, so that a row's move depends on the rows before it
    twin_key: str | None  # the same for entrants that play alike; None for one that is known to draw at random
    text_versions: list[str] = field(default_factory=list)  # of the TextAgents that it is or holds

    @property
    def takes_seed(self) -> bool:
        return isinstance(self.source, Source) and self.source.takes_seed

    @functools.cached_property
    def agent(self) -> BaseAgent:
        """A class is called once in each process."""
        return self.source.load(self.spec, 0) if isinstance(self.source, Source) else self.source

    @functools.cached_property
    def inventory(self) -> Inventory:
        return _inventory_of(self.agent)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("agent", "inventory")}

    def player(self, seed: int, is_first: bool = False) -> SeededPlayer:
        """For some of a contest's games. Its draws follow from `seed`, so no result depends on where those are played.

        The contest's first games meet the agent's generators as they were given.
        """
        if isinstance(self.source, Source) and self.takes_seed:
            agent = self.source.load(self.spec, seed)
            return SeededPlayer(agent, [], _inventory_of(agent).text_agents if self.text_versions else ())
        return SeededPlayer(self.agent, generator_states(self.inventory, seed, is_first), self.inventory.text_agents)


def _inventory_of(agent: BaseAgent) -> Inventory:
    with agent._imports:
        return take_inventory(agent.users_objects)


def _built_in_name(agent: BaseAgent) -> str | None:
    """Unless its settings have been changed since it was made."""
    with suppress(InputError):
        base, _ = split_name(agent.name)
        is_built_in = base in (*built_in_names(agent.spec), "level")
        if is_built_in and load_agent(agent.name, agent.spec.name, 0).fingerprint == agent.fingerprint:
            return agent.name
    return None


def _fingerprint(agent: BaseAgent, ruleset: Ruleset) -> str:
    return agent.fingerprint_under(ruleset) if isinstance(agent, SearchAgent) else agent.fingerprint


def _draws_at_random(agent: BaseAgent) -> bool:
    """A network does above temperature 0, and any other compiled agent breaks ties so."""
    if "temperature" in agent.SETTINGS:
        return bool(vars(agent)["temperature"])
    return agent.compiled_policy is not None


def _twin_key(agent: BaseAgent, fingerprint: str, origin: str | int, has_generator: bool) -> str | None:
    """Users' agents are alike only if they come from one name or object, as their hash leaves their code out."""
    is_wrapper = isinstance(agent, UsersAgent)
    if has_generator if is_wrapper else _draws_at_random(agent):
        return None
    return hash_of(fingerprint, origin if is_wrapper or agent.replaces(*REPLACEABLE) else "")


def _code_hash(inventory: Inventory) -> str:
    """A script's or a notebook's own text is left out, as the functions that the agent reaches stand for it.

    So are all files of an agent that asks a model: its games cannot be played again to excuse a new comment.
    """
    modules = [module for module in inventory.modules if module.__name__ != "__main__" and not inventory.text_agents]
    files = sorted(Path(module.__file__) for module in modules if getattr(module, "__file__", None) and module.__file__)
    return hash_of(sources_hash(files, inventory.names), inventory.code.hexdigest(), inventory.state.hexdigest())


def _compiled_entrant(name: str, agent: BaseAgent, typed: str | None, ruleset: Ruleset) -> Entrant:
    """It is a snapshot, so that its games can be played again whatever is changed in the agent later."""
    while isinstance(agent, UsersAgent) and agent.is_only_forwarding:
        (agent,) = agent.parts
    fingerprint = _fingerprint(agent, ruleset)
    return Entrant(
        name=name,
        spec=ruleset.spec,
        source=agent if agent.users_objects else copy.deepcopy(agent),
        typed=typed or _built_in_name(agent),
        fingerprint=fingerprint,
        declared=None,
        code=None,
        modules=[],
        is_compiled=True,
        is_batched=False,
        has_generator=False,
        twin_key=_twin_key(agent, fingerprint, id(agent), has_generator=True),
    )


def make_entrant(name: Any, given: Any, ruleset: Ruleset) -> Entrant:
    source = resolve(given)
    agent = build_agent(source, ruleset.spec, 0)
    typed = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    name = str(name) if name is not None else typed or agent.name
    if agent.compiled_policy is not None:
        return _compiled_entrant(name, agent, typed, ruleset)

    with agent._imports:
        inventory = take_inventory(agent.users_objects)
        code = _code_hash(inventory)
    is_wrapper = isinstance(agent, UsersAgent)
    # A network that a factory makes is made once, as its first weights may be random.
    factory = source if isinstance(source, Source) and source.is_factory else None
    if not (is_wrapper or agent.replaces(*REPLACEABLE)):
        factory = None
    has_generator = bool(inventory.generators) or (factory is not None and factory.takes_seed)
    is_function = isinstance(agent, UsersAgent) and agent.playing_method == FUNCTION
    fingerprint = _fingerprint(agent, ruleset)
    entrant = Entrant(
        name=name,
        spec=ruleset.spec,
        source=factory or agent,
        typed=typed,
        fingerprint=fingerprint,
        declared=hash_of([declared_identity(thing) for thing in agent.users_objects], inventory.weights.hexdigest()),
        code=code,
        modules=sorted(module.__name__ for module in inventory.modules | inventory.modules_of_asks),
        is_compiled=False,
        is_batched=not agent.needs_history and not is_function,
        has_generator=has_generator,
        twin_key=_twin_key(agent, fingerprint, typed or id(given), has_generator),
        text_versions=[text_agent.version for text_agent in inventory.text_agents],
    )
    entrant.agent = agent
    entrant.inventory = inventory
    return entrant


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
