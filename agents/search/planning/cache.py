"""A transposition table: the chances that a deeper search gave, kept because a turn's moves meet the same lines.

An entry is what the search would give again, so it changes no move. Threads share the table without a lock: an entry
ends in a checksum of its key and its chances, which one that is half written fails.
"""

import numpy as np

from zoogym.agents.judging.scratch_states import Position
from zoogym.agents.search.planning.planner import Planner, Workspace
from zoogym.envs.core.header import MAX_SEATS, WORDS, Chances
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics import atomics
from zoogym.runtime.intrinsics.bits import derive
from zoogym.runtime.intrinsics.pointers import as_row, row_at
from zoogym.runtime.rows import Row, dtype_of, field

ENTRIES = 2048
CHECKSUM = MAX_SEATS  # among an entry's words


class CacheEntry(Row):
    words: Array = field("i8", MAX_SEATS + 2)  # the bits of each seat's chance, the checksum, and padding


CACHE_ENTRY = dtype_of(CacheEntry)
ENTRY_SIZE = CACHE_ENTRY.itemsize


def new_cache() -> Array:
    return np.zeros(ENTRIES, CACHE_ENTRY)


@helper
def key_for(position: Position, planner: Planner, workspace: Workspace, depth: int) -> int:
    key = derive(planner.settings_key, workspace.rivals)
    key = derive(key, depth)
    for word in range(WORDS, planner.state_size >> 3):  # the first words are `legal`, which follows from the rest
        key = derive(key ^ position.words[word], word)
    return key


@helper
def entry_for(planner: Planner, key: int) -> CacheEntry:
    slot = key & (ENTRIES - 1)
    return row_at(planner.line_cache + slot * ENTRY_SIZE, CACHE_ENTRY)


@helper
def look_up(planner: Planner, key: int, out: Chances) -> bool:
    """Gives whether the key is there. `out` is overwritten even if it is not."""
    stored = entry_for(planner, key).words
    bits = as_row(out.seats, CACHE_ENTRY).words
    checksum = key
    for seat in range(MAX_SEATS):
        bits[seat] = atomics.load(stored, seat)
        checksum = derive(checksum ^ bits[seat], seat)
    return atomics.load(stored, CHECKSUM) == checksum


@helper
def store(planner: Planner, key: int, chances: Chances) -> None:
    stored = entry_for(planner, key).words
    bits = as_row(chances.seats, CACHE_ENTRY).words
    checksum = key
    for seat in range(MAX_SEATS):
        stored[seat] = bits[seat]
        checksum = derive(checksum ^ bits[seat], seat)
    stored[CHECKSUM] = checksum
