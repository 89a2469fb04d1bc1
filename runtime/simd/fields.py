"""Intrinsics that write counts and amounts into an observation. `blocks` says what a field is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from zoogym.runtime.arrays import Array
from zoogym.runtime.simd.blocks import I16, as_bytes, at_most, fill, filled, is_bytes, load_bytes, look_up, table_of
from zoogym.runtime.simd.vectors import F32, I8, I32, constant, splat, vector_at, vector_bytes, window


@intrinsic
def sixteen_from(typing: Any, field: Any) -> Any:
    """A field of 16 numbers that starts where this one does, and takes in those that follow it in its row."""
    longer = types.NestedArray(field.dtype, (16,))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(longer)(context, builder, values[0])
        view.nitems = view.nitems.type(16)
        return view._getvalue()

    return longer(field), generate


def _scaler(is_capped: bool) -> Any:
    @intrinsic
    def write(typing: Any, field: Any, source: Any, start: Any, scale: Any) -> Any:
        """field[i] = source[start + i] * scale, for bytes. Their product must be under 4."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = window(context, builder, source, values[1], values[2], field.nitems)

            def floats(start: int, width: int) -> Any:
                counts = builder.sitofp(load_bytes(builder, data, start, width), ir.VectorType(F32, width))
                scaled = builder.fmul(counts, splat(builder, values[3], width))
                return at_most(builder, scaled, 1) if is_capped else scaled

            def whole_numbers(start: int, width: int) -> Any:
                """In 16 bits, of which 5 are behind the point."""
                factor = builder.trunc(builder.fptosi(builder.fmul(values[3], F32(255 * 32)), I32), I16)
                scaled = builder.mul(load_bytes(builder, data, start, width, I16), splat(builder, factor, width))
                rounded = builder.lshr(builder.add(scaled, filled(I16, 20, width)), filled(I16, 5, width))
                return builder.trunc(at_most(builder, rounded, 255) if is_capped else rounded, ir.VectorType(I8, width))

            if is_bytes(field):
                return fill(context, builder, field, values[0], whole_numbers, 16)
            return fill(context, builder, field, values[0], floats, 8)

        return types.none(field, source, types.int64, types.float32), generate

    return write


write_scaled, write_capped = _scaler(False), _scaler(True)


def counts_writer(scales: Sequence[float]) -> Any:
    """`write(field, counts, row)` gives field[i] = min(counts[i] * scales[row], 1), for 16 bytes or more.

    A count of 15 must give 1, unless none is that large.
    """
    floats = np.array(scales, np.float32)
    factors = (floats * np.float32(255 * 32)).astype(int)
    looked_up = np.minimum(factors[:, None] * np.arange(16) + 20 >> 5, 255).astype(np.uint8)  # as `write_capped`

    @intrinsic
    def write(typing: Any, field: Any, counts: Any, row: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = window(context, builder, counts, values[1], values[2].type(0), field.nitems)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, values[2], values[2].type(len(floats)))

            def scaled(start: int, width: int) -> Any:
                scale = builder.load(builder.gep(table_of(builder, floats), [values[2]]))
                some = builder.sitofp(load_bytes(builder, data, start, width), ir.VectorType(F32, width))
                return at_most(builder, builder.fmul(some, splat(builder, scale, width)), 1)

            def whole_numbers(start: int, width: int) -> Any:
                table = builder.gep(table_of(builder, looked_up), [builder.shl(values[2], values[2].type(4))])
                some = builder.load(vector_at(builder, data, I8, start, 16), align=1)
                row = builder.load(vector_at(builder, table, I8, 0, 16), align=1)
                return look_up(context, builder, row, at_most(builder, some, 15))

            if is_bytes(field):
                return fill(context, builder, field, values[0], whole_numbers, 16, True)
            return fill(context, builder, field, values[0], scaled, 8)

        return (types.none(field, counts, types.int64), generate) if field.nitems >= 16 else None

    return write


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

        return fill(context, builder, field, values[0], block, 8)

    return (types.none(field, numbers), generate) if len(numbers) == field.nitems else None


def row_writer(floats: Array) -> Any:
    """`write(field, place, row)` copies floats[row] to the field from that place on, in the field's type."""
    rows = floats.astype(np.float32).reshape(len(floats), -1)

    @intrinsic
    def write(typing: Any, field: Any, place: Any, row: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            kind, width = I8 if is_bytes(field) else F32, rows.shape[1]
            target = window(context, builder, field, values[0], values[1], width)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, values[2], values[2].type(len(rows)))
            table = table_of(builder, as_bytes(rows) if is_bytes(field) else rows)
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

            def whole_numbers(start: int, width: int) -> Any:
                whole = _gathered(context, builder, amounts, values[1], start, width, types.int32)
                # Beyond these, the byte is within 1 of the last.
                limits = constant(I32, [max(200 * half, 256) - 1 for half in halves[start : start + width]])
                whole = builder.select(builder.icmp_unsigned("<", whole, limits), whole, limits)
                top = builder.sitofp(whole, ir.VectorType(F32, width))
                bottom = builder.fadd(top, constant(F32, list(halves[start : start + width])))
                scaled = builder.fdiv(builder.fmul(top, filled(F32, 255, width)), bottom)
                # Adding this rounds a half to even, and leaves the result in the lowest byte.
                bits = builder.bitcast(builder.fadd(scaled, filled(F32, 2**23, width)), whole.type)
                return builder.trunc(bits, ir.VectorType(I8, width))

            return fill(context, builder, field, values[0], whole_numbers if is_bytes(field) else floats, 8)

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
            return at_most(builder, total, 1)

        return fill(context, builder, field, values[0], block, vector_bytes(context) // 4)

    return types.none(field, table, types.UniTuple(types.int64, len(rows))), generate
