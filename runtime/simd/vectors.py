"""Intrinsics that search and add whole arrays with vector instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I8, I32, F32 = ir.IntType(8), ir.IntType(32), ir.FloatType()


def constant(kind: Any, values: list[Any]) -> Any:
    return ir.Constant(ir.VectorType(kind, len(values)), values)


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def has_feature(context: Any, feature: str) -> bool:
    """LLVM does not always find the one instruction in an operation's portable form."""
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def vector_bytes(context: Any) -> int:
    """The widest vector that costs the processor no clock.

    One 512-bit instruction, even in a branch that is seldom taken, slows older Xeons by up to a quarter for
    milliseconds. Only Sapphire Rapids, Zen 4 and their successors have both of these extensions.
    """
    return 64 if has_feature(context, "avx512vbmi") and has_feature(context, "avx512bf16") else 32


def splat(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, width), None), value, I32(0))
    return builder.shuffle_vector(first, first, constant(I32, [0] * width))


def vector_at(builder: Any, data: Any, kind: Any, start: int, width: int) -> Any:
    return builder.bitcast(builder.gep(data, [I32(start)]), ir.VectorType(kind, width).as_pointer())


def window(context: Any, builder: Any, kind: Any, array: Any, start: Any, width: int) -> Any:
    """The address of `array[start : start + width]`, checked when bounds checks are on."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(width - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    return builder.gep(view.data, [start])


@intrinsic
def places_of(typing: Any, codes: Any, start: Any, code: Any) -> Any:
    """The set of those i for which codes[start + i] is `code`, over 64 bytes or all of a shorter field."""
    width = min(codes.nitems, 64)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = window(context, builder, codes, values[0], values[1], width)
        block = builder.load(vector_at(builder, data, I8, 0, width), align=1)
        is_equal = builder.icmp_unsigned("==", block, splat(builder, builder.trunc(values[2], I8), width))
        return builder.zext(builder.bitcast(is_equal, ir.IntType(width)), ir.IntType(64))

    return types.int64(codes, types.int64, types.int64), generate


@intrinsic
def places_outside(typing: Any, numbers: Any, start: Any, low: Any) -> Any:
    """The set of those i under 64 for which the float32 numbers[start + i] is not between `low` and 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = builder.load(
            vector_at(builder, window(context, builder, numbers, values[0], values[1], 64), F32, 0, 64), align=4
        )
        is_above = builder.fcmp_ordered(">", block, constant(F32, [0.0] * 64))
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
                return vector_at(builder, window(context, builder, kind, array, first, lanes), F32, 0, lanes)

            total = cgutils.alloca_once_value(builder, builder.load(block(bias, values[2], values[1]), align=4))
            width = builder.extract_value(context.make_array(table)(context, builder, values[3]).shape, 1)
            with cgutils.for_range(builder, values[6]) as loop:
                row = builder.load(window(context, builder, rows, values[4], loop.index, 1))
                factor = builder.load(window(context, builder, factors, values[5], loop.index, 1))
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
                return vector_at(builder, window(context, builder, kind, array, first, width), F32, 0, width)

            long = values[1].type
            height, width = cgutils.unpack_tuple(builder, context.make_array(table)(context, builder, values[3]).shape)
            total = cgutils.alloca_once_value(builder, builder.load(block(bias, values[2], values[1]), align=4))
            with cgutils.for_range_slice(builder, long(0), height, long(64)) as (first, _):
                some = builder.load(block(factors, values[4], first, 64), align=4)
                is_active = builder.bitcast(builder.fcmp_ordered(">", some, constant(F32, [0.0] * 64)), long)
                beyond = builder.sub(builder.add(first, long(64)), height)
                inside = builder.lshr(
                    long(-1), builder.select(builder.icmp_signed(">", beyond, long(0)), beyond, long(0))
                )
                left = cgutils.alloca_once_value(builder, builder.and_(is_active, inside))
                with cgutils.for_range(builder, builder.ctpop(builder.load(left))):
                    rows = builder.load(left)
                    row = builder.add(first, builder.cttz(rows, ir.IntType(1)(1)))
                    builder.store(builder.and_(rows, builder.sub(rows, long(1))), left)
                    factor = builder.load(window(context, builder, factors, values[4], row, 1))
                    cells = block(table, values[3], builder.add(builder.mul(row, width), values[1]))
                    term = builder.fmul(builder.load(cells, align=4), splat(builder, factor, lanes))
                    builder.store(builder.fadd(builder.load(total), term), total)
            builder.store(builder.load(total), block(sums, values[0], values[1]), align=4)
            return context.get_dummy_value()

        return types.none(sums, types.int64, bias, table, factors), generate

    return add_rows
