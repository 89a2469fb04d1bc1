"""Eight sets at once. `Lanes` takes the bit operators, so a helper that was written for one set works on eight."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from zoogym.runtime.intrinsics.bits import rotate_ring
from zoogym.runtime.intrinsics.pointers import data_of
from zoogym.runtime.simd.vectors import splat

LANES = 8
VECTOR = ir.VectorType(ir.IntType(64), LANES)
Lanes = Any  # for annotations


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, VECTOR)


KIND = _LanesType("lanes")


def _vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return value if kind == KIND else splat(builder, context.cast(builder, value, kind, types.int64), LANES)


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vectors = (_vector(context, builder, *pair) for pair in zip(signature.args, values, strict=True))
            return getattr(builder, instruction)(*vectors)

        return KIND(left, right), generate

    for each in operators:
        overload(each)(lambda left, right: (lambda left, right: apply(left, right)) if KIND in (left, right) else None)


_define("and_", operator.and_, operator.iand)
_define("or_", operator.or_, operator.ior)
_define("xor", operator.xor)
_define("shl", operator.lshift)
_define("ashr", operator.rshift)


def _is_filled(builder: Any, lanes: Any) -> Any:
    return builder.icmp_unsigned("!=", lanes, ir.Constant(VECTOR, None))


@intrinsic
def _any(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(_is_filled(builder, values[0]), ir.IntType(LANES)))

    return types.boolean(lanes), generate


@intrinsic
def _look_up(typing: Any, table: Any, row: Any, columns: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view, found = context.make_array(table)(context, builder, values[0]), ir.Constant(VECTOR, None)
        first = builder.gep(view.data, [builder.mul(values[1], builder.extract_value(view.shape, 1))])
        for lane in map(ir.IntType(32), range(LANES)):
            cell = builder.gep(first, [builder.extract_element(values[2], lane)])
            found = builder.insert_element(found, builder.load(cell), lane)
        return found

    return KIND(table, types.int64, columns), generate


overload(bool)(lambda lanes: (lambda lanes: _any(lanes)) if lanes == KIND else None)
overload(operator.invert)(lambda lanes: (lambda lanes: lanes ^ -1) if lanes == KIND else None)


@overload(rotate_ring, strict=False)
def _rotate_lanes(bits: Any, places: Any) -> Any:
    return (lambda bits, places: ((bits | bits << 32) >> (places & 31)) & 0xFFFFFFFF) if bits == KIND else None


@overload(operator.getitem, strict=False)
def _table_by_lanes(table: Any, index: Any) -> Any:
    """`table[row, lanes]`, of int64."""
    is_ours = isinstance(index, types.BaseTuple) and len(index) == 2 and index[1] == KIND
    return (lambda table, index: _look_up(table, index[0], index[1])) if is_ours else None


@intrinsic
def where(typing: Any, test: Any, filled: Any, empty: Any) -> Any:
    """Lane by lane: `filled` where `test` is not empty, and else `empty`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choices = (_vector(context, builder, *pair) for pair in zip(signature.args[1:], values[1:], strict=True))
        return builder.select(_is_filled(builder, values[0]), *choices)

    return KIND(test, filled, empty), generate


def _memory(context: Any, builder: Any, field: Any, value: Any) -> Any:
    if (field.dtype, field.nitems) != (types.int64, LANES):
        raise TypeError(f"lanes are kept in a field of {LANES} int64")
    return builder.bitcast(data_of(context, builder, field, value), VECTOR.as_pointer())


@intrinsic
def lanes_in(typing: Any, field: Any) -> Any:
    return KIND(field), lambda context, builder, _, values: builder.load(
        _memory(context, builder, field, *values), align=8
    )


@intrinsic
def write_lanes(typing: Any, field: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[1], _memory(context, builder, field, values[0]), align=8)
        return context.get_dummy_value()

    return types.none(field, lanes), generate
