"""Intrinsics for a network in int16. Whole numbers give the same bits with any vector instructions, or with none."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from zoogym.runtime.simd.vectors import F32, I32, call, constant, has_feature, splat, vector_at, vector_bytes, window

I16, I64 = ir.IntType(16), ir.IntType(64)
INTS = 8  # in a vector of 256 bits, to which layers are padded
FACTOR_ONE, MOST_SHORT = 4096, 32_767
TABLE_ONE = (MOST_SHORT + 1) // FACTOR_ONE  # a cell of this size, times a factor of 1, adds 1
# x86's instructions, by the int16 in a vector.
PACKING = {16: "llvm.x86.avx2.packssdw", 32: "llvm.x86.avx512.packssdw.512"}
ROUNDED_PRODUCT = {16: "llvm.x86.avx2.pmul.hr.sw", 32: "llvm.x86.avx512.pmul.hr.sw.512"}
PAIRED_PRODUCTS = {16: "llvm.x86.avx2.pmadd.wd", 32: "llvm.x86.avx512.pmaddw.d.512"}


def _wide_product(builder: Any, first: Any, second: Any) -> Any:
    wide = ir.VectorType(I32, first.type.count)
    return builder.mul(builder.sext(first, wide), builder.sext(second, wide))


def _whole_factors(context: Any, builder: Any, number: Any, shorts: int) -> Any:
    """A float32 in every int16 lane, with FACTOR_ONE for 1."""
    if has_feature(context, "avx2"):
        scaled = builder.fmul(splat(builder, number, INTS), constant(F32, [FACTOR_ONE] * INTS))
        whole = call(builder, "llvm.x86.avx.cvtt.ps2dq.256", ir.VectorType(I32, INTS), scaled)
        whole = builder.shuffle_vector(whole, whole, constant(I32, [lane % INTS for lane in range(shorts // 2)]))
        return call(builder, PACKING[shorts], ir.VectorType(I16, shorts), whole, whole)
    whole = builder.fptosi(builder.fmul(number, F32(FACTOR_ONE)), I32)
    whole = call(builder, "llvm.smin.i32", I32, whole, I32(MOST_SHORT))
    whole = call(builder, "llvm.smax.i32", I32, whole, I32(-MOST_SHORT - 1))
    return splat(builder, builder.trunc(whole, I16), shorts)


def _rounded_product(context: Any, builder: Any, first: Any, second: Any) -> Any:
    """first * second / 2**15"""
    shorts = first.type.count
    if has_feature(context, "avx2"):
        return call(builder, ROUNDED_PRODUCT[shorts], first.type, first, second)
    product = builder.add(_wide_product(builder, first, second), constant(I32, [1 << 14] * shorts))
    return builder.trunc(builder.ashr(product, constant(I32, [15] * shorts)), first.type)


def _paired_products(context: Any, builder: Any, first: Any, second: Any) -> Any:
    """int32: the sum of each two neighbouring products."""
    shorts = first.type.count
    if has_feature(context, "avx2"):
        return call(builder, PAIRED_PRODUCTS[shorts], ir.VectorType(I32, shorts // 2), first, second)
    products = _wide_product(builder, first, second)
    halves = (constant(I32, list(range(first_lane, shorts, 2))) for first_lane in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))


def _vector_size(context: Any, kind: Any, lanes: int) -> int:
    return min(8 * vector_bytes(context) // kind.dtype.bitwidth, lanes)


def _vectors(context: Any, builder: Any, kind: Any, array: Any, first: Any, lanes: int) -> list[Any]:
    """The addresses of the vectors that make up array[first : first + lanes]."""
    data = window(context, builder, kind, array, first, lanes)
    size = _vector_size(context, kind, lanes)
    return [vector_at(builder, data, context.get_value_type(kind.dtype), lane, size) for lane in range(0, lanes, size)]


def _shape(context: Any, builder: Any, kind: Any, array: Any) -> list[Any]:
    return cgutils.unpack_tuple(builder, context.make_array(kind)(context, builder, array).shape)


def short_row_adder(lanes: int) -> Any:
    """An intrinsic for `lanes` columns of a first layer. A sum that leaves int16 stays at its end."""

    @intrinsic
    def add_rows(typing: Any, sums: Any, start: Any, floor: Any, layer: Any, inputs: Any, parts: Any) -> Any:
        """From `start` on: the bias, the table's listed rows by their factors, and the listed parts; at least `floor`.

        `layer` is (bias, table), `inputs` (rows, float32 factors, how many) and `parts` (table, rows, how many).
        """

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            bias, table, rows, factors, terms, part_table, part_rows, part_terms = (
                (kind, value)
                for kinds, packed in zip((layer, inputs, parts), values[3:], strict=True)
                for kind, value in zip(kinds, cgutils.unpack_tuple(builder, packed), strict=True)
            )

            shorts = _vector_size(context, sums, lanes)

            def listed(array: tuple[Any, Any], index: Any) -> Any:
                return builder.load(window(context, builder, *array, index, 1))

            def cells(array: tuple[Any, Any], row: Any) -> list[Any]:
                width = _shape(context, builder, *array)[-1]
                first = builder.add(builder.mul(builder.zext(row, I64), width), values[1])
                return [builder.load(place, align=2) for place in _vectors(context, builder, *array, first, lanes)]

            def add(terms: list[Any]) -> None:
                for total, term in zip(totals, terms, strict=True):
                    builder.store(
                        call(builder, f"llvm.sadd.sat.v{shorts}i16", term.type, builder.load(total), term), total
                    )

            totals = [cgutils.alloca_once_value(builder, cell) for cell in cells(bias, I16(0))]
            with cgutils.for_range(builder, terms[1]) as loop:
                factor = _whole_factors(context, builder, listed(factors, loop.index), shorts)
                add(
                    [
                        _rounded_product(context, builder, cell, factor)
                        for cell in cells(table, listed(rows, loop.index))
                    ]
                )
            with cgutils.for_range(builder, part_terms[1]) as loop:
                add(cells(part_table, listed(part_rows, loop.index)))
            least = splat(builder, builder.trunc(values[2], I16), shorts)
            for total, place in zip(totals, _vectors(context, builder, sums, values[0], values[1], lanes), strict=True):
                builder.store(
                    call(builder, f"llvm.smax.v{shorts}i16", least.type, builder.load(total), least), place, align=2
                )
            return context.get_dummy_value()

        return types.none(sums, types.int64, types.int64, layer, inputs, parts), generate

    return add_rows


def pair_adder(lanes: int) -> Any:
    """An intrinsic for `lanes` columns of a second layer. An int32 holds two neighbouring int16, and most are 0."""

    @intrinsic
    def add_pairs(typing: Any, sums: Any, start: Any, scaling: Any, table: Any, pairs: Any) -> Any:
        """sums[i] = scaling[0, i] * (pairs @ table)[i] + scaling[1, i]. It reads `pairs` in blocks of 64."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def vectors(kind: Any, array: Any, row: Any) -> list[Any]:
                return _vectors(context, builder, kind, array, builder.add(builder.mul(row, width), values[1]), lanes)

            ints = _vector_size(context, sums, lanes)
            shorts = ir.VectorType(I16, 2 * ints)
            height, width = _shape(context, builder, table, values[3])
            totals = [cgutils.alloca_once_value(builder, constant(I32, [0] * ints)) for _ in range(lanes // ints)]
            with cgutils.for_range_slice(builder, I64(0), height, I64(64)) as (first, _):
                block = vector_at(builder, window(context, builder, pairs, values[4], first, 64), I32, 0, 64)
                is_active = builder.icmp_signed(">", builder.load(block, align=4), constant(I32, [0] * 64))
                beyond = call(builder, "llvm.smax.i64", I64, builder.sub(builder.add(first, I64(64)), height), I64(0))
                active = builder.and_(builder.bitcast(is_active, I64), builder.lshr(I64(-1), beyond))
                left = cgutils.alloca_once_value(builder, active)
                with cgutils.for_range(builder, builder.ctpop(active)):
                    rows = builder.load(left)
                    row = builder.add(first, builder.cttz(rows, ir.IntType(1)(1)))
                    builder.store(builder.and_(rows, builder.sub(rows, I64(1))), left)
                    pair = splat(builder, builder.load(window(context, builder, pairs, values[4], row, 1)), ints)
                    for total, place in zip(totals, vectors(table, values[3], row), strict=True):
                        cells = builder.bitcast(builder.load(place, align=4), shorts)
                        term = _paired_products(context, builder, cells, builder.bitcast(pair, shorts))
                        builder.store(builder.add(builder.load(total), term), total)
            scales, biases = (vectors(scaling, values[2], I64(row)) for row in (0, 1))
            for total, scale, bias, place in zip(totals, scales, biases, vectors(sums, values[0], I64(0)), strict=True):
                number = builder.sitofp(builder.load(total), ir.VectorType(F32, ints))
                scaled = builder.fmul(number, builder.load(scale, align=4))
                builder.store(builder.fadd(scaled, builder.load(bias, align=4)), place, align=4)
            return context.get_dummy_value()

        return types.none(sums, types.int64, scaling, table, pairs), generate

    return add_pairs


@intrinsic
def rectified_dot(typing: Any, table: Any, row: Any, factors: Any) -> Any:
    """table[row] @ max(factors, 0) in float32, added in one fixed order. A row is a whole number of vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def vector(kind: Any, array: Any, first: Any) -> Any:
            return builder.load(_vectors(context, builder, kind, array, first, INTS)[0], align=4)

        zeros, width = constant(F32, [0.0] * INTS), _shape(context, builder, table, values[0])[1]
        totals = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range_slice(builder, I64(0), width, I64(INTS)) as (first, _):
            some = vector(factors, values[2], first)
            rectified = builder.select(builder.fcmp_ordered(">", some, zeros), some, zeros)
            cells = vector(table, values[0], builder.add(builder.mul(values[1], width), first))
            builder.store(builder.fadd(builder.load(totals), builder.fmul(cells, rectified)), totals)
        total = builder.load(totals)
        for half in (4, 2, 1):
            halves = (constant(I32, list(range(first_lane, first_lane + half))) for first_lane in (0, half))
            total = builder.fadd(*(builder.shuffle_vector(total, total, lanes) for lanes in halves))
        return builder.extract_element(total, I32(0))

    return types.float32(table, types.int64, factors), generate
