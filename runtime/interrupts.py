"""Ctrl-C and other signals: letting one into compiled code, and holding them back while work is saved."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from zoogym.runtime.intrinsics.clock import LONG, read_clock

POLL_NANOSECONDS = 50_000_000  # taking the GIL can mean a wait of 5 ms
# Those that end a process unless it catches them, and are not its own faults.
ENDING_NAMES = "SIGINT SIGTERM SIGHUP SIGQUIT SIGUSR1 SIGUSR2 SIGALRM SIGVTALRM SIGPROF SIGXCPU SIGPWR SIGIO SIGBREAK"
ENDING_SIGNALS = [getattr(signal, name) for name in ENDING_NAMES.split() if hasattr(signal, name)]


def _raise_pending(context: Any, builder: Any) -> None:
    """Runs Python's signal handlers, and leaves the kernel with the error if one has been raised."""
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    with builder.if_then(cgutils.is_null(builder, python.err_occurred())):
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "PyErr_CheckSignals"), [])
    has_failed = cgutils.is_not_null(builder, python.err_occurred())
    python.gil_release(gil)
    with cgutils.if_unlikely(builder, has_failed):
        context.call_conv.return_exc(builder)


@intrinsic
def raise_pending(typing: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _raise_pending(context, builder)
        return context.get_dummy_value()

    return types.none(), generate


@intrinsic
def allow_interrupt(typing: Any) -> Any:
    """For a loop that may run long. It costs a look at the clock, and now and then the GIL."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "last_poll" not in builder.module.globals:
            variable = ir.GlobalVariable(builder.module, LONG, "last_poll")
            variable.initializer, variable.linkage = LONG(0), "linkonce_odr"
        last = builder.module.globals["last_poll"]
        now = read_clock(builder)
        is_due = builder.icmp_unsigned(">", builder.sub(now, builder.load(last)), LONG(POLL_NANOSECONDS))
        with cgutils.if_unlikely(builder, is_due):
            builder.store(now, last)
            _raise_pending(context, builder)
        return context.get_dummy_value()

    return types.none(), generate


class Stopped(KeyboardInterrupt):
    """A signal that is taken as Ctrl-C is."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.number = number


@contextmanager
def _handling(numbers: list[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Only the main thread handles signals, so on any other this does nothing."""
    with ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                restoring.callback(signal.signal, number, signal.getsignal(number))
                signal.signal(number, handler)
        yield


def stoppable() -> Any:
    """Within it, a signal that would have ended the process at once raises `Stopped`."""

    def stop(number: int, _frame: Any) -> None:
        raise Stopped(number)

    return _handling([number for number in ENDING_SIGNALS if signal.getsignal(number) == signal.SIG_DFL], stop)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Signals that Python handles wait until it is over, however it ends."""
    handled = [number for number in ENDING_SIGNALS if callable(signal.getsignal(number))]
    waiting: list[int] = []
    try:
        with _handling(handled, lambda number, _frame: waiting.append(number)):
            yield
    finally:
        _raise_each(list(dict.fromkeys(waiting)))  # once each, as the system delivers signals that were blocked


def _raise_each(numbers: list[int]) -> None:
    """A handler that raises does not keep the later signals from theirs."""
    if numbers:
        try:
            signal.raise_signal(numbers[0])
        finally:
            _raise_each(numbers[1:])
