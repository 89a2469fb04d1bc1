"""Laying out and writing a network's sparse inputs: one-hot blocks, sets, and two-hot amounts."""

import numpy as np

from zoogym.agents.networks.mlp import Activations
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import lowest, unsigned, without_lowest


class Inputs:
    """Hands out inputs' indices in order. Saved policies depend on that order."""

    def __init__(self) -> None:
        self.size = 0

    def block(self, size: int = 1) -> int:
        """The first of the next `size`."""
        first = self.size
        self.size += size
        return first

    def scale(self, *knots: int) -> Array:
        """A two-hot encoding, with an input for each knot. Gives [amount]: its fractional index, for `add_amount`."""
        amounts = np.arange(knots[-1] + 1)
        among_knots = np.interp(amounts, knots, np.arange(len(knots)))
        return (self.block(len(knots)) + among_knots).astype(np.float32)


@helper
def add_input(activations: Activations, index: int, value: float) -> None:
    """A value of 0 is written but not counted, which is quicker than a branch."""
    place = unsigned(activations.input_count)
    activations.input_indices[place] = index
    activations.input_values[place] = value
    activations.input_count = place + (value != 0)


@helper
def add_flag(activations: Activations, index: int, is_set: bool) -> None:
    add_input(activations, index, 1.0 * is_set)


@helper
def add_amount(activations: Activations, scale: Array, amount: int) -> None:
    """The two nearest knots share it. An amount outside the scale counts as its end."""
    place = scale[unsigned(min(max(amount, 0), len(scale) - 1))]
    lower = int(place)
    upper_share = place - lower
    add_input(activations, lower, 1 - upper_share)
    add_input(activations, lower + 1, upper_share)


@helper
def add_set(activations: Activations, first: int, members: int, value: float) -> None:
    """`members` is a bit set, and `first` the input of its member 0."""
    while members:
        add_input(activations, first + lowest(members), value)
        members = without_lowest(members)
