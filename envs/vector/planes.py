"""Observations as planes, in which each cell is a copy of one of the vector's numbers."""

from typing import NamedTuple

import numpy as np

from zoogym.runtime.arrays import Array, Bools, ByteRows, IntRows
from zoogym.runtime.compiling.compiler import Pointer, helper, kernel
from zoogym.runtime.intrinsics.bits import unsigned
from zoogym.runtime.intrinsics.pointers import address_of, bytes_at, floats_at, start_of
from zoogym.runtime.threads import share_rows, task_address


class Work(NamedTuple):
    inputs: IntRows  # [channel, cell]: a place in the vector
    is_uniform: Bools  # [channel]: whether all its cells are the same number
    vectors: ByteRows
    planes: ByteRows


@helper
def gather(work: Work, vector: Array, planes: Array) -> None:
    for channel in range(len(planes)):
        plane = planes[channel]
        places = work.inputs[channel]
        if work.is_uniform[channel]:
            number = vector[unsigned(places[0])]
            for cell in range(len(plane)):
                plane[cell] = number
        else:
            for cell in range(len(plane)):
                plane[cell] = vector[unsigned(places[cell])]


@kernel
def gather_floats(start: int, stop: int, arguments: Pointer[Work]) -> int:
    work = arguments[0]
    for row in range(unsigned(start), stop):
        vector = floats_at(start_of(work.vectors[row]), (work.vectors.shape[1] // 4,))
        gather(work, vector, floats_at(start_of(work.planes[row]), work.inputs.shape))
    return 0


@kernel
def gather_bytes(start: int, stop: int, arguments: Pointer[Work]) -> int:
    work = arguments[0]
    for row in range(unsigned(start), stop):
        gather(work, work.vectors[row], bytes_at(start_of(work.planes[row]), work.inputs.shape))
    return 0


@kernel
def gather_rows(queue: IntRows, task: int, work: Work) -> None:
    share_rows(queue, task, len(work.vectors), address_of(work))


class PlanesWriter:
    def __init__(self, inputs: Array, dtype: np.dtype[np.generic]) -> None:
        """`inputs` is [channel, row, column]."""
        self._inputs = inputs.reshape(len(inputs), -1).astype(np.int64)
        self._is_uniform = (self._inputs == self._inputs[:, :1]).all(axis=1)
        self._task = gather_bytes if dtype.itemsize == 1 else gather_floats

    def write(self, queue: Array, vectors: Array, planes: Array) -> None:
        """Both have the same leading dimensions, and `planes` is contiguous."""
        rows = np.ascontiguousarray(vectors).reshape(-1, vectors.shape[-1]).view(np.uint8)
        out = planes.reshape(len(rows), self._inputs.size).view(np.uint8)
        gather_rows.compiled(queue, task_address(self._task), Work(self._inputs, self._is_uniform, rows, out))
