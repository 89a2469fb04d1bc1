"""What the games need of whoever sits in a seat. `load_agent` gives every agent this form."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

if TYPE_CHECKING:
    from zoogym.envs.game import Game
    from zoogym.envs.positions import Positions


class Request(NamedTuple):
    """Decisions that one agent has to make. Nothing in it knows the games' real luck."""

    positions: "Positions"  # a seat decides in every row
    noise: Array  # int64 [row]: random bits from that seat's own generator
    game_with_past: "Callable[[int], Game] | None" = None

    def game(self, row: int) -> "Game":
        """A fresh copy to play ahead on, with its record if that is known."""
        if self.game_with_past:
            return self.game_with_past(row)
        return self.positions.game(row, int(self.noise[row]) % 2**63)


class Player(Protocol):
    name: str

    @property
    def compiled_policy(self) -> CompiledPolicy | None:
        """None if it plays in Python."""

    @property
    def needs_history(self) -> bool:
        """Whether it is handed whole games."""

    def decide(self, request: Request) -> Array:
        """[row]: a legal action, or else an `AgentError`."""


class AgentError(InputError):
    """An agent raised an error or chose a move that is not legal."""

    what = ""  # the message without the agent's name
    row: int | None = None  # None if it failed on a batch, and on none of its rows alone
    slot = 0  # among the games in play


def agent_error(name: str, what: str, row: int | None = None) -> AgentError:
    error = AgentError(f"agent {show(name, 200)} {what}")
    error.what = what
    error.row = row
    return error
