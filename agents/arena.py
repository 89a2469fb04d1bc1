"""Playing a fixed list of games to their ends."""

from collections.abc import Sequence

import numpy as np

from zoogym.envs.core.agent import Agent
from zoogym.envs.core.header import headers_of
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array
from zoogym.envs.vector.openings import Openings
from zoogym.envs.vector.seated import SeatedGames
from zoogym.envs.vector.seated_kernel import play_slots

CONTEST_SEEDS, AGENT_SEEDS = 1 << 60, 1 << 61  # so that a contest never meets a training run's luck


def lineups_of(matchups: Array, games: Array) -> Array:
    """[game, seat]. Game g is deal g // players, with its matchup moved on g % players seats."""
    players = matchups.shape[1]
    deals, rotations = np.divmod(games, players)
    return matchups[(deals % len(matchups))[:, None], (np.arange(players) - rotations[:, None]) % players]


class Arena:
    """Game i seats agents[lineups[i, seat]]. Its luck and its start depend on deals[i], and its agents'
    randomness on numbers[i].
    """

    def __init__(
        self,
        ruleset: Ruleset,
        agents: Sequence[Agent],
        lineups: Array,
        key: int,
        deals: Array,
        numbers: Array,
        logged: bool = False,
        starts: Openings | None = None,
    ) -> None:
        if lineups.shape[1] != ruleset.players or not 0 <= lineups.min() <= lineups.max() < len(agents):
            raise ValueError("lineups must give one of the agents for every seat")
        self.games = SeatedGames(starts or Openings([ruleset]), agents, len(lineups), logged, timed=True)
        if starts:
            self.games.seatings["opening"] = deals % len(starts.rows)
            self.games.states[:] = starts.rows[self.games.seatings["opening"]]
        self.games.seatings["agents"][:, : ruleset.players] = lineups
        self.games.seed(key, deals, numbers)

    def play(self) -> None:
        """If an agent fails, the games that have ended stay as they are."""
        games = self.games
        actions = np.full(len(games.states), NO_ACTION)
        while play_slots(games.engines, games.scripts, games.states, games.seatings, games.logs, actions):
            actions = games.answer()

    @property
    def headers(self) -> Array:
        """[game]: the fields of `Header`."""
        return headers_of(self.games.states).copy()

    @property
    def histories(self) -> list[Array]:
        """[game]: its events, if the arena is logged."""
        return [log[1 : log[0] + 1] for log in self.games.logs]

    def game(self, index: int) -> Game:
        """It has a record if the arena is logged."""
        return self.games.game(index)
