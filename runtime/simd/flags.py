"""Intrinsics that write sets into an observation or a mask, as ones and zeros. `blocks` says what a field is."""

import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from zoogym.runtime.simd.blocks import (
    BIT,
    as_bytes,
    fill,
    filled,
    is_bytes,
    lanes_of,
    load_bytes,
    look_up,
    part_of,
    table_of,
)
from zoogym.runtime.simd.vectors import F32, I8, I32, call, constant, has_feature, splat, vector_at, window

BITS_OF_BYTES = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)


def _flags(builder: Any, bits: Any, width: int) -> Any:
    return builder.bitcast(builder.trunc(bits, ir.IntType(width)), ir.VectorType(BIT, width))


def _word_start(start: int, width: int) -> int:
    """Of 32 bits that hold a block's. Blocks share them where they can."""
    return start if start % 32 + width > 32 else start & -32


def _store_bits(context: Any, builder: Any, field: Any, target: Any, bits: Any) -> Any:
    number = bits.type
    if has_feature(context, "avx512bw"):  # a mask register spreads bits over lanes

        def masked_block(start: int, width: int) -> Any:
            flags = _flags(builder, builder.lshr(bits, number(start)), width)
            if is_bytes(field):
                return builder.sext(flags, ir.VectorType(I8, width))
            return builder.select(flags, filled(F32, 1, width), filled(F32, 0, width))

        if field.nitems > 8:
            return fill(context, builder, field, target, masked_block, lanes_of(context, field))
    if is_bytes(field) and field.nitems > 8:
        lanes = 16 if field.nitems <= 16 else 32
        copies = builder.bitcast(splat(builder, bits, lanes // 8), ir.VectorType(I8, lanes))

        def byte_block(start: int, width: int) -> Any:
            first = _word_start(start, width)
            places = [min(first + lane, 63) for lane in range(lanes)]
            # Each lane takes its byte from its own half of the vector, as one instruction can.
            sources = constant(I32, [lane & 16 | place >> 3 for lane, place in enumerate(places)])
            probes = constant(I8, [1 << (place & 7) for place in places])
            common = builder.and_(builder.shuffle_vector(copies, copies, sources), probes)
            is_set = builder.sext(builder.icmp_unsigned("==", common, probes), probes.type)
            return part_of(builder, is_set, start - first, width)

        return fill(context, builder, field, target, byte_block, 32)

    def block(start: int, width: int) -> Any:
        if not is_bytes(field) and width >= 4 and has_feature(context, "avx2"):
            half = _word_start(start, width)
            copies = splat(builder, builder.trunc(builder.lshr(bits, number(half)), I32), 8)
            shifted = builder.lshr(copies, constant(I32, [min(start - half + lane, 31) for lane in range(8)]))
            # It picks by the lowest two bits of each lane.
            floats = call(
                builder, "llvm.x86.avx.vpermilvar.ps.256", ir.VectorType(F32, 8), constant(F32, [0, 1] * 4), shifted
            )
            return part_of(builder, floats, 0, width)
        byte = builder.and_(builder.lshr(bits, number(start)), number(2**width - 1))
        table = table_of(builder, as_bytes(BITS_OF_BYTES) if is_bytes(field) else BITS_OF_BYTES)
        row = builder.gep(table, [builder.shl(byte, number(3))])
        return builder.load(vector_at(builder, row, I8 if is_bytes(field) else F32, 0, width), align=1)

    return fill(context, builder, field, target, block, 8)


@intrinsic
def write_bits(typing: Any, field: Any, bits: Any) -> Any:
    """field[i] = bit i of `bits`."""
    return types.none(field, types.int64), lambda context, builder, _, values: _store_bits(
        context, builder, field, *values
    )


def sets_writer(*names: str) -> Any:
    """`write(row, sets)` is `write_bits` for neighbouring fields at once. No set may have more bits than its field."""

    @intrinsic
    def write(typing: Any, row: Any, sets: Any) -> Any:
        fields = [row.typeof(name) for name in names]
        starts = np.cumsum([0, *(field.nitems for field in fields)]).tolist()
        offsets = [(row.offset(name) - row.offset(names[0])) * 8 // fields[0].dtype.bitwidth for name in names]
        if offsets != starts[:-1] or starts[-1] > 64:
            raise TypeError(f"{names} must be neighbours, with at most 64 numbers in all")

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            parts = zip(cgutils.unpack_tuple(builder, values[1]), starts, strict=False)
            bits = functools.reduce(builder.or_, (builder.shl(part, part.type(start)) for part, start in parts))
            first = context.get_getattr(row, names[0])(context, builder, row, values[0], names[0])
            return _store_bits(context, builder, types.NestedArray(fields[0].dtype, (starts[-1],)), first, bits)

        return types.none(row, types.UniTuple(types.int64, len(names))), generate

    return write


@intrinsic
def write_members(typing: Any, field: Any, codes: Any, start: Any, bits: Any) -> Any:
    """field[i] = bit codes[start + i] of `bits`, for bytes under 32. It may read a few codes more."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = window(context, builder, codes, values[1], values[2], max(field.nitems + 8, 32))

        def floats(start: int, width: int) -> Any:
            probes = builder.shl(filled(I32, 1, 8), load_bytes(builder, data, start, 8))
            common = builder.and_(splat(builder, builder.trunc(values[3], I32), 8), probes)
            is_in = builder.icmp_unsigned("==", common, probes)
            return part_of(builder, builder.select(is_in, filled(F32, 1, 8), filled(F32, 0, 8)), 0, width)

        def whole_numbers(start: int, width: int) -> Any:
            some = builder.load(vector_at(builder, data, I8, start, 16), align=1)
            powers = constant(I8, [1 << (lane & 7) for lane in range(16)])
            probes = look_up(context, builder, powers, builder.and_(some, filled(I8, 7, 16)))
            octets = builder.bitcast(splat(builder, builder.trunc(values[3], I32), 4), probes.type)
            common = builder.and_(look_up(context, builder, octets, builder.lshr(some, filled(I8, 3, 16))), probes)
            return part_of(builder, builder.sext(builder.icmp_unsigned("==", common, probes), probes.type), 0, width)

        def permuted(start: int, width: int) -> Any:
            spread = builder.sext(_flags(builder, values[3], 32), ir.VectorType(I8, 32))
            some = builder.load(vector_at(builder, data, I8, 0, 32), align=1)
            return part_of(
                builder, call(builder, "llvm.x86.avx512.permvar.qi.256", spread.type, spread, some), start, width
            )

        if is_bytes(field) and has_feature(context, "avx512vbmi") and field.nitems <= 32:
            return fill(context, builder, field, values[0], permuted, 16)
        if is_bytes(field):
            return fill(context, builder, field, values[0], whole_numbers, 16, True)
        return fill(context, builder, field, values[0], floats, 8)

    return types.none(field, codes, types.int64, types.int64), generate


def _mask_writer(width: int) -> Any:
    @intrinsic
    def write(typing: Any, mask: Any, start: Any, bits: Any) -> Any:
        """mask[start + i] = bit i of `bits`, for `width` bytes."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = window(context, builder, mask, values[0], values[1], width)
            flags = _flags(builder, values[2], width)
            builder.store(
                builder.zext(flags, ir.VectorType(I8, width)), vector_at(builder, data, I8, 0, width), align=1
            )
            return context.get_dummy_value()

        return types.none(mask, types.int64, types.int64), generate

    return write


write_mask_word, write_mask_byte = _mask_writer(64), _mask_writer(8)
