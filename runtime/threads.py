"""Sharing a kernel's slots among threads.

Waking a sleeping thread takes as long as stepping hundreds of games. So a worker is a Python thread that
stays inside one compiled loop, without the GIL, and goes back to sleep after a millisecond with no work.
Each thread starts on a part of its own, whose games stay in its cache, and then takes from the others'. The
caller therefore never waits for a worker that is asleep, or that a fork has left behind.
A worker that loses its core in the middle of a block does hold the caller up, which then works alone for a while.
(numba's own parallel loops would kill a forked child.)
"""

import ctypes
import functools
import os
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import numpy as np

from zoogym.runtime.arrays import Array, IntRows
from zoogym.runtime.compiling.calls import FAILED, by_address
from zoogym.runtime.compiling.compiler import Kernel, helper, kernel
from zoogym.runtime.errors import whole_number
from zoogym.runtime.interrupts import raise_pending
from zoogym.runtime.intrinsics import atomics
from zoogym.runtime.intrinsics.clock import nanoseconds
from zoogym.runtime.rows import Row

MAX_THREADS = 256
BLOCK = 32  # slots claimed at a time
PATIENCE, STALL = 1_000_000, 500_000  # nanoseconds
ALONE_FOR = 40  # times a stall

# A team's work queue has rows of 128 bytes, so that no two share a cache line: the job, then one for each part.
ROW = 16
JOB, FIRST_PART = 0, 1
POSTED, FUNCTION, ARGUMENTS, HAS_FAILED, ALONE_UNTIL = range(5)  # in the job's row; POSTED counts the jobs
NEXT, START, STOP, DONE, TOTAL, AWAKE_IN = range(6)  # in a part's row; AWAKE_IN is its worker's process

# (first slot, the slot after the last, a `Pointer`) -> a count
call_slots = by_address(int, int, Row, returns=int)
try_slots = by_address(int, int, Row, returns=int, catches=True)


@helper
def drain_queue(queue: Array, own: int) -> None:
    parts = len(queue) - FIRST_PART
    for step in range(parts):
        part = queue[FIRST_PART + (own + step) % parts]
        while atomics.load(part, NEXT) < part[STOP]:
            start = atomics.add(part, NEXT, BLOCK)
            stop = min(start + BLOCK, part[STOP])
            if start < stop:  # The job cannot end, or change, until this block is done.
                if not atomics.load(queue[JOB], HAS_FAILED):
                    counted = try_slots(queue[JOB, FUNCTION], (start, stop, queue[JOB, ARGUMENTS]))
                    if counted == FAILED:
                        atomics.exchange(queue[JOB], HAS_FAILED, 1)
                    atomics.add(part, TOTAL, counted)
                atomics.add(part, DONE, stop - start)


@kernel
def serve(queue: IntRows, own: int) -> None:
    seen = -1
    idle_since = 0
    while seen != atomics.load(queue[JOB], POSTED) or 0 <= nanoseconds() - idle_since < PATIENCE:
        if seen != atomics.load(queue[JOB], POSTED):
            seen = atomics.load(queue[JOB], POSTED)
            drain_queue(queue, own)
            idle_since = nanoseconds()
        atomics.pause()
    queue[FIRST_PART + own, AWAKE_IN] = 0


@helper
def share_slots(queue: Array, function: int, arguments: int) -> int:
    """The sum of `function(start, stop, arguments)` over all slots. `function` is linked for `call_slots`."""
    slots = queue[len(queue) - 1, STOP]
    if len(queue) == FIRST_PART + 1 or queue[JOB, ALONE_UNTIL]:
        return call_slots(function, (0, slots, arguments))
    queue[JOB, FUNCTION] = function
    queue[JOB, ARGUMENTS] = arguments
    queue[JOB, HAS_FAILED] = 0
    started = nanoseconds()
    for row in range(FIRST_PART, len(queue)):
        queue[row, DONE] = queue[row, START]
        queue[row, TOTAL] = 0
        atomics.exchange(queue[row], NEXT, queue[row, START])
    atomics.add(queue[JOB], POSTED, 1)
    drain_queue(queue, 0)
    total = 0
    finished = nanoseconds()
    for row in range(FIRST_PART, len(queue)):
        while atomics.load(queue[row], DONE) < queue[row, STOP]:
            atomics.pause()
        total += queue[row, TOTAL]
    # The last block takes its time too, at the pace of the others.
    waited = nanoseconds() - finished
    if waited > STALL + 4 * (finished - started) * BLOCK * (len(queue) - FIRST_PART) // slots:
        queue[JOB, ALONE_UNTIL] = finished + ALONE_FOR * waited
    if queue[JOB, HAS_FAILED]:
        raise_pending()
        raise RuntimeError("a kernel failed on a worker thread; run with threads=1 to see its error")
    return total


@helper
def share_rows(queue: Array, function: int, rows: int, arguments: int) -> int:
    """The same for any number of rows. A team shares only as many as it was made for."""
    if rows == queue[len(queue) - 1, STOP]:
        return share_slots(queue, function, arguments)
    return call_slots(function, (0, rows, arguments))


@functools.cache
def task_address(task: Kernel) -> int:
    """Of a kernel that `share_slots` can call."""
    return task.link(call_slots)


def _other_cores() -> set[int]:
    """Linux likes to wake a thread on its waker's core, where the two would only take turns."""
    return os.sched_getaffinity(0) - {ctypes.CDLL(None).sched_getcpu()} if sys.platform == "linux" else set()


class _WorkerPool:
    """The worker threads of one process, which sleep between jobs."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self.calls: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
        self.idle = threading.Semaphore(0)

    def wake(self, queue: Array, part: int) -> None:
        loop = serve.compiled
        if not self.idle.acquire(blocking=False):
            threading.Thread(target=self._answer_calls, args=(loop,), name="zoogym", daemon=True).start()
        queue[FIRST_PART + part, AWAKE_IN] = self.process
        self.calls.put((_other_cores(), queue, part))

    def _answer_calls(self, loop: Any) -> None:
        while True:
            cores, *arguments = self.calls.get()
            if cores:
                with suppress(OSError):
                    os.sched_setaffinity(0, cores)
            loop(*arguments)
            self.idle.release()


_pool = _WorkerPool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: globals().update(_pool=_WorkerPool()))


class ThreadTeam:
    def __init__(self, slots: int, threads: int) -> None:
        self.slots = slots
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        parts = min(self.threads, -(-slots // BLOCK))
        if parts > 1:
            import loky  # which takes a tenth of a second

            parts = min(parts, loky.cpu_count())  # more would only spin in each other's way
        self._helped = range(1, parts)
        self._queue = np.zeros((FIRST_PART + parts, ROW), np.int64)
        bounds = slots * np.arange(parts + 1) // parts
        self._queue[FIRST_PART:, START] = bounds[:-1]
        self._queue[FIRST_PART:, STOP] = self._queue[FIRST_PART:, NEXT] = bounds[1:]

    def ready(self) -> Array:
        """Wake any worker that has gone to sleep, and give the work queue for `share_slots`."""
        if self._helped and (until := self._queue.item(JOB, ALONE_UNTIL)):
            if time.time_ns() < until:
                return self._queue
            self._queue[JOB, ALONE_UNTIL] = 0
        for part in self._helped:
            if self._queue.item(FIRST_PART + part, AWAKE_IN) != _pool.process:
                _pool.wake(self._queue, part)
        return self._queue

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadTeam, (self.slots, self.threads)
