"""Finding the moves that a free text names, however they are spelt."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zoogym.envs.core.spec import GameSpec

Words = tuple[str, ...]

CONTEXT = 40  # words on each side of a move
EMPHASIS = "*"  # stands for any quotation mark, and for Markdown's bold, italics and code
# In this order, on lower-case text.
RESPELLINGS = [
    (r"[\u2018\u2019]", "'"),
    (r"[\u2010-\u2013\u2212]", "-"),
    (r"\\(?:text\w*|math\w+|,)|[$\\]", ""),  # LaTeX
    (r"-+>|=>|\u2192|(?<=\w)\+| \+ ?", " "),
    (r"(?<=\d)[,.' ](?=000\b)", ""),
    (r"(?<![a-z\d])(\d+)k\b", r"\g<1>000"),
    (r"\b(?:minus|negative) (?=\d)", "-"),
    (r"\b(?:counter|anti)[- ]?clockwise\b", "ccw"),
    (r"\bclockwise\b", "cw"),
    (r"\bdead[- _]ends?\b", "deadend"),
    (r"n't\b", " not"),
    (r"(?<=[a-z])'(?=[a-z])", ""),  # I'll, let's
    (r"(?<=[a-z\d])[-_](?=[a-z])", " "),
    (r"[*_`\"'\u201c\u201d\u201e\u00ab\u00bb\[\]{}]+", EMPHASIS),
    (r"\b[nesw](?:[ ,/]+[nesw]\b)+", lambda sides: re.sub(r"\W", "", sides[0])),  # a log's, as in "N, E"
]
WORD = re.compile(r"-?\d+\.\d+|[^\W_]+|-\d+|[*,:;()/=?\u2014-]")
# These may stand between the words of a move.
FILLERS = {
    *(EMPHASIS, ",", ":", "(", ")", "=", "a", "an", "the", "my", "to", "from", "with", "and", "on", "at", "into", "in"),
    *("as", "player", "seat", "river", "tile", "cub", "pawn", "square"),
}
# A move's name in its everyday sense.
IDIOMS = re.compile(r"\b(?:(?:in|at|by|near|towards?|until) the end|the end of|keep in mind|pay attention|end up)\b")


class Mention(NamedTuple):
    move: str  # its name if it is legal, or else the words that look like a move
    is_legal: bool
    before: str  # the rest of its sentence, as words and marks with spaces between
    after: str
    is_emphasised: bool


def respelt(text: str) -> str:
    """In lower case, with one spelling for numbers, dashes and emphasis."""
    text = unicodedata.normalize("NFKC", text).lower()
    for pattern, plain in RESPELLINGS:
        text = re.sub(pattern, plain, text)  # type: ignore[call-overload]
    return IDIOMS.sub("idiom", text)


def words_of(move: str) -> Words:
    return tuple(WORD.findall(respelt(move)))


@functools.cache
def _vocabulary(spec: GameSpec) -> tuple[set[str], set[str]]:
    """The game's moves of one word, and the later words of its others."""
    names = [words_of(name) for name in spec.action_names]
    return {name[0] for name in names if len(name) == 1}, {word for name in names for word in name[1:]} - FILLERS


class MoveFinder:
    """For the legal moves of one position."""

    def __init__(self, spec: GameSpec, legal_moves: Sequence[str]) -> None:
        self._spec = spec
        self._legal = {words_of(move): move for move in legal_moves}
        self._verbs = {words[0] for words in self._legal if len(words) > 1}
        self._longest = max(map(len, self._legal))
        self._one_word_moves, self._arguments = _vocabulary(spec)

    def mentions(self, sentence: str) -> list[Mention]:
        """In a sentence that is `respelt`."""
        words = WORD.findall(sentence)
        found = []
        start = 0
        while start < len(words):
            match = self._move_at(words, start)
            if match is None:
                start += 1
                continue
            move, is_legal, stop = match
            is_emphasised = words[max(start - 1, 0)] == EMPHASIS and words[stop : stop + 1] == [EMPHASIS]
            before = _plain(words[max(start - CONTEXT, 0) : start])
            after = _plain(words[stop : stop + CONTEXT])
            found.append(Mention(move, is_legal, before, after, is_emphasised))
            start = stop
        return found

    def without_its_verb(self, sentence: str) -> str | None:
        """The one legal move of which the whole sentence is the rest, as "tiger" is of "take tiger".

        A number alone might be a place in the list of moves.
        """
        rest = [word for word in WORD.findall(sentence) if word not in FILLERS]
        if not rest or rest[0].lstrip("-").isdigit():
            return None
        moves = [move for verb in self._verbs if (move := self._legal_move([verb, *rest]))]
        return moves[0] if len(moves) == 1 else None

    def _legal_move(self, words: Sequence[str]) -> str | None:
        return self._legal.get(words_of(self._spec.spelling(" ".join(words))))

    def _move_at(self, words: list[str], start: int) -> tuple[str, bool, int] | None:
        """The longest that begins there: its name, whether it is legal, and where it stops."""
        first = words[start]
        if first not in self._verbs:
            is_legal = (first,) in self._legal
            return (first, is_legal, start + 1) if is_legal or first in self._one_word_moves else None
        places = [start, *_next_words(words, start, self._longest - 1)]
        for length in range(len(places), 0, -1):
            if move := self._legal_move([words[place] for place in places[:length]]):
                return move, True, places[length - 1] + 1
        length = 1
        while length < len(places) and self._is_argument(words[places[length]]):
            length += 1
        attempt = " ".join(words[place] for place in places[:length])
        return (attempt, False, places[length - 1] + 1) if length > 1 else None

    def _is_argument(self, word: str) -> bool:
        return word in self._arguments or word[-1].isdigit()


def _next_words(words: list[str], start: int, count: int) -> Iterator[int]:
    """The places of at most so many after `start`, fillers aside."""
    for place in range(start + 1, len(words)):
        if count and words[place] not in FILLERS:
            count -= 1
            yield place
        if not count:
            return


def _plain(words: list[str]) -> str:
    return " ".join(word for word in words if word != EMPHASIS)
