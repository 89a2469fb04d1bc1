"""Calls from one kernel to another by its address, in numba's native calling convention.

Nothing in the machine code checks such a call, so both ends are checked against one declaration: the caller when it
is compiled, and the callee when `Kernel.link` gives its address. A kernel itself can stand in place of its address,
and is then inlined.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import intrinsic, models, register_model, typeof_impl

from zoogym.runtime.compiling.compiler import Kernel
from zoogym.runtime.intrinsics.pointers import data_of
from zoogym.runtime.rows import Row, dtype_of

FAILED = -(1 << 40)


class _KnownKernel(types.Opaque):
    """A kernel that the compiler knows. It has no value at run time."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(f"kernel {kernel.code.fndesc.llvm_func_name}")
        self.code = kernel.code

    def __reduce__(self) -> tuple[Any, ...]:
        return types.Opaque, (self.name,)  # a cached kernel's description mentions it, and never uses it


register_model(_KnownKernel)(models.OpaqueModel)
typeof_impl.register(Kernel)(lambda kernel, context: _KnownKernel(kernel))
lower_constant(_KnownKernel)(lambda context, builder, kind, kernel: context.get_dummy_value())


def _fits(argument: Any, declared: type) -> bool:
    """An array or an address can stand for any row."""
    if declared is not int and isinstance(argument, types.Record):
        names = dtype_of(declared).names or ()
        return tuple(argument.fields)[: len(names)] == names
    return isinstance(argument, types.Integer) or (declared is not int and isinstance(argument, types.Array))


def by_address(*parameters: type[Row] | type[int], returns: type[int] | None = None, catches: bool = False) -> Any:
    """Declares `call(address, (a, b))`. A parameter is `int`, or the row that its memory starts with.

    An error in the callee is passed on, or with `catches` gives the result FAILED.
    """

    @intrinsic
    def call(typing: Any, address: Any, arguments: Any) -> Any:
        if len(arguments) != len(parameters) or not all(map(_fits, arguments, parameters)):
            raise TypeError(f"a call by address must pass ({', '.join(kind.__name__ for kind in parameters)})")

        is_known = isinstance(address, _KnownKernel)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            kinds, passed = [], []
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, values[1]), strict=True):
                if isinstance(kind, types.Array):
                    kind, value = types.CPointer(kind.dtype), data_of(context, builder, kind, value)
                elif isinstance(kind, types.Integer):
                    kind, value = types.int64, context.cast(builder, value, kind, types.int64)
                kinds.append(kind)
                passed.append(value)
            function_type = context.call_conv.get_function_type(types.int64, kinds)
            if is_known:
                context.add_linking_libs([address.code.library])
                callee = cgutils.get_or_insert_function(builder.module, function_type, address.code.fndesc.mangled_name)
            else:
                callee = builder.inttoptr(values[0], function_type.as_pointer())
            attributes = ("alwaysinline",) if is_known else ()
            status, result = context.call_conv.call_function(builder, callee, types.int64, kinds, passed, attributes)
            if catches:
                return builder.select(status.is_error, result.type(FAILED), result)
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
            return result if returns else context.get_dummy_value()

        return (types.int64 if returns else types.none)(address if is_known else types.int64, arguments), generate

    call.parameters, call.returns = parameters, returns
    return call
