"""What a game gives the general code in `agents` and `training`. With no profile it still has `random` and PPO."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core.spec import GAMES, GameSpec
from zoogym.envs.kernel.compiler import Kernel
from zoogym.envs.kernel.rows import Array, Row


def weight(default: float) -> Any:
    """A field of an expert's row that users can set."""
    return np.dtype("f8", metadata={"default": default})


def defaults_of(row: type[Row]) -> dict[str, float]:
    return {name: kind.metadata["default"] for name, kind in vars(row).items() if getattr(kind, "metadata", None)}


class ExpertParts(NamedTuple):
    version: int
    choose: Kernel
    standing: Kernel  # (state, board, weights, seat, out): the seat's log-odds against the others'
    row: type[Row]  # the weights as the kernels read them
    defaults: Mapping[str, float]
    derived: Callable[[Mapping[str, float]], Mapping[str, Any]]  # the row's further fields
    signed: set[str]  # the weights that tuning may take below 0
    tuning_options: Sequence[dict[str, Any]]


class Samples(NamedTuple):
    """What a lookahead policy learns from."""

    states: Array  # uint8 [position, byte]
    boards: Array  # [position]: the address of its ruleset's board
    own_seats: Array  # [position]: the learner's seat
    targets: Array  # float32 [position, MAX_SEATS]
    offers: Array  # uint8 [offer, byte]: the states in which the other seats answered one
    offer_boards: Array
    accepted: Array  # float32 [offer]


class LookaheadParts(NamedTuple):
    layout: str  # it is also the version of such a policy's play
    inputs: int
    answer_inputs: int
    choose: Kernel
    judge: Kernel
    evaluator: Callable[[Array, Array, bool], Array]  # the weights for those two: (value, answer, opens trades)
    # For training.
    samples_from: Callable[..., Samples]
    write_inputs: Kernel
    write_offers: Kernel


@dataclass(frozen=True)
class Profile:
    scripted: Mapping[str, tuple[int, Kernel]] = field(default_factory=dict)  # by name: a version and its `choose`
    expert: ExpertParts | None = None
    lookahead: LookaheadParts | None = None
    search: Mapping[str, Any] = field(default_factory=dict)  # its default settings
    unsearched: Sequence[int] = ()  # the actions that search leaves to its guide
    race_for_next_place: Kernel | None = None  # (state): where games go on for places, what search looks at
    recipe: Mapping[str, Any] = field(default_factory=dict)  # defaults for PPO
    minutes: float = 3.0  # of a run that names no limit


def profile_of(spec: GameSpec) -> Profile:
    module = GAMES[spec.name].profile
    return importlib.import_module(module).PROFILE if module else Profile()
