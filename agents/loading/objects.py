"""From a user's object, class, factory or function to an agent."""

import functools
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from zoogym.agents.asking import FAILURES
from zoogym.agents.base import BaseAgent, is_loaded
from zoogym.agents.inspection import has_agent_methods, parameters_of, required_arguments
from zoogym.agents.loading.names import Settings
from zoogym.agents.loading.open_spiel import SpielAgent
from zoogym.agents.methods import CHOOSE, FUNCTION, is_instance_of, is_sb3_model, is_torch_module
from zoogym.agents.networks.snapshots import snapshot_of
from zoogym.agents.wrapper import UsersAgent, method_of, not_an_agent
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.errors import InputError, known_keys, show


@dataclass
class Source:
    """What an agent is made of. It can be loaded more than once, and is looked at only the first time."""

    thing: Any
    settings: Settings = field(default_factory=dict)
    imports: AbstractContextManager[Any] = field(default_factory=nullcontext)
    _methods: dict[str, str | None] = field(default_factory=dict)  # by the name of a class: how its objects play

    @property
    def is_factory(self) -> bool:
        """Whether it is a class, or a function that makes an agent."""
        if isinstance(self.thing, type):
            return True
        is_plain_callable = callable(self.thing) and not is_torch_module(self.thing)
        return is_plain_callable and not has_agent_methods(self.thing) and not self._open_arguments(self.thing)

    @property
    def takes_seed(self) -> bool:
        """Whether each agent that it makes is given a seed."""
        has_parameter = any(parameter.name == "seed" for parameter in parameters_of(self.thing))
        return self.is_factory and has_parameter and "seed" not in self.settings

    def load(self, spec: GameSpec, seed: int | None) -> BaseAgent:
        with self.imports:
            if self.is_factory:
                agent = self._agent_of(self._make(seed), {}, spec, seed)
                if isinstance(agent, UsersAgent) and agent.instance_pool:
                    agent.instance_pool.make = functools.partial(self._make, seed)
            else:
                agent = self._agent_of(self.thing, self.settings, spec, seed)
        if not isinstance(self.imports, nullcontext):
            agent._imports = self.imports
        return agent

    def _open_arguments(self, function: Any) -> list[str]:
        return [name for name in required_arguments(function) if name not in (*self.settings, "seed")]

    def _make(self, seed: int | None) -> Any:
        seeding = {"seed": seed} if self.takes_seed else {}
        try:
            return self.thing(**seeding, **self.settings)
        except FAILURES as error:
            raise InputError(f"cannot make an agent of {show(self.thing)}: {show(error, 200)}") from error

    def _agent_of(self, thing: Any, settings: Settings, spec: GameSpec, seed: int | None) -> BaseAgent:
        if is_loaded(thing):
            _refuse_settings(thing, settings)
            return thing.for_game(spec)
        method = None if is_sb3_model(thing) else self._method_of(thing, spec)
        if method:
            _refuse_settings(thing, settings)
            return UsersAgent(thing, method, spec, seed)
        if is_sb3_model(thing) or is_torch_module(thing):
            known_keys("setting of a network", settings, ["temperature", "observation"])
            return snapshot_of(thing, spec, name=type(thing).__name__, seed=seed, **settings)
        if is_instance_of(thing, "pyspiel", "Bot"):
            _refuse_settings(thing, settings)
            return UsersAgent(SpielAgent(thing), CHOOSE, spec, seed)
        if callable(thing) and not isinstance(thing, type):
            return UsersAgent(self._bound_function(thing, settings), FUNCTION, spec, seed)
        raise not_an_agent(thing)

    def _method_of(self, thing: Any, spec: GameSpec) -> str | None:
        kind = type(thing).__qualname__
        if kind not in self._methods:
            self._methods[kind] = method_of(thing, spec)
        return self._methods[kind]

    def _bound_function(self, function: Any, settings: Settings) -> Any:
        arguments = self._open_arguments(function)
        if len(arguments) != 2:
            raise InputError(f"a function that is an agent takes (observation, mask), not ({', '.join(arguments)})")
        if not settings:
            return function
        return functools.update_wrapper(functools.partial(function, **settings), function)


def _refuse_settings(thing: Any, settings: Settings) -> None:
    if settings:
        raise InputError(f"{show(thing)} is not a class or a function, so it takes no settings")
