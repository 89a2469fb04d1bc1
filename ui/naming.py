"""What players are called. Texts and pictures are made with "player 0", and get the names just before they show."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from zoogym.envs.records.history import History
from zoogym.envs.render.marks import Layer, Mark, Picture, Text
from zoogym.envs.render.scripts import isolated, legible, letter_starts
from zoogym.runtime.errors import InputError, show
from zoogym.ui.game_ui import ui_of

NOTE = "player_names"  # in a record
LONGEST = 12  # letters
PLAYER = re.compile(r"\bplayer ([0-9])\b")
SEAT = re.compile(r"\bseat (?=[0-9]\b)")  # as the engine's errors call a player
SPARE_ROOM = 2.6  # for a name in a picture, in sizes of its text


def checked_names(names: Any, players: int) -> list[str]:
    """[seat], from those of the first seats. A seat with an empty one keeps its usual name."""
    is_list = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    if not is_list or len(names) > players:
        raise InputError(f"names must be a list of at most {players} texts, one for each seat, not {show(names)}")
    tidy = [" ".join(name.split()) for name in names]
    for name in filter(None, tidy):
        if (letters := len(letter_starts(name))) > LONGEST or len(name) > 12 * LONGEST:
            raise InputError(
                f"a player's name has at most {LONGEST} letters, and {show(name)} has {max(letters, LONGEST + 1)}"
            )
        if [other.casefold() for other in tidy].count(name.casefold()) > 1:
            raise InputError(f"two players are called {show(name)}")
    return tidy + [""] * (players - len(tidy))


def _shortened(name: str) -> str:
    starts = letter_starts(name)
    return name if len(starts) <= LONGEST else name[: starts[LONGEST - 1]].rstrip() + "…"


def given_names(history: History) -> list[str]:
    """[seat]: empty where the record gives none, or repeats one. A long one is cut short."""
    note = history.notes.get(NOTE)
    typed = [*(note if isinstance(note, list | tuple) else ()), *[""] * history.ruleset.players]
    names: list[str] = []
    for name in typed[: history.ruleset.players]:
        tidy = _shortened(" ".join(name.split())[: 12 * LONGEST - 1]) if isinstance(name, str) else ""
        names.append("" if tidy.casefold() in map(str.casefold, names) else tidy)
    return names


class Naming(NamedTuple):
    names: tuple[str, ...]  # [seat]
    isolates: bool = True  # marks where a name that runs leftwards begins and ends, as a browser needs

    @staticmethod
    def of(history: History, usual: Sequence[str] | None = None, shows: Callable[[str], bool] = bool) -> "Naming":
        """A seat with no name that `shows` has its `usual` one: by default the game's, which is after its pawn."""
        usual = usual or ui_of(history.ruleset.spec).guide.usual_names(history.ruleset.options)
        given = [name if shows(name) else "" for name in given_names(history)]
        free = [f"player {seat}" if name in given else name for seat, name in enumerate(usual)]
        return Naming(tuple(legible(name or other) for name, other in zip(given, free, strict=True)))

    @staticmethod
    def by_number(history: History) -> "Naming":
        """For text that stands without a picture."""
        numbered = Naming.of(history, [f"player {seat}" for seat in range(history.ruleset.players)])
        return numbered._replace(isolates=False)

    @staticmethod
    def for_pixels(history: History) -> "Naming":
        """Without a browser there is only one font, so a name that it cannot set gives way to the usual one."""
        from zoogym.envs.render.lettering import has_glyph  # it imports matplotlib

        return Naming.of(history, shows=lambda name: all(map(has_glyph, name)))

    def text(self, text: str) -> str:
        return PLAYER.sub(self._name_for, text)

    def _name_for(self, found: re.Match[str]) -> str:
        name = dict(enumerate(self.names)).get(int(found[1]), found[0])
        return isolated(name) if self.isolates and not name.isascii() else name

    def refusal(self, error: InputError) -> str:
        return self.text(SEAT.sub("player ", legible(str(error))))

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

    if not isinstance(mark, Text) or not PLAYER.search(mark.text):
        return mark
    room = text_width("player 0", mark.size, mark.bold) + SPARE_ROOM * mark.size
    fitting = naming._replace(names=tuple(fitted(name, mark.size, mark.bold, room)[0] for name in naming.names))
    return mark._replace(text=fitting.text(mark.text))
