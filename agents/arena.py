"""Playing a fixed list of games to their ends."""

from collections.abc import Sequence

import numpy as np

from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array, dtype_of
from zoogym.envs.loop import NO_ACTION
from zoogym.envs.players import Agent
from zoogym.envs.ruleset import Ruleset
from zoogym.envs.seating import play_slots
from zoogym.envs.status import Status
from zoogym.envs.tables import Tables


def seat_shares(winners: Array, players: int) -> Array:
    """[..., seat] from sets of winners. A win shared by k counts 1/k, and a draw is shared by all."""
    won = np.where(winners, winners, -1).astype(np.int8)[..., None] >> np.arange(players, dtype=np.int8) & 1
    return won / won.sum(axis=-1, keepdims=True)


class Arena:
    """Game i seats agents[lineups[i, seat]]. Its luck depends on deals[i], its agents' randomness on numbers[i]."""

    def __init__(
        self,
        ruleset: Ruleset,
        agents: Sequence[Agent],
        lineups: Array,
        key: int,
        deals: Array,
        numbers: Array,
        logged: bool = False,
    ) -> None:
        if lineups.shape[1] != ruleset.players or not 0 <= lineups.min() <= lineups.max() < len(agents):
            raise ValueError("lineups must give one of the agents for every seat")
        self.tables = Tables([ruleset], agents, len(lineups), logged, timed=True)
        self.tables.seatings["agents"][:, : ruleset.players] = lineups
        self.tables.seed(key, deals, numbers)

    def play(self) -> None:
        """If an agent fails, the games that have ended stay as they are."""
        tables = self.tables
        actions = np.full(len(tables.states), NO_ACTION)
        while play_slots(tables.engine, tables.scripts, tables.states, tables.seatings, tables.logs, actions):
            actions = tables.answer()

    @property
    def statuses(self) -> Array:
        """[game]: the fields of `Status`."""
        dtype = dtype_of(Status)
        return self.tables.states[:, : dtype.itemsize].copy().view(dtype)[:, 0]

    @property
    def histories(self) -> list[Array]:
        """[game]: its events, if the arena is logged."""
        return [log[1 : log[0] + 1] for log in self.tables.logs]

    def game(self, index: int) -> Game:
        """It has a record if the arena is logged."""
        return self.tables.game(index)
