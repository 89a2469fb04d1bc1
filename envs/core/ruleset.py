"""A game together with its options: all that the games of one batch, match or record share."""

import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.loop import seed_streams
from zoogym.envs.core.settings import Guarded
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.errors import InputError, show
from zoogym.envs.kernel.rows import Array, fields_of

MAX_GAMES = 1 << 20  # in one batch


class Ruleset(Guarded):
    FIXED = ("spec", "options", "players", "opening", "board", "engine")

    def __init__(self, game: str | GameSpec, options: Mapping[str, Any]) -> None:
        self.spec = spec = game if isinstance(game, GameSpec) else spec_of(game)
        self.options = spec.check_options(options)
        self.players: int = self.options["players"]
        self.opening = spec.opening(self.options)
        self.board = spec.build_board(self.options)
        self.engine = np.array([*spec.addresses, self.board.ctypes.data])

    def fields(self, state: Array) -> Any:
        return fields_of(state, self.spec.state)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ruleset, (self.spec, self.options)  # addresses hold in one process only

    def __deepcopy__(self, memo: Any) -> "Ruleset":
        return self


def key_of(seed: int | None, *purpose: int) -> int:
    """64 well-mixed bits from a user's seed, or from the system if there is none."""
    if seed is None:
        return int.from_bytes(os.urandom(8), signed=True)
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral) or seed < 0:
        raise InputError(f"seed must be a whole number of 0 or more, or None, not {show(seed)}")
    words = np.random.SeedSequence(int(seed), spawn_key=purpose).generate_state(1, np.uint64)
    return int(words.view(np.int64)[0])


def new_streams(key: int, indices: Array, streams: int) -> Array:
    """[index, stream]: independent generators."""
    generators = np.empty((len(indices), streams), np.int64)
    seed_streams(key, np.ascontiguousarray(indices, np.int64), generators)
    return generators
