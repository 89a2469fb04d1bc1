"""Agents that are written in Python, acting on many positions."""

from contextlib import suppress
from typing import Any

import numpy as np

from zoogym.envs.core.agent import AgentError, Decisions, answers_in_batches, check_agent, compiled_core, name_of
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.errors import InputError, show
from zoogym.envs.kernel.rows import Array
from zoogym.envs.positions import Positions
from zoogym.envs.vector.actions import as_actions


def check_positions(agent: Any, positions: Any) -> None:
    if not isinstance(positions, Positions):
        raise InputError(f"expected Positions, not {show(positions)}; Positions.of(games) makes them")
    check_agent(agent, positions.ruleset.spec)


def act(agent: Any, positions: Positions, generator: np.random.Generator) -> Array:
    """[N] actions, and -1 where no seat decides."""
    check_positions(agent, positions)
    rows, actions = np.flatnonzero(positions.seat >= 0), np.full(len(positions), NO_ACTION)
    if len(rows) and (core := compiled_core(agent)) is not None:
        actions[rows] = core.choose_in(positions.ruleset, positions[rows].state_bytes())
    elif len(rows) and answers_in_batches(agent):
        actions[rows] = _choose_together(agent, positions[rows], rows, generator)
    else:
        for row in rows.tolist():
            seed = int(generator.integers(1 << 63))
            move = agent.choose(positions.game(row, seed))
            try:  # on a fresh game, as the agent may have played ahead on its own
                actions[row] = positions.game(row, seed).action_of(move)
            except InputError as error:
                raise AgentError(f"row {row}: agent {show(name_of(agent))} chose badly: {error}") from None
    return actions


def _choose_together(agent: Any, asked: Positions, rows: Array, generator: np.random.Generator) -> Array:
    decisions = Decisions(asked.observation(), asked.action_mask(), generator.random(len(rows)))
    actions, masks = as_actions(agent.choose_batch(decisions), len(rows)), asked.action_mask()  # it may change its own
    inside = actions.clip(0, masks.shape[1] - 1)
    for index in np.flatnonzero((inside != actions) | (masks[np.arange(len(rows)), inside] == 0))[:1]:
        raise AgentError(
            f"row {rows[index]}: agent {show(name_of(agent))} chose action {actions[index]}, which is not legal"
        )
    return actions


class Acting:
    """The `act` that `load_agent` gives a user's agent, which stays the object that it was."""

    def __init__(self, agent: Any, seed: int | None) -> None:
        self._agent, self._generator = agent, np.random.default_rng(seed)

    def __call__(self, positions: Positions) -> Array:
        return act(self._agent, positions, self._generator)


class Sealed:
    """Stands for an agent that takes no new attribute."""

    def __init__(self, agent: Any, seed: int | None) -> None:
        self.agent, self.name, self.act = agent, name_of(agent), Acting(agent, seed)
        if answers_in_batches(agent):
            self.choose_batch = agent.choose_batch

    def choose(self, game: Any) -> str:
        return self.agent.choose(game)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("agent", "choose_batch"):
            raise AttributeError(name)
        return getattr(self.agent, name)


def with_act(agent: Any, seed: int | None) -> Any:
    """An `act` of its own stays. One that it only forwards would play as the inner agent does, so that is replaced."""
    if hasattr(type(agent), "act") or "act" in getattr(agent, "__dict__", ()):
        return agent
    with suppress(AttributeError, TypeError):
        object.__setattr__(agent, "act", Acting(agent, seed))
        return agent
    return Sealed(agent, seed)
