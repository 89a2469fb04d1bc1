"""What players are called. Texts and pictures are made with "player 0", and get the names just before they show."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from zoogym.envs.records.history import History
from zoogym.envs.render.marks import Layer, Mark, Picture, Text
from zoogym.runtime.errors import InputError, printable, show
from zoogym.ui.game_ui import ui_of

NOTE = "player_names"  # in a record
LONGEST = 12  # letters
PLAYER = re.compile(r"\bplayer ([0-9])\b")
SPARE_ROOM = 2.6  # for a name in a picture, in sizes of its text


def checked_names(names: Any, players: int) -> list[str]:
    """[seat], from those of the first seats. A seat with an empty one keeps its usual name."""
    is_list = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    if not is_list or len(names) > players:
        raise InputError(f"names must be a list of at most {players} texts, one for each seat, not {show(names)}")
    tidy = [" ".join(name.split()) for name in names]
    for name in filter(None, tidy):
        if len(name) > LONGEST:
            raise InputError(f"a player's name has at most {LONGEST} letters, and {show(name)} has {len(name)}")
        if [other.casefold() for other in tidy].count(name.casefold()) > 1:
            raise InputError(f"two players are called {show(name)}")
    return tidy + [""] * (players - len(tidy))


def given_names(history: History) -> list[str]:
    """[seat]: empty where the record gives none. A note of another shape is the user's own."""
    try:
        return checked_names(history.notes.get(NOTE, []), history.ruleset.players)
    except InputError:
        return [""] * history.ruleset.players


class Naming(NamedTuple):
    names: tuple[str, ...]  # [seat]

    @staticmethod
    def of(history: History, usual: Sequence[str] | None = None) -> "Naming":
        """Seats without a name have the `usual` ones: by default the game's, which are after their pawns."""
        usual = usual or ui_of(history.ruleset.spec).guide.usual_names(history.ruleset.options)
        given = given_names(history)
        free = [f"player {seat}" if name in given else name for seat, name in enumerate(usual)]
        return Naming(tuple(printable(name or other) for name, other in zip(given, free, strict=True)))

    @staticmethod
    def by_number(history: History) -> "Naming":
        """For text that stands without a picture."""
        return Naming.of(history, [f"player {seat}" for seat in range(history.ruleset.players)])

    def text(self, text: str) -> str:
        return PLAYER.sub(lambda found: dict(enumerate(self.names)).get(int(found[1]), found[0]), text)

    def texts(self, texts: Sequence[str]) -> list[str]:
        return list(map(self.text, texts))

    def picture(self, picture: Picture) -> Picture:
        """The first layer names nobody."""
        return [picture[0], *(self.layer(layer) for layer in picture[1:])]

    def layer(self, layer: Layer) -> Layer:
        if any(isinstance(mark, Text) and "player " in mark.text for mark in layer):
            return _renamed_layer(self, layer)
        return layer


@functools.lru_cache(maxsize=1024)
def _renamed_layer(naming: Naming, layer: Layer) -> Layer:
    return tuple(_renamed_mark(naming, mark) for mark in layer)


def _renamed_mark(naming: Naming, mark: Mark) -> Mark:
    from zoogym.envs.render.lettering import fitted, text_width  # it imports matplotlib

    if not isinstance(mark, Text):
        return mark
    named = len(PLAYER.findall(mark.text))
    if not named:
        return mark
    room = text_width(mark.text, mark.size, mark.bold) + SPARE_ROOM * mark.size * named
    return mark._replace(text=fitted(naming.text(mark.text), mark.size, mark.bold, room)[0])
