"""Games in which a *shadow* is asked what it would have done at each of the first agent's decisions."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.habits.habit import Habit
from zoogym.agents.habits.shortfalls import counting_shortfalls
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.playing import Job
from zoogym.benchmarks.contests.seeding import TEXT_COUNTS, SeededPlayer
from zoogym.benchmarks.contests.workers import PlayJob, Workers
from zoogym.envs.core.player import AgentError, Episodes, Request, Table, agent_error
from zoogym.envs.game import Game
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import show

EXAMPLES = 10
GAMES_PER_JOB = 256
UNANSWERED = "no reply of its model gave a legal move, so a random one was played"


class Example(NamedTuple):
    game: Game  # at a decision of the first agent's, with its record
    move: str  # the first agent's
    baseline_move: str


@dataclass
class Changes:
    decisions: int = 0
    changed: int = 0
    shortfalls: Counter[str] = field(default_factory=Counter)  # decisions, by reason
    # Those with the lowest noise. That is a fair sample, and the same however the games are shared out.
    examples: dict[int, Example] = field(default_factory=dict)

    @property
    def changed_share(self) -> float:
        return self.changed / max(self.decisions, 1)

    @property
    def unmet_share(self) -> float:
        return self.shortfalls.total() / max(self.decisions, 1)

    def add_examples(self, examples: dict[int, Example]) -> None:
        both = examples | self.examples
        self.examples = {noise: both[noise] for noise in sorted(both)[:EXAMPLES]}

    @staticmethod
    def joined(parts: Iterable["Changes"]) -> "Changes":
        whole = Changes()
        for part in parts:
            whole.decisions += part.decisions
            whole.changed += part.changed
            whole.shortfalls += part.shortfalls
            whole.add_examples(part.examples)
        return whole


class Shadowed:
    """It plays as `player`. The shadow gets the same noise, so it differs only where it would really play otherwise."""

    compiled_policy = None

    def __init__(self, player: SeededPlayer, shadow: SeededPlayer, changes: Changes) -> None:
        self.name = player.name
        self.needs_history = player.needs_history or shadow.needs_history
        self.has_reset = player.has_reset or shadow.has_reset
        self._player = player
        self._shadow = shadow
        self._changes = changes
        self._table: Table | None = None

    def add_watcher(self, watcher: Any) -> None:
        """It gives out no compiled policy that could grow stale."""

    def live_episodes(self) -> set[int]:
        """The shadow's. They are the player's negated, as one object with a memory may be behind both."""
        return {-episode for episode in self._table.live_episodes()} if self._table else set()

    @property
    def _fallbacks(self) -> int:
        return int(self._player.text_counts[TEXT_COUNTS.index("fallbacks")])

    def decide(self, request: Request) -> Array:
        changes = self._changes
        fallbacks = self._fallbacks
        with counting_shortfalls(changes.shortfalls):
            actions = self._player.decide(request)
        changes.shortfalls += Counter({UNANSWERED: self._fallbacks - fallbacks})
        shadows_actions = self._ask_shadow(request)
        rows = np.flatnonzero(actions != shadows_actions)
        changes.decisions += len(actions)
        changes.changed += len(rows)

        bar = max(changes.examples) if len(changes.examples) == EXAMPLES else math.inf
        for row in rows[np.argsort(request.noise[rows])[:EXAMPLES]].tolist():
            if request.noise[row] < bar:
                game = request.game(row)
                example = Example(game, game.move_of(actions[row]), game.move_of(shadows_actions[row]))
                changes.add_examples({int(request.noise[row]): example})
        return actions

    def _ask_shadow(self, request: Request) -> Array:
        ids, starts, self._table = request.episodes
        try:
            with counting_shortfalls(Counter()):
                return self._shadow.decide(request._replace(episodes=Episodes(-ids, starts, self)))
        except AgentError as error:
            what = f"is compared with {show(self._shadow.name, 200)}, which {error.what}"
            raise agent_error(self.name, what, error.row) from error


class StrictJob(Job):
    """It keeps its games' records, and an agent's failure is an error."""

    def __init__(self, plan: Plan, games: Array) -> None:
        super().__init__(plan, games, logged=True)

    def play(self) -> "StrictJob":
        try:
            super().play()
        except AgentError as error:
            raise AgentError(self.failure(error)[0]) from error
        return self


class ShadowedJob(StrictJob):
    """The shadow is the plan's second entrant."""

    def __init__(self, plan: Plan, games: Array) -> None:
        self.changes = Changes()
        super().__init__(plan, games)

    def _shadow(self, seed: int) -> SeededPlayer:
        return self.plan.entrants[1].player(seed)

    def _agents_for(self, seated: Array) -> tuple[list[Any], Array]:
        plain, lineups = super()._agents_for(seated)
        players: list[Any] = list(plain)
        shadow = self._shadow(self._seed(int(self.chunk_of[0]), len(self.plan.members)))
        for index in np.unique(lineups[seated == 0]):
            players[index] = Shadowed(plain[index], shadow, self.changes)
        return players, lineups


class HabitJob(ShadowedJob):
    """The shadow is the first entrant without its habits."""

    def _shadow(self, seed: int) -> SeededPlayer:
        shadow = self.plan.entrants[0].player(seed)
        while isinstance(shadow.agent, Habit):
            shadow.agent = shadow.agent.base
        return shadow


def has_habit(plan: Plan) -> bool:
    return isinstance(plan.entrants[0].agent, Habit)


def play_habit_job(plan: Plan, chunks: range) -> list[tuple[Array, Changes]]:
    job = HabitJob(plan, plan.games_of(chunks))
    job.play()
    return [(np.concatenate([chunk.rows for chunk in job.chunks(record=False, legal=False)]), job.changes)]


def run_shadowed(plan: Plan, workers: Workers, play: PlayJob) -> list[Any]:
    """What each job gives. The jobs are the same for any number of workers, and so is the result."""
    runner = workers(plan, play)
    if plan.depends_on_batches:
        return list(runner.run(plan.jobs(0, plan.chunks)))
    size = max(GAMES_PER_JOB // len(plan.games_of(0)), 1)
    return list(runner.run(range(first, min(first + size, plan.chunks)) for first in range(0, plan.chunks, size)))
