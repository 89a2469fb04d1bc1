"""The random generators of `random`, numpy and torch, behind one interface."""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.methods import is_instance_of


class Generator(NamedTuple):
    owner: Any  # the library's own object
    get_state: Callable[[], Any]
    set_state: Callable[[Any], Any]
    draw: Callable[[], int]
    seed: Callable[[int], Any]

    def state_for(self, key: int) -> Any:
        """A state that follows from its present one and `key`. It is left as it was."""
        present = self.get_state()
        mixed = np.random.SeedSequence([self.draw(), key]).generate_state(1)
        self.seed(int(mixed[0]))
        state = self.get_state()
        self.set_state(present)
        return state


def _of_bit_generator(bits: np.random.BitGenerator) -> Generator:
    def set_state(state: Any) -> None:
        bits.state = state

    def seed(number: int) -> None:
        bits.state = type(bits)(number).state

    return Generator(bits, lambda: bits.state, set_state, bits.random_raw, seed)


def _of_torch(generator: Any) -> Generator:
    import torch

    def draw() -> int:
        return int(torch.randint(2**62, (), generator=generator, device=generator.device))

    return Generator(generator, generator.get_state, generator.set_state, draw, generator.manual_seed)


def as_generator(thing: Any) -> Generator | None:
    """None if it is no generator with a state. A numpy `Generator` keeps its state in a `BitGenerator`."""
    kind = type(thing)
    if issubclass(kind, random.Random) and not issubclass(kind, random.SystemRandom):
        return Generator(thing, thing.getstate, thing.setstate, lambda: thing.getrandbits(62), thing.seed)
    if issubclass(kind, np.random.BitGenerator):
        return _of_bit_generator(thing)
    if issubclass(kind, np.random.RandomState):
        bits = _of_bit_generator(thing._bit_generator)  # its whole state also has a spare normal number
        return bits._replace(owner=thing, get_state=lambda: thing.get_state(legacy=False), set_state=thing.set_state)
    if is_instance_of(thing, "torch", "Generator"):
        return _of_torch(thing)
    return None
