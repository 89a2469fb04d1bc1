"""Users' own agents: objects, classes and plain functions."""

import functools
import importlib
import inspect
import operator
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.agent import Decisions, decisions_of, name_of
from zoogym.envs.errors import InputError, show
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array
from zoogym.envs.vector.actions import as_actions


class FunctionAgent:
    """`function(observation, mask)` gives an action number."""

    def __init__(self, function: Callable[[Array, Array], Any]) -> None:
        self.function = function
        self.name = getattr(function, "__name__", type(function).__name__)

    def choose(self, game: Game) -> str:
        return game.move_of(self.function(game.observation(), game.action_mask()))

    def choose_batch(self, decisions: Decisions) -> Array:
        actions: list[int] = []
        try:
            for observation, mask in zip(decisions.observation, decisions.action_mask, strict=True):
                actions.append(_action_number(self.function(observation, mask)))
        except Exception as error:
            vars(error)["row_of_batch"] = len(actions)  # so that the right game is blamed
            raise
        return np.array(actions, np.int64)


class BatchAgent:
    """Gives `choose` to an agent that has `choose_batch` alone."""

    def __init__(self, agent: Any, seed: int | None) -> None:
        self.agent, self.name = agent, name_of(agent)
        self._generator = np.random.default_rng(seed)

    def choose(self, game: Game) -> str:
        return game.move_of(as_actions(self.choose_batch(decisions_of(game, self._generator)), 1)[0])

    def choose_batch(self, decisions: Decisions) -> Array:
        return self.agent.choose_batch(decisions)


def _action_number(action: Any) -> int:
    if isinstance(action, bool) or not hasattr(action, "__index__"):
        raise InputError(f"a function that is an agent gives an action's number, not {show(action)}")
    return min(max(operator.index(action), -(2**63)), 2**63 - 1)


def import_attribute(name: str) -> Any:
    """`module:attribute`. As with `python -m`, the working folder is searched too."""
    module, _, attribute = name.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    importlib.invalidate_caches()
    try:
        found = importlib.import_module(module)
        for part in attribute.split("."):
            found = getattr(found, part)
    except Exception as error:
        raise InputError(f"cannot load the agent {show(name)}: {show(error, 200)}") from error
    return found


def _parameters(thing: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(thing).parameters
    except (TypeError, ValueError):
        return {}


def instantiate(thing: Any, seed: int | None, settings: Mapping[str, Any]) -> Any:
    """Call a class or factory, with `seed` if it has that parameter. Anything else is an agent as it stands."""
    parameters = _parameters(thing)
    positional = [
        name
        for name, parameter in parameters.items()
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        and parameter.default is parameter.empty
        and name not in (*settings, "seed")
    ]
    if not isinstance(thing, type) and (
        hasattr(thing, "choose") or hasattr(thing, "choose_batch") or not callable(thing)
    ):
        if settings:
            raise InputError(f"{show(thing)} is not a class or a function, so it takes no settings")
        return thing
    if not isinstance(thing, type) and len(positional) == 2:
        return FunctionAgent(
            functools.update_wrapper(functools.partial(thing, **settings), thing) if settings else thing
        )
    if positional and not isinstance(thing, type):
        raise InputError(f"a function that is an agent takes (observation, mask), not ({', '.join(positional)})")
    try:
        return thing(**{**({"seed": seed} if "seed" in parameters else {}), **settings})
    except Exception as error:
        raise InputError(f"cannot make an agent of {show(thing)}: {show(error, 200)}") from error
