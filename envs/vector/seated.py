"""Many games with agents in their seats. Compiled agents play inside the kernel; the others are asked here."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from zoogym.envs.core.header import MAX_SEATS, STREAMS
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.player import AgentError, Episodes, Player, Request, first_new_episode
from zoogym.envs.core.ruleset import MAX_GAMES, new_streams
from zoogym.envs.game import Game, luck_from
from zoogym.envs.positions import positions_of
from zoogym.envs.vector.openings import Openings
from zoogym.envs.vector.seated_kernel import LOG_FULL, OVER, SKIP, Seating, charge_time, prepare_request
from zoogym.runtime.arrays import Array
from zoogym.runtime.rows import dtype_of

FIRST_LOG_SIZE = 512


class SeatedGames:
    batch_size = MAX_GAMES  # the most rows that an agent is asked at once

    def __init__(
        self, openings: Openings, agents: Sequence[Player], slots: int, logged: bool, timed: bool = False
    ) -> None:
        self.openings = openings
        self.rulesets = openings.rulesets
        self.spec = self.rulesets[0].spec
        self.states = np.tile(openings.rows[0], (slots, 1))
        self.seatings = np.zeros(slots, dtype_of(Seating))
        logged = logged or any(agent.needs_history for agent in agents)
        self.logs = np.zeros((slots, FIRST_LOG_SIZE * logged), np.int64)
        self.timed = timed
        self.set_agents(agents)

    def set_agents(self, agents: Sequence[Player]) -> None:
        self.agents = list(agents)
        self.engines = self.openings.engines()
        self._is_stale = False
        self._alive = [agent.compiled_policy for agent in agents]  # the kernel has only their addresses
        rows = [(0, 0, 0) if compiled is None else (*compiled.addresses, self.timed) for compiled in self._alive]
        self._policies = np.array(rows, np.int64).reshape(-1, 3)
        for agent in agents:
            agent.add_watcher(self)
        if not self.logs.size and any(agent.needs_history for agent in agents):
            self.logs = np.zeros((len(self.states), FIRST_LOG_SIZE), np.int64)
            self.seatings["lacks_history"] = True

    @property
    def policies(self) -> Array:
        """For a kernel: [agent, column], as the agents' settings are now."""
        if self._is_stale:
            self.set_agents(self.agents)
        return self._policies

    def agent_changed(self) -> None:
        self._is_stale = True

    def live_episodes(self) -> set[int]:
        is_going_on = self.seatings["waiting"] != OVER
        return set(self.seatings["episodes"][is_going_on].ravel().tolist())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_alive": None}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self.seatings = self.seatings.view(dtype_of(Seating))
        self.set_agents(self.agents)  # addresses hold for one object in one process

    def seed(self, key: int, luck_indices: Array, noise_indices: Array, slots: Array | slice = slice(None)) -> None:
        """Games with the same luck index meet the same luck."""
        self.seatings["luck"][slots] = new_streams(key, luck_indices, STREAMS)
        self.seatings["noise"][slots] = new_streams(~key, noise_indices, MAX_SEATS)

    def game(self, slot: int, future: int = 0) -> Game:
        """A copy of a slot's game. Its luck comes from `future`, so playing it on reveals nothing."""
        log = self.logs[slot]
        seating = self.seatings[slot]
        history = log[1 : log[0] + 1] if len(log) and not seating.lacks_history else None
        ruleset = self.openings.ruleset_of(seating.ruleset, seating.opening)
        return Game(ruleset, self.states[slot], luck_from(future), history)

    def answer(self) -> Array:
        """The next actions for a kernel: every waiting agent's choice, and SKIP where none waits."""
        actions = self.make_room()
        waiting = self.seatings["waiting"]
        for index in np.bincount(waiting[waiting >= 0]).nonzero()[0].tolist():
            (slots,) = (waiting == index).nonzero()
            actions[slots] = self.ask(self.agents[index], slots)
        return actions

    def make_room(self) -> Array:
        """The next actions for a kernel, by which only the games go on that waited for a longer log."""
        is_full = self.seatings["waiting"] == LOG_FULL
        if is_full.any():
            self.logs = np.hstack([self.logs, np.zeros_like(self.logs)])
        return np.where(is_full, NO_ACTION, SKIP)

    def ask(self, agent: Player, slots: Array) -> Array:
        """Its actions for the deciding seats of some slots."""
        if len(self.rulesets) == 1 and len(slots) <= self.batch_size:
            return self._ask_once(agent, 0, slots)
        actions = np.empty(len(slots), np.int64)
        variants = self.seatings["ruleset"][slots]
        for variant in np.unique(variants):
            alike = np.flatnonzero(variants == variant)
            calls = -(-len(alike) // self.batch_size)
            for rows in np.array_split(alike, calls):
                actions[rows] = self._ask_once(agent, variant, slots[rows])
        return actions

    def _ask_once(self, agent: Player, variant: int, slots: Array) -> Array:
        noise = np.empty(len(slots), np.int64)
        episodes = Episodes(np.empty(len(slots), np.int64), np.empty(len(slots), np.bool_), self)
        prepare_request(self.states, self.seatings, slots, first_new_episode(), noise, episodes.ids, episodes.starts)
        positions = positions_of(self.rulesets[variant], self.states[slots])
        request = Request(positions, noise, episodes, lambda row: self.game(slots[row], int(noise[row])))
        started = time.perf_counter_ns()
        try:
            actions = agent.decide(request)
        except AgentError as error:
            error.slot = int(slots[error.row or 0])
            raise
        charge_time(self.states, self.seatings, slots, (time.perf_counter_ns() - started) // len(slots))
        return actions
