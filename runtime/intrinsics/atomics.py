"""Intrinsics for int64 counters that threads share."""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from zoogym.runtime.intrinsics.pointers import data_of


def _cell(context: Any, builder: Any, array: Any, values: Any) -> Any:
    return builder.gep(data_of(context, builder, array, values[0]), [values[1]])


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_cell(context, builder, array, values), "acquire", 8)

    return types.int64(array, types.int64), generate


def _update(operation: str) -> Any:
    def update(typing: Any, array: Any, index: Any, number: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.atomic_rmw(operation, _cell(context, builder, array, values), values[2], "acq_rel")

        return types.int64(array, types.int64, types.int64), generate

    return intrinsic(update)


# (array, index, number); each gives the value from before.
add, exchange = _update("add"), _update("xchg")


@intrinsic
def pause(typing: Any) -> Any:
    """Within a spin, leaves the core's other hardware thread room to work."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if platform.machine().lower() in ("x86_64", "amd64"):
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), [])
        return context.get_dummy_value()

    return types.none(), generate
