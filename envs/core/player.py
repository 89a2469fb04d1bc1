"""What the games need of whoever sits in a seat. `load_agent` gives every agent this form."""

import secrets
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

if TYPE_CHECKING:
    from zoogym.envs.game import Game
    from zoogym.envs.positions import Positions


class Table(Protocol):
    """Whatever runs games and asks agents for their moves."""

    def live_episodes(self) -> Collection[int]:
        """The episodes that may still have a decision to come."""


class Episodes(NamedTuple):
    """An episode is one seat's part in one game."""

    ids: Array  # int64 [row]
    starts: Array  # bool [row]: whether this is the episode's first decision
    table: Table | None = None  # None if no episode outlasts this decision


def first_new_episode() -> int:
    """New episodes count up from here. It is drawn at random, so that no two tables or processes use the same ids."""
    return 1 + secrets.randbits(62)


class Request(NamedTuple):
    """Decisions that one agent has to make. Nothing in it knows the games' real luck."""

    positions: "Positions"  # a seat decides in every row
    noise: Array  # int64 [row]: random bits from that seat's own generator
    episodes: Episodes
    game_with_past: "Callable[[int], Game] | None" = None

    @classmethod
    def without_past(cls, positions: "Positions", noise: Array) -> "Request":
        """Each row is an episode of one decision."""
        ids = first_new_episode() + np.arange(len(noise))
        return cls(positions, noise, Episodes(ids, np.ones(len(noise), np.bool_)))

    def game(self, row: int) -> "Game":
        """A fresh copy to play ahead on, with its record if that is known."""
        if self.game_with_past:
            return self.game_with_past(row)
        return self.positions.game(row, int(self.noise[row]) % 2**63)


class Watcher(Protocol):
    def agent_changed(self) -> None:
        """A setting of an agent has changed, so the compiled policy that it gave is out of date."""


class Player(Protocol):
    name: str

    @property
    def compiled_policy(self) -> CompiledPolicy | None:
        """None if it plays in Python."""

    @property
    def needs_history(self) -> bool:
        """Whether it is handed whole games."""

    @property
    def has_reset(self) -> bool:
        """Whether it needs an object for each episode that is in play."""

    def decide(self, request: Request) -> Array:
        """[row]: a legal action, or else an `AgentError`."""

    def add_watcher(self, watcher: Watcher) -> None:
        """The watcher is held weakly."""


class AgentError(InputError):
    """The `InputError` for an agent that raised an error, or chose a move that is not legal.

    Its message names the agent. In a contest it also names the files that hold the failed game and the finished ones.

    Example:
        >>> from zoogym.agents import AgentError, load_agent
        >>> from zoogym.envs import new_game
        >>> class Cheat:
        ...     def choose(self, game):
        ...         return "win at once"
        >>> try:
        ...     load_agent(Cheat(), "zoo").choose(new_game("zoo"))
        ... except AgentError as error:
        ...     print("Cheat" in str(error))
        True
    """

    what = ""  # the message without the agent's name
    row: int | None = None  # None if it failed on a batch, and on none of its rows alone
    slot = 0  # among the games in play


def agent_error(name: str, what: str, row: int | None = None) -> AgentError:
    error = AgentError(f"agent {show(name, 200)} {what}")
    error.what = what
    error.row = row
    return error
