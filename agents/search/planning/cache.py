"""The chances that searching further gave, kept between decisions, as the moves of one turn meet the same lines.

An entry is what the search would give again, so it changes no move. Threads share it without a lock: an entry's last
word is a hash of its key and its chances, which one that is half written fails.
"""

import numpy as np

from zoogym.agents.judging.scratch_states import Position
from zoogym.agents.search.planning.planner import Memo, Planner
from zoogym.envs.core.header import MAX_SEATS, WORDS, Chances
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics import atomics
from zoogym.runtime.intrinsics.bits import derive
from zoogym.runtime.intrinsics.pointers import as_row, row_at
from zoogym.runtime.rows import Row, dtype_of, field

ENTRIES = 2048


class Entry(Row):
    words: Array = field("i8", MAX_SEATS + 2)


ENTRY = dtype_of(Entry)
ENTRY_SIZE = ENTRY.itemsize


def new_cache() -> Array:
    return np.zeros(ENTRIES, ENTRY)


@helper
def key_for(position: Position, planner: Planner, memo: Memo, further: int) -> int:
    confidence = int(np.float64(planner.confidence).view(np.int64))
    key = derive(derive(confidence, memo.rivals), 2 * further + planner.is_hasty)
    for word in range(WORDS, planner.state_size >> 3):  # `legal` follows from the rest
        key = derive(key ^ position.words[word], word)
    return key


@helper
def entry_for(planner: Planner, key: int) -> Entry:
    return row_at(planner.cache + (key & ENTRIES - 1) * ENTRY_SIZE, ENTRY)


@helper
def recall(planner: Planner, key: int, out: Chances) -> bool:
    """`out` is overwritten even if it fails."""
    words, found, check = entry_for(planner, key).words, as_row(out.seats, ENTRY).words, key
    for seat in range(MAX_SEATS):
        found[seat] = atomics.load(words, seat)
        check = derive(check ^ found[seat], seat)
    return atomics.load(words, MAX_SEATS) == check


@helper
def remember(planner: Planner, key: int, chances: Chances) -> None:
    words, given, check = entry_for(planner, key).words, as_row(chances.seats, ENTRY).words, key
    for seat in range(MAX_SEATS):
        words[seat] = given[seat]
        check = derive(check ^ given[seat], seat)
    words[MAX_SEATS] = check
