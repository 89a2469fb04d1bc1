"""What a game's observations and numbers mean."""

from typing import Any

import numpy as np

from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.views import planes_view
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.rows import dtype_of


class Layout:
    """The parts of a game's observation, and the meaning of its numbers. Get it with `layout_of`."""

    def __init__(self, spec: GameSpec) -> None:
        self._spec = spec
        self._parts = {}
        for name, (kind, offset, *_) in (dtype_of(spec.observation).fields or {}).items():
            shape = (*kind.shape, kind.base.itemsize // 4) if kind.base.names else kind.shape or (1,)
            self._parts[name] = slice(offset // 4, (offset + kind.itemsize) // 4), shape

    @property
    def name(self) -> str:
        """As a saved policy names it."""
        return self._spec.layout

    @property
    def size(self) -> int:
        """The length of an observation."""
        return self._spec.observation_size

    @property
    def actions(self) -> list[str]:
        """What each action number means, from the side of the seat that decides."""
        return list(self._spec.action_names)

    @property
    def outcomes(self) -> list[str]:
        """What each outcome number means."""
        return list(self._spec.outcome_names)

    @property
    def effects(self) -> list[str]:
        """The names of the numbers that say what an action does."""
        return self._spec.require_effects().names

    @property
    def effect_units(self) -> Array:
        """[effects]: what 1 stands for in an observation's `effects`, which are bytes."""
        return self._spec.require_effects().units.copy()

    @property
    def channels(self) -> list[str]:
        """The names of the planes."""
        return list(planes_view(self._spec).CHANNELS)

    @property
    def action_squares(self) -> Array:
        """[actions, 2]: the row and column in the planes where a pawn or tile goes, or -1 for none."""
        return planes_view(self._spec).SQUARES.copy()

    def split(self, observation: Any) -> dict[str, Any]:
        """Named, shaped views of a numpy array or a torch tensor, with any leading dimensions."""
        leading = self._leading(observation)
        return {name: observation[..., part].reshape(*leading, *shape) for name, (part, shape) in self._parts.items()}

    def planes(self, observation: Any) -> Any:
        """[..., channels, 9, 9], of a numpy array or a torch tensor."""
        self._leading(observation)
        inputs = planes_view(self._spec).INPUTS
        return observation.take(inputs, axis=-1) if isinstance(observation, np.ndarray) else observation[..., inputs]

    def _leading(self, observation: Any) -> tuple[int, ...]:
        shape = tuple(getattr(observation, "shape", ()))
        if shape[-1:] != (self.size,):
            found = f"shape {shape}" if shape else show(observation)
            raise InputError(f"an observation of {self._spec.name} is an array [..., {self.size}], not {found}")
        return shape[:-1]

    def __repr__(self) -> str:
        return f"<layout {self.name}>"


def layout_of(game: str) -> Layout:
    """The layout of "okavango" or "zoo"."""
    return Layout(spec_of(game))
