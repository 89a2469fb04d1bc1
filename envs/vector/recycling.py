"""Arrays that are fresh to the caller, in memory that the caller has let go of. Reference counts tell which that is."""

import sys
from typing import Any

import numpy as np

from zoogym.runtime.arrays import Array, aligned

MOST_KEPT = 3


class FreshArrays:
    """The allocator may hand a freed block back to the system, and faulting it in again costs more than a step."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self.shape, self._dtype, self._kept = shape, dtype, list[tuple[Array, int]]()

    def take(self) -> Array:
        """Empty, and on a cache line. Every view refers to the memory's owner."""
        for array, references in self._kept:
            if sys.getrefcount(array.base) == references:
                return array.view()
        array = aligned(self.shape, self._dtype)
        self._kept = [(array, sys.getrefcount(array.base)), *self._kept[: MOST_KEPT - 1]]
        return array.view()

    def __reduce__(self) -> tuple[Any, ...]:
        return FreshArrays, (self.shape, self._dtype)


def _references(rows: list[Array]) -> int:
    return sum(map(sys.getrefcount, rows)) + sys.getrefcount(rows[0].base)


class RowLists:
    """A table's rows as a list of arrays, as SB3 wants masks. Making an array costs as much as a game's step."""

    def __init__(self, dtype: Any) -> None:
        self._dtype, self._kept = dtype, list[tuple[list[Any], int]]()

    def of(self, table: Array) -> list[Array]:
        """Copies that are the caller's own, for as long as it keeps them or any view of them."""
        for rows, references in self._kept:
            if len(rows) == len(table) and _references(rows) == references:
                np.copyto(rows[0].base, table.view(self._dtype))
                return rows.copy()
        rows = list(table.view(self._dtype).copy())
        self._kept = [(rows, _references(rows)), *self._kept[: MOST_KEPT - 1]]
        return rows.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return RowLists, (self._dtype,)
