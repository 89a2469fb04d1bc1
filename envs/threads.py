"""Running one kernel over slices of a batch on several threads.

These are Python threads over kernels that release the GIL. numba's own parallel loops would kill a forked child.
"""

import os
import threading
from queue import SimpleQueue
from typing import Any

MAX_THREADS = 256


class _Pool:
    def __init__(self) -> None:
        self.jobs: SimpleQueue[Any] = SimpleQueue()
        self.size = 0
        self.growing = threading.Lock()

    def grow_to(self, size: int) -> None:
        with self.growing:
            while self.size < size:
                threading.Thread(target=self._serve, name="zoogym", daemon=True).start()
                self.size += 1

    def _serve(self) -> None:
        while True:
            self._run(*self.jobs.get())

    @staticmethod
    def _run(function: Any, arguments: tuple[Any, ...], replies: SimpleQueue[Any]) -> None:
        try:
            replies.put(function(*arguments))
        except Exception as error:
            replies.put(error)


_pool = _Pool()


def _forget_threads() -> None:
    global _pool
    _pool = _Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


def run_sliced(function: Any, slots: int, threads: int, *arguments: Any) -> int:
    """The sum of `function(start, stop, *arguments)` over equal slices of `range(slots)`."""
    if threads == 1:
        return function(0, slots, *arguments)
    if _pool.size < threads - 1:
        _pool.grow_to(threads - 1)
    replies: SimpleQueue[Any] = SimpleQueue()
    for part in range(1, threads):
        _pool.jobs.put((function, (slots * part // threads, slots * (part + 1) // threads, *arguments), replies))
    try:
        total = function(0, slots // threads, *arguments)
    finally:  # Even after Ctrl-C, no thread may still be writing when this returns.
        results = [replies.get() for _ in range(1, threads)]
    for result in results:
        if isinstance(result, Exception):
            raise result
        total += result
    return total
