"""Noticing that a network's numbers have grown beyond use."""

from typing import TYPE_CHECKING

from zoogym.runtime.errors import InputError

if TYPE_CHECKING:
    import torch

LARGEST = 1e6  # of a weight or an output. PPO's mask would not hold a logit much further from 0.


class DivergedError(InputError):
    """`train` catches it, and says what is left of the run."""


def check_not_diverged(numbers: "torch.Tensor") -> None:
    if not numbers.detach().abs().max() < LARGEST:  # also if there is a NaN
        raise DivergedError("training diverged")
