"""Action spaces whose `sample` gives a legal action, so that checkers and random loops need no mask.

A space that cannot see the game draws from all actions, and marks what it drew. That happens before a reset, and in
Gymnasium's own vector environments. A single environment plays a legal action in place of such a one.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, iterate

from zoogym.runtime.arrays import Array


class Sampled(np.int64):
    """An action that stands for any random one."""

    origin: tuple[Array, int] | None = None  # its place among the actions of a vector environment

    def __reduce__(self) -> tuple[Any, ...]:
        return Sampled, (int(self),)


class SampledRow(np.ndarray[Any, Any]):
    """Actions for many games. An entry that the user has changed is no longer a sample, nor is a copy."""

    drawn: Array | None = None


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
        return Sampled(legal[self.np_random.integers(len(legal))] if len(legal) else super().sample())

    def __reduce__(self) -> tuple[Any, ...]:
        fields = {name: value for name, value in vars(self).items() if name != "next_mask"}
        return spaces.Discrete, (self.n,), fields


def follow(space: spaces.Discrete[Any], next_mask: Callable[[], Array]) -> None:
    """Has a space sample by a game's masks. It changes in place, as the wrappers of a copied environment share it."""
    space.__class__ = LegalActions
    vars(space)["next_mask"] = next_mask


class LegalRows(spaces.MultiDiscrete):
    """One action for each of many games."""

    masks: Callable[[], Array] | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Array:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        if self.masks is not None:
            return draw_legal(self.masks(), self.np_random)
        actions = super().sample().view(SampledRow)
        actions.drawn = np.array(actions)
        return actions

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"masks": None}


@batch_space.register(LegalActions)
def _batched(space: LegalActions, n: int = 1) -> LegalRows:
    plain: Any = batch_space.dispatch(spaces.Discrete)(space, n)
    return LegalRows(plain.nvec, seed=plain.np_random)


@iterate.register(LegalRows)
def _each_action(space: LegalRows, actions: Any) -> Iterator[Any]:  # type: ignore[misc]
    drawn = actions.drawn if isinstance(actions, SampledRow) else None
    for slot, action in enumerate(iterate.dispatch(spaces.MultiDiscrete)(space, actions)):
        if drawn is not None and action == drawn[slot]:
            action = Sampled(action)
            action.origin = actions, slot
        yield action
