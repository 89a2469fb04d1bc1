"""A contest fixed in advance. Its games are stored in chunks, and played in jobs of one chunk or several."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from zoogym.agents.arena import BATCH_SIZE, Fixtures, rotations_of
from zoogym.agents.interface.base import hash_of
from zoogym.benchmarks.contests.entrants import Entrant, labels_of
from zoogym.benchmarks.statistics.schedule import StartSchedule
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.kernel.rows import Array
from zoogym.envs.storage.versions import versions
from zoogym.envs.vector.openings import Openings

FORMAT = 3  # of contest.json
RESULT = np.dtype([("game", "i4"), ("decisions", "i4"), ("rounds", "i2"), ("winners", "u1"), ("ending", "u1")])
# Games end at different times, so a job has more of them than a batch has rows.
GAMES_PER_ROW, MOST_GAMES_PER_JOB, MOST_GAMES_PER_LOOK = 2, 16_384, 512


@dataclass
class Plan:
    kind: str  # "match" or "tournament"
    ruleset: Ruleset
    entrants: list[Entrant]
    matchups: Array  # [matchup, seat]: an entrant
    seed: int
    deals: int  # with a precision, the most that are played
    deals_per_chunk: int
    precision: float | None
    starts: Openings | None = None
    luck_judge: Entrant | None = None
    batch_size: int = BATCH_SIZE
    joins_chunks: bool = True  # into larger jobs, for agents that take batches
    mark: str | None = None  # in its records' names, so that two contests' records can share a folder

    @property
    def players(self) -> int:
        return self.ruleset.players

    @property
    def adjusts_luck(self) -> bool:
        return self.luck_judge is not None

    @property
    def members(self) -> list[Entrant]:
        """The entrants, and the judge of luck."""
        return [*self.entrants, *filter(None, [self.luck_judge])]

    @property
    def is_compiled(self) -> bool:
        return all(entrant.is_compiled for entrant in self.entrants)

    @property
    def is_batched(self) -> bool:
        return self.joins_chunks and any(entrant.is_batched for entrant in self.entrants)

    @property
    def depends_on_batches(self) -> bool:
        """An agent with a generator of its own plays by which rows come together, so then only the plan fixes that."""
        return self.is_batched and any(one.is_batched and not one.plays_by_noise_alone for one in self.entrants)

    @property
    def row_type(self) -> np.dtype[Any]:
        """RESULT, each seat's place where those are played for, and its luck if that is measured."""
        places = ("places", "u1", (self.players,))
        luck = ("luck", "f4", (self.players,))
        return np.dtype([*RESULT.descr, *[places] * self.ruleset.by_place, *[luck] * self.adjusts_luck])

    @property
    def chunks(self) -> int:
        return -(-self.deals // self.deals_per_chunk)

    @functools.cached_property
    def labels(self) -> list[str]:
        return labels_of(self.entrants)

    @property
    def identity(self) -> dict[str, Any]:
        """All that the games and their rows depend on."""
        return {
            "format": FORMAT,
            "kind": self.kind,
            "game": self.ruleset.spec.name,
            "rules": self.ruleset.spec.version,
            "options": self.ruleset.options,
            "agents": [entrant.name for entrant in self.entrants],
            "hashes": [entrant.fingerprint for entrant in self.entrants],
            "seed": self.seed,
            "games": self.deals * self.players,
            "precision": self.precision,
            "games_per_chunk": self.deals_per_chunk * self.players,
            "starts": self.starts and {"count": len(self.starts.rows), "hash": self.starts.digest()},
            "adjust_luck": self.luck_judge and self.luck_judge.fingerprint,
            "batch_size": self.batch_size if self.depends_on_batches else None,
        }

    @functools.cached_property
    def versions(self) -> dict[str, str]:
        return versions("scipy") | {"layout": self.ruleset.spec.layout}

    def take_mark(self, first_moves: bytes) -> None:
        """Two users' agents may have one hash, so the first chunk's moves tell their contests apart."""
        self.mark = self.mark or hash_of(self.identity, "" if self.is_compiled else first_moves.hex())[:8]

    def record_name(self, game: int) -> str:
        return f"{self.ruleset.spec.name}-{self.mark}-{game:06}.jsonl"

    def games_of(self, chunks: range | int) -> Array:
        span = chunks if isinstance(chunks, range) else range(chunks, chunks + 1)
        last_deal = min(span.stop * self.deals_per_chunk, self.deals)
        return np.arange(span.start * self.deals_per_chunk * self.players, last_deal * self.players)

    def jobs(self, first: int, stop: int, workers: int = 1) -> Iterator[range]:
        """They cover those chunks, and may begin before them and end after them."""
        games = min(GAMES_PER_ROW * self.batch_size, MOST_GAMES_PER_LOOK if self.precision else MOST_GAMES_PER_JOB)
        size = max(games // (self.deals_per_chunk * self.players), 1) if self.is_batched else 1
        if self.depends_on_batches:
            first -= first % size
            stop = min(stop + -stop % size, self.chunks)
        else:
            size = max(min(size, -(-(stop - first) // workers)), 1)
        return (range(start, min(start + size, stop)) for start in range(first, stop, size))

    @functools.cached_property
    def _start_schedule(self) -> StartSchedule:
        rows = self.starts.rows if self.starts else self.ruleset.opening[None]
        return StartSchedule(rows, len(self.matchups), None if self.precision else self.deals, self.seed)

    def fixtures(self, games: Array) -> Fixtures:
        fixtures = rotations_of(self.matchups, games)
        return fixtures._replace(starts=self._start_schedule.starts_of(fixtures.deals))
