"""Moves in the words that people see: on buttons, in hints, reviews and replays, and in the terminal."""

from collections.abc import Sequence

from zoogym.envs.game import Game
from zoogym.ui.game_ui import ui_of

SHARED_WORDS = 3


def move_words(game: Game, move: str) -> str:
    """A legal move, or an outcome that is possible."""
    return ui_of(game.ruleset.spec).words.words(game.state, game.ruleset.options, move)


def line_words(game: Game, line: Sequence[str]) -> str:
    """Moves in a row. The last step of an offer says all of it."""
    view = ui_of(game.ruleset.spec).words
    position = game.clone(0, "manual")
    phrases = []
    for count, move in enumerate(line, 1):
        phrase = move_words(position, move)
        position.play(move)
        if count == len(line) or not view.is_unfinished(position.state):
            phrases.append(phrase)
    return "".join(map(_following, ["", *phrases], phrases))


def _following(earlier: str, phrase: str) -> str:
    """Moves that begin alike say that once."""
    *start, rest = phrase.split(" ", SHARED_WORDS)
    if len(start) == SHARED_WORDS and earlier.startswith(" ".join(start)):
        return f", {rest}"
    return f"; then {phrase}" if earlier else phrase
