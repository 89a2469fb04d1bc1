"""An agent that puts the position to a function of text, and reads the move from its reply."""

import inspect
from collections import Counter
from collections.abc import Callable

import numpy as np

from zoogym.agents.asking import AskFailure
from zoogym.agents.base import require_decision
from zoogym.agents.inventory import version_of_ask
from zoogym.agents.text.replies import UnclearReply, read_move
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.game import Game
from zoogym.runtime.errors import InputError, show, whole_number

MOST_RETRIES = 100
INSTRUCTION = (
    "Which one of these moves do you play? "
    "You may reason first, and then give your move on a last line that starts with Move:"
)
RETRY = "Your last reply could not be used: {fault}. Which one of these moves do you play? {moves}"


class TextAgent:
    """An agent that asks in words, of a language model or of anything else that turns a prompt into a reply.

    Each prompt is complete: it has `game.rules()`, `game.describe()` and how to answer. If a reply gives no one legal
    move, the agent asks again and says what was wrong. If the last reply fails too, it plays a random legal move. That
    is a *fallback*, and a contest's results count those for each agent.

    `ask` is called only to play a move: never to load, check or resume.

    Args:
        ask: A function from a prompt to the reply, both `str`.
        retries: How often it asks again for one move.
        seed: Of the random moves.
        version: What a contest's folder knows the model by. By default that is a hash of the code of `ask`, of the
            texts and numbers that this code names, and of the torch weights that it uses.

    Attributes:
        decisions: How many moves it has chosen in this process.
        fallbacks: How many of those were random.

    Example:
        >>> from zoogym.envs import new_game
        >>> agent = TextAgent(lambda prompt: "Asia is near, so I'll take **route Asia, clockwise**.")
        >>> agent.choose(new_game("zoo")), agent.fallbacks
        ('route asia cw', 0)
    """

    PROTOCOL = 1  # it goes up when the prompts or the reading of replies change

    def __init__(
        self, ask: Callable[[str], str], retries: int = 2, *, seed: int = 0, version: str | None = None
    ) -> None:
        if not callable(ask) or inspect.iscoroutinefunction(ask):
            raise InputError(f"ask must be a plain function from a prompt to the reply, not {show(ask)}")
        self.ask = ask
        self.retries = whole_number("retries", retries, 0, MOST_RETRIES)
        self._counts: Counter[str] = Counter()  # the copies that play several episodes at once share it
        self._generator = np.random.default_rng(key_of(seed) % 2**64)
        self._version = None if version is None else str(version)

    @property
    def decisions(self) -> int:
        """How many moves it has chosen in this process."""
        return self._counts["decisions"]

    @property
    def fallbacks(self) -> int:
        """How many of those were random."""
        return self._counts["fallbacks"]

    @property
    def version(self) -> str:
        """The one that it was given, or else a hash of `ask`."""
        return version_of_ask(self.ask) if self._version is None else self._version

    @version.setter
    def version(self, version: str) -> None:
        self._version = str(version)

    def prompt(self, game: Game) -> str:
        """What it asks first. A subclass may put this otherwise.

        Args:
            game: One in which a seat decides.

        Returns:
            The rules, the position with its legal moves, and how to answer.
        """
        return f"{game.rules()}\n\n{game.describe()}\n\n{INSTRUCTION}"

    def choose(self, game: Game) -> str:
        """Ask for a move.

        Args:
            game: One in which a seat decides.

        Returns:
            One of `game.legal_moves()`.

        Raises:
            AgentError: If `ask` raises an error, or gives anything but a `str`.
        """
        if not isinstance(game, Game):
            raise InputError(f"expected a game, not {show(game)}")
        require_decision(game, game.ruleset.spec)
        move = self._move_from_replies(game)
        self._counts["decisions"] += 1
        if move is not None:
            return move
        self._counts["fallbacks"] += 1
        legal_moves = game.legal_moves()
        return legal_moves[self._generator.integers(len(legal_moves))]

    def _move_from_replies(self, game: Game) -> str | None:
        legal_moves = game.legal_moves()
        prompt = first_prompt = self.prompt(game)
        for _ in range(1 + self.retries):
            try:
                return read_move(self._reply_to(prompt), game.ruleset.spec, legal_moves)
            except UnclearReply as fault:
                prompt = f"{first_prompt}\n\n{RETRY.format(fault=fault, moves=', '.join(legal_moves))}"
        return None

    def _reply_to(self, prompt: str) -> str:
        try:
            reply = self.ask(prompt)
        except Exception as error:
            raise AskFailure(f"has no reply, as its ask raised {show(error, 200)}") from error
        if not isinstance(reply, str):
            raise AskFailure(f"needs the reply as a str, but its ask gave {show(reply, 120)}")
        return reply.removeprefix(prompt)  # as a model that goes on with a text gives it
