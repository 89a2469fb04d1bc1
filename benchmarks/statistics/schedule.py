"""Who sits where. A matchup is one agent for each seat; a deal is played by a matchup under every rotation."""

import math
from itertools import combinations, permutations

import numpy as np

from zoogym.runtime.arrays import Array

MAX_MATCHUPS = 5000


def _groups(agents: int, players: int) -> list[list[int]]:
    """Every way to fill the seats as evenly as possible. Shifts of one group come together, as they balance."""

    def first_shift(group: tuple[int, ...]) -> list[int]:
        return min(sorted((agent - shift) % agents for agent in group) for shift in group or [0])

    copies, extra = divmod(players, agents)
    return [
        [*range(agents)] * copies + [*group] for group in sorted(combinations(range(agents), extra), key=first_shift)
    ]


def tournament_matchups(agents: int, players: int) -> Array:
    """[matchup, seat]. Deals go through the matchups in turn."""
    shuffler = np.random.default_rng(0)  # a schedule depends on its sizes alone
    if math.comb(agents, players % agents) * math.factorial(players - 1) > MAX_MATCHUPS:
        # Too many to list: rounds in which every agent has each seat once.
        windows = (np.arange(agents)[:, None] + np.arange(players)) % agents
        return np.vstack([shuffler.permutation(agents)[windows] for _ in range(max(MAX_MATCHUPS // agents, 1))])
    # It matters who sits after whom, so each pass over the groups seats them in another order.
    orders = shuffler.permutation([(0, *rest) for rest in permutations(range(1, players))])
    groups = np.array(_groups(agents, players))
    return np.array(
        [
            group[orders[(turn + index) % len(orders)]]
            for turn in range(len(orders))
            for index, group in enumerate(groups)
        ]
    )


def fewest_deals(matchups: Array) -> int:
    """How many deals it takes until every agent has played."""
    return max(int((matchups == agent).any(axis=1).argmax()) for agent in np.unique(matchups)) + 1


class StartSchedule:
    """Which start each deal has. A *cycle* of deals gives every matchup every start once.

    Whole cycles take the starts in turn. In one that is cut short, or may be, they are shuffled, so that those that
    are played are a fair sample, in whatever order they were given.
    """

    def __init__(self, starts: Array, matchups: int, deals: int | None, seed: int) -> None:
        """`starts` are rows of states. `deals` is None where play may stop at any time."""
        self._count = len(starts)
        self._cycle = matchups * len(starts)
        self._period = math.lcm(matchups, len(starts))  # after which a matchup would meet the same starts again
        self._in_turn = (deals or 0) // self._cycle * self._cycle
        self._shuffled = np.random.default_rng(seed).permutation(np.lexsort(starts.T))

    def starts_of(self, deals: Array) -> Array:
        places = (deals + deals % self._cycle // self._period) % self._count
        return np.where(deals < self._in_turn, places, self._shuffled[places])
