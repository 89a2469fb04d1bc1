"""Who sits in the other seats of a learner's games: opponents that each seat draws, or whole line-ups."""

import itertools
import os
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core.header import MAX_SEATS
from zoogym.envs.vector.single_seat_kernel import DRAW_RANGE, Entry
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, real_number, show
from zoogym.runtime.rows import dtype_of

KEYWORDS = ("opponents", "lineups")
DEFAULT_OPPONENT = "greedy"
HEAVIEST = 1e300
MOST_NAMES = 4096  # then a new opponent gets the number that has been out of use for longest
# (what the user gave, a seed, the agent that the same thing gave earlier or None) -> an agent
Loader = Callable[[Any, int, Any], Any]


class Opponents(NamedTuple):
    """The keyword `opponents`, with what turns names into agents, as this package knows none."""

    given: Any
    load: Loader


def as_it_is(agent: Any, seed: int, earlier: Any) -> Any:
    return agent


@dataclass(eq=False)
class Member:
    source: Any  # as the user gave it
    repeat: int  # how often the same thing stood before it in a list
    agent: Any
    key: Hashable = None  # members with one key have one number
    number: int = -1  # in `Roster.names`
    place: int = -1  # in `Roster.agents`

    @property
    def identity(self) -> Hashable:
        return identity_of(self.source), self.repeat

    def __getstate__(self) -> dict[str, Any]:
        """A source may be a whole model in training, which holds its environment."""
        return vars(self) if is_name(self.source) else vars(self) | {"source": self.agent}


def is_name(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def identity_of(source: Any) -> Hashable:
    return os.fspath(source) if is_name(source) else id(source)


@dataclass(eq=False)
class Pool:
    """What some slots draw from. A choice is a line-up, or one opponent."""

    keyword: str
    form: type | None  # in which it was given: a dict, a list, or one opponent alone
    choices: list[list[Member]]
    weights: list[float]

    def as_given(self) -> Any:
        sources = [[member.source for member in choice] for choice in self.choices]
        if self.keyword == "lineups":
            return dict(zip(map(tuple, sources), self.weights, strict=True)) if self.form is dict else sources
        listed = [source for (source,) in sources]
        return dict(zip(listed, self.weights, strict=True)) if self.form is dict else listed if self.form else listed[0]

    def entries(self, players: int) -> Array:
        """The choices for a game of that many players, as the kernel draws them."""
        is_lineup = self.keyword == "lineups"
        fitting = [index for index, choice in enumerate(self.choices) if not is_lineup or len(choice) == players - 1]
        weights = np.array([self.weights[index] for index in fitting], float)
        totals = np.cumsum(weights / weights.max())
        entries = np.zeros(len(fitting), dtype_of(Entry))
        entries["bound"] = np.ceil(totals / totals[-1] * DRAW_RANGE)
        entries["is_lineup"] = is_lineup
        for field, name in (("places", "place"), ("numbers", "number")):
            rows = [[getattr(member, name) for member in self.choices[index]] for index in fitting]
            entries[field][:, : len(rows[0])] = rows
        return entries


def _weighted(keyword: str, given: Any) -> tuple[type | None, list[Any], list[float]]:
    """The form of what was given, its choices, and their weights."""
    if isinstance(given, Mapping):
        for choice, weight in given.items():
            real_number(f"the weight of {show(choice)}", weight, 0, HEAVIEST)
        return dict, list(given), list(given.values())
    if isinstance(given, list | tuple):
        return list, list(given), [1] * len(given)
    return None, [given], [1]


def _check_lineups(lineups: Sequence[Any], weights: Sequence[float], player_counts: Collection[int]) -> None:
    for lineup in lineups:
        if not isinstance(lineup, list | tuple):
            raise InputError(f"lineups must be a list of lists of agents, but it has {show(lineup)}", "lineups")
        if len(lineup) + 1 not in player_counts:
            raise InputError(
                f"the line-up {show(lineup)} makes {len(lineup) + 1} players with the learner, but the games have "
                f"{' or '.join(map(str, player_counts))}; name an agent for each other seat, or set players",
                "lineups",
            )
    seated = {len(lineup) + 1 for lineup, weight in zip(lineups, weights, strict=True) if weight}
    for players in player_counts:
        if players not in seated:
            raise InputError(f"no line-up has the {players - 1} agents that a game of {players} needs", "lineups")


class Roster:
    """Each slot's pool, and the agents that pools or games still need.

    An agent has a place, by which the kernel finds it, and a number, by which users do. A place is used again as soon
    as it is free, so a league that keeps changing its opponents holds only those that can still move.
    """

    def __init__(self, load: Loader, slots: int, player_counts: Iterable[int]) -> None:
        self._load = load
        self._player_counts = sorted(set(player_counts))
        self._pools: list[Pool] = []
        self._pool_of = np.zeros(slots, np.int64)
        self._members: dict[int, Member] = {}  # by place
        self._numbers: dict[Hashable, int] = {}  # by key, from the one that was set longest ago
        self.names: list[str] = []
        self.agents: list[Any] = []  # [place]

    def given(self, keyword: str, slot: int) -> Any:
        """None if the slot draws by the other keyword."""
        pool = self._pools[self._pool_of[slot]]
        return pool.as_given() if pool.keyword == keyword else None

    def set(self, keyword: str, changes: Iterable[tuple[Any, Any]], seated: Array) -> None:
        """`changes` are values, each with its slots. `seated` has the places of the agents in games."""
        earlier = {member.identity: member for member in self._members.values()}
        loaded: dict[Hashable, Member] = {}
        pools = [(self._pool(keyword, given, earlier, loaded), slots) for given, slots in changes]
        for pool, slots in pools:  # Nothing has changed before this.
            self._pool_of[slots] = len(self._pools)
            self._pools.append(pool)
        in_use, self._pool_of = np.unique(self._pool_of, return_inverse=True)
        self._pools = [self._pools[index] for index in in_use]
        self._admit(seated)

    def set_in_place(self, agents: Sequence[Any], weights: Sequence[float]) -> None:
        """For a caller that keeps the list itself: an agent's place and number are its index."""
        members = [Member(agent, 0, agent, index, index, index) for index, agent in enumerate(agents)]
        self._pools = [Pool("opponents", dict, [[member] for member in members], list(weights))]
        self._pool_of[:] = 0
        self._members = dict(enumerate(members))
        self._numbers = {member.key: member.number for member in members}
        self.names = [agent.name for agent in agents]
        self.agents = list(agents)

    def for_kernel(self) -> tuple[Array, Array]:
        """All pools' entries, and [slot, players]: the first and the last of those that a game draws from."""
        blocks, count = [], 0
        spans = np.zeros((len(self._pools), MAX_SEATS + 1, 2), np.int32)
        for (index, pool), players in itertools.product(enumerate(self._pools), self._player_counts):
            blocks.append(pool.entries(players))
            spans[index, players] = count, count + len(blocks[-1]) - 1
            count += len(blocks[-1])
        return np.concatenate(blocks, dtype=dtype_of(Entry)), spans[self._pool_of]

    def _pool(
        self, keyword: str, given: Any, earlier: Mapping[Hashable, Member], loaded: dict[Hashable, Member]
    ) -> Pool:
        form, choices, weights = _weighted(keyword, given)
        if not any(weights):
            raise InputError(f"{keyword} must name at least one agent, with a weight above 0", keyword)
        if keyword == "lineups":
            _check_lineups(choices, weights, self._player_counts)
        elif any(isinstance(choice, list | tuple | Mapping) for choice in choices):
            raise InputError(f"opponents are agents, not {show(given)}; whole tables are given as lineups", keyword)
        repeats, seeds = Counter[Hashable](), itertools.count()

        def member_of(source: Any) -> Member:
            repeat, seed = repeats[identity_of(source)], next(seeds)
            repeats[identity_of(source)] += keyword == "opponents"
            if (identity := (identity_of(source), repeat)) not in loaded:
                old = earlier.get(identity)
                agent = self._load(source, seed, old and old.agent)
                key = old.key if old else identity if is_name(source) else object()
                loaded[identity] = old if old and old.agent is agent else Member(source, repeat, agent, key)
            return loaded[identity]

        rows = choices if keyword == "lineups" else [[choice] for choice in choices]
        return Pool(keyword, form, [list(map(member_of, row)) for row in rows], weights)

    def _admit(self, seated: Array) -> None:
        """Lets go of the members that nothing needs, and gives the new ones a place and a number."""
        listed = dict.fromkeys(member for pool in self._pools for choice in pool.choices for member in choice)
        needed = {*np.unique(seated).tolist(), *(member.place for member in listed)}
        self._members = {place: member for place, member in self._members.items() if place in needed}
        free = (place for place in itertools.count() if place not in needed)
        keys_in_use = {member.key for member in (*listed, *self._members.values())}
        for member in listed:
            if member.place < 0:
                member.place = next(free)
                member.number = self._number_for(member, keys_in_use)
                self._members[member.place] = member
            self._numbers[member.key] = self._numbers.pop(member.key)  # to the end
        stand_in = next(iter(listed))  # for a free place
        places = range(max(self._members) + 1)
        self.agents = [self._members.get(place, stand_in).agent for place in places]

    def _number_for(self, member: Member, keys_in_use: Collection[Hashable]) -> int:
        if member.key not in self._numbers:
            unused = (key for key in self._numbers if key not in keys_in_use)
            oldest = next(unused, None) if len(self.names) >= MOST_NAMES else None
            number = len(self.names) if oldest is None else self._numbers.pop(oldest)
            name = os.fspath(member.source) if is_name(member.source) else member.agent.name
            self.names[number : number + 1] = [name]
            self._numbers[member.key] = number
        return self._numbers[member.key]
