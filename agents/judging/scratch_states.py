"""A copy of any game's state, for a search that serves them all."""

from zoogym.agents.profile import profile_of
from zoogym.envs.core.header import HEADER, Header
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.pointers import as_row
from zoogym.runtime.rows import Row, dtype_of, field

MAX_STATE = 1024


class Position(Row):
    """Only as many bytes exist as the game's state has."""

    words: Array = field("i8", MAX_STATE // 8)


POSITION = dtype_of(Position)
call_narrow_race = by_address(Header)  # a profile's `race_for_next_place`


def link_narrow_race(spec: GameSpec) -> int:
    """The address of the game's `race_for_next_place`, or 0."""
    narrow = profile_of(spec).race_for_next_place
    return narrow.link(call_narrow_race, spec.state) if narrow else 0


@helper
def copy_state(size: int, legal: Array, target: Position) -> None:
    """A state starts with its `legal`."""
    source = as_row(legal, POSITION)
    for word in range(size >> 3):
        target.words[word] = source.words[word]


@helper
def narrowed_copy(size: int, narrow_race: int, game: Header, target: Position) -> Header:
    """Where a game goes on for places, the copy ends with the next of them. `narrow_race` is an address, or 0."""
    copy_state(size, game.legal, target)
    if narrow_race:
        call_narrow_race(narrow_race, (target.words,))
    return as_row(target.words, HEADER)
