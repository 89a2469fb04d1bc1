"""Intrinsics that work on a whole field, such as one of an observation, with vector instructions.

A field's length is part of its type, so nothing is written past it. Plain loops this short are unrolled by
LLVM before its vectoriser sees them, and stay scalar.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from zoogym.envs.kernel.pointers import data_of

I8, I32, F32 = ir.IntType(8), ir.IntType(32), ir.FloatType()
LANES = 8
MASK_BLOCK = 32


def _constant(kind: Any, values: list[Any]) -> Any:
    return ir.Constant(ir.VectorType(kind, len(values)), values)


def splat(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, width), None), value, I32(0))
    return builder.shuffle_vector(first, first, _constant(I32, [0] * width))


def _vector_at(builder: Any, data: Any, kind: Any, start: int, width: int) -> Any:
    return builder.bitcast(builder.gep(data, [I32(start)]), ir.VectorType(kind, width).as_pointer())


def _window(context: Any, builder: Any, kind: Any, array: Any, start: Any, width: int) -> Any:
    """The address of `array[start : start + width]`, checked when bounds checks are on."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(width - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    return builder.gep(view.data, [start])


def _fill(context: Any, builder: Any, field: Any, target: Any, block: Callable[[int, int], Any]) -> Any:
    """Store `block(start, width)` all along a float32 field."""
    data = data_of(context, builder, field, target)
    for start in range(0, field.nitems, LANES):
        width = min(LANES, field.nitems - start)
        builder.store(block(start, width), _vector_at(builder, data, F32, start, width), align=4)
    return context.get_dummy_value()


def _ones_where_set(builder: Any, words: Any, probes: Any) -> Any:
    width = probes.type.count
    is_set = builder.icmp_unsigned("==", builder.and_(words, probes), probes)
    return builder.select(is_set, _constant(F32, [1.0] * width), _constant(F32, [0.0] * width))


def _load_bytes(builder: Any, data: Any, start: int, width: int) -> Any:
    packed = builder.load(_vector_at(builder, data, I8, start, width), align=1)
    return builder.zext(packed, ir.VectorType(I32, width))


def _floats_of_bytes(builder: Any) -> Any:
    """[byte]: its bits as eight floats. Copying these takes half the instructions of comparing bits."""
    row = ir.ArrayType(F32, LANES)
    table = ir.Constant(
        ir.ArrayType(row, 256), [row([float(byte >> bit & 1) for bit in range(8)]) for byte in range(256)]
    )
    if "floats_of_bytes" not in builder.module.globals:
        cgutils.global_constant(builder, "floats_of_bytes", table, linkage="linkonce_odr").align = 64
    return builder.module.globals["floats_of_bytes"]


@intrinsic
def write_bits(typing: Any, field: Any, bits: Any) -> Any:
    """field[i] = bit i of `bits`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, number = _floats_of_bytes(builder), values[1].type

        def block(start: int, width: int) -> Any:
            byte = builder.and_(builder.lshr(values[1], number(start)), number((1 << width) - 1))
            floats = builder.gep(table, [number(0), byte, number(0)])
            return builder.load(_vector_at(builder, floats, F32, 0, width), align=32)

        return _fill(context, builder, field, values[0], block)

    return types.none(field, types.int64), generate


@intrinsic
def write_members(typing: Any, field: Any, codes: Any, start: Any, bits: Any) -> Any:
    """field[i] = bit codes[start + i] of `bits`, for bytes under 32."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = _window(context, builder, codes, values[1], values[2], field.nitems)

        def block(start: int, width: int) -> Any:
            probes = builder.shl(_constant(I32, [1] * width), _load_bytes(builder, data, start, width))
            return _ones_where_set(builder, splat(builder, builder.trunc(values[3], I32), width), probes)

        return _fill(context, builder, field, values[0], block)

    return types.none(field, codes, types.int64, types.int64), generate


def _at_most_one(builder: Any, floats: Any) -> Any:
    ones = _constant(F32, [1.0] * floats.type.count)
    return builder.select(builder.fcmp_ordered("<", floats, ones), floats, ones)


def _scaler(is_capped: bool) -> Any:
    @intrinsic
    def write(typing: Any, field: Any, source: Any, start: Any, scale: Any) -> Any:
        """field[i] = source[start + i] * scale, for bytes."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = _window(context, builder, source, values[1], values[2], field.nitems)

            def block(start: int, width: int) -> Any:
                counts = builder.sitofp(_load_bytes(builder, data, start, width), ir.VectorType(F32, width))
                scaled = builder.fmul(counts, splat(builder, values[3], width))
                return _at_most_one(builder, scaled) if is_capped else scaled

            return _fill(context, builder, field, values[0], block)

        return types.none(field, source, types.int64, types.float32), generate

    return write


write_scaled, write_capped = _scaler(False), _scaler(True)


@intrinsic
def write_amounts(typing: Any, field: Any, amounts: Any, halves: Any) -> Any:
    """field[i] = amounts[i] / (amounts[i] + halves[i]), for two tuples of integers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def floats(kinds: Any, numbers: Any, start: int, width: int) -> Any:
            vector = ir.Constant(ir.VectorType(I32, width), None)
            for lane in range(width):
                number = builder.extract_value(numbers, start + lane)
                narrowed = context.cast(builder, number, kinds[start + lane], types.int32)
                vector = builder.insert_element(vector, narrowed, I32(lane))
            return builder.sitofp(vector, ir.VectorType(F32, width))

        def block(start: int, width: int) -> Any:
            top = floats(amounts, values[1], start, width)
            return builder.fdiv(top, builder.fadd(top, floats(halves, values[2], start, width)))

        return _fill(context, builder, field, values[0], block)

    return types.none(field, amounts, halves), generate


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
        sources = [_window(context, builder, table, values[1], start, field.nitems) for start in starts]

        def block(start: int, width: int) -> Any:
            total, *rest = [builder.load(_vector_at(builder, at, F32, start, width), align=4) for at in sources]
            for part in rest:
                total = builder.fadd(total, part)
            return _at_most_one(builder, total) if rest else total

        return _fill(context, builder, field, values[0], block)

    return types.none(field, table, types.UniTuple(types.int64, len(rows))), generate


@intrinsic
def write_mask_block(typing: Any, mask: Any, start: Any, bits: Any) -> Any:
    """mask[start + i] = bit i of `bits`, for 32 bytes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = _window(context, builder, mask, values[0], values[1], MASK_BLOCK)
        flags = builder.bitcast(builder.trunc(values[2], I32), ir.VectorType(ir.IntType(1), MASK_BLOCK))
        block = builder.zext(flags, ir.VectorType(I8, MASK_BLOCK))
        builder.store(block, _vector_at(builder, data, I8, 0, MASK_BLOCK), align=1)
        return context.get_dummy_value()

    return types.none(mask, types.int64, types.int64), generate


@intrinsic
def places_of(typing: Any, codes: Any, start: Any, code: Any) -> Any:
    """The set of those i for which codes[start + i] is `code`, over 64 bytes or all of a shorter field."""
    width = min(codes.nitems, 64)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = _window(context, builder, codes, values[0], values[1], width)
        block = builder.load(_vector_at(builder, data, I8, 0, width), align=1)
        is_equal = builder.icmp_unsigned("==", block, splat(builder, builder.trunc(values[2], I8), width))
        return builder.zext(builder.bitcast(is_equal, ir.IntType(width)), ir.IntType(64))

    return types.int64(codes, types.int64, types.int64), generate


@intrinsic
def places_outside(typing: Any, numbers: Any, start: Any, low: Any) -> Any:
    """The set of those i under 64 for which the float32 numbers[start + i] is not between `low` and 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = builder.load(
            _vector_at(builder, _window(context, builder, numbers, values[0], values[1], 64), F32, 0, 64), align=4
        )
        is_above = builder.fcmp_ordered(">", block, _constant(F32, [0.0] * 64))
        is_below = builder.fcmp_ordered("<", block, splat(builder, values[2], 64))
        return builder.bitcast(builder.or_(is_above, is_below), ir.IntType(64))

    return types.int64(numbers, types.int64, types.float32), generate


def row_adder(lanes: int) -> Any:
    """An intrinsic for `lanes` columns of a sparse matrix product. A plain loop would store the sums at each row."""

    @intrinsic
    def add_rows(typing: Any, sums: Any, start: Any, bias: Any, table: Any, rows: Any, factors: Any, terms: Any) -> Any:
        """sums[i] = bias[i] + factors[k] * table[rows[k], i] for each k under `terms` in turn, from i = `start` on."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def block(kind: Any, array: Any, first: Any) -> Any:
                return _vector_at(builder, _window(context, builder, kind, array, first, lanes), F32, 0, lanes)

            total = cgutils.alloca_once_value(builder, builder.load(block(bias, values[2], values[1]), align=4))
            width = builder.extract_value(context.make_array(table)(context, builder, values[3]).shape, 1)
            with cgutils.for_range(builder, values[6]) as loop:
                row = builder.load(_window(context, builder, rows, values[4], loop.index, 1))
                factor = builder.load(_window(context, builder, factors, values[5], loop.index, 1))
                first = builder.add(builder.mul(builder.zext(row, width.type), width), values[1])
                cells = builder.load(block(table, values[3], first), align=4)
                term = builder.fmul(cells, splat(builder, factor, lanes))
                builder.store(builder.fadd(builder.load(total), term), total)
            builder.store(builder.load(total), block(sums, values[0], values[1]), align=4)
            return context.get_dummy_value()

        return types.none(sums, types.int64, bias, table, rows, factors, types.int64), generate

    return add_rows


def rectified_adder(lanes: int) -> Any:
    """As `row_adder`, where the factors are a layer's sums and only those above 0 count."""

    @intrinsic
    def add_rows(typing: Any, sums: Any, start: Any, bias: Any, table: Any, factors: Any) -> Any:
        """sums[i] = bias[i] + max(factors[k], 0) * table[k, i] for each k. It reads `factors` in blocks of 64."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def block(kind: Any, array: Any, first: Any, width: int = lanes) -> Any:
                return _vector_at(builder, _window(context, builder, kind, array, first, width), F32, 0, width)

            long = values[1].type
            height, width = cgutils.unpack_tuple(builder, context.make_array(table)(context, builder, values[3]).shape)
            total = cgutils.alloca_once_value(builder, builder.load(block(bias, values[2], values[1]), align=4))
            with cgutils.for_range_slice(builder, long(0), height, long(64)) as (first, _):
                some = builder.load(block(factors, values[4], first, 64), align=4)
                is_active = builder.bitcast(builder.fcmp_ordered(">", some, _constant(F32, [0.0] * 64)), long)
                beyond = builder.sub(builder.add(first, long(64)), height)
                inside = builder.lshr(
                    long(-1), builder.select(builder.icmp_signed(">", beyond, long(0)), beyond, long(0))
                )
                left = cgutils.alloca_once_value(builder, builder.and_(is_active, inside))
                with cgutils.for_range(builder, builder.ctpop(builder.load(left))):
                    rows = builder.load(left)
                    row = builder.add(first, builder.cttz(rows, ir.IntType(1)(1)))
                    builder.store(builder.and_(rows, builder.sub(rows, long(1))), left)
                    factor = builder.load(_window(context, builder, factors, values[4], row, 1))
                    cells = block(table, values[3], builder.add(builder.mul(row, width), values[1]))
                    term = builder.fmul(builder.load(cells, align=4), splat(builder, factor, lanes))
                    builder.store(builder.fadd(builder.load(total), term), total)
            builder.store(builder.load(total), block(sums, values[0], values[1]), align=4)
            return context.get_dummy_value()

        return types.none(sums, types.int64, bias, table, factors), generate

    return add_rows
