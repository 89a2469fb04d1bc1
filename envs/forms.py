"""The forms in which adapters hand observations out: the keywords `observation` and `dtype`."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces

from zoogym.envs.core.effects import LARGEST
from zoogym.envs.core.loop import OBSERVE
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.vector.effects import write_tables
from zoogym.envs.vector.planes import PlanesWriter
from zoogym.envs.vector.recycling import FreshArrays
from zoogym.envs.views import has_planes, planes_view
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, one_of
from zoogym.runtime.threads import ThreadTeam

DTYPES = ("float32", "uint8")
ALONE = ThreadTeam(1, 1)  # with no helper, so any thread may use it


def check_dtype(dtype: Any) -> np.dtype[Any]:
    is_named = isinstance(dtype, np.dtype) or (isinstance(dtype, type) and issubclass(dtype, np.generic))
    return np.dtype(one_of("dtype", np.dtype(dtype).name if is_named else dtype, DTYPES))


@functools.cache
def _planes_writer(spec: GameSpec, dtype: np.dtype[Any]) -> PlanesWriter:
    return PlanesWriter(planes_view(spec).INPUTS, dtype)


class Form:
    """The keywords `observation` and `dtype`: it turns fresh vectors into what the user asked for."""

    def __init__(self, spec: GameSpec, observation: str, dtype: Any) -> None:
        self.spec = spec
        self.dtype = check_dtype(dtype)
        kinds = ["vector", "masked"]
        if observation != "vector" and has_planes(spec):  # the usual kind needs no view imported
            kinds.append("planes")
        if spec.effects:
            kinds.append("effects")
        if callable(observation):
            raise InputError(
                "a function gives the observation only in an environment with one learning seat; "
                "here, call it on the positions yourself",
                "observation",
            )
        self.kind = one_of("observation", observation, kinds)
        self.is_plain = self.kind == "vector"
        self.has_effects = self.kind == "effects"
        self.is_dict = self.kind in ("masked", "effects")
        self._team = ALONE
        self._recycled: FreshArrays | None = None  # for planes or for effects

    @functools.cached_property
    def shape(self) -> tuple[int, ...]:
        return planes_view(self.spec).INPUTS.shape if self.kind == "planes" else (self.spec.observation_size,)

    def space(self) -> spaces.Space[Any]:
        box = spaces.Box(0, 1 if self.dtype == np.float32 else 255, self.shape, self.dtype.type)
        if not self.is_dict:
            return box
        parts: dict[str, spaces.Space[Any]] = {"observation": box}
        parts["action_mask"] = spaces.Box(0, 1, (self.spec.actions,), np.int8)
        if self.has_effects:
            parts["effects"] = spaces.Box(-LARGEST, LARGEST, self._table_shape, np.int8)
        return spaces.Dict(**parts)  # type: ignore[arg-type]

    @property
    def _table_shape(self) -> tuple[int, int]:
        return self.spec.actions, self.spec.require_effects().size

    def serve(self, team: ThreadTeam) -> None:
        """For a caller that asks for all of this team's games at every step."""
        self._team = team
        if self.has_effects:
            self._recycled = FreshArrays((team.slots, *self._table_shape), np.dtype(np.int8))
        elif self.kind == "planes":
            self._recycled = FreshArrays((team.slots, *self.shape), self.dtype)

    def _fresh(self, shape: tuple[int, ...], dtype: Any) -> Array:
        return self._recycled.take() if self._recycled and self._recycled.shape == shape else np.empty(shape, dtype)

    def effects(self, states: Array, boards: Array) -> Array | None:
        """int8 [row, action, effect], if this form has them. `boards` has the address of each row's board."""
        if not self.has_effects:
            return None
        tables = self._fresh((len(states), *self._table_shape), np.int8)
        write_tables(self._team.ready(), self.spec, states, boards, tables)
        return tables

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
        if self.kind != "planes":
            return vectors
        planes = self._fresh((*vectors.shape[:-1], *self.shape), self.dtype) if out is None else out
        _planes_writer(self.spec, self.dtype).write(self._team.ready(), vectors, planes)
        return planes

    def __call__(self, vectors: Array, masks: Array, effects: Array | None = None) -> Any:
        """`effects` are left out for seats that do not decide."""
        if not self.is_dict:
            return vectors if self.is_plain else self.numbers(vectors)
        parts = {"observation": vectors, "action_mask": masks.copy()}
        if self.has_effects:
            parts["effects"] = (
                np.zeros((*masks.shape[:-1], *self._table_shape), np.int8) if effects is None else effects
            )
        return parts


def row_of(observations: Any, slot: int) -> Any:
    """One game's, in any form."""
    return {key: rows[slot] for key, rows in observations.items()} if type(observations) is dict else observations[slot]
