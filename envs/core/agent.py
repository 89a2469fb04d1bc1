"""What an agent is, to the code that runs it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np

from zoogym.envs.core.header import Header
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, show
from zoogym.envs.kernel.calls import by_address
from zoogym.envs.kernel.compiler import Kernel
from zoogym.envs.kernel.rows import Array, Row

if TYPE_CHECKING:
    from zoogym.envs.game import Game

Function = TypeVar("Function", bound=Callable[..., Any])
call_choose = by_address(Header, Row, Row, int, returns=int)  # the state, the board, weights, 64 random bits


@runtime_checkable
class Agent(Protocol):
    """One method is enough. `choose_batch(decisions) -> actions` may stand beside it or in its place, and is faster."""

    def choose(self, game: "Game") -> str:
        """One of `game.legal_moves()`."""


class Decisions(NamedTuple):
    """Many games in which one agent has to decide."""

    observation: Array  # float32 [n, observation size]
    action_mask: Array  # int8 [n, actions]
    noise: Array  # float64 [n], uniform in [0, 1): an agent that draws on this alone plays repeatably


def decisions_of(game: "Game", generator: np.random.Generator) -> Decisions:
    return Decisions(game.observation()[None], game.action_mask()[None], generator.random(1))


@dataclass(frozen=True, eq=False)
class Script:
    """An agent's compiled form, its attribute `script`. It plays without leaving the kernel."""

    spec: GameSpec
    choose: Kernel
    weights: Array
    keeps: Any = None  # all that the weights point into

    @functools.cached_property
    def addresses(self) -> tuple[int, int]:
        """For `call_choose`, as long as this lives."""
        return self.choose.link(call_choose, self.spec.state, self.spec.board, self.weights), self.weights.ctypes.data


class AgentError(InputError):
    """An agent raised an error or chose a move that is not legal."""

    what = ""  # the message without the agent's name
    slot = 0
    is_located = True  # or else it failed on a batch, and on none of its games alone


def name_of(agent: Any) -> str:
    return str(getattr(agent, "name", type(agent).__name__))


def check_agent(agent: Any, spec: GameSpec) -> Agent:
    if isinstance(agent, type) or not any(callable(getattr(agent, name, None)) for name in ("choose", "choose_batch")):
        raise InputError(
            f"an agent is an object with a method choose(game) or choose_batch(decisions), not {show(agent)}"
        )
    made_for = getattr(agent, "spec", spec)
    if isinstance(made_for, GameSpec) and made_for is not spec:
        raise InputError(f"agent {show(name_of(agent))} plays {made_for.name}, not {spec.name}")
    return agent


class Revision:
    """Counts changes to compiled agents' settings. A script that was made before the last one is made anew."""

    number = 0


PLAYING_METHODS = ("choose", "choose_batch", "choose_in", "logits")
_as_scripted: set[Any] = set()


def plays_as_scripted(method: Function) -> Function:
    """Marks a method whose play is that of its object's `script`."""
    _as_scripted.add(method)
    return method


def is_scripted(method: Any) -> bool:
    return getattr(method, "__func__", None) in _as_scripted


def compiled_core(agent: Any) -> Any:
    """The compiled agent whose play this one's really is, or None: a subclass or a wrapper may play otherwise."""
    methods = [method for name in PLAYING_METHODS if (method := getattr(agent, name, None)) is not None]
    owners = [getattr(method, "__self__", None) for method in methods]
    is_own = all(map(is_scripted, methods)) and all(owner is owners[0] for owner in owners)
    return owners[0] if methods and is_own else None


def answers_in_batches(agent: Any) -> bool:
    """Whether its `choose_batch` counts. One that it only inherits or forwards yields to a `choose` of its own."""
    if not hasattr(agent, "choose_batch") or not hasattr(agent, "choose"):
        return hasattr(agent, "choose_batch")
    for own in (getattr(agent, "__dict__", ()), *map(vars, type(agent).__mro__)):
        if "choose_batch" in own or "choose" in own:
            return "choose_batch" in own
    inner = getattr(agent.choose, "__self__", agent)
    return inner is not agent and answers_in_batches(inner)
