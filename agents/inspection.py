"""The one look at a user's object, when it is loaded: by which method it plays, and whether it judges.

`choose` and `choose_batch` mean one thing. `act` and `evaluate` are common names for other things, so where the object
could play without them, they count only if they pass a trial on a few positions.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from zoogym.agents.asking import ask_for_numbers, ask_method
from zoogym.agents.methods import ACT, CHOOSE, CHOOSE_BATCH, EVALUATE, PLAYING, most_derived, name_of
from zoogym.envs.core.player import AgentError, Request
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.positions import Positions
from zoogym.envs.samples import sample_decisions
from zoogym.runtime.errors import InputError

TRIAL_ROWS = 3


def has_method(thing: Any, name: str) -> bool:
    return callable(getattr(thing, name, None))


def has_agent_methods(thing: Any) -> bool:
    return not isinstance(thing, type) and any(has_method(thing, name) for name in (*PLAYING, EVALUATE))


def parameters_of(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # as for some functions that are written in C
        return []


def required_arguments(function: Any) -> list[str]:
    """Those that can be given by position."""
    return [
        parameter.name
        for parameter in parameters_of(function)
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        and parameter.default is parameter.empty
    ]


def has_reset(thing: Any) -> bool:
    return has_method(thing, CHOOSE) and has_method(thing, "reset") and not required_arguments(thing.reset)


def _trial_failure(spec: GameSpec, trial: Callable[[Positions], Any]) -> AgentError | None:
    """None if it passes at any size of table, as an agent may be made for one size alone."""
    usual = Ruleset(spec, {}).players
    failures = []
    for players in dict.fromkeys([usual, *range(2, spec.max_players + 1)]):
        try:
            trial(sample_decisions(Ruleset(spec, {"players": players}), TRIAL_ROWS))
        except AgentError as error:
            failures.append(error)
        else:
            return None
    return failures[0]


def evaluate_failure(thing: Any, spec: GameSpec) -> AgentError | None:
    """Why its `evaluate` is not the one that judges positions, if it is not."""
    return _trial_failure(spec, lambda positions: ask_for_numbers(name_of(thing), thing.evaluate, positions))


def _passes_as_act(thing: Any, spec: GameSpec) -> bool:
    def trial(positions: Positions) -> None:
        ask_method(name_of(thing), thing, ACT, Request.without_past(positions, np.zeros(len(positions), np.int64)))

    failure = _trial_failure(spec, trial)
    if failure and required_arguments(thing.act) == ["positions"]:  # another method must not play in its place
        raise InputError(f"act(positions) failed its trial: {failure}") from failure
    return failure is None


def _own_methods(thing: Any, present: list[str]) -> list[str]:
    """Those that it inherits or forwards yield to any of its own."""
    own = most_derived(thing, present)
    if own or not present:
        return own
    inner = getattr(getattr(thing, present[0]), "__self__", thing)  # it forwards them all
    return most_derived(inner, present) or present


def playing_method(thing: Any, spec: GameSpec) -> str | None:
    """The name of the method by which it plays, if it has one."""
    present = [name for name in PLAYING if has_method(thing, name)]
    own = _own_methods(thing, present)
    if CHOOSE in own and CHOOSE_BATCH not in own and has_reset(thing):  # `act` would be told of no episodes
        return CHOOSE
    has_another_way = len(present) > 1 or callable(thing)
    if own[:1] == [ACT] and has_another_way and not _passes_as_act(thing, spec):
        present.remove(ACT)
        own = _own_methods(thing, present)
    return own[0] if own else None
