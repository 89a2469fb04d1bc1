"""Keeping compiled code to vectors of 256 bits.

One 512-bit instruction, even in a branch that is seldom taken, lowers the clock of many Xeons by a quarter for
milliseconds. C compilers avoid them by default; numba does not. The narrower forms of AVX-512 stay in use.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import lowering
from numba.core.compiler_lock import global_compiler_lock

ATTRIBUTES = ('"prefer-vector-width"="256"', '"min-legal-vector-width"="256"')


@contextmanager
def narrow_vectors() -> Iterator[None]:
    """For all that numba compiles meanwhile, its own `min` too: LLVM drops the limit where it inlines one without."""
    with global_compiler_lock:
        usual = lowering.BaseLower.setup_function

        def set_up(lower: Any, description: Any) -> None:
            usual(lower, description)
            set.update(lower.function.attributes, ATTRIBUTES)  # llvmlite's own `add` knows no quoted attributes

        lowering.BaseLower.setup_function = set_up
        try:
            yield
        finally:
            lowering.BaseLower.setup_function = usual
