"""Calling a user's methods, and checking what they give."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from zoogym.agents.methods import ACT, CHOOSE, FUNCTION, is_instance_of
from zoogym.agents.protocols import Decisions
from zoogym.envs.core.player import AgentError, Request, agent_error
from zoogym.envs.positions import Positions
from zoogym.envs.vector.actions import as_actions, first_illegal
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

ROUNDING = 1e-4  # by which a chance may pass 0 or 1
FAILURES = (Exception, SystemExit)  # of users' code. Left alone, `sys.exit()` would look like success


class AskFailure(AgentError):
    """Of a `TextAgent`, which does not know what it is called where it plays."""

    def __init__(self, what: str) -> None:
        super().__init__(f"the TextAgent {what}")
        self.what = what


@contextmanager
def blaming(name: str, row: int | None = None, where: str = "") -> Iterator[None]:
    """Turns a failure of the code inside into an error that names the agent."""
    try:
        yield
    except AskFailure as error:
        raise agent_error(name, error.what, row) from error.__cause__
    except FAILURES as error:
        raise agent_error(name, f"raised {show(error, 200)}{where}", row) from error


def as_numpy(values: Any) -> Any:
    """A torch tensor may lie on another device, or carry a gradient."""
    return values.numpy(force=True) if is_instance_of(values, "torch", "Tensor") else values


def decisions_of(request: Request) -> Decisions:
    positions = request.positions[:]  # the agent may change what it is handed
    return Decisions(
        observation=positions.observation(),
        action_mask=positions.action_mask(),
        noise=(request.noise.view(np.uint64) >> 11) * 2.0**-53,
        positions=positions,
        episode=request.episodes.ids.copy(),
        episode_start=request.episodes.starts.copy(),
    )


def ask_for_move(name: str, choose: Callable[..., Any], request: Request, row: int) -> int:
    """The action that `choose(game)` names in one row."""
    game = request.game(row)
    length = game.log_length
    with blaming(name, row):
        move = choose(game)
    if game.log_length != length:  # it has played ahead on the game that it was handed
        game = request.game(row)
    try:
        return game.action_of(move)
    except InputError as error:
        raise agent_error(name, f"chose badly: {error}", row) from None


def _ask_function(name: str, function: Callable[[Array, Array], Any], request: Request) -> Array:
    observations = request.positions.observation()
    masks = request.positions.action_mask()
    actions = np.empty(len(masks), np.int64)
    for row in range(len(actions)):
        try:  # not `blaming`, which would cost more than a simple function does
            action = function(observations[row], masks[row])
        except FAILURES as error:
            raise agent_error(name, f"raised {show(error, 200)}", row) from error
        try:
            if isinstance(action, bool):
                raise TypeError
            actions[row] = operator.index(action)
        except (TypeError, OverflowError):
            raise agent_error(name, f"must give an action's number, not {show(action)}", row) from None
    return actions


def _failing_row(ask: Callable[[Request], Any], request: Request) -> int | None:
    """The first decision on which an agent fails when it is asked for that alone."""
    for row in range(len(request.noise)):
        try:
            ask(Request.without_past(request.positions[row], request.noise[row : row + 1]))
        except FAILURES:
            return row
    return None


def _ask_together(name: str, ask: Callable[[Request], Any], request: Request) -> Array:
    try:
        answer = as_numpy(ask(request))
    except FAILURES as error:
        raise agent_error(name, f"raised {show(error, 200)}", _failing_row(ask, request)) from error
    try:
        return as_actions(answer, len(request.noise))
    except InputError as error:
        raise agent_error(name, f"must give one action for each row: {error}") from None


def ask_method(name: str, thing: Any, method: str, request: Request) -> Array:
    """[row]: legal actions, by one of the playing methods."""
    call = getattr(thing, method)
    if method == CHOOSE:
        rows = range(len(request.noise))
        return np.array([ask_for_move(name, call, request, row) for row in rows], np.int64)
    if method == FUNCTION:
        actions = _ask_function(name, thing, request)
    elif method == ACT:
        actions = _ask_together(name, lambda asked: call(asked.positions[:]), request)
    else:
        actions = _ask_together(name, lambda asked: call(decisions_of(asked)), request)
    row = first_illegal(request.positions.state_bytes(), actions)
    if row >= 0:
        raise agent_error(name, f"chose action {actions[row]}, which is not legal", row)
    return actions


def ask_for_numbers(name: str, evaluate: Callable[[Positions], Any], positions: Positions) -> Array:
    """[row, seat]: what `evaluate` gives, if it has that shape."""
    shape = len(positions), positions.players
    with blaming(name, where=" in evaluate"):
        numbers = np.asarray(as_numpy(evaluate(positions[:])), float)
    if numbers.shape != shape:
        raise agent_error(name, f"must give win chances of shape {shape} from evaluate, not {numbers.shape}")
    return numbers


def ask_chances(name: str, evaluate: Callable[[Positions], Any], positions: Positions) -> Array:
    """[row, seat], scaled so that each row adds up to 1."""
    chances = ask_for_numbers(name, evaluate, positions)
    is_in_range = ((chances >= -ROUNDING) & (chances <= 1 + ROUNDING)).all(axis=1)
    is_sound = is_in_range & (chances > 0).any(axis=1)
    if not is_sound.all():
        found = show(chances[is_sound.argmin()].tolist())
        raise agent_error(name, f"must give win chances from 0 to 1 from evaluate, not {found}")
    chances = chances.clip(0, 1)
    return chances / chances.sum(axis=1, keepdims=True)
