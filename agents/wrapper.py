"""Users' own agents: any object with one of the methods, and plain functions."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from zoogym.agents.asking import ask_chances, ask_method
from zoogym.agents.base import BaseAgent
from zoogym.agents.identity import describe, held_parts, holds_generator
from zoogym.agents.judging.chances import for_next_place
from zoogym.agents.methods import ACT, CHOOSE, can_evaluate, is_agent, is_ours, name_of, playing_methods
from zoogym.agents.protocols import Decisions
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.player import Request
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show


class FunctionAgent:
    """`function(observation, mask)` gives an action number."""

    def __init__(self, function: Callable[[Array, Array], Any]) -> None:
        self.function = function
        self.name = getattr(function, "__name__", type(function).__name__)

    def choose_batch(self, decisions: Decisions) -> Array:
        actions: list[int] = []
        try:
            for observation, mask in zip(decisions.observation, decisions.action_mask, strict=True):
                actions.append(_action_number(self.function(observation, mask)))
        except Exception as error:
            vars(error)["row_of_batch"] = len(actions)  # so that the right game is blamed
            raise
        return np.array(actions, np.int64)


def _action_number(action: Any) -> int:
    if isinstance(action, bool) or not hasattr(action, "__index__"):
        raise InputError(f"a function that is an agent gives an action's number, not {show(action)}")
    return min(max(operator.index(action), -(2**63)), 2**63 - 1)


def best_actions(judge: BaseAgent, positions: Positions) -> Array:
    """[row]: the action that leaves the deciding seat the best chance; of equal ones, the first."""
    children, parents, actions = for_next_place(positions).children()
    chances = judge.next_place_chances(children)
    table = np.full((len(positions), judge.spec.actions), -1.0)
    table[parents, actions] = chances[np.arange(len(parents)), positions.seat[parents]]
    return table.argmax(axis=1)


class UsersAgent(BaseAgent):
    """It stands for a user's object, which is left as it was. Other attributes are read from it and set on it."""

    def __init__(self, thing: Any, spec: GameSpec, seed: int | None, was_seeded: bool = False) -> None:
        """`was_seeded` says that the object was made with the seed."""
        super().__init__(name_of(thing), spec, seed)
        self._methods = playing_methods(thing)
        self._evaluates = can_evaluate(thing)
        self._was_seeded = was_seeded
        self._thing = thing
        if inner := self._forwarded_to():
            inner.check_game(spec)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_thing" not in vars(self):
            raise AttributeError(name)
        return getattr(self._thing, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_thing" not in vars(self) or name in vars(self):
            super().__setattr__(name, value)
        else:
            setattr(self._thing, name, value)
            self._methods = playing_methods(self._thing)
            self._evaluates = can_evaluate(self._thing)

    @property
    def unwrapped(self) -> Any:
        return self._thing

    def _forwarded_to(self) -> BaseAgent | None:
        """The agent of ours that it leaves all of its play to."""
        methods = [getattr(self._thing, name) for name in self._methods]
        owners = [getattr(method, "__self__", None) for method in methods]
        if methods and all(map(is_ours, methods)) and all(owner is owners[0] for owner in owners):
            return owners[0] if isinstance(owners[0], BaseAgent) else None
        return None

    def choose(self, game: Game) -> str:
        """One of `game.legal_moves()`."""
        return self._thing.choose(game) if CHOOSE in self._methods else super().choose(game)

    def _decide_for(self, method: str, request: Request) -> Array:
        if method == ACT and ACT in self._methods:
            return ask_method(self.name, self._thing, ACT, request)
        return self._decide(request)

    def _decide(self, request: Request) -> Array:
        if not self._methods:
            return best_actions(self, request.positions)
        if inner := self._forwarded_to():
            return inner.decide(request)
        return ask_method(self.name, self._thing, self._methods[0], request)

    def _replaced_play(self) -> None:
        return None

    @property
    def is_altered(self) -> bool:
        return False

    @property
    def needs_history(self) -> bool:
        inner = self._forwarded_to()
        return inner.needs_history if inner else self._methods == [CHOOSE]

    @property
    def is_batched(self) -> bool:
        return super().is_batched and not isinstance(self._thing, FunctionAgent)

    @property
    def plays_by_noise_alone(self) -> bool:
        return not self._was_seeded and not holds_generator(held_parts(self._thing))

    @property
    def draws_at_random(self) -> bool:
        inner = self._forwarded_to()
        return inner.draws_at_random if inner else not self.plays_by_noise_alone

    @property
    def is_unseen(self) -> bool:
        return any(issubclass(type(part), BaseAgent) and part.is_unseen for part in held_parts(self._thing))

    @property
    def compiled_policy(self) -> CompiledPolicy | None:
        inner = self._forwarded_to()
        return inner.compiled_policy if inner else None

    def _judges(self) -> bool:
        return self._evaluates

    def _chances(self, positions: Positions) -> Array:
        return ask_chances(self.name, self._thing.evaluate, positions)

    @property
    def fingerprint(self) -> str:
        """A hash of its name, its version, its settings and its weights, or of the `fingerprint` that it declares."""
        inner = self._forwarded_to()
        return inner.fingerprint if inner and not self._evaluates_apart(inner) else describe(self._thing)

    def _evaluates_apart(self, inner: BaseAgent) -> bool:
        return self._evaluates and getattr(self._thing.evaluate, "__self__", None) is not inner


def as_agent(thing: Any, spec: GameSpec, seed: int | None, was_seeded: bool = False) -> BaseAgent:
    """The door for an object: past it, all agents are alike."""
    if issubclass(type(thing), BaseAgent):
        thing.check_game(spec)
        return thing
    if not is_agent(thing):
        raise InputError(
            "an agent is an object with a method choose(game), choose_batch(decisions), act(positions) "
            f"or evaluate(positions), not {show(thing)}"
        )
    return UsersAgent(thing, spec, seed, was_seeded)
