"""Intrinsics that let one kernel serve every game: casts and copies of rows."""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

ARGUMENT_BYTES = 2048


def data_of(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _on_stack(context: Any, builder: Any, row: Any) -> Any:
    # numba's `alloca_once` also clears the memory, byte by byte, which takes minutes to compile for a large row.
    with builder.goto_entry_block():
        memory = builder.alloca(context.get_data_type(row))
    memory.align = 64
    return memory


@intrinsic
def address_of(typing: Any, arguments: Any) -> Any:
    """Puts a tuple on the stack of the function that asks, for a kernel that takes it as a `Pointer`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        memory = _on_stack(context, builder, arguments)
        context.pack_value(builder, arguments, values[0], memory)
        return builder.ptrtoint(memory, cgutils.intp_t)

    return types.int64(arguments), generate


@intrinsic
def pack_at(typing: Any, address: Any, arguments: Any) -> Any:
    """As `address_of`, but into ARGUMENT_BYTES of the caller's. It holds while the tuple's arrays live."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.get_data_type(arguments)
        if context.get_abi_sizeof(kind) > ARGUMENT_BYTES:
            raise TypeError(f"{arguments} is too large to pack")
        context.pack_value(builder, arguments, values[1], builder.inttoptr(values[0], kind.as_pointer()))
        return context.get_dummy_value()

    return types.none(types.int64, arguments), generate


@intrinsic
def address_in(typing: Any, pointer: Any) -> Any:
    """Of a `Pointer` that a kernel was given, to pass it on."""
    return types.int64(pointer), lambda context, builder, signature, values: builder.ptrtoint(values[0], cgutils.intp_t)


@intrinsic
def start_of(typing: Any, array: Any) -> Any:
    """The address of an array's memory."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ptrtoint(data_of(context, builder, array, values[0]), cgutils.intp_t)

    return types.int64(array), generate


@intrinsic
def prefetch(typing: Any, address: Any) -> Any:
    """Asks for a cache line that is about to be written. Any address is harmless."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [builder.inttoptr(values[0], cgutils.voidptr_t), number(1), number(3), number(1)])
        return context.get_dummy_value()

    return types.none(types.int64), generate


@intrinsic
def clear_rows(typing: Any, array: Any, start: Any, stop: Any) -> Any:
    """array[start:stop] = 0, for a contiguous one."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(array)(context, builder, values[0])
        stride = functools.reduce(builder.mul, cgutils.unpack_tuple(builder, view.shape)[1:], view.itemsize)
        first = builder.gep(builder.bitcast(view.data, cgutils.voidptr_t), [builder.mul(values[1], stride)])
        cgutils.memset(builder, first, builder.mul(builder.sub(values[2], values[1]), stride), 0)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), generate


@intrinsic
def as_row(typing: Any, array: Any, dtype: Any) -> Any:
    """The start of an array's memory, as a row of `dtype`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = data_of(context, builder, array, values[0])
        return builder.bitcast(data, context.get_value_type(dtype.dtype))

    return dtype.dtype(array, dtype), generate


@intrinsic
def row_at(typing: Any, address: Any, dtype: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(dtype.dtype))

    return dtype.dtype(types.int64, dtype), generate


@intrinsic
def copy_of(typing: Any, row: Any) -> Any:
    """A scratch copy of a row, on the stack of the function that asks for it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        copy = _on_stack(context, builder, row)
        cgutils.raw_memcpy(builder, copy, values[0], cgutils.intp_t(row.size), 1)
        return copy

    return row(row), generate


@intrinsic
def scratch(typing: Any, dtype: Any) -> Any:
    """A row on the stack of the function that asks for it. Its content is undefined."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _on_stack(context, builder, dtype.dtype)

    return dtype.dtype(dtype), generate


def _array_reader(number: Any) -> Any:
    @intrinsic
    def array_at(typing: Any, address: Any, shape: Any) -> Any:
        """The array of that shape at an address. numba's `carray` needs its runtime."""
        kind, itemsize = types.Array(number, len(shape), "C"), number.bitwidth // 8

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            sizes, strides = cgutils.unpack_tuple(builder, values[1]), [cgutils.intp_t(itemsize)]
            for size in sizes[:0:-1]:
                strides.insert(0, builder.mul(strides[0], size))
            array = context.make_array(kind)(context, builder)
            data = builder.inttoptr(values[0], array.data.type)
            context.populate_array(array, data=data, shape=sizes, strides=strides, itemsize=itemsize, meminfo=None)
            return array._getvalue()

        return kind(types.int64, types.UniTuple(types.int64, len(shape))), generate

    return array_at


floats_at, ints_at, shorts_at = map(_array_reader, (types.float32, types.int32, types.int16))
longs_at, bytes_at = map(_array_reader, (types.int64, types.uint8))
