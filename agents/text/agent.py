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
    """An agent that asks a language model for its moves, or anything else that turns a prompt into a reply.

    Each prompt is complete: it has `Game.rules`, `Game.describe` and how to answer. If a reply does not give exactly
    one legal move, the agent asks again and says what was wrong. If the last reply fails too, it plays a random legal
    move. That is a *fallback*, and a contest's results count those for each agent.

    In a reply, a label such as "Move:" or "Final answer:" counts first, and a stated choice such as "I will pass" next.
    Letter case, quotation marks, Markdown, JSON and separators in numbers make no difference, and text in `<think>`
    tags is ignored. The agent never guesses between two moves.

    Args:
        ask: A function from a prompt to the reply, both `str`. It is called only to play a move, and never to load,
            check or resume.
        retries: How many times the agent asks again for one move.
        seed: The seed of the random moves.
        version: The name by which a contest's folder knows the model. The default is a hash of the code of `ask`, of
            the texts and numbers that this code names, and of the torch weights that it uses.

    Example:
        >>> from zoogym.agents import TextAgent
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
        """How many moves the agent has chosen in this process."""
        return self._counts["decisions"]

    @property
    def fallbacks(self) -> int:
        """How many of its moves were random, because no reply gave a legal move."""
        return self._counts["fallbacks"]

    @property
    def version(self) -> str:
        """The version that the agent was given, or else a hash of `ask`."""
        return version_of_ask(self.ask) if self._version is None else self._version

    @version.setter
    def version(self, version: str) -> None:
        self._version = str(version)

    def prompt(self, game: Game) -> str:
        """Write the first prompt for a move. Override this in a subclass to word it differently.

        Args:
            game: A `Game` in which a seat decides.

        Returns:
            The rules, the position with its legal moves, and how to answer.
        """
        return f"{game.rules()}\n\n{game.describe()}\n\n{INSTRUCTION}"

    def choose(self, game: Game) -> str:
        """Ask for a move.

        Args:
            game: A `Game` in which a seat decides.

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
