"""Named arrays about many positions, for people to write conditions on. Each game's `view/facts.py` has its own."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property
from typing import Any, ClassVar, NoReturn, cast

import numpy as np

from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, nearest, show

NONE = "none"  # in an array of words, where there is nothing to name


class UnknownNameError(InputError, AttributeError):
    """No fact or effect has that name."""


class Vocabulary:
    """The words that one array can hold."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = np.array(list(words))
        self.known = dict.fromkeys(self._words.tolist())

    def __getitem__(self, codes: Array) -> "Words":
        words = self._words.take(codes).view(Words)
        words.vocabulary = self
        return words


class Words(np.ndarray):
    """An array of text that refuses to be compared with a word that it never holds, as a misspelt one is."""

    vocabulary: Vocabulary | None = None

    def _checked(self, other: Any) -> Array:
        if self.vocabulary and np.isscalar(other) and other not in self.vocabulary.known:
            raise InputError(f"it is never {show(other)}; nearest: {nearest(str(other), list(self.vocabulary.known))}")
        return np.asarray(self)

    def __eq__(self, other: Any) -> Any:
        return self._checked(other) == other

    def __ne__(self, other: Any) -> Any:
        return self._checked(other) != other

    def __repr__(self) -> str:
        return repr(np.asarray(self))


@cache
def _array_names(kind: Any) -> tuple[str, ...]:
    members = [member for base in reversed(kind.__mro__) for member in vars(base).items()]
    return tuple(name for name, member in members if isinstance(member, cached_property) and name[0] != "_")


class NamedArrays:
    """Arrays of one length, as attributes or keys. They are its public cached properties, made when first read."""

    NOUN: ClassVar[str]  # for one of them

    def __init__(self, ruleset: Ruleset, length: int) -> None:
        self._ruleset = ruleset
        self._length = length

    def keys(self) -> list[str]:
        """The names."""
        return list(_array_names(cast(Hashable, type(self))))

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        """The length of each array, as for a data frame."""
        return self._length

    def __getitem__(self, name: str) -> Array:
        if not isinstance(name, str) or name not in self.keys():
            self._refuse(name)
        return getattr(self, name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse(name)

    def _refuse(self, name: Any) -> NoReturn:
        title = self._ruleset.spec.title
        raise UnknownNameError(f"{title} has no {self.NOUN} {show(name)}; nearest: {nearest(str(name), self.keys())}")

    def __repr__(self) -> str:
        return f"<{self.NOUN}s of {self._ruleset.spec.title}, {len(self):,} rows: {', '.join(self.keys())}>"


class Facts(NamedArrays):
    """About one seat of each state. Numbers are int64."""

    NOUN = "fact"

    def __init__(self, ruleset: Ruleset, states: Any, seats: Array) -> None:
        super().__init__(ruleset, len(states))
        self._states = np.asarray(states)  # a plain array gives its fields faster
        self._seat = seats.astype(np.int64)

    def _field(self, name: str) -> Array:
        return self._states[name].astype(np.int64)

    @cached_property
    def _rows(self) -> Array:
        return np.arange(len(self))

    @cached_property
    def _rivals(self) -> Array:
        """[row, rival]: the other seats, in the order in which they play after this one."""
        players = self._ruleset.players
        return (self._seat[:, None] + np.arange(1, players)) % players

    @cached_property
    def seat(self) -> Array:
        return self._seat.copy()

    @cached_property
    def players(self) -> Array:
        return self._field("players")

    @cached_property
    def round(self) -> Array:
        return np.maximum(self._field("round_number"), 1)

    @cached_property
    def is_own_turn(self) -> Array:
        return self._seat == self._field("turn")
