"""Playing a fixed list of games to their ends: for contests, training's evaluation, data and studies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zoogym.agents.compiled import report_on
from zoogym.envs.core.header import headers_of, seat_shares
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.player import Player
from zoogym.envs.game import Game
from zoogym.envs.vector.openings import Openings
from zoogym.envs.vector.seated import SeatedGames
from zoogym.envs.vector.seated_kernel import LOG_FULL, NOT_BEGUN, OVER, SKIP, play_slots
from zoogym.runtime.arrays import Array

CONTEST_SEEDS, AGENT_SEEDS = 1 << 60, 1 << 61  # so that a contest never meets a training run's luck
BATCH_SIZE = 1024  # the most rows in a call, unless another is given


class Fixtures(NamedTuple):
    """The games to play. Arrays are by game."""

    lineups: Array  # [game, seat]: an agent's index
    deals: Array  # games of one deal meet the same luck
    numbers: Array  # for the agents' randomness
    starts: Array | int = 0  # a row of the openings


def lineups_of(matchups: Array, games: Array) -> Array:
    """[game, seat]. Game g is deal g // players, with its matchup moved on g % players seats."""
    players = matchups.shape[1]
    deals, rotations = np.divmod(games, players)
    return matchups[(deals % len(matchups))[:, None], (np.arange(players) - rotations[:, None]) % players]


def rotations_of(matchups: Array, games: Array) -> Fixtures:
    """Each deal under every rotation of the seats."""
    return Fixtures(lineups_of(matchups, games), games // matchups.shape[1], games)


class Arena:
    def __init__(
        self,
        openings: Openings,
        agents: Sequence[Player],
        fixtures: Fixtures,
        key: int,
        logged: bool = False,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        self.ruleset = openings.rulesets[0]
        lineups = fixtures.lineups
        if lineups.shape[1] != self.ruleset.players or not 0 <= lineups.min() <= lineups.max() < len(agents):
            raise ValueError("lineups must give one of the agents for every seat")
        self.games = games = SeatedGames(openings, agents, len(lineups), logged, timed=True)
        games.batch_size = batch_size
        games.seatings["opening"] = fixtures.starts
        games.states[:] = openings.rows[games.seatings["opening"]]
        games.seatings["agents"][:, : self.ruleset.players] = lineups
        games.seed(key, fixtures.deals, fixtures.numbers)

    def play(self, in_step: bool = False) -> "Arena":
        """If an agent fails, the games that have ended stay as they are.

        With `in_step`, a game never sits a round of questions out, so their order depends on no other game's length.
        """
        games = self.games
        slots = len(games.states)
        if any(agent.has_reset for agent in games.agents):  # one game at a time, so that it need not be copied
            games.seatings["waiting"] = NOT_BEGUN
            for slot in range(slots):
                self._play_out(slice(slot, slot + 1), in_step)
        else:
            self._play_out(slice(slots), in_step)
        for agent in games.agents:
            report_on(agent.compiled_policy)
        return self

    def _play_out(self, slots: slice, in_step: bool) -> None:
        games = self.games
        waiting = games.seatings["waiting"][slots]
        actions = np.full(len(games.states), SKIP)
        actions[slots] = NO_ACTION
        while True:
            play_slots(games.engines, games.policies, games.states, games.seatings, games.logs, actions)
            if (waiting == OVER).all():
                return
            must_wait = in_step and (waiting == LOG_FULL).any()
            actions = games.make_room() if must_wait else games.answer()

    @property
    def headers(self) -> Array:
        """[game]: the fields of `Header`."""
        return headers_of(self.games.states).copy()

    @property
    def shares(self) -> Array:
        """[game, seat]: of the win."""
        return seat_shares(self.headers["winners"], self.ruleset.players)

    @property
    def histories(self) -> list[Array]:
        """[game]: its events, if the arena is logged."""
        return [log[1 : log[0] + 1] for log in self.games.logs]

    def game(self, index: int) -> Game:
        """It has a record if the arena is logged."""
        return self.games.game(index)
