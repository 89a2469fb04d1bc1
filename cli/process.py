"""Settings for the whole process, which only the command makes: its streams, warnings and stopping.

It imports nothing heavy, so that it is in place before anything slow begins.
"""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

INTERRUPTED, MESSAGE = 130, "zoogym: interrupted"
GRACE_SECONDS = 1.4


def mend_streams() -> None:
    """A closed stream takes anything, and a letter that an encoding lacks is spelt out."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115
        with suppress(AttributeError, OSError):
            getattr(sys, name).reconfigure(errors="backslashreplace")


def leave(status: int) -> NoReturn:
    """At once: Python's own ending would wait for threads that are in compiled code. Every file is whole."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, RuntimeError):
            stream.flush()
    os._exit(status)


class Watchdog:
    """Ends the process soon after Ctrl-C, also inside a library's long call, unless work is being saved."""

    def __init__(self) -> None:
        self.was_asked = False

    def start(self) -> None:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._interrupt)
            self._heard, self._told = socket.socketpair()
            self._told.setblocking(False)
            signal.set_wakeup_fd(self._told.fileno(), warn_on_full_buffer=False)
            threading.Thread(target=self._watch, daemon=True).start()

    def _interrupt(self, _number: int, _frame: Any) -> None:
        self.was_asked = True
        raise KeyboardInterrupt

    def _watch(self) -> None:
        while signal.SIGINT not in self._heard.recv(64):
            pass
        time.sleep(GRACE_SECONDS)
        while signal.getsignal(signal.SIGINT) != self._interrupt:  # as under `uninterrupted`
            time.sleep(0.3)
        with suppress(OSError):
            os.write(2, f"\n{MESSAGE}\n".encode())
        os._exit(INTERRUPTED)
