"""Moves as people and agents give them, checked before any is played."""

from collections.abc import Sequence

from zoogym.agents import Agent, AgentError
from zoogym.agents.methods import name_of
from zoogym.envs.core.header import CHANCE
from zoogym.envs.game import Game
from zoogym.envs.records.stepper import Stepper
from zoogym.runtime.errors import InputError, show


def after_moves(game: Game, moves: Sequence[str]) -> Game:
    """A copy after one seat's moves in a row. They may include those that the engine plays by itself."""
    trial = game.clone(0, "manual")
    stepper = Stepper(game.ruleset.starting_at(game.state_bytes()))
    for index, move in enumerate(moves):
        if index and (game.seat, game.ruleset.spec.spelling(move)) in stepper.forced:
            continue
        if index and (trial.seat != game.seat or game.seat == CHANCE):
            raise InputError(f"{show(move)} is not this player's to make")
        trial.play(move)
        stepper.follow(int(trial.history[-1]))
    return trial


def ask(agent: Agent, game: Game) -> str:
    """A legal move. `game` is the agent's own copy."""
    untouched = game.clone(0)
    try:
        return untouched.move_of(untouched.action_of(agent.choose(game)))
    except Exception as error:
        raise AgentError(f"agent {show(name_of(agent), 200)} failed: {show(error, 200)}") from error
