"""Sharing a kernel's slots among threads.

Waking a sleeping thread takes as long as stepping hundreds of games. So a helper is a Python thread that
stays inside one compiled loop, without the GIL, and goes back to sleep after a millisecond with no work.
Each thread starts on a part of its own, whose games stay in its cache, and then takes from the others'. The
caller therefore never waits for a helper that is asleep, or that a fork has left behind.
(numba's own parallel loops would kill a forked child.)
"""

import ctypes
import os
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import numpy as np

from zoogym.envs.errors import whole_number
from zoogym.envs.kernel import atomics
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import call, clock_address, nanoseconds, try_call
from zoogym.envs.kernel.rows import Array, IntRows

MAX_THREADS = 256
BLOCK = 32  # slots claimed at a time
PATIENCE = 1_000_000  # nanoseconds

# A crew's board has rows of 128 bytes, so that no two share a cache line: the job, then one for each part.
ROW = 16
JOB, FIRST_PART = 0, 1
POSTED, FUNCTION, PARCEL = range(3)  # in the job's row; POSTED counts the jobs
NEXT, START, STOP, DONE, TOTAL, HELPER = range(6)  # in a part's row


@helper
def work_off(board: Array, own: int) -> None:
    parts = len(board) - FIRST_PART
    for step in range(parts):
        part = board[FIRST_PART + (own + step) % parts]
        while atomics.load(part, NEXT) < part[STOP]:
            start = atomics.add(part, NEXT, BLOCK)
            stop = min(start + BLOCK, part[STOP])
            if start < stop:  # The job cannot end, or change, until this block is done.
                atomics.add(part, TOTAL, try_call(board[JOB, FUNCTION], (start, stop, board[JOB, PARCEL])))
                atomics.add(part, DONE, stop - start)


@kernel
def serve(board: IntRows, own: int, clock: int) -> None:
    seen, idle_since = -1, 0
    while seen != atomics.load(board[JOB], POSTED) or 0 <= nanoseconds(clock) - idle_since < PATIENCE:
        if seen != atomics.load(board[JOB], POSTED):
            seen = atomics.load(board[JOB], POSTED)
            work_off(board, own)
            idle_since = nanoseconds(clock)
        atomics.pause()
    board[FIRST_PART + own, HELPER] = 0


@helper
def share(board: Array, function: int, parcel: int) -> int:
    """The sum of `function(start, stop, parcel)` over all slots. `function` is a kernel's address."""
    if len(board) == FIRST_PART + 1:
        return call(function, (0, board[FIRST_PART, STOP], parcel))
    board[JOB, FUNCTION], board[JOB, PARCEL] = function, parcel
    for row in range(FIRST_PART, len(board)):
        board[row, DONE], board[row, TOTAL] = board[row, START], 0
        atomics.exchange(board[row], NEXT, board[row, START])
    atomics.add(board[JOB], POSTED, 1)
    work_off(board, 0)
    total = 0
    for row in range(FIRST_PART, len(board)):
        while atomics.load(board[row], DONE) < board[row, STOP]:
            atomics.pause()
        total += board[row, TOTAL]
    if total < 0:
        raise RuntimeError("a kernel failed on a helper thread; run with threads=1 to see its error")
    return total


def _other_cores() -> set[int]:
    """Linux likes to wake a thread on its waker's core, where the two would only take turns."""
    return os.sched_getaffinity(0) - {ctypes.CDLL(None).sched_getcpu()} if sys.platform == "linux" else set()


class _Helpers:
    """The sleeping threads of one process."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self.calls: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
        self.idle = threading.Semaphore(0)

    def hire(self, board: Array, part: int) -> None:
        loop = serve.compiled
        if not self.idle.acquire(blocking=False):
            threading.Thread(target=self._answer_calls, args=(loop,), name="zoogym", daemon=True).start()
        board[FIRST_PART + part, HELPER] = self.process
        self.calls.put((_other_cores(), board, part, clock_address()))

    def _answer_calls(self, loop: Any) -> None:
        while True:
            cores, *arguments = self.calls.get()
            if cores:
                with suppress(OSError):
                    os.sched_setaffinity(0, cores)
            loop(*arguments)
            self.idle.release()


_helpers = _Helpers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: globals().update(_helpers=_Helpers()))


class Crew:
    def __init__(self, slots: int, threads: int) -> None:
        self.slots, self.threads = slots, whole_number("threads", threads, 1, MAX_THREADS)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        parts = min(self.threads, cores, -(-slots // BLOCK))  # more would only spin in each other's way
        self._helped = range(1, parts)
        self._board = np.zeros((FIRST_PART + parts, ROW), np.int64)
        bounds = slots * np.arange(parts + 1) // parts
        self._board[FIRST_PART:, START] = bounds[:-1]
        self._board[FIRST_PART:, STOP] = self._board[FIRST_PART:, NEXT] = bounds[1:]

    def ready(self) -> Array:
        """Wake any helper that has gone to sleep, and give the board for `share`."""
        for part in self._helped:
            if self._board.item(FIRST_PART + part, HELPER) != _helpers.process:
                _helpers.hire(self._board, part)
        return self._board

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, (self.slots, self.threads)
