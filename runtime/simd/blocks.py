"""Building code that fills a field of an observation, a vector at a time.

A field holds float32 from 0 to 1, or bytes with 255 times that. Its length is part of its type, so nothing is written
past it. Plain loops this short are unrolled by LLVM before its vectoriser sees them, and stay scalar.
"""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from zoogym.runtime.arrays import Array
from zoogym.runtime.intrinsics.pointers import data_of
from zoogym.runtime.simd.vectors import F32, I8, I32, call, constant, has_feature, vector_at, vector_bytes

I16, BIT = ir.IntType(16), ir.IntType(1)
Block = Callable[[int, int], Any]  # (start, width) -> a vector


def is_bytes(field: Any) -> bool:
    return bool(field.dtype == types.uint8)


def lanes_of(context: Any, field: Any) -> int:
    """How many of its numbers a vector holds."""
    return vector_bytes(context) * 8 // field.dtype.bitwidth


def filled(kind: Any, value: float, width: int) -> Any:
    return constant(kind, [value] * width)


def _as_byte_lanes(context: Any, builder: Any, whole: Any) -> Any:
    """Of int32 from 0 to 255."""
    if whole.type.count != 8 or not has_feature(context, "avx2"):
        return builder.trunc(whole, ir.VectorType(I8, whole.type.count))
    halves = part_of(builder, whole, 0, 4), part_of(builder, whole, 4, 4)
    shorts = call(builder, "llvm.x86.sse2.packssdw.128", ir.VectorType(I16, 8), *halves)
    return part_of(builder, call(builder, "llvm.x86.sse2.packuswb.128", ir.VectorType(I8, 16), shorts, shorts), 0, 8)


def fill(context: Any, builder: Any, field: Any, target: Any, block: Block, widest: int, is_whole: bool = False) -> Any:
    """Stores blocks all along a field, and makes bytes of floats where it holds bytes.

    A last block that would have to be split further overlaps the one before instead. With `is_whole`, every block
    is as wide as the field allows.
    """
    data, start = data_of(context, builder, field, target), 0
    while start < field.nitems:
        left = widest if is_whole else field.nitems - start
        width = min(widest, 1 << (left - 1).bit_length(), 1 << field.nitems.bit_length() - 1)
        start = min(start, field.nitems - width)
        values = block(start, width)
        if is_bytes(field) and values.type.element == F32:
            scaled = builder.fadd(builder.fmul(values, filled(F32, 255, width)), filled(F32, 0.5, width))
            values = _as_byte_lanes(context, builder, builder.fptosi(scaled, ir.VectorType(I32, width)))
        builder.store(values, vector_at(builder, data, values.type.element, start, width), align=1)
        start += width
    return context.get_dummy_value()


def look_up(context: Any, builder: Any, table: Any, indices: Any) -> Any:
    """table[indices[i]], for a vector of 16 bytes and 16 indices under 16."""
    if has_feature(context, "ssse3"):
        return call(builder, "llvm.x86.ssse3.pshuf.b.128", table.type, table, indices)
    found = ir.Constant(table.type, None)
    for lane in map(I32, range(16)):
        found = builder.insert_element(
            found, builder.extract_element(table, builder.extract_element(indices, lane)), lane
        )
    return found


def part_of(builder: Any, vector: Any, start: int, width: int) -> Any:
    return builder.shuffle_vector(vector, vector, constant(I32, list(range(start, start + width))))


def load_bytes(builder: Any, data: Any, start: int, width: int, kind: Any = I32) -> Any:
    return builder.zext(builder.load(vector_at(builder, data, I8, start, width), align=1), ir.VectorType(kind, width))


def at_most(builder: Any, values: Any, limit: float) -> Any:
    limits = filled(values.type.element, limit, values.type.count)
    compare = builder.fcmp_ordered if values.type.element == F32 else builder.icmp_unsigned
    return builder.select(compare("<", values, limits), values, limits)


def as_bytes(floats: Array) -> Array:
    return np.rint(255 * floats).astype(np.uint8)


def table_of(builder: Any, numbers: Array) -> Any:
    """The address of a constant copy."""
    name = f"table_{hashlib.sha256(numbers.tobytes()).hexdigest()[:16]}"
    if name not in builder.module.globals:
        content = ir.Constant(ir.ArrayType(I8, numbers.nbytes), bytearray(numbers.tobytes()))
        cgutils.global_constant(builder, name, content, linkage="linkonce_odr").align = 32
    return builder.bitcast(builder.module.globals[name], (I8 if numbers.itemsize == 1 else F32).as_pointer())
