"""Compiling on other cores, in processes that leave their kernels in the cache. numba holds the GIL as it works."""

import atexit
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from zoogym.runtime.compiling.cache import can_share_cache
from zoogym.runtime.compiling.compiler import Kernel, find_kernel
from zoogym.runtime.processes import end_with

FEWEST = 3  # kernels that are worth starting another Python for
_handed_over: set[Kernel] = set()


def compile_ahead(kernels: Sequence[Kernel]) -> None:
    """Starts on these, in their order, while the caller goes on. It passes over those that the caller is compiling.

    Nothing depends on it: the caller compiles whatever it does not find.
    """
    missing = [kernel for kernel in kernels if kernel not in _handed_over and kernel.is_missing()]
    if len(missing) < FEWEST or not can_share_cache() or not sys.executable:
        return
    import loky  # which takes a tenth of a second

    if loky.cpu_count() < 2:
        return
    _handed_over.update(missing)
    start_compiler(missing)


def start_compiler(kernels: Sequence[Kernel]) -> None:
    """A process that compiles those of the kernels that no other has claimed. It ends with this one."""
    command = [sys.executable, "-P", "-m", __name__, str(os.getpid()), *(kernel.name for kernel in kernels)]
    folders = [entry for entry in sys.path if isinstance(entry, str)]  # imports pass over any other entry
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    nowhere = subprocess.DEVNULL
    with suppress(OSError):
        process = subprocess.Popen(command, env=environment, stdin=nowhere, stdout=nowhere, stderr=nowhere)
        atexit.register(_end, process, os.getpid())


def compile_together(kernels: Sequence[Kernel]) -> None:
    """The caller works from the other end, so that each process meets helpers that it has compiled already."""
    compile_ahead(kernels)
    for kernel in reversed(kernels):
        if kernel.is_missing():
            kernel.compile_unless_claimed()


def _end(process: subprocess.Popen[bytes], parent: int) -> None:
    if os.getpid() == parent:  # a fork inherits what is to be done at exit
        process.kill()
        process.wait()


if __name__ == "__main__":
    _, caller, *names = sys.argv
    end_with(int(caller))
    for name in names:
        find_kernel(name).compile_unless_claimed()
