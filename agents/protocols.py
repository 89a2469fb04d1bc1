"""What users write against."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array

NOT_GIVEN: Any = None  # in decisions that a user makes by hand; zoogym gives every field


@runtime_checkable
class Agent(Protocol):
    """The protocol of an agent, which is anything that chooses moves. Your class need not inherit from it.

    Any one of these four methods makes an object an agent:

    - `choose(game)` gets one `Game`, and returns the name of a move.
    - `choose_batch(decisions)` gets `Decisions` for N games, and returns N actions. It suits a network.
    - `act(positions)` gets N `Positions`, and returns N actions. It suits a search.
    - `evaluate(positions)` returns each seat's probability of winning, [N, players]. With only this method, the agent
      plays the move after which its own probability is highest.

    An object with `choose` and a method `reset()` has a memory: it plays one seat of one game at a time, and is reset
    before each game. Where it must be in several games at once, each further game gets a copy that shares its torch
    parameters and its random generators. Every rollout of a search, and every row of `act`, counts as a game of its
    own. See docs/agents.md for examples.

    If an object has several of the methods, `choose_batch` plays before `act`, and `act` before `choose`. An inherited
    or forwarded method yields to one that the object defines itself. `act` and `evaluate` are common names, so where
    the object could play without them, zoogym first tries them on three positions, and ignores one that fails. If that
    `act` has a parameter named `positions`, the agent is refused instead.

    Example:
        >>> from zoogym.benchmarks import match
        >>> class FirstMove:
        ...     def choose(self, game):
        ...         return game.legal_moves()[0]
        >>> match("zoo", [FirstMove(), "greedy"], games=2).agents.wins.tolist()
        [0, 2]
    """

    def choose(self, game: Game) -> str:
        """Choose a move for the seat that decides.

        Args:
            game: A copy of the game with other random generators, so you may play ahead on it.

        Returns:
            One of `game.legal_moves()`.
        """


@dataclass(frozen=True, eq=False)
class Decisions:
    """What an agent's `choose_batch` is given: N games in which that agent has to decide, a row for each.

    Attributes:
        observation: The view of the seat that decides, float32 [N, observation size].
        action_mask: Its legal actions, int8 [N, actions].
        noise: A uniform random number in [0, 1) for each row, float64 [N]. An agent that takes all its randomness from
            this plays the same games at any batch size and on any number of workers.
        positions: The same rows as `Positions`.
        episode: An id, int64 [N], that is the same for all of one seat's decisions in one game, and for no others. Key
            a recurrent network's state by it. The ids differ from run to run.
        episode_start: Whether this is that seat's first decision in its game, bool [N].

    Example:
        >>> from zoogym.benchmarks import match
        >>> class Uniform:
        ...     def choose_batch(self, decisions):
        ...         counts = decisions.action_mask.cumsum(axis=1)
        ...         return (counts <= decisions.noise[:, None] * counts[:, -1:]).sum(axis=1)
        >>> match("okavango", [Uniform(), "greedy"], games=4).agents.wins.tolist()
        [0, 4]
    """

    observation: Array
    action_mask: Array
    noise: Array
    positions: Positions = NOT_GIVEN
    episode: Array = NOT_GIVEN
    episode_start: Array = NOT_GIVEN
