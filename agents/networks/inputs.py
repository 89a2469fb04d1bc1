"""Laying out and writing a network's inputs, of which few at a time are not zero."""

import numpy as np

from zoogym.agents.networks.mlp import Signals
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import lowest, unsigned, without_lowest


class Inputs:
    """Hands out inputs' numbers in order. Saved policies depend on that order."""

    def __init__(self) -> None:
        self.size = 0

    def block(self, size: int = 1) -> int:
        """The first of the next `size`."""
        self.size += size
        return self.size - size

    def scale(self, *knots: int) -> Array:
        """[amount]: where it lies among inputs that stand for these amounts. The two nearest share it."""
        places = self.block(len(knots)) + np.interp(np.arange(knots[-1] + 1), knots, np.arange(len(knots)))
        return places.astype(np.float32)


@helper
def add_input(signals: Signals, source: int, strength: float) -> None:
    found = unsigned(signals.found)
    signals.sources[found], signals.strengths[found], signals.found = source, strength, found + (strength != 0)


@helper
def add_amount(signals: Signals, scale: Array, amount: int) -> None:
    place = scale[unsigned(min(max(amount, 0), len(scale) - 1))]
    add_input(signals, int(place), 1 - (place - int(place)))
    add_input(signals, int(place) + 1, place - int(place))


@helper
def add_set(signals: Signals, first: int, members: int, strength: float) -> None:
    while members:
        add_input(signals, first + lowest(members), strength)
        members = without_lowest(members)
