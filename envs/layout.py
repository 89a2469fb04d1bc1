"""What a game's observations and numbers mean."""

from typing import Any

import numpy as np

from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.views import planes_view
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.rows import dtype_of


class Layout:
    """What a game's observations, actions and chance outcomes mean. `layout_of` gives it.

    A game has one layout for all seats, player counts and options. See docs/okavango.md and docs/zoo.md for the parts
    of their observations.

    Example:
        >>> from zoogym.envs import layout_of, new_game
        >>> layout = layout_of("okavango")
        >>> observation = new_game("okavango", seed=0).observation()
        >>> layout.split(observation)["pawns"].shape, layout.planes(observation).shape
        ((4, 64), (62, 9, 9))
    """

    def __init__(self, spec: GameSpec) -> None:
        self._spec = spec
        self._parts = {}
        for name, (kind, offset, *_) in (dtype_of(spec.observation).fields or {}).items():
            shape = (*kind.shape, kind.base.itemsize // 4) if kind.base.names else kind.shape or (1,)
            self._parts[name] = slice(offset // 4, (offset + kind.itemsize) // 4), shape

    @property
    def name(self) -> str:
        """The layout's name with its version, such as "zoo-1". A saved policy names the layout that it needs."""
        return self._spec.layout

    @property
    def size(self) -> int:
        """The length of an observation vector."""
        return self._spec.observation_size

    @property
    def actions(self) -> list[str]:
        """A list with the meaning of each action number, from the side of the seat that decides."""
        return list(self._spec.action_names)

    @property
    def outcomes(self) -> list[str]:
        """A list with the meaning of each chance outcome's number, as `Positions.chances` orders them.

        Okavango has 7 tiles. ZOO has 33 totals of one, two or three dice, and 20 cards.
        """
        return list(self._spec.outcome_names)

    @property
    def effects(self) -> list[str]:
        """A list with the names of the F effects, which are the numbers that say what an action does."""
        return self._spec.require_effects().names

    @property
    def effect_units(self) -> Array:
        """An array [F]. An observation's int8 "effects" times these units gives the effects in the rules' units."""
        return self._spec.require_effects().units.copy()

    @property
    def channels(self) -> list[str]:
        """A list with the name of each channel of the planes, which only Okavango has.

        The planes are turned to the observer's corner, as the vector is. They show the logs by compass side, the tiles,
        crocodiles and threatened squares, each corner's pawns, the rivers, and the observer's start and goal. Each
        number that has no square then fills a plane of its own.
        """
        return list(planes_view(self._spec).CHANNELS)

    @property
    def action_squares(self) -> Array:
        """An integer array [actions, 2]: the row and column in Okavango's planes where a pawn or tile goes, or -1.

        Actions number a seat's pawns from the one that is nearest to the goal.
        """
        return planes_view(self._spec).SQUARES.copy()

    def split(self, observation: Any) -> dict[str, Any]:
        """Split observation vectors into their named parts.

        Args:
            observation: A numpy array or a torch tensor [..., observation size].

        Returns:
            A dict from each part's name to a view of it, with the same leading dimensions and the part's own shape.
        """
        leading = self._leading(observation)
        return {name: observation[..., part].reshape(*leading, *shape) for name, (part, shape) in self._parts.items()}

    def planes(self, observation: Any) -> Any:
        """Rearrange Okavango's observation vectors as planes, for a convolutional network.

        Args:
            observation: A numpy array or a torch tensor [..., observation size].

        Returns:
            An array or tensor [..., channels, 9, 9], of the same dtype.
        """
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
    """Give the meaning of a game's observations, actions and chance outcomes.

    Args:
        game: "okavango" or "zoo".

    Returns:
        The game's `Layout`.

    Example:
        >>> from zoogym.envs import layout_of
        >>> layout = layout_of("zoo")
        >>> layout.size, len(layout.actions)
        (572, 194)
    """
    return Layout(spec_of(game))
