"""Saying that a habit could not do what it was asked: by a warning, or to a study that counts such decisions."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from zoogym.runtime.errors import show

CORNERED = "every legal move was one to avoid, so one of those was played"
UNREPLACED = "no replacement was legal, so the agent's own move was played"
DRAWN = "the agent could not rank the moves that were left, so one of them was drawn at random"

_counts: ContextVar[Counter[str] | None] = ContextVar("shortfalls", default=None)


@contextmanager
def counting_shortfalls(counts: Counter[str]) -> Iterator[None]:
    """Inside, habits add theirs to `counts` by reason, and do not warn."""
    token = _counts.set(counts)
    try:
        yield
    finally:
        _counts.reset(token)


class Shortfalls:
    """Of one habit, which warns once for each reason."""

    def __init__(self) -> None:
        self._told: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return Shortfalls, ()  # it is no part of what an agent is

    def note(self, agent: str, reason: str, decisions: int, detail: str = "") -> None:
        if not decisions:
            return
        counts = _counts.get()
        if counts is not None:
            counts[reason] += decisions
        elif reason not in self._told:
            self._told.add(reason)
            warnings.warn(f"agent {show(agent, 200)}: at some decisions {reason}{detail}", stacklevel=2)
