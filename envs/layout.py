"""What a game's observations and numbers mean, and the forms in which adapters hand observations out."""

from typing import Any

import numpy as np
from gymnasium import spaces

from zoogym.envs.core.loop import OBSERVE
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.views import has_planes, planes_view
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, one_of, show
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


def check_dtype(dtype: Any) -> np.dtype[Any]:
    is_named = isinstance(dtype, np.dtype) or (isinstance(dtype, type) and issubclass(dtype, np.generic))
    return np.dtype(one_of("dtype", np.dtype(dtype).name if is_named else dtype, ["float32", "uint8"]))


class Form:
    """The keywords `observation` and `dtype`: it turns fresh vectors into what the user asked for."""

    def __init__(self, spec: GameSpec, observation: str, dtype: Any) -> None:
        self.spec = spec
        self.dtype = check_dtype(dtype)
        kinds = ["vector", "masked"]
        if observation != "vector" and has_planes(spec):  # the usual kind needs no view imported
            kinds.append("planes")
        self.kind = one_of("observation", observation, kinds)
        self.is_plain = self.kind == "vector"

    @property
    def shape(self) -> tuple[int, ...]:
        return planes_view(self.spec).INPUTS.shape if self.kind == "planes" else (self.spec.observation_size,)

    def space(self) -> spaces.Space[Any]:
        box = spaces.Box(0, 1 if self.dtype == np.float32 else 255, self.shape, self.dtype.type)
        masks = spaces.Box(0, 1, (self.spec.actions,), np.int8)
        return spaces.Dict(observation=box, action_mask=masks) if self.kind == "masked" else box

    def engines(self, engines: Array) -> Array:
        """[variant]: the same, but with observations in this type."""
        own = engines.copy()
        own[:, OBSERVE] = self.spec.observer_address(self.dtype)
        return own

    def empty(self, *leading: int) -> Array:
        """For a kernel to fill with vectors."""
        return np.empty((*leading, self.spec.observation_size), self.dtype)

    def numbers(self, vectors: Array, out: Array | None = None) -> Array:
        """Without a mask."""
        return vectors.take(planes_view(self.spec).INPUTS, -1, out, "clip") if self.kind == "planes" else vectors

    def __call__(self, vectors: Array, masks: Array) -> Any:
        if self.is_plain:
            return vectors
        numbers = self.numbers(vectors)
        return {"observation": numbers, "action_mask": masks.copy()} if self.kind == "masked" else numbers


def row_of(observations: Any, slot: int) -> Any:
    """One game's, in any form."""
    return {key: rows[slot] for key, rows in observations.items()} if type(observations) is dict else observations[slot]
