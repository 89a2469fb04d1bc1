"""Intrinsics that fill a whole field of an observation with vector instructions.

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
from numba.extending import intrinsic

from zoogym.envs.kernel.pointers import data_of
from zoogym.envs.kernel.rows import Array
from zoogym.envs.kernel.simd.vectors import F32, I8, I32, constant, splat, vector_at, window

I16, BIT = ir.IntType(16), ir.IntType(1)
BITS_OF_BYTES = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)  # copying beats comparing bits
Block = Callable[[int, int], Any]  # (start, width) -> a vector


def _is_bytes(field: Any) -> bool:
    return bool(field.dtype == types.uint8)


def _filled(kind: Any, value: float, width: int) -> Any:
    return constant(kind, [value] * width)


def _fill(context: Any, builder: Any, field: Any, target: Any, block: Block, widest: int) -> Any:
    """Stores blocks all along a field, and makes bytes of floats where it holds bytes."""
    data, start = data_of(context, builder, field, target), 0
    while start < field.nitems:
        width = min(widest, 1 << (field.nitems - start).bit_length() - 1)
        values = block(start, width)
        if _is_bytes(field) and values.type.element == F32:
            scaled = builder.fadd(builder.fmul(values, _filled(F32, 255, width)), _filled(F32, 0.5, width))
            values = builder.trunc(builder.fptosi(scaled, ir.VectorType(I32, width)), ir.VectorType(I8, width))
        builder.store(values, vector_at(builder, data, values.type.element, start, width), align=1)
        start += width
    return context.get_dummy_value()


def _part(builder: Any, vector: Any, start: int, width: int) -> Any:
    return builder.shuffle_vector(vector, vector, constant(I32, list(range(start, start + width))))


def _flags(builder: Any, bits: Any, width: int) -> Any:
    return builder.bitcast(builder.trunc(bits, ir.IntType(width)), ir.VectorType(BIT, width))


def _store_bits(context: Any, builder: Any, field: Any, target: Any, bits: Any) -> Any:
    number = bits.type
    if _is_bytes(field) and field.nitems > 8:

        def byte_block(start: int, width: int) -> Any:
            lanes = min(max(1 << (field.nitems - 1).bit_length(), 16), 32)
            flags = _flags(builder, builder.lshr(bits, number(start & -32)), lanes)
            return _part(builder, builder.sext(flags, ir.VectorType(I8, lanes)), start & 31, width)

        return _fill(context, builder, field, target, byte_block, 32)

    def block(start: int, width: int) -> Any:
        byte = builder.and_(builder.lshr(bits, number(start)), number(2**width - 1))
        table = _table(builder, _as_bytes(BITS_OF_BYTES) if _is_bytes(field) else BITS_OF_BYTES)
        row = builder.gep(table, [builder.shl(byte, number(3))])
        return builder.load(vector_at(builder, row, I8 if _is_bytes(field) else F32, 0, width), align=1)

    return _fill(context, builder, field, target, block, 8)


@intrinsic
def write_bits(typing: Any, field: Any, bits: Any) -> Any:
    """field[i] = bit i of `bits`."""
    return types.none(field, types.int64), lambda context, builder, _, values: _store_bits(
        context, builder, field, *values
    )


def _load_bytes(builder: Any, data: Any, start: int, width: int, kind: Any = I32) -> Any:
    return builder.zext(builder.load(vector_at(builder, data, I8, start, width), align=1), ir.VectorType(kind, width))


@intrinsic
def write_members(typing: Any, field: Any, codes: Any, start: Any, bits: Any) -> Any:
    """field[i] = bit codes[start + i] of `bits`, for bytes under 32. It may read a few codes more."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = window(context, builder, codes, values[1], values[2], field.nitems + 8)

        def block(start: int, width: int) -> Any:
            probes = builder.shl(_filled(I32, 1, 8), _load_bytes(builder, data, start, 8))
            common = builder.and_(splat(builder, builder.trunc(values[3], I32), 8), probes)
            is_in = builder.icmp_unsigned("==", common, probes)
            if _is_bytes(field):
                return _part(builder, builder.sext(is_in, ir.VectorType(I8, 8)), 0, width)
            return _part(builder, builder.select(is_in, _filled(F32, 1, 8), _filled(F32, 0, 8)), 0, width)

        return _fill(context, builder, field, values[0], block, 8)

    return types.none(field, codes, types.int64, types.int64), generate


def _at_most(builder: Any, values: Any, limit: float) -> Any:
    limits = _filled(values.type.element, limit, values.type.count)
    compare = builder.fcmp_ordered if values.type.element == F32 else builder.icmp_unsigned
    return builder.select(compare("<", values, limits), values, limits)


def _scaler(is_capped: bool) -> Any:
    @intrinsic
    def write(typing: Any, field: Any, source: Any, start: Any, scale: Any) -> Any:
        """field[i] = source[start + i] * scale, for bytes. Their product must be under 4."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = window(context, builder, source, values[1], values[2], field.nitems)

            def floats(start: int, width: int) -> Any:
                counts = builder.sitofp(_load_bytes(builder, data, start, width), ir.VectorType(F32, width))
                scaled = builder.fmul(counts, splat(builder, values[3], width))
                return _at_most(builder, scaled, 1) if is_capped else scaled

            def whole_numbers(start: int, width: int) -> Any:
                """In 16 bits, of which 5 are behind the point."""
                factor = builder.trunc(builder.fptosi(builder.fmul(values[3], F32(255 * 32)), I32), I16)
                scaled = builder.mul(_load_bytes(builder, data, start, width, I16), splat(builder, factor, width))
                rounded = builder.lshr(builder.add(scaled, _filled(I16, 20, width)), _filled(I16, 5, width))
                return builder.trunc(
                    _at_most(builder, rounded, 255) if is_capped else rounded, ir.VectorType(I8, width)
                )

            if _is_bytes(field):
                return _fill(context, builder, field, values[0], whole_numbers, 16)
            return _fill(context, builder, field, values[0], floats, 8)

        return types.none(field, source, types.int64, types.float32), generate

    return write


write_scaled, write_capped = _scaler(False), _scaler(True)


def _gathered(context: Any, builder: Any, kinds: Any, numbers: Any, start: int, width: int, wanted: Any) -> Any:
    vector = ir.Constant(ir.VectorType(context.get_value_type(wanted), width), None)
    for lane in range(width):
        number = context.cast(builder, builder.extract_value(numbers, start + lane), kinds[start + lane], wanted)
        vector = builder.insert_element(vector, number, I32(lane))
    return vector


@intrinsic
def write_numbers(typing: Any, field: Any, numbers: Any) -> Any:
    """From a tuple with one for each place."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def block(start: int, width: int) -> Any:
            return _gathered(context, builder, numbers, values[1], start, width, types.float32)

        return _fill(context, builder, field, values[0], block, 8)

    return (types.none(field, numbers), generate) if len(numbers) == field.nitems else None


def _as_bytes(floats: Array) -> Array:
    return np.rint(255 * floats).astype(np.uint8)


def _table(builder: Any, numbers: Array) -> Any:
    """The address of a constant copy."""
    name = f"table_{hashlib.sha256(numbers.tobytes()).hexdigest()[:16]}"
    if name not in builder.module.globals:
        content = ir.Constant(ir.ArrayType(I8, numbers.nbytes), bytearray(numbers.tobytes()))
        cgutils.global_constant(builder, name, content, linkage="linkonce_odr").align = 32
    return builder.bitcast(builder.module.globals[name], (I8 if numbers.itemsize == 1 else F32).as_pointer())


def row_writer(floats: Array) -> Any:
    """`write(field, place, row)` copies floats[row] to the field from that place on, in the field's type."""
    rows = floats.astype(np.float32).reshape(len(floats), -1)

    @intrinsic
    def write(typing: Any, field: Any, place: Any, row: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            kind, width = I8 if _is_bytes(field) else F32, rows.shape[1]
            target = window(context, builder, field, values[0], values[1], width)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, values[2], values[2].type(len(rows)))
            table = _table(builder, _as_bytes(rows) if _is_bytes(field) else rows)
            source = builder.gep(table, [builder.mul(values[2], values[2].type(width))])
            block = builder.load(vector_at(builder, source, kind, 0, width), align=1)
            builder.store(block, vector_at(builder, target, kind, 0, width), align=1)
            return context.get_dummy_value()

        return types.none(field, types.int64, types.int64), generate

    return write


def amounts_writer(*halves: int) -> Any:
    """`write(field, amounts)` gives field[i] = amounts[i] / (amounts[i] + halves[i]), for a tuple of counts."""

    @intrinsic
    def write(typing: Any, field: Any, amounts: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def floats(start: int, width: int) -> Any:
                whole = _gathered(context, builder, amounts, values[1], start, width, types.int32)
                top = builder.sitofp(whole, ir.VectorType(F32, width))
                return builder.fdiv(top, builder.fadd(top, constant(F32, list(halves[start : start + width]))))

            if not _is_bytes(field):
                return _fill(context, builder, field, values[0], floats, 8)
            for place, (kind, half) in enumerate(zip(amounts, halves, strict=True)):
                counts = np.arange(max(200 * half, 256))  # beyond these, the byte is within 1 of the last
                amount = builder.extract_value(values[1], place)
                index = context.cast(builder, amount, types.uint8 if kind.bitwidth == 8 else kind, types.int64)
                last = index.type(len(counts) - 1)
                index = builder.select(builder.icmp_unsigned("<", index, last), index, last)
                byte = builder.load(builder.gep(_table(builder, _as_bytes(counts / (counts + half))), [index]))
                builder.store(byte, builder.gep(data_of(context, builder, field, values[0]), [I32(place)]))
            return context.get_dummy_value()

        return (types.none(field, amounts), generate) if len(amounts) == len(halves) == field.nitems else None

    return write


@intrinsic
def write_zeros(typing: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cgutils.memset(builder, values[0], cgutils.intp_t(row.size), 0)
        return context.get_dummy_value()

    return types.none(row), generate


@intrinsic
def write_sum(typing: Any, field: Any, table: Any, rows: Any) -> Any:
    """field = the sum of some rows of a float32 table, capped at 1; `rows` is a tuple."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        starts = [builder.mul(row, row.type(field.nitems)) for row in cgutils.unpack_tuple(builder, values[2])]
        sources = [window(context, builder, table, values[1], start, field.nitems) for start in starts]

        def block(start: int, width: int) -> Any:
            total, *rest = [builder.load(vector_at(builder, at, F32, start, width), align=4) for at in sources]
            for part in rest:
                total = builder.fadd(total, part)
            return _at_most(builder, total, 1)

        return _fill(context, builder, field, values[0], block, 8)

    return types.none(field, table, types.UniTuple(types.int64, len(rows))), generate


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


write_mask_half, write_mask_byte = _mask_writer(32), _mask_writer(8)
