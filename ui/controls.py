"""What a person can do at a decision, as plain data. A game's `controls` make it, and the board shows it."""

from typing import NamedTuple

from zoogym.envs.render.marks import Layer


class Choice(NamedTuple):
    label: str
    move: str = ""  # that it plays; with none, it opens its children
    spot: tuple[float, float, float] | None = None  # its middle and radius in the picture; with none it is a button
    children: tuple["Choice", ...] = ()
    peek: str = ""  # what the game's `peek` is asked while the pointer or the focus is on it
    icon: Layer = ()  # 100 wide, around the origin
    is_picture: bool = False  # its button shows the icon alone
    caption: str = ""  # beside its spot, where that would cover the picture's own word


class Field(NamedTuple):
    """A number in a position that is being set up."""

    label: str
    edit: str  # the number follows it
    value: int
    step: int = 1


class OptionField(NamedTuple):
    """One of a game's options, in the form for a new game."""

    label: str
    choices: tuple[tuple[int | str, str], ...] = ()  # its values, each with its words
    is_main: bool = False  # it is in sight from the start
    for_first_game: int | None = None  # in place of the default


class Question(NamedTuple):
    label: str
    answers: list[tuple[str, str]]  # each with its move
    usual: str = ""  # a move


class OfferForm(NamedTuple):
    partner: str
    move: str  # that opens the trade
    questions: list[Question]
    faults: list[tuple[list[str], str]]  # moves that cannot go together, and why


class Controls(NamedTuple):
    prompt: str
    choices: list[Choice]
    turns: str = ""  # if the choices are ways to hold one thing: what to call going to the next
    offers: tuple[OfferForm, ...] = ()


class Peek(NamedTuple):
    note: str
    marks: Layer = ()
    move: str = ""  # to show the position after it


class MarkedMove(NamedTuple):
    line: tuple[str, ...]  # its first move is what is marked
    text: str  # one word or figure
    colour: str
