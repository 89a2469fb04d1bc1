"""Many games with agents in their seats. Scripted agents play inside the kernel; the others are asked here."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from zoogym.envs.core.agent import (
    Agent,
    AgentError,
    Decisions,
    Revision,
    answers_in_batches,
    check_agent,
    compiled_core,
    name_of,
)
from zoogym.envs.core.header import MAX_SEATS, STREAMS
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.ruleset import new_streams
from zoogym.envs.errors import InputError, show
from zoogym.envs.game import Game, luck_from
from zoogym.envs.kernel.rows import Array, dtype_of
from zoogym.envs.vector.actions import as_actions
from zoogym.envs.vector.openings import Openings
from zoogym.envs.vector.seated_kernel import LOG_FULL, SKIP, Seating, charge_time, pose_decisions

FIRST_LOG_SIZE = 512


def runs_in_python(agent: Agent) -> bool:
    return compiled_core(agent) is None


def needs_game(agent: Agent) -> bool:
    return runs_in_python(agent) and not answers_in_batches(agent)


def _failing_row(agent: Any, decisions: Decisions) -> int | None:
    """The first decision on which an agent fails when it is asked for that alone."""
    for row in range(len(decisions.noise)):
        try:
            as_actions(agent.choose_batch(Decisions(*(column[row : row + 1] for column in decisions))), 1)
        except Exception:
            return row
    return None


class SeatedGames:
    def __init__(
        self, openings: Openings, agents: Sequence[Agent], slots: int, logged: bool, timed: bool = False
    ) -> None:
        self.openings, self.rulesets, self.spec = openings, openings.rulesets, openings.rulesets[0].spec
        self.states = np.tile(openings.rows[0], (slots, 1))
        self.seatings = np.zeros(slots, dtype_of(Seating))
        self.logs = np.zeros((slots, FIRST_LOG_SIZE * (logged or any(map(needs_game, agents)))), np.int64)
        self.timed = timed
        self.set_agents(agents)

    def set_agents(self, agents: Sequence[Agent]) -> None:
        self.agents = [check_agent(agent, self.spec) for agent in agents]
        self.engines, self._revision = self.openings.engines(), Revision.number
        # The kernel has only their addresses.
        alive = [None if (core := compiled_core(agent)) is None else core.script for agent in agents]
        rows = [(0, 0, 0) if script is None else (*script.addresses, self.timed) for script in alive]
        self._alive, self._scripts = alive, np.array(rows, np.int64).reshape(-1, 3)

    @property
    def scripts(self) -> Array:
        """For a kernel: [agent, column], as the agents' settings are now."""
        if self._revision != Revision.number:
            self.set_agents(self.agents)
        return self._scripts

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
        history = log[1 : log[0] + 1] if len(log) else None
        ruleset = self.openings.ruleset_of(self.seatings[slot].ruleset, self.seatings[slot].opening)
        return Game(ruleset, self.states[slot], luck_from(future), history)

    def answer(self) -> Array:
        """The next actions for a kernel: every waiting agent's choice, and SKIP where none waits."""
        waiting = self.seatings["waiting"]
        actions = np.full(len(waiting), SKIP)
        full = waiting == LOG_FULL
        if full.any():
            self.logs = np.hstack([self.logs, np.zeros_like(self.logs)])
            actions[full] = NO_ACTION
        for index in np.unique(waiting[waiting >= 0]):
            slots = np.flatnonzero(waiting == index)
            actions[slots] = self._ask(self.agents[index], slots)
        return actions

    def _ask(self, agent: Any, slots: Array) -> Array:
        observations = np.empty((len(slots), self.spec.observation_size), np.float32)
        masks, noise = np.empty((len(slots), self.spec.actions), np.int8), np.empty(len(slots), np.int64)
        pose_decisions(self.engines, self.states, self.seatings, slots, observations, masks, noise)
        if answers_in_batches(agent):
            decisions = Decisions(observations, masks.copy(), (noise.view(np.uint64) >> 11) * 2.0**-53)
            started = time.perf_counter_ns()
            actions = self._ask_batch(agent, slots, decisions, masks)
        else:
            started = time.perf_counter_ns()
            actions = np.array([self._ask_one(agent, *asked) for asked in zip(slots, noise.tolist(), strict=True)])
        charge_time(self.states, self.seatings, slots, (time.perf_counter_ns() - started) // len(slots))
        return actions

    def _ask_one(self, agent: Agent, slot: int, future: int) -> int:
        game = self.game(slot, future)
        length = game.log_length
        try:
            move = agent.choose(game)
        except Exception as error:
            raise self._failure(agent, slot, f"raised {show(error, 200)}") from error
        try:  # An agent may have played ahead on the game that it was handed.
            return (game if game.log_length == length else self.game(slot)).action_of(move)
        except InputError as error:
            raise self._failure(agent, slot, f"chose badly: {error}") from None

    def _ask_batch(self, agent: Any, slots: Array, decisions: Decisions, masks: Array) -> Array:
        try:
            actions = as_actions(agent.choose_batch(decisions), len(slots))
        except Exception as error:
            row = getattr(error, "row_of_batch", None)
            row = _failing_row(agent, decisions._replace(action_mask=masks.copy())) if row is None else row
            failure = self._failure(agent, slots[row or 0], f"raised {show(error, 200)}")
            failure.is_located = row is not None
            raise failure from error
        inside = actions.clip(0, self.spec.actions - 1)
        wrong = np.flatnonzero((masks[np.arange(len(slots)), inside] == 0) | (inside != actions))
        if len(wrong):
            raise self._failure(agent, slots[wrong[0]], f"chose action {actions[wrong[0]]}, which is not legal")
        return actions

    def _failure(self, agent: Agent, slot: int, what: str) -> AgentError:
        error = AgentError(f"agent {show(name_of(agent), 200)} {what}")
        error.what, error.slot = what, int(slot)
        return error
