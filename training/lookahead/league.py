"""Matchmaking: who plays in a lookahead learner's games, and under which options.

Without `league`, each other seat draws evenly from the recipe's opponents. With it, they draw from the opponent pool,
which also holds snapshots of the learner and of its exploiter, by prioritised fictitious self-play.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.loading.load import load_agent
from zoogym.agents.search.planning.policy import planning_parts
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.player import Player
from zoogym.envs.core.spec import spec_of
from zoogym.envs.vector.seated_kernel import LEARNER
from zoogym.runtime.arrays import Array
from zoogym.training.lookahead.games import ODD_TRADER, GameGroup
from zoogym.training.lookahead.settings import LookaheadSettings
from zoogym.training.opponent_pool import OpponentPool, PoolOpponent, priority
from zoogym.training.settings import SELF

GAMES_A_GROUP = 4


class Pairing(NamedTuple):
    group: GameGroup
    agents: Sequence[Player]  # those of the group's lineups
    pool_places: Sequence[int] = ()  # [agent], if the games count in the pool


class League:
    def __init__(
        self,
        settings: LookaheadSettings,
        stored_pool: list[PoolOpponent],
        load: Callable[[PoolOpponent], Player],
        generator: np.random.Generator,
    ) -> None:
        self._settings = settings
        self._generator = generator
        self._draw_house_rules = planning_parts(spec_of(settings.game)).training.house_rules
        self.pool = OpponentPool(settings.opponents, settings.pool_size, stored_pool, load)
        pooled = zip(self.pool.opponents, self.pool.agents, strict=True)
        self._by_name = {opponent.name: agent for opponent, agent in pooled if not opponent.is_snapshot}
        for name in (*settings.all_opponents(), settings.yardstick):
            if name not in (SELF, "", *self._by_name):
                self._by_name[name] = load_agent(name, settings.game, settings.seed)
        # In pure self-play the network is never told of a seat that another agent plays.
        self.meets_rivals = bool(settings.league or settings.odd_share or settings.all_opponents() != [SELF])

    def pairings(self, games: int, only_opponent: Player | None = None) -> list[Pairing]:
        """That many games for the learner. `only_opponent` takes every other seat."""
        sizes = [min(games_left, GAMES_A_GROUP) for games_left in range(games, 0, -GAMES_A_GROUP)]
        return [self._pairing(size, only_opponent) for size in sizes]

    def teachers_pairings(self, games: int, teacher: Player) -> list[Pairing]:
        """The teacher takes every seat: if it always beat the others, its games would show nothing about positions."""
        pairings = []
        for pairing in self.pairings(games, teacher):
            group = pairing.group
            group = group._replace(lineups=np.zeros_like(group.lineups), rivals=np.zeros_like(group.rivals))
            pairings.append(Pairing(group, [teacher]))
        return pairings

    def yardstick_pairing(self) -> Pairing:
        """Games for the training curve alone, so without exploration."""
        options = self._settings.options
        lineups = np.zeros((GAMES_A_GROUP, options["players"]), int)
        group, agents, _ = self._with_learner(options, lineups, [self._by_name[self._settings.yardstick]])
        return Pairing(group._replace(exploration=0.0), agents)

    def note_results(self, pairing: Pairing, win_shares: Array) -> None:
        """`win_shares` are [game, seat]. Where the learner has several seats, their mean counts."""
        if not pairing.pool_places:
            return
        for lineup, shares in zip(pairing.group.lineups, win_shares, strict=True):
            places = [pairing.pool_places[agent] for agent in lineup if agent >= 0]
            self.pool.note_game(places, float(shares[lineup == LEARNER].mean()))

    def _pairing(self, games: int, only_opponent: Player | None) -> Pairing:
        settings = self._settings
        variants = settings.variants or [{}]
        options = overlaid(settings.options, variants[self._generator.integers(len(variants))])
        is_house_game = self._generator.random() < settings.house_rules
        if is_house_game:
            options = settings.options | self._draw_house_rules(self._generator)
        shape = (games, options["players"])

        if only_opponent:
            return self._with_learner(options, np.zeros(shape, int), [only_opponent])._replace(pool_places=())
        has_house_opponents = is_house_game and settings.house_opponents
        if settings.league and not has_house_opponents:
            losses_to_itself = 1 - 1 / options["players"]
            own_odds = settings.opponents.count(SELF) * priority(losses_to_itself)
            lineups = self._draw_lineups(shape, self.pool.odds(), own_odds)
            return self._with_learner(options, lineups, self.pool.agents)
        names = settings.house_opponents if has_house_opponents else settings.opponents
        others = [name for name in dict.fromkeys(names) if name != SELF]
        lineups = self._draw_lineups(shape, [names.count(name) for name in others], names.count(SELF))
        return self._with_learner(options, lineups, [self._by_name[name] for name in others])._replace(pool_places=())

    def _draw_lineups(self, shape: tuple[int, int], agents_odds: Sequence[float], own_odds: float) -> Array:
        """[game, seat]: an agent's index, LEARNER or ODD_TRADER."""
        candidates = [*range(len(agents_odds)), LEARNER]
        odds = [*agents_odds, own_odds]
        lineups = self._generator.choice(candidates, shape, p=np.divide(odds, sum(odds)))
        lineups[self._generator.random(shape) < self._settings.odd_share] = ODD_TRADER
        return lineups

    def _with_learner(self, options: dict[str, Any], lineups: Array, agents: Sequence[Player]) -> Pairing:
        """The learner takes a seat in each game. A worker is sent only the agents that play, so they are renumbered."""
        games, players = lineups.shape
        lineups[np.arange(games), self._generator.choice(players, games)] = LEARNER
        is_agent = lineups >= 0
        playing, renumbered = np.unique(lineups[is_agent], return_inverse=True)
        lineups[is_agent] = renumbered

        rivals = np.zeros(games, int)
        if self.meets_rivals:
            seat_bits = 1 << np.arange(players)
            rivals = (lineups != LEARNER) @ seat_bits
        key = int(self._generator.integers(2**63))
        group = GameGroup(options, lineups, rivals, key, self._settings.exploration, self._settings.gae_lambda)
        return Pairing(group, [agents[index] for index in playing], playing.tolist())
