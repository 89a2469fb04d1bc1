"""A contest fixed in advance, and playing one chunk of it. Chunks are the unit of work, storage and resuming."""

import functools
import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zoogym.agents.advice.adviser import champion_of
from zoogym.agents.arena import AGENT_SEEDS, CONTEST_SEEDS, Arena, lineups_of
from zoogym.agents.planning.luck import luck_in
from zoogym.agents.scripted import hash_of
from zoogym.benchmarks.contests.entrants import Entrant, labels_of
from zoogym.envs.core.agent import AgentError
from zoogym.envs.core.header import PLAYING
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.errors import InputError, show, whole_number
from zoogym.envs.game import Game, history_of
from zoogym.envs.kernel.rows import Array
from zoogym.envs.records.format import record_text
from zoogym.envs.storage.versions import versions
from zoogym.envs.vector.openings import Openings

FORMAT = 2  # of contest.json. In format 1 an agent's hash was of its source text.
RESULT = np.dtype([("game", "i4"), ("decisions", "i4"), ("rounds", "i2"), ("winners", "u1"), ("ending", "u1")])
EFFORT = ("decisions", "timed", "nanoseconds")


@dataclass
class Chunk:
    index: int
    rows: Array  # a plan's `row_type`, of the games that ended
    effort: Array  # [agent, EFFORT]
    records: dict[int, str] = field(default_factory=dict)  # by game number
    failure: tuple[str, str] | None = None  # an agent's error, and the record of that game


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
    starts: Openings | None = None  # the deals go through them in turn
    adjusts_luck: bool = False

    @property
    def players(self) -> int:
        return self.ruleset.players

    @property
    def row_type(self) -> np.dtype[Any]:
        """RESULT, each seat's place where those are played for, and its luck if that is measured."""
        places, luck = ("places", "u1", (self.players,)), ("luck", "f4", (self.players,))
        return np.dtype([*RESULT.descr, *[places] * self.ruleset.by_place, *[luck] * self.adjusts_luck])

    @property
    def chunks(self) -> int:
        return -(-self.deals // self.deals_per_chunk)

    @functools.cached_property
    def labels(self) -> list[str]:
        return labels_of(self.entrants)

    @functools.cached_property
    def identity(self) -> dict[str, Any]:
        """All that the games and their rows depend on."""
        starts = {"starts": {"count": len(self.starts.rows), "hash": self.starts.digest()}} if self.starts else {}
        luck = {"adjust_luck": champion_of(self.ruleset.spec).fingerprint} if self.adjusts_luck else {}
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
            **starts,
            **luck,
        }

    @functools.cached_property
    def versions(self) -> dict[str, str]:
        return versions("scipy") | {"layout": self.ruleset.spec.layout}

    @functools.cached_property
    def mark(self) -> str:
        """In its records' names, so that two contests' records can share a folder."""
        return os.urandom(4).hex() if None in self.identity["hashes"] else hash_of(self.identity)[:8]

    def record_name(self, game: int) -> str:
        return f"{self.ruleset.spec.name}-{self.mark}-{game:06}.jsonl"

    def games_of(self, chunk: int) -> Array:
        first = chunk * self.deals_per_chunk
        return np.arange(first * self.players, min(first + self.deals_per_chunk, self.deals) * self.players)

    def play_chunk(self, index: int, record: bool = False, legal: bool = False) -> Chunk:
        games, failure = self.games_of(index), None
        arena = self._arena(index, games, record or self.adjusts_luck)
        try:
            arena.play()
        except AgentError as error:
            failure = self._failure(error, arena, games)
        headers, seatings = arena.headers, arena.games.seatings
        rows = np.zeros(len(games), self.row_type)
        rows["game"], rows["decisions"] = games, seatings["decisions"].sum(axis=1)
        rows["rounds"], rows["winners"], rows["ending"] = headers["round_number"], headers["winners"], headers["ending"]
        if self.ruleset.by_place:
            rows["places"] = self.ruleset.places(arena.games.states)
        seated = lineups_of(self.matchups, games).ravel()
        effort = [np.bincount(seated, seatings[name][:, : self.players].ravel(), len(self.entrants)) for name in EFFORT]
        ended = np.flatnonzero(rows["ending"] != PLAYING)
        for slot in ended.tolist() if self.adjusts_luck else ():
            game = history_of(arena.game(slot))
            rows["luck"][slot] = luck_in(game.trace, champion_of(self.ruleset.spec)).sum(axis=0)
        chunk = Chunk(index, rows[ended], np.stack(effort, axis=1), failure=failure)
        for slot in ended.tolist() if record else ():
            chunk.records[int(games[slot])] = record_text(self._noted(arena, games, slot).record(legal))
        return chunk

    def play_game(self, number: int) -> Game:
        """Play one game again. A user's agent may remember, so then the game's whole chunk is played."""
        number = whole_number("the game's number", number, 0, self.deals * self.players - 1)
        chunk = number // self.players // self.deals_per_chunk
        is_alone = all(entrant.is_compiled for entrant in self.entrants)
        games = np.array([number]) if is_alone else self.games_of(chunk)
        arena = self._arena(chunk, games, True)
        arena.play()
        return self._noted(arena, games, number - games[0])

    def _arena(self, chunk: int, games: Array, logged: bool) -> Arena:
        agents = [
            entrant.fresh_agent(self.ruleset.spec, key_of(self.seed, AGENT_SEEDS, chunk, index) % 2**32)
            for index, entrant in enumerate(self.entrants)
        ]
        # The record of a game in which an agent fails has to be at hand.
        logged = logged or not all(entrant.is_compiled for entrant in self.entrants)
        lineups, key = lineups_of(self.matchups, games), key_of(self.seed, CONTEST_SEEDS)
        return Arena(self.ruleset, agents, lineups, key, games // self.players, games, logged, self.starts)

    def _noted(self, arena: Arena, games: Array, slot: int) -> Game:
        game, lineup = arena.game(slot), lineups_of(self.matchups, games[slot : slot + 1])[0]
        names = [self.entrants[index].name for index in lineup]
        game.notes = {"agents": names, "seed": self.seed, "game_number": int(games[slot])}
        return game

    def _failure(self, error: AgentError, arena: Arena, games: Array) -> tuple[str, str]:
        game = self._noted(arena, games, error.slot)
        name = game.notes["agents"][game.seat]
        where = f"in game {games[error.slot]}" + ("" if error.is_located else " or another that was asked with it")
        record = ""
        with suppress(InputError):  # a game that was started in the middle of a turn may have none yet
            record = record_text(game.record())
        return f"{where}, agent {show(name, 200)} {error.what}", record
