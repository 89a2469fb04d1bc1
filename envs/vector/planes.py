"""Observations as planes, in which each cell is a copy of one of the vector's numbers."""

from typing import NamedTuple

import numpy as np

from zoogym.runtime.arrays import Array, ByteRows, IntRows, Ints
from zoogym.runtime.compiling.compiler import Pointer, helper, kernel
from zoogym.runtime.intrinsics.bits import unsigned
from zoogym.runtime.intrinsics.pointers import address_of, floats_at, start_of
from zoogym.runtime.threads import share_rows, task_address


class Work(NamedTuple):
    backgrounds: Ints  # [channel]: the place in the vector that most of its cells copy
    others: IntRows  # [the other cells, 2]: a place in the planes, and one in the vector
    vectors: ByteRows
    planes: ByteRows


@helper
def gather(work: Work, vector: Array, planes: Array) -> None:
    """`planes` is flat."""
    cells = len(planes) // len(work.backgrounds)
    for channel in range(len(work.backgrounds)):
        number = vector[unsigned(work.backgrounds[channel])]
        for cell in range(cells):
            planes[unsigned(channel * cells) + cell] = number
    for other in range(len(work.others)):
        planes[unsigned(work.others[other, 0])] = vector[unsigned(work.others[other, 1])]


@kernel
def gather_floats(start: int, stop: int, arguments: Pointer[Work]) -> int:
    work = arguments[0]
    for row in range(unsigned(start), stop):
        vector = floats_at(start_of(work.vectors[row]), (work.vectors.shape[1] // 4,))
        gather(work, vector, floats_at(start_of(work.planes[row]), (work.planes.shape[1] // 4,)))
    return 0


@kernel
def gather_bytes(start: int, stop: int, arguments: Pointer[Work]) -> int:
    work = arguments[0]
    for row in range(unsigned(start), stop):
        gather(work, work.vectors[row], work.planes[row])
    return 0


@kernel
def gather_rows(queue: IntRows, task: int, work: Work) -> None:
    share_rows(queue, task, len(work.vectors), address_of(work))


class PlanesWriter:
    def __init__(self, inputs: Array, dtype: np.dtype[np.generic]) -> None:
        """`inputs` is [channel, row, column]."""
        places = inputs.reshape(len(inputs), -1).astype(np.int64)
        self._cells = places.size
        self._backgrounds = np.array([np.bincount(channel).argmax() for channel in places], np.int64)
        others = np.flatnonzero(places != self._backgrounds[:, None])
        self._others = np.column_stack([others, places.flat[others]])
        self._task = gather_bytes if dtype.itemsize == 1 else gather_floats

    def write(self, queue: Array, vectors: Array, planes: Array) -> None:
        """Both have the same leading dimensions, and `planes` is contiguous."""
        rows = np.ascontiguousarray(vectors).reshape(-1, vectors.shape[-1]).view(np.uint8)
        out = planes.reshape(len(rows), self._cells).view(np.uint8)
        gather_rows.compiled(queue, task_address(self._task), Work(self._backgrounds, self._others, rows, out))
