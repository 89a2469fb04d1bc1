"""Work that the page does not wait for. No agent or judge is asked two things at once."""

import threading
import time
from collections.abc import Callable
from typing import Any

from zoogym.envs.render.scripts import legible
from zoogym.runtime.errors import InputError, show


def cause_of(error: BaseException) -> str:
    return legible(str(error) if isinstance(error, InputError) else show(error, 200))


class Thinkers:
    def __init__(self, lock: threading.RLock) -> None:
        self._lock = lock  # the board's
        self._busy: set[int] = set()  # the ids of agents and advisers
        self.judge_lock = threading.Lock()  # the tutor asks the judge too. Whoever holds this takes no other lock

    @property
    def is_busy(self) -> bool:
        return bool(self._busy)

    def start(self, thinker: Any, work: Callable[[], None], then: Callable[[str], None]) -> None:
        """Unless `thinker` is at work already. `then` is told what failed, if anything, and has the board's lock."""

        def run() -> None:
            failure = ""
            try:
                work()
            except Exception as error:
                failure = cause_of(error)
            with self._lock:
                self._busy.discard(id(thinker))
                then(failure)

        if id(thinker) not in self._busy:
            self._busy.add(id(thinker))
            threading.Thread(target=run, name="zoogym", daemon=True).start()

    def give_way(self, *_: Any) -> None:
        """For long work under `judge_lock`, between its parts."""
        self.judge_lock.release()
        time.sleep(0)
        self.judge_lock.acquire()
