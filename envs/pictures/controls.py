"""What a person can do at a decision, as plain data. A game's `view.controls` makes it, and the board shows it."""

from typing import NamedTuple

from zoogym.envs.pictures.lettering import CENTRE, label
from zoogym.envs.pictures.marks import INK, WHITE, Layer, Point, box


class Choice(NamedTuple):
    label: str
    move: str = ""  # that it plays; with none, it opens its children
    spot: tuple[float, float, float] | None = None  # its middle and radius in the picture; with none it is a button
    children: tuple["Choice", ...] = ()
    peek: str = ""  # what the game's `peek` is asked while the pointer or the focus is on it
    icon: Layer = ()  # 100 wide, around the origin


class Question(NamedTuple):
    label: str
    answers: list[tuple[str, str]]  # each with its move
    usual: str = ""  # a move


class OfferForm(NamedTuple):
    partner: str
    move: str  # that opens the trade
    questions: list[Question]


class Controls(NamedTuple):
    prompt: str
    choices: list[Choice]
    turns: str = ""  # if the choices are ways to hold one thing: what to call going to the next
    offers: tuple[OfferForm, ...] = ()


class Peek(NamedTuple):
    note: str
    marks: Layer = ()
    move: str = ""  # to show the position after it


def badge(text: str, at: Point, fill: str, size: float = 20, ink: str = WHITE) -> Layer:
    words = label(text, *at, size, ink, True, CENTRE, 420)
    half = at[0] - words.x + 0.35 * size
    return box(
        at[0] - half, at[1] - 0.7 * size, round(2 * half), round(1.4 * size), fill, INK, 1, round(size / 3)
    ), words
