"""What an agent is, to the code that runs it."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from zoogym.envs.core.header import Header
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, show
from zoogym.envs.kernel.calls import by_address
from zoogym.envs.kernel.compiler import Kernel
from zoogym.envs.kernel.rows import Array, Row

if TYPE_CHECKING:
    from zoogym.envs.game import Game

call_choose = by_address(Header, Row, Row, int, returns=int)  # the state, the board, weights, 64 random bits


@runtime_checkable
class Agent(Protocol):
    """One method is enough. An agent may add `choose_batch(decisions) -> actions`, which is then used instead."""

    def choose(self, game: "Game") -> str:
        """One of `game.legal_moves()`."""


class Decisions(NamedTuple):
    """Many games in which one agent has to decide."""

    observation: Array  # float32 [n, observation size]
    action_mask: Array  # int8 [n, actions]
    noise: Array  # float64 [n], uniform in [0, 1): an agent that draws on this alone plays repeatably


@dataclass(frozen=True, eq=False)
class Script:
    """An agent's compiled form, found as its attribute `script`. It plays without leaving the kernel."""

    spec: GameSpec
    choose: Kernel
    weights: Array

    @functools.cached_property
    def addresses(self) -> tuple[int, int]:
        """For `call_choose`, as long as this lives."""
        return self.choose.link(call_choose, self.spec.state, self.spec.board, self.weights), self.weights.ctypes.data


class AgentError(InputError):
    """An agent raised an error or chose a move that is not legal."""

    what = ""  # the message without the agent's name
    slot = 0


def name_of(agent: Any) -> str:
    return str(getattr(agent, "name", type(agent).__name__))


def check_agent(agent: Any, spec: GameSpec) -> Agent:
    if isinstance(agent, type) or not callable(getattr(agent, "choose", None)):
        raise InputError(f"an agent is an object with a method choose(game), not {show(agent)}")
    made_for = getattr(agent, "spec", spec)
    if isinstance(made_for, GameSpec) and made_for is not spec:
        raise InputError(f"agent {show(name_of(agent))} plays {made_for.name}, not {spec.name}")
    return agent
