"""Who sits where. A matchup is one agent for each seat; a deal is played by a matchup under every rotation."""

import math
from itertools import combinations, permutations

import numpy as np

from zoogym.envs.kernel.rows import Array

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
