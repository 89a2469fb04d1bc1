"""A contest's games, gathered into the kinds of deal that occurred. Every statistic starts from these."""

from dataclasses import dataclass

import numpy as np

from zoogym.agents.search.estimates import Estimate
from zoogym.benchmarks.statistics.intervals import share_interval
from zoogym.benchmarks.statistics.schedule import lineups_of
from zoogym.envs.core.header import seat_shares
from zoogym.envs.kernel.rows import Array


@dataclass
class Outcomes:
    """Arrays are by kind of deal: its matchup, and who won each rotation."""

    counts: Array
    seated: Array  # [kind, agent]: how many seats it had in each game
    won: Array  # [kind, agent]: its shares, summed over its seats and the rotations
    by_seat: Array  # [kind, seat]: shares, summed over the rotations

    @property
    def players(self) -> int:
        return self.by_seat.shape[1]

    def win_shares(self) -> list[Estimate]:
        """For each agent, per seat that it had."""
        pairs = zip(self.won.T, self.seated.T, strict=True)
        return [share_interval(won, self.players * seats, self.counts) for won, seats in pairs]

    def head_to_head(self, agent: int, rival: int) -> Estimate:
        """Of what the two won where they met, the part that went to `agent`."""
        met = (self.seated[:, agent] > 0) & (self.seated[:, rival] > 0)
        own, other = (self.won[met, index] / self.seated[met, index] for index in (agent, rival))
        return share_interval(own, own + other, self.counts[met])


def gather(matchups: Array, agents: int, winners: Array) -> Outcomes:
    """`winners` has a set of seats for each game, from game 0 on."""
    players = matchups.shape[1]
    by_deal = winners.reshape(-1, players)
    codes = np.arange(len(by_deal)) % len(matchups)
    for rotation in by_deal.T:
        codes <<= players
        codes |= rotation
    _, deals, counts = np.unique(codes, return_index=True, return_counts=True)
    shares = seat_shares(by_deal[deals], players)  # [kind, rotation, seat]
    lineups = lineups_of(matchups, (deals[:, None] * players + np.arange(players)).ravel()).reshape(shares.shape)
    kinds = np.arange(len(deals))[:, None]
    won, seated = np.zeros((2, len(deals), agents))
    np.add.at(won, (kinds[:, None], lineups), shares)
    np.add.at(seated, (kinds, lineups[:, 0]), 1)
    return Outcomes(counts, seated, won, shares.sum(axis=1))
