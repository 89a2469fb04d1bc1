"""A contest fixed in advance. Its games are stored in chunks, and played in jobs of one chunk or several."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.arena import BATCH_SIZE, Fixtures, rotations_of
from zoogym.agents.base import hash_of
from zoogym.benchmarks.contests.entrants import Entrant, labels_of
from zoogym.benchmarks.statistics.schedule import StartSchedule
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.vector.openings import Openings
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.versions import versions

FORMAT = 4  # of contest.json
RESULT = np.dtype([("game", "i4"), ("decisions", "i4"), ("rounds", "i2"), ("winners", "u1"), ("ending", "u1")])
# Games end at different times, so a job has more of them than a batch has rows.
GAMES_PER_ROW = 2
MOST_GAMES_PER_JOB = 16_384
MOST_GAMES_PER_LOOK = 512
MOST_GAMES_PER_CHUNK = 1024
CHUNKS_WANTED = 64
DEALS_PER_PRECISION_CHUNK = 50
DEALS_PER_DECISION_CHUNK = 10
OWN_LUCK = 1 << 40  # added to a deal's number, for a rotation that would repeat an earlier one


class Part(NamedTuple):
    """The deals that a contest began with, or those that it was extended by. No chunk or job has deals of two."""

    deals: range
    chunks: range
    deals_per_chunk: int


@dataclass
class Plan:
    kind: str  # "match" or "tournament"
    ruleset: Ruleset
    entrants: list[Entrant]
    matchups: Array  # [matchup, seat]: an entrant
    seed: int
    deals: int  # if it is open-ended, the most that are played
    precision: float | None
    decide: float | None = None  # the margin
    starts: Openings | None = None
    luck_judge: Entrant | None = None
    batch_size: int = BATCH_SIZE
    ranking: bool = False  # whether the summary has one
    earlier_deals: tuple[int, ...] = ()  # its sizes before it was extended
    # A contest that was begun in format 1 or 2 goes on without these two.
    joins_chunks: bool = True  # into larger jobs, for agents that take batches
    parts_twins: bool = True  # a rotation that would repeat an earlier one gets luck of its own
    mark: str | None = None  # in its records' names, so that two contests' records can share a folder

    @property
    def players(self) -> int:
        return self.ruleset.players

    @property
    def adjusts_luck(self) -> bool:
        return self.luck_judge is not None

    @property
    def is_open_ended(self) -> bool:
        return bool(self.precision or self.decide)

    @property
    def members(self) -> list[Entrant]:
        """The entrants, and the judge of luck."""
        return [*self.entrants, *filter(None, [self.luck_judge])]

    @property
    def is_compiled(self) -> bool:
        return all(entrant.is_compiled for entrant in self.entrants)

    @property
    def has_text_agent(self) -> bool:
        """Its replies may cost money and differ each time, so then no game is played twice."""
        return any(entrant.text_versions for entrant in self.entrants)

    @property
    def is_batched(self) -> bool:
        """With a text agent each chunk is a job of its own, so that a stop loses few games."""
        return self.joins_chunks and not self.has_text_agent and any(entrant.is_batched for entrant in self.entrants)

    @property
    def depends_on_batches(self) -> bool:
        """An agent with a generator of its own plays by which rows come together, so then only the plan fixes that."""
        return self.is_batched and any(one.is_batched and one.has_generator for one in self.entrants)

    @property
    def row_type(self) -> np.dtype[Any]:
        """RESULT, each seat's place where those are played for, and its luck if that is measured."""
        places = ("places", "u1", (self.players,))
        luck = ("luck", "f4", (self.players,))
        return np.dtype([*RESULT.descr, *[places] * self.ruleset.by_place, *[luck] * self.adjusts_luck])

    def _deals_per_chunk(self, deals: int) -> int:
        if self.is_open_ended:
            return DEALS_PER_DECISION_CHUNK if self.decide else DEALS_PER_PRECISION_CHUNK
        return min(-(-deals // CHUNKS_WANTED), MOST_GAMES_PER_CHUNK // self.players)

    @property
    def parts(self) -> list[Part]:
        parts, first_chunk = [], 0
        for first, stop in pairwise([0, *self.earlier_deals, self.deals]):
            size = self._deals_per_chunk(stop - first)
            chunks = range(first_chunk, first_chunk + len(range(first, stop, size)))
            parts.append(Part(range(first, stop), chunks, size))
            first_chunk = chunks.stop
        return parts

    @property
    def chunks(self) -> int:
        return self.parts[-1].chunks.stop

    @functools.cached_property
    def labels(self) -> list[str]:
        return labels_of(self.entrants)

    @property
    def identity(self) -> dict[str, Any]:
        """All that the games and their rows depend on, but for how it was extended."""
        first = self.parts[0]
        return {
            "format": FORMAT,
            "kind": self.kind,
            "game": self.ruleset.spec.name,
            "rules": self.ruleset.spec.version,
            "options": self.ruleset.options,
            "agents": [entrant.name for entrant in self.entrants],
            "hashes": [entrant.fingerprint for entrant in self.entrants],
            "seed": self.seed,
            "games": len(first.deals) * self.players,
            "precision": self.precision,
            "decide": self.decide,
            "games_per_chunk": first.deals_per_chunk * self.players,
            "starts": self.starts and {"count": len(self.starts.rows), "hash": self.starts.digest()},
            "adjust_luck": self.luck_judge and self.luck_judge.fingerprint,
            "batch_size": self.batch_size if self.depends_on_batches else None,
        }

    @functools.cached_property
    def versions(self) -> dict[str, str]:
        return versions("scipy") | {"layout": self.ruleset.spec.layout}

    def take_mark(self, first_moves: bytes) -> None:
        """Two users' agents may have one hash, so the first chunk's moves tell their contests apart."""
        identity = self.identity | {"precision": bool(self.precision)}  # a finer one goes on with the same games
        self.mark = self.mark or hash_of(identity, "" if self.is_compiled else first_moves.hex())[:8]

    def record_name(self, game: int) -> str:
        return f"{self.ruleset.spec.name}-{self.mark}-{game:06}.jsonl"

    def games_of(self, chunks: range | int) -> Array:
        """Of one chunk, or of a job's."""
        span = chunks if isinstance(chunks, range) else range(chunks, chunks + 1)
        part = next(part for part in self.parts if span.start in part.chunks)
        first, stop = ((end - part.chunks.start) * part.deals_per_chunk for end in (span.start, span.stop))
        deals = part.deals[first:stop]
        return np.arange(deals.start * self.players, deals.stop * self.players)

    def chunks_of(self, games: Array) -> Array:
        """[game], for the games of one job."""
        deals = games // self.players
        part = next(part for part in self.parts if int(deals[0]) in part.deals)
        return part.chunks.start + (deals - part.deals.start) // part.deals_per_chunk

    def jobs(self, first: int, stop: int, workers: int = 1) -> Iterator[range]:
        """They cover those chunks, and may begin before them and end after them."""
        most_games = MOST_GAMES_PER_LOOK if self.is_open_ended else MOST_GAMES_PER_JOB
        games = min(GAMES_PER_ROW * self.batch_size, most_games)
        for part in self.parts:
            start, end = max(first, part.chunks.start), min(stop, part.chunks.stop)
            if start >= end:
                continue
            size = max(games // (part.deals_per_chunk * self.players), 1) if self.is_batched else 1
            if self.depends_on_batches:
                start -= (start - part.chunks.start) % size
                end = min(end + (part.chunks.start - end) % size, part.chunks.stop)
            else:
                size = min(size, -(-(end - start) // workers))
            yield from (range(chunk, min(chunk + size, end)) for chunk in range(start, end, size))

    def strangers(self, deals: int) -> tuple[int, int] | None:
        """Two entrants that do not meet in the first deals, if there are any."""
        tables = self.matchups[:deals]
        have_met = np.eye(len(self.entrants), dtype=np.bool_)
        have_met[tables[:, :, None], tables[:, None, :]] = True
        return None if have_met.all() else divmod(int(have_met.argmin()), len(have_met))

    def require_all_to_meet(self, deals: int) -> None:
        if strangers := self.strangers(deals):
            first, second = (show(self.labels[entrant]) for entrant in strangers)
            raise InputError(
                f"a ranking needs every pair to have met, and {first} and {second} do not in "
                f"{deals * self.players:,} games; play more games"
            )

    @functools.cached_property
    def _start_schedule(self) -> StartSchedule:
        rows = self.starts.rows if self.starts else self.ruleset.opening[None]
        deals = None if self.is_open_ended else len(self.parts[0].deals)
        return StartSchedule(rows, len(self.matchups), deals, self.seed)

    @functools.cached_property
    def _periods(self) -> Array:
        """[matchup]: after how many rotations it seats identical deterministic agents as it did at first."""
        keys = [entrant.twin_key or index for index, entrant in enumerate(self.entrants)]
        kinds = np.array([keys.index(key) for key in keys])[self.matchups]
        repeats = [(np.roll(kinds, turns, axis=1) == kinds).all(axis=1) for turns in range(1, self.players + 1)]
        return 1 + np.argmax(repeats, axis=0)

    def fixtures(self, games: Array) -> Fixtures:
        fixtures = rotations_of(self.matchups, games)
        repeats = games % self.players // self._periods[fixtures.deals % len(self.matchups)] * self.parts_twins
        starts = self._start_schedule.starts_of(fixtures.deals)
        return fixtures._replace(deals=fixtures.deals + OWN_LUCK * repeats, starts=starts)
