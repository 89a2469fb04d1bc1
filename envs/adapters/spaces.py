"""Action spaces whose `sample` gives a legal action, so that checkers and random loops need no mask.

Gymnasium's checker samples an action, resets the environment, and then plays that action. So a single action is marked
as `Sampled`, and the first step of a game may draw it again.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from zoogym.runtime.arrays import Array


class Sampled(np.int64):
    """An action that comes straight from `sample`. In an array, or converted, it is a plain number."""


def draw_legal(masks: Array, generator: np.random.Generator) -> Array:
    """Uniform over each row's legal actions; 0 where there is none."""
    passed = masks.cumsum(axis=-1, dtype=np.int16)
    ranks = generator.integers(np.maximum(passed[..., -1:], 1))
    return (passed > ranks).argmax(axis=-1)


class LegalActions(spaces.Discrete[np.int64]):
    """Made by `follow`. A copy is a plain `Discrete`, as a saved model keeps its space and must not keep the game."""

    next_mask: Callable[[], Array]

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        legal = self.next_mask().nonzero()[0]
        if not len(legal):  # before a reset, or after a game's end
            return Sampled(super().sample())
        return Sampled(legal[self.np_random.integers(len(legal))])

    def __reduce__(self) -> tuple[Any, ...]:
        fields = {name: value for name, value in vars(self).items() if name != "next_mask"}
        return spaces.Discrete, (self.n,), fields


def follow(space: spaces.Discrete[Any], next_mask: Callable[[], Array]) -> None:
    """Has a space sample by a game's masks. It changes in place, as the wrappers of a copied environment share it."""
    space.__class__ = LegalActions
    vars(space)["next_mask"] = next_mask


class LegalRows(spaces.MultiDiscrete):
    """One action for each of many games. A copy that is made without its environment knows no masks."""

    masks: Callable[[], Array] | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Array:
        if mask is not None or probability is not None or self.masks is None:
            return super().sample(mask, probability)
        return draw_legal(self.masks(), self.np_random)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"masks": None}
