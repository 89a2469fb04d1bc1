"""A contest's games, gathered into the kinds of deal that occurred. Every statistic starts from these."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from zoogym.agents.arena import lineups_of
from zoogym.agents.judging.estimates import Estimate, results_of, share_interval
from zoogym.envs.core.header import seat_shares
from zoogym.runtime.arrays import Array


@dataclass
class Outcomes:
    """Arrays are by kind of deal: its matchup, and who won each rotation."""

    counts: Array
    seated: Array  # [kind, agent]: how many seats it had in each game
    won: Array  # [kind, agent]: its shares, summed over its seats and the rotations
    by_seat: Array  # [kind, seat]: shares, summed over the rotations
    lineups: Array  # [kind, rotation, seat]: an agent
    shares: Array  # [kind, rotation, seat]

    @property
    def players(self) -> int:
        return self.by_seat.shape[1]

    def win_shares(self, agents: Sequence[int] | slice = slice(None)) -> list[Estimate]:
        """For each agent, per seat that it had."""
        pairs = zip(self.won.T[agents], self.seated.T[agents], strict=True)
        return [share_interval(won, self.players * seats, self.counts) for won, seats in pairs]

    def results(self, agent: int) -> dict[str, int]:
        """Its wins, draws and losses, one for each seat that it had."""
        kinds = np.flatnonzero(self.seated[:, agent])
        return results_of(self.shares[kinds], self.counts[kinds, None, None] * (self.lineups[kinds] == agent))

    def by_lineup(self) -> Iterator[tuple[list[int], "Outcomes"]]:
        """For each group of agents that sat together, in whatever order: those, and their deals."""
        groups, group_of = np.unique(np.sort(self.lineups[:, 0]), return_inverse=True, axis=0)
        for index, members in enumerate(groups.tolist()):
            kinds = np.flatnonzero(group_of.ravel() == index)
            yield members, Outcomes(*(getattr(self, field.name)[kinds] for field in fields(self)))

    def seat_results(self, seat: int) -> dict[str, int]:
        return results_of(self.shares[:, :, seat], self.counts[:, None])

    @functools.cached_property
    def meetings(self) -> dict[tuple[int, int], Array]:
        """For each pair of agents that met, the lower first: the kinds of deal in which they did."""
        agents, members = self.won.shape[1], np.sort(self.lineups[:, 0], axis=1)
        first, second = (members[:, places] for places in np.triu_indices(self.players, 1))
        codes = (first * agents + second) * len(members) + np.arange(len(members))[:, None]
        pairs, kinds = np.divmod(np.unique(codes[first != second]), len(members))
        found, starts = np.unique(pairs, return_index=True)
        return {
            divmod(pair, agents): met for pair, met in zip(found.tolist(), np.split(kinds, starts[1:]), strict=False)
        }

    def per_seat(self, agent: int, rival: int) -> tuple[Array, Array, Array]:
        """Where the two met: what each won for a seat, and how many such deals there were."""
        met = self.meetings.get((min(agent, rival), max(agent, rival)), np.arange(0))
        own, other = (self.won[met, index] / self.seated[met, index] for index in (agent, rival))
        return own, other, self.counts[met]

    def head_to_head(self, agent: int, rival: int) -> Estimate:
        """Of what the two won where they met, the part that went to `agent`."""
        own, other, counts = self.per_seat(agent, rival)
        return share_interval(own, own + other, counts)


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
    return Outcomes(counts, seated, won, shares.sum(axis=1), lineups, shares)
