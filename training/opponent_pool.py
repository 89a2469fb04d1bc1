"""Prioritised fictitious self-play: a pool of fixed agents and frozen snapshots of the learner.

It is told the learner's win share in each game, and gives the odds with which to draw each opponent. In self-play,
those that the learner loses to are drawn more often.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from zoogym.envs.core.player import Player
from zoogym.training.settings import SELF

AVERAGED_GAMES = 300  # the span of the moving average of an opponent's `losses`
LEAST_PRIORITY = 0.02
UNTESTED = 0.6  # a new opponent's `losses`


def priority(losses: float) -> float:
    return losses**2 + LEAST_PRIORITY


@dataclass
class PoolOpponent:
    name: str  # an agent's name, or a snapshot's path within the run
    is_snapshot: bool
    losses: float = UNTESTED  # 1 less the learner's win share against it
    is_retired: bool = False


class OpponentPool:
    """`opponents[i]` plays as `agents[i]`. A retired one keeps its place while a game may still seat it."""

    def __init__(
        self, names: Sequence[str], size: int, stored: list[PoolOpponent], load: Callable[[PoolOpponent], Player]
    ) -> None:
        self._times_listed = Counter(names)
        self._size = size
        self._load = load
        fixed = [PoolOpponent(name, is_snapshot=False) for name in self._times_listed if name != SELF]
        self.opponents = [opponent for opponent in stored if not opponent.is_retired] or fixed
        self.agents = [load(opponent) for opponent in self.opponents]

    @property
    def plays_itself(self) -> bool:
        return SELF in self._times_listed

    def snapshots(self) -> list[PoolOpponent]:
        return [opponent for opponent in self.opponents if opponent.is_snapshot and not opponent.is_retired]

    def add_snapshot(self, name: str, seated: Collection[int]) -> None:
        """Past the pool's size, the snapshot that the learner beats most often is retired.

        `seated` are the places of the opponents in games that go on.
        """
        snapshots = self.snapshots()
        if len(snapshots) >= self._size:
            tested = [snapshot for snapshot in snapshots if snapshot.losses != UNTESTED]
            easiest = min(tested or snapshots, key=lambda snapshot: snapshot.losses)
            easiest.is_retired = True
        newcomer = PoolOpponent(name, is_snapshot=True)
        agent = self._load(newcomer)
        free = [place for place, old in enumerate(self.opponents) if old.is_retired and place not in seated]
        if free:
            self.opponents[free[0]] = newcomer
            self.agents[free[0]] = agent
        else:
            self.opponents.append(newcomer)
            self.agents.append(agent)

    def note_game(self, places: Sequence[int], win_share: float) -> None:
        """The learner got `win_share` against the opponents at those places."""
        for place in places:
            opponent = self.opponents[place]
            opponent.losses += (1 - win_share - opponent.losses) / AVERAGED_GAMES

    def odds(self) -> list[float]:
        """For each place. They do not add up to 1."""
        return [self._odds_of(opponent) for opponent in self.opponents]

    def _odds_of(self, opponent: PoolOpponent) -> float:
        if opponent.is_retired:
            return 0
        listed: float = self._times_listed[opponent.name]
        if opponent.is_snapshot:  # the snapshots share the listings of "self"
            listed = self._times_listed[SELF] / len(self.snapshots())
        return listed * priority(opponent.losses) if self.plays_itself else listed
