"""Users' text in any script."""

import unicodedata

from zoogym.runtime.errors import printable

ISOLATE, END_OF_ISOLATE = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # part of the spelling of emoji, Persian and Hindi
EMOJI = range(0x1F000, 0x1FB00)  # with those that are newer than Python's tables
FLAG_TAGS = range(0xE0020, 0xE0080)


def legible(text: str) -> str:
    """With control characters spelt out, but for those that scripts need."""
    if text.isprintable():
        return text
    return "".join(letter if _is_spelling(letter) else printable(letter) for letter in text)


def _is_spelling(letter: str) -> bool:
    return letter in JOINERS + ISOLATE + END_OF_ISOLATE or ord(letter) in EMOJI or ord(letter) in FLAG_TAGS


def takes_room(letter: str) -> bool:
    """An accent, a joiner or a skin tone only changes the letter before it."""
    return unicodedata.category(letter) not in ("Mn", "Me", "Cf") and not 0x1F3FB <= ord(letter) <= 0x1F3FF


def letter_starts(text: str) -> list[int]:
    """Where each letter begins, as a reader counts them. Joined emoji are one."""
    return [
        index
        for index, letter in enumerate(text)
        if takes_room(letter) and not (ord(letter) >= 0x2600 and text[index - 1 : index] == JOINERS[0])
    ]


def runs_leftwards(letter: str) -> bool:
    return unicodedata.bidirectional(letter) in ("R", "AL")


def isolated(name: str) -> str:
    """For a sentence: a name that runs from right to left would draw the figures beside it along."""
    return f"{ISOLATE}{name}{END_OF_ISOLATE}" if any(map(runs_leftwards, name)) else name
