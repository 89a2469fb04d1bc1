"""A game together with its options: all that the games of one batch, match or record share."""

import functools
import hashlib
import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.header import ChanceOutcomes
from zoogym.envs.core.loop import chances_of, seed_streams
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.places import write_places, write_rewards
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.attributes import Guarded
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.rows import fields_of, new_row

MAX_GAMES = 1 << 20  # in one batch


class Ruleset(Guarded):
    FIXED = ("spec", "options", "players", "opening", "board", "engine", "by_place")
    is_set_up = False  # `opening` is a position of the user's

    def __init__(self, game: str | GameSpec, options: Mapping[str, Any]) -> None:
        self.spec = spec = game if isinstance(game, GameSpec) else spec_of(game)
        self.options = spec.check_options(options)
        self.players: int = self.options["players"]
        self.opening = spec.opening(self.options)
        self.board = spec.build_board(self.options)
        self.by_place = spec.rewards_places(self.options)
        self.engine = np.array([*spec.addresses, self.board.ctypes.data, self.by_place])

    def starting_at(self, row: Array) -> "Ruleset":
        twin = object.__new__(Ruleset)
        vars(twin).update(vars(self), opening=row.copy(), is_set_up=True)
        return twin

    @functools.cached_property
    def board_key(self) -> int:
        """64 bits for the game and for those of its options that a state does not hold."""
        digest = hashlib.sha256(self.spec.name.encode() + self.board.tobytes()).digest()
        return int.from_bytes(digest[:8], signed=True)

    def difference_from(self, other: "Ruleset") -> str:
        """For a message: what this has that `other` has not. Empty for the same game and options."""
        if self.spec is not other.spec:
            return f"{self.spec.name}, not {other.spec.name}"
        if self.options is other.options:
            return ""
        differing = [name for name, value in self.options.items() if value != other.options[name]]
        return "; ".join(f"{name} {show(self.options[name])}, not {show(other.options[name])}" for name in differing)

    def chances(self, state: Array) -> dict[str, float]:
        outcomes = new_row(ChanceOutcomes)
        chances_of(self.engine, state, outcomes)
        found = fields_of(outcomes, ChanceOutcomes)
        names = (self.spec.outcome_names[number] for number in found.numbers[: found.listed])
        return dict(zip(names, found.odds.tolist(), strict=False))

    def fields(self, state: Array) -> Any:
        return fields_of(state, self.spec.state)

    def rewards(self, states: Array) -> Array:
        """[row, seat], for rows of states; 0 where a game goes on."""
        rewards = np.empty((len(states), self.players))
        write_rewards(self.engine, states, rewards)
        return rewards

    def places(self, states: Array) -> Array:
        """[row, seat]: from 1, as the seats stand now. Level seats have the best of their places."""
        places = np.empty((len(states), self.players), np.int64)
        write_places(self.engine, states, places)
        return places

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_set_up:
            return Ruleset.starting_at, (Ruleset(self.spec, self.options), self.opening)
        return Ruleset, (self.spec, self.options)  # addresses hold in one process only

    def __deepcopy__(self, memo: Any) -> "Ruleset":
        return self


def rulesets_of(game: str, options: Mapping[str, Any], variants: Any) -> list[Ruleset]:
    """One for each of `variants`, which go on top of the options; with none, just one."""
    if not isinstance(variants, list | tuple) or not all(isinstance(item, Mapping) for item in variants):
        raise InputError(f"variants must be a list of dicts of options, not {show(variants)}", "variants")
    return [Ruleset(game, overlaid(options, variant)) for variant in variants or [{}]]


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
