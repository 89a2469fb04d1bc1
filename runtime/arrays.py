"""The types of arrays. In a kernel's signature each also fixes the type of number and the dimensions."""

import math
from typing import Annotated, Any

import numpy as np
from numba import types
from numpy.typing import NDArray

CACHE_LINE = 64
Array = NDArray[Any]
Bytes = Annotated[Array, types.uint8[::1]]
ByteRows = Annotated[Array, types.uint8[:, ::1]]
Bools = Annotated[Array, types.boolean[::1]]
Ints = Annotated[Array, types.int64[::1]]
IntRows = Annotated[Array, types.int64[:, ::1]]
Floats = Annotated[Array, types.float32[::1]]
FloatRows = Annotated[Array, types.float32[:, ::1]]
Doubles = Annotated[Array, types.float64[::1]]
DoubleRows = Annotated[Array, types.float64[:, ::1]]
ByteBlocks = Annotated[Array, types.uint8[:, :, ::1]]
FloatBlocks = Annotated[Array, types.float32[:, :, ::1]]
Mask = Annotated[Array, types.int8[::1]]
Masks = Annotated[Array, types.int8[:, ::1]]


def aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """An empty array that starts on a cache line, so that fewer vectors straddle two."""
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.__array_interface__["data"][0] % CACHE_LINE)
