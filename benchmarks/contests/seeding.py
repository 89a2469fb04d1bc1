"""One object of a user's plays all of a contest's games. Its generators get a state of their own in each chunk.

So no two deals meet the same state, a chunk plays the same on any worker or after a stop, and the generators are left
as they were given.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.generators import Generator
from zoogym.agents.inventory import Inventory
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.player import Request, Watcher
from zoogym.runtime.arrays import Array

TEXT_COUNTS = ("text_decisions", "fallbacks")  # the moves that a TextAgent chose, and the random ones among them
States = list[tuple[Generator, Any]]


def generator_states(inventory: Inventory, seed: int, is_first: bool) -> States:
    """Each follows from `seed` and from the state that the user gave it.

    A built-in agent that was given no seed has no such state, and so goes by `seed` alone.
    """
    unseeded = {
        id(agent._generator.bit_generator): np.random.PCG64(own_seed).state
        for own_seed, agent in enumerate(inventory.agents, seed)
        if agent._seed is None
    }
    states = []
    for generator in inventory.generators:
        if id(generator.owner) in unseeded:
            states.append((generator, unseeded[id(generator.owner)]))
        else:
            states.append((generator, generator.get_state() if is_first else generator.state_for(seed)))
    return states


class SeededPlayer:
    def __init__(self, agent: BaseAgent, states: States, text_agents: Sequence[Any] = ()) -> None:
        """`text_agents` are those that it plays by."""
        self.agent = agent
        self.name = agent.name
        self.text_counts = np.zeros(len(TEXT_COUNTS), np.int64)  # in this player's games
        self._states = states
        self._text_agents = text_agents

    @property
    def compiled_policy(self) -> CompiledPolicy | None:
        return self.agent.compiled_policy

    @property
    def needs_history(self) -> bool:
        return self.agent.needs_history

    @property
    def has_reset(self) -> bool:
        return self.agent.has_reset

    def add_watcher(self, watcher: Watcher) -> None:
        self.agent.add_watcher(watcher)

    def decide(self, request: Request) -> Array:
        with self.seeded():
            if not self._text_agents:
                return self.agent.decide(request)
            before = self._text_agents_counts()
            actions = self.agent.decide(request)
            self.text_counts += self._text_agents_counts() - before
            return actions

    def _text_agents_counts(self) -> Array:
        """They count on through all contests and seats, so only a difference is this player's."""
        return np.sum([(agent.decisions, agent.fallbacks) for agent in self._text_agents], axis=0)

    @contextmanager
    def seeded(self) -> Iterator[None]:
        self._swap_states()
        try:
            yield
        finally:
            self._swap_states()

    def _swap_states(self) -> None:
        present = [(generator, generator.get_state()) for generator, _ in self._states]
        for generator, state in self._states:
            generator.set_state(state)
        self._states = present
