"""What users write against."""

from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array


@runtime_checkable
class Agent(Protocol):
    """Any one of `choose(game)`, `choose_batch(decisions)`, `act(positions)` and `evaluate(positions)` makes an agent.

    What `load_agent` gives has `choose` and `act`, and `evaluate` if it can judge.
    """

    def choose(self, game: Game) -> str:
        """One of `game.legal_moves()`."""


class _Arrays(NamedTuple):
    observation: Array  # float32 [n, observation size]
    action_mask: Array  # int8 [n, actions]
    noise: Array  # float64 [n], uniform in [0, 1): an agent that draws on this alone plays repeatably


class Decisions(_Arrays):
    """Many games in which one agent has to decide. It unpacks into its three arrays."""

    _positions: Any = None

    def __new__(cls, observation: Array, action_mask: Array, noise: Array, positions: Positions | None = None) -> Self:
        decisions = super().__new__(cls, observation, action_mask, noise)
        decisions._positions = positions
        return decisions

    @property
    def positions(self) -> Positions:
        """The same rows."""
        return self._positions
