"""Who sits at a lookahead learner's tables, and under which options."""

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
from zoogym.training.lookahead.games import ODD_TRADER, Job
from zoogym.training.pool import Member, Pool, hardness
from zoogym.training.recipe import SELF, Recipe

GAMES_A_JOB = 4  # with the same options


class Table(NamedTuple):
    job: Job
    agents: Sequence[Player]  # those of the job's lineups
    members: Sequence[int] = ()  # [agent]: its place in the pool, if the games count there


class League:
    """The pool holds the recipe's opponents and, with `league`, snapshots of the learner and of its exploiter."""

    def __init__(
        self, recipe: Recipe, members: list[Member], load: Callable[[Member], Player], generator: np.random.Generator
    ) -> None:
        self._recipe = recipe
        self._generator = generator
        self._house_rules = planning_parts(spec_of(recipe.game)).house_rules
        self.pool = Pool(recipe.opponents, recipe.pool_size, members, load)
        pooled = zip(self.pool.members, self.pool.agents, strict=True)
        self._named = {member.name: agent for member, agent in pooled if not member.is_snapshot}
        for name in {*recipe.all_opponents(), recipe.yardstick} - {SELF, "", *self._named}:
            self._named[name] = load_agent(name, recipe.game, recipe.seed)
        self.meets_rivals = bool(recipe.league or recipe.odd_share or set(recipe.all_opponents()) != {SELF})

    def tables(self, games: int, only: Player | None = None) -> list[Table]:
        """For the learner to learn from. `only` takes every other seat."""
        sizes = [min(left, GAMES_A_JOB) for left in range(games, 0, -GAMES_A_JOB)]
        return [self._table(size, only) for size in sizes]

    def yardstick_table(self) -> Table:
        options = self._recipe.options
        lineups = np.zeros((GAMES_A_JOB, options["players"]), int)
        table = self._seated(options, lineups, [self._named[self._recipe.yardstick]])
        return table._replace(job=table.job._replace(exploration=0.0))

    def note(self, table: Table, shares: Array) -> None:
        """`shares` are [game, seat]. Where the learner has several seats, it counts their mean."""
        for lineup, own in zip(table.job.lineups, shares, strict=True) if table.members else ():
            seated = [table.members[agent] for agent in lineup if agent >= 0]
            self.pool.note_game(seated, float(own[lineup == LEARNER].mean()))

    def _table(self, games: int, only: Player | None) -> Table:
        recipe, generator = self._recipe, self._generator
        variants = recipe.variants or [{}]
        options = overlaid(recipe.options, variants[generator.integers(len(variants))])
        if is_house_game := generator.random() < recipe.house_rules:
            options = recipe.options | self._house_rules(generator)
        shape = games, options["players"]
        if only:
            return self._seated(options, np.zeros(shape, int), [only])
        names = recipe.house_opponents if is_house_game and recipe.house_opponents else recipe.opponents
        if is_from_pool := recipe.league and names is recipe.opponents:
            agents = self.pool.agents
            odds = [*self.pool.odds(), names.count(SELF) * hardness(1 - 1 / options["players"])]
        else:
            others = [name for name in dict.fromkeys(names) if name != SELF]
            agents = [self._named[name] for name in others]
            odds = [names.count(name) for name in (*others, SELF)]
        lineups = generator.choice([*range(len(agents)), LEARNER], shape, p=np.divide(odds, sum(odds)))
        lineups[generator.random(shape) < recipe.odd_share] = ODD_TRADER
        table = self._seated(options, lineups, agents)
        return table if is_from_pool else table._replace(members=())

    def _seated(self, options: dict[str, Any], lineups: Array, agents: Sequence[Player]) -> Table:
        """The learner takes a seat in each game. A job is sent only the agents that it needs."""
        recipe, generator = self._recipe, self._generator
        games, players = lineups.shape
        lineups[np.arange(games), generator.choice(players, games)] = LEARNER
        members, lineups[lineups >= 0] = np.unique(lineups[lineups >= 0], return_inverse=True)
        rivals = (lineups != LEARNER) @ (1 << np.arange(players)) * self.meets_rivals
        job = Job(options, lineups, rivals, int(generator.integers(2**63)), recipe.exploration, recipe.gae_lambda)
        return Table(job, [agents[member] for member in members], members.tolist())
