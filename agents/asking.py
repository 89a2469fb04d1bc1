"""Calling a user's methods, and checking what they give."""

from collections.abc import Callable
from typing import Any

import numpy as np

from zoogym.agents.methods import ACT, CHOOSE, is_instance_of
from zoogym.agents.protocols import Decisions
from zoogym.envs.core.player import Request, agent_error
from zoogym.envs.positions import Positions
from zoogym.envs.vector.actions import as_actions, first_illegal
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

ROUNDING = 1e-4  # by which a chance may pass 0 or 1


def decisions_of(request: Request) -> Decisions:
    positions = request.positions[:]  # the agent may change what it is handed
    uniform = (request.noise.view(np.uint64) >> 11) * 2.0**-53
    return Decisions(positions.observation(), positions.action_mask(), uniform, positions)


def as_numpy(values: Any) -> Any:
    """A torch tensor may lie on another device, or carry a gradient."""
    return values.numpy(force=True) if is_instance_of(values, "torch", "Tensor") else values


def _ask_one_by_one(name: str, choose: Callable[..., Any], request: Request) -> Array:
    actions = np.empty(len(request.noise), np.int64)
    for row in range(len(actions)):
        game = request.game(row)
        length = game.log_length
        try:
            move = choose(game)
        except Exception as error:
            raise agent_error(name, f"raised {show(error, 200)}", row) from error
        try:  # An agent may have played ahead on the game that it was handed.
            actions[row] = (game if game.log_length == length else request.game(row)).action_of(move)
        except InputError as error:
            raise agent_error(name, f"chose badly: {error}", row) from None
    return actions


def _failing_row(ask: Callable[[Request], Array], request: Request) -> int | None:
    """The first decision on which an agent fails when it is asked for that alone."""
    for row in range(len(request.noise)):
        try:
            ask(Request(request.positions[row], request.noise[row : row + 1]))
        except Exception:
            return row
    return None


def ask_together(name: str, ask: Callable[[Request], Any], request: Request) -> Array:
    def actions_for(asked: Request) -> Array:
        return as_actions(as_numpy(ask(asked)), len(asked.noise))

    try:
        actions = actions_for(request)
    except Exception as error:
        row = getattr(error, "row_of_batch", None)
        row = _failing_row(actions_for, request) if row is None else row
        raise agent_error(name, f"raised {show(error, 200)}", row) from error
    if (row := first_illegal(request.positions.state_bytes(), actions)) >= 0:
        raise agent_error(name, f"chose action {actions[row]}, which is not legal", row)
    return actions


def ask_method(name: str, thing: Any, method: str, request: Request) -> Array:
    """[row]: legal actions, by one of the playing methods."""
    call = getattr(thing, method)
    if method == CHOOSE:
        return _ask_one_by_one(name, call, request)
    if method == ACT:
        return ask_together(name, lambda asked: call(asked.positions[:]), request)
    return ask_together(name, lambda asked: call(decisions_of(asked)), request)


def ask_chances(name: str, evaluate: Callable[[Positions], Any], positions: Positions) -> Array:
    """[row, seat], scaled so that each row adds up to 1."""
    shape = len(positions), positions.players
    try:
        chances = np.asarray(as_numpy(evaluate(positions[:])), float)
    except Exception as error:
        raise agent_error(name, f"raised {show(error, 200)} in evaluate") from error
    if chances.shape != shape:
        raise agent_error(name, f"must give win chances of shape {shape} from evaluate, not {chances.shape}")
    is_sound = ((chances >= -ROUNDING) & (chances <= 1 + ROUNDING)).all(axis=1) & (chances > 0).any(axis=1)
    if not is_sound.all():
        found = show(chances[is_sound.argmin()].tolist())
        raise agent_error(name, f"must give win chances from 0 to 1 from evaluate, not {found}")
    chances = chances.clip(0, 1)
    return chances / chances.sum(axis=1, keepdims=True)
