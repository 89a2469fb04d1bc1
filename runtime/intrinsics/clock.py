"""The time, in compiled code."""

import ctypes
import sys
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LONG, INTEGER = ir.IntType(64), ir.IntType(32)
_timespec_get = ctypes.cdll.ucrtbase._timespec64_get if sys.platform == "win32" else ctypes.CDLL(None).timespec_get
binding.add_symbol("zoogym_clock", ctypes.cast(_timespec_get, ctypes.c_void_p).value)


def read_clock(builder: Any) -> Any:
    time = cgutils.alloca_once(builder, ir.ArrayType(LONG, 2), zfill=True)
    clock = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(INTEGER, [time.type, INTEGER]), "zoogym_clock"
    )
    builder.call(clock, [time, INTEGER(1)])
    seconds, fraction = cgutils.unpack_tuple(builder, builder.load(time), 2)
    return builder.add(builder.mul(seconds, LONG(10**9)), fraction)


@intrinsic
def nanoseconds(typing: Any) -> Any:
    return types.int64(), lambda context, builder, signature, values: read_clock(builder)
