"""Any agent's best move among some of the legal ones.

In go a request, and for each row a set of *allowed* actions in the form of a state's `legal`. The agent is shown a
position in which only those are legal. One that goes by the rules instead, as a planner does, is asked to judge the
position after each. If it cannot do that either, an action is drawn.
"""

from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.habits.codes import strategy_parts
from zoogym.agents.playouts import keys_from
from zoogym.agents.profile import profile_of
from zoogym.agents.search.agent import SearchAgent
from zoogym.envs.core.header import headers_of, random_legal
from zoogym.envs.core.player import AgentError, Request
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions, positions_of
from zoogym.runtime.arrays import Array, IntRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.rows import dtype_of


class Choices(NamedTuple):
    actions: Array  # [row]
    drawn: int  # how many of them are not the agent's own


@kernel
def draw_actions(allowed: IntRows, noise: Ints, actions: Ints) -> None:
    for row in range(len(allowed)):
        actions[row] = random_legal(allowed[row], noise[row])


def legal_in(states: Array) -> Array:
    """int64 [row, word]: a copy."""
    return headers_of(states)["legal"].copy()


def _is_refused(allowed: Array, actions: Array) -> Array:
    words = allowed[np.arange(len(actions)), actions >> 6]
    return (words >> (actions & 63)) & 1 == 0


def _opens_offer(agent: BaseAgent, actions: Any) -> Array:
    return np.asarray(profile_of(agent.spec).opens_offer(actions))


def _part(request: Request, rows: Array) -> Request:
    episodes = request.episodes._replace(ids=request.episodes.ids[rows], starts=request.episodes.starts[rows])
    return Request(request.positions[rows], request.noise[rows], episodes, lambda row: request.game(rows[row]))


def _showing_only(request: Request, allowed: Array) -> Request:
    states = request.positions.state_bytes()
    headers_of(states)["legal"] = allowed

    def narrowed_game(row: int) -> Game:
        game = request.game(row)
        headers_of(game._row[None])["legal"] = allowed[row]
        return game

    return request._replace(positions=positions_of(request.positions.ruleset, states), game_with_past=narrowed_game)


def _with_no_offers(request: Request) -> Request:
    spec = request.positions.ruleset.spec
    forbid_offers = strategy_parts(spec).forbid_offers
    assert forbid_offers
    states = request.positions.state_bytes()
    forbid_offers(states.view(dtype_of(spec.state)))
    return request._replace(positions=positions_of(request.positions.ruleset, states))


def _ask_once(agent: BaseAgent, request: Request, allowed: Array) -> Array:
    """A user's agent may remember, so it is asked again only if it fails on the shorter list of moves."""
    try:
        return agent.decide(_showing_only(request, allowed))
    except AgentError:
        if np.array_equal(allowed, legal_in(request.positions.state_bytes())):
            raise
    if len(allowed) == 1:
        return agent.decide(request)
    actions = np.empty(len(allowed), np.int64)
    for row in range(len(allowed)):
        try:
            actions[row] = _ask_once(agent, _part(request, np.array([row])), allowed[row : row + 1])[0]
        except AgentError as error:
            error.row = row
            raise
    return actions


def _ask_again(agent: BaseAgent, request: Request, allowed: Array) -> Array:
    """For a built-in agent whose first choice was refused. Its actions may be refused again."""
    narrowed = _showing_only(request, allowed)
    actions = agent.decide(narrowed).copy()
    insists = _is_refused(allowed, actions) & _opens_offer(agent, actions)
    if insists.any():
        actions[insists] = agent.decide(_with_no_offers(_part(narrowed, np.flatnonzero(insists))))
    return actions


def _judge_in(agent: BaseAgent) -> BaseAgent | None:
    """What ranks positions for it, the same way each time."""
    if isinstance(agent, SearchAgent):
        return agent.judge
    if agent.can_judge:
        return agent
    return next(filter(None, map(_judge_in, agent.parts)), None)


def _best_judged(judge: BaseAgent, positions: Positions, allowed: Array) -> Array:
    """An offer is opened only where nothing else is allowed, as it would seem to lead on to the refused move."""
    rows, actions = np.nonzero(np.unpackbits(allowed.view(np.uint8), axis=1, bitorder="little"))
    chances = judge.chances_after(positions[rows], np.ascontiguousarray(actions))
    scores = np.full((len(positions), judge.spec.actions), -np.inf)
    scores[rows, actions] = chances[np.arange(len(rows)), positions.seat[rows]] - 2 * _opens_offer(judge, actions)
    return scores.argmax(axis=1)


def best_allowed(agent: BaseAgent, request: Request, allowed: Array) -> Choices:
    is_users = bool(agent.users_objects)
    actions = (_ask_once(agent, request, allowed) if is_users else agent.decide(request)).copy()

    rows = np.flatnonzero(_is_refused(allowed, actions))
    if not len(rows):
        return Choices(actions, 0)
    # Fresh noise, or a random agent's second choice would depend on its first.
    noise = keys_from(request.noise[rows], 1).ravel()
    second = np.empty(len(rows), np.int64)
    draw_actions(allowed[rows], noise, second)
    actions[rows] = second

    has_choice = np.bitwise_count(allowed[rows].view(np.uint64)).sum(axis=1) > 1
    rows = rows[has_choice]
    if len(rows) and not is_users:
        second = _ask_again(agent, _part(request, rows)._replace(noise=noise[has_choice]), allowed[rows])
        is_taken = ~_is_refused(allowed[rows], second)
        actions[rows[is_taken]] = second[is_taken]
        rows = rows[~is_taken]
    if len(rows) and (judge := _judge_in(agent)):
        actions[rows] = _best_judged(judge, request.positions[rows], allowed[rows])
        return Choices(actions, 0)
    return Choices(actions, len(rows))
