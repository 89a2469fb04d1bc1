"""The learner's opponents: fixed agents and, in self-play, frozen snapshots of itself."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from zoogym.envs.core.player import Player
from zoogym.training.recipe import SELF

MEMORY = 300  # games over which the learner's losses to a member are averaged
LEAST_ODDS = 0.02
UNTESTED = 0.6  # a new member's losses


def hardness(losses: float) -> float:
    return losses**2 + LEAST_ODDS


@dataclass
class Member:
    name: str  # an agent's name, or a snapshot's path within the run
    is_snapshot: bool
    losses: float = UNTESTED  # 1 less the learner's win share against it
    is_retired: bool = False


class Pool:
    """A member keeps its place in the list while a game may still seat it."""

    def __init__(
        self, opponents: Sequence[str], size: int, members: list[Member], load: Callable[[Member], Player]
    ) -> None:
        self._listed, self._size, self._load = Counter(opponents), size, load
        fixed = [Member(name, False) for name in self._listed if name != SELF]
        self.members = [member for member in members if not member.is_retired] or fixed
        self.agents = [load(member) for member in self.members]

    @property
    def plays_itself(self) -> bool:
        return SELF in self._listed

    def add_snapshot(self, name: str, seated: Collection[int]) -> None:
        """Past the pool's size, the snapshot that the learner beats most often is retired."""
        if len(live := self._snapshots()) >= self._size:
            min(live, key=lambda member: (member.losses == UNTESTED, member.losses)).is_retired = True
        member = Member(name, True)
        free = [index for index, old in enumerate(self.members) if old.is_retired and index not in seated]
        place = free[0] if free else len(self.members)
        self.members[place : place + 1], self.agents[place : place + 1] = [member], [self._load(member)]

    def note_game(self, opponents: Sequence[int], win_share: float) -> None:
        for index in opponents:
            self.members[index].losses += (1 - win_share - self.members[index].losses) / MEMORY

    def odds(self) -> list[float]:
        """By how often each was listed, the snapshots sharing "self"; in self-play also by the losses to it."""
        snapshot_share = self._listed[SELF] / max(len(self._snapshots()), 1)
        return [
            (0 if member.is_retired else snapshot_share if member.is_snapshot else self._listed[member.name])
            * (hardness(member.losses) if self.plays_itself else 1)
            for member in self.members
        ]

    def _snapshots(self) -> list[Member]:
        return [member for member in self.members if member.is_snapshot and not member.is_retired]
