"""What users write against."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array

NOT_GIVEN: Any = None  # in decisions that a user makes by hand; zoogym gives every field


@runtime_checkable
class Agent(Protocol):
    """Any one of `choose(game)`, `choose_batch(decisions)`, `act(positions)` and `evaluate(positions)` makes an agent.

    An object with `choose` and `reset()` plays one seat of one game at a time, and is reset before each.
    What `load_agent` gives has `choose` and `act`, and `evaluate` if it can judge.
    """

    def choose(self, game: Game) -> str:
        """One of `game.legal_moves()`."""


@dataclass(frozen=True, eq=False)
class Decisions:
    """Many games in which one agent has to decide, a row for each."""

    observation: Array  # float32 [N, observation size]
    action_mask: Array  # int8 [N, actions]
    noise: Array  # float64 [N], uniform in [0, 1): an agent that draws on this alone plays repeatably
    positions: Positions = NOT_GIVEN  # the same rows
    episode: Array = NOT_GIVEN  # int64 [N]: one for all of a seat's decisions in a game, and for no other
    episode_start: Array = NOT_GIVEN  # bool [N]: whether this is that seat's first decision in its game
