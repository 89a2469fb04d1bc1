"""A copy of any game's state, for a search that serves them all."""

from zoogym.envs.core.header import Header
from zoogym.envs.kernel.calls import by_address
from zoogym.envs.kernel.compiler import helper
from zoogym.envs.kernel.pointers import as_row
from zoogym.envs.kernel.rows import Array, Row, dtype_of, field

MAX_STATE = 1024


class Position(Row):
    """Only as many bytes exist as the game's state has."""

    words: Array = field("i8", MAX_STATE // 8)


POSITION = dtype_of(Position)
call_narrow_race = by_address(Header)  # a profile's `race_for_next_place`


@helper
def copy_state(size: int, legal: Array, target: Position) -> None:
    """A state starts with its `legal`."""
    source = as_row(legal, POSITION)
    for word in range(size >> 3):
        target.words[word] = source.words[word]
