"""Playing one job of a plan, wherever that happens."""

import copy
import hashlib
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from zoogym.agents.advice.luck import luck_in
from zoogym.agents.arena import AGENT_SEEDS, CONTEST_SEEDS, Arena, lineups_of
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.seeding import TEXT_COUNTS, SeededPlayer
from zoogym.envs.core.header import PLAYING
from zoogym.envs.core.player import AgentError
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.game import Game, history_of
from zoogym.envs.records.format import record_text
from zoogym.envs.vector.openings import Openings
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show, whole_number

EFFORT = ("decisions", "timed", "nanoseconds")


@dataclass
class Chunk:
    index: int
    rows: Array  # a plan's `row_type`, of the games that ended
    effort: Array  # [agent, EFFORT]
    moves: bytes | None = None  # a hash of every move, if a user's agent played; None from a folder of format 1 or 2
    text_counts: Array | None = None  # [agent, TEXT_COUNTS], if a text agent takes part
    records: dict[int, str] = field(default_factory=dict)  # by game number
    failure: tuple[str, str] | None = None  # an agent's error, and the record of that game


class Job:
    """Games that are played together. An agent with a generator of its own gets a state of that for each chunk, or
    for the whole job if it takes batches."""

    def __init__(self, plan: Plan, games: Array, logged: bool) -> None:
        self.plan = plan
        self.games = games
        self.chunk_of = plan.chunks_of(games)
        fixtures = plan.fixtures(games)
        self._players: list[tuple[int, SeededPlayer]] = []  # with their entrants, unless all are compiled
        agents, lineups = self._agents_for(fixtures.lineups)
        self.arena = Arena(
            plan.starts or Openings([plan.ruleset]),
            agents,
            fixtures._replace(lineups=lineups),
            key_of(plan.seed, CONTEST_SEEDS),
            logged or not plan.is_compiled,  # the record of a game in which an agent fails has to be at hand
            plan.batch_size,
        )

    def _agents_for(self, seated: Array) -> tuple[list[SeededPlayer], Array]:
        """From entrants [game, seat]: the players that are made of them, and which of those sits where."""
        entrants = self.plan.entrants
        if self.plan.is_compiled:  # their noise comes from the game's number
            return [entrant.player(0) for entrant in entrants], seated
        is_by_chunk = np.array([entrant.has_generator and not entrant.is_batched for entrant in entrants])
        made_for = np.where(is_by_chunk[seated], self.chunk_of[:, None], self.chunk_of[0])
        codes, lineups = np.unique(made_for * len(entrants) + seated, return_inverse=True)
        players = []
        for code in codes.tolist():
            chunk, index = divmod(code, len(entrants))
            players.append(entrants[index].player(self._seed(chunk, index), is_first=chunk == 0))
            self._players.append((index, players[-1]))
        return players, lineups.reshape(seated.shape)

    def _seed(self, chunk: int, index: int) -> int:
        return key_of(self.plan.seed, AGENT_SEEDS, chunk, index) % 2**32

    def play(self) -> "Job":
        self.arena.play(in_step=self.plan.is_batched)
        return self

    def game(self, slot: int) -> Game:
        game = self.arena.game(slot)
        (lineup,) = lineups_of(self.plan.matchups, self.games[slot : slot + 1])
        names = [self.plan.entrants[index].name for index in lineup]
        game.notes = {"agents": names, "seed": self.plan.seed, "game_number": int(self.games[slot])}
        return game

    def rows(self) -> Array:
        """Without their luck."""
        headers = self.arena.headers
        rows = np.zeros(len(self.games), self.plan.row_type)
        rows["game"] = self.games
        rows["decisions"] = self.arena.games.seatings["decisions"].sum(axis=1)
        rows["rounds"] = headers["round_number"]
        rows["winners"] = headers["winners"]
        rows["ending"] = headers["ending"]
        if self.plan.ruleset.by_place:
            rows["places"] = self.plan.ruleset.places(self.arena.games.states)
        return rows

    def chunks(self, record: bool, legal: bool) -> list[Chunk]:
        """Of the games that have ended."""
        plan = self.plan
        rows = self.rows()
        histories = [] if plan.is_compiled else self.arena.histories
        chunks = []
        for index in np.unique(self.chunk_of).tolist():
            slots = np.flatnonzero((self.chunk_of == index) & (rows["ending"] != PLAYING))
            if plan.adjusts_luck:
                rows["luck"][slots] = self._luck(index, slots)
            moves = hashlib.sha256(b"".join(histories[slot].tobytes() for slot in slots if histories)).digest()
            chunks.append(Chunk(index, rows[slots], self._effort(slots), moves, self._text_counts()))
            for slot in slots.tolist() if record else ():
                chunks[-1].records[int(self.games[slot])] = record_text(self.game(slot).record(legal))
        return chunks

    def _effort(self, slots: Array) -> Array:
        plan = self.plan
        seated = lineups_of(plan.matchups, self.games[slots]).ravel()
        spent = (self.arena.games.seatings[name][slots, : plan.players].ravel() for name in EFFORT)
        return np.stack([np.bincount(seated, amounts, len(plan.entrants)) for amounts in spent], axis=1)

    def _text_counts(self) -> Array | None:
        """A job with a text agent is one chunk."""
        if not self.plan.has_text_agent:
            return None
        counts = np.zeros((len(self.plan.entrants), len(TEXT_COUNTS)), np.int64)
        for entrant, player in self._players:
            counts[entrant] += player.text_counts
        return counts

    def _luck(self, chunk: int, slots: Array) -> Array:
        """[slot, seat]"""
        assert self.plan.luck_judge
        seed = self._seed(chunk, len(self.plan.entrants))
        player = self.plan.luck_judge.player(seed)
        judge = copy.copy(player.agent)
        judge._generator = np.random.default_rng(seed)  # by which a search samples
        with player.seeded():
            luck = [luck_in(history_of(self.arena.game(slot)).trace, judge).sum(axis=0) for slot in slots.tolist()]
        return np.reshape(luck, (len(slots), self.plan.players))

    def failure(self, error: AgentError) -> tuple[str, str]:
        game = self.game(error.slot)
        name = game.notes["agents"][game.seat]
        where = f"in game {self.games[error.slot]}"
        if error.row is None:
            where += " or another that was asked with it"
        record = ""
        with suppress(InputError):  # a game that was started in the middle of a turn may have none yet
            record = record_text(game.record())
        return f"{where}, agent {show(name, 200)} {error.what}", record


def play_job(plan: Plan, chunks: range, record: bool = False, legal: bool = False) -> list[Chunk]:
    """If an agent fails, the last chunk says so, and the others may lack games."""
    job = Job(plan, plan.games_of(chunks), record or plan.adjusts_luck)
    failure = None
    try:
        job.play()
    except AgentError as error:
        failure = job.failure(error)
    played = job.chunks(record, legal)
    played[-1].failure = failure
    return played


def play_again(plan: Plan, number: int) -> tuple[Game, Array]:
    """One game, and its row. A user's agent may remember, so then the games beside it are played too."""
    number = whole_number("the game's number", number, 0, plan.deals * plan.players - 1)
    if plan.has_text_agent:
        raise InputError(
            "a game with a TextAgent is not played again, as that would ask anew; record= keeps every game"
        )
    chunk = int(plan.chunks_of(np.array([number]))[0])
    games = np.array([number]) if plan.is_compiled else plan.games_of(next(plan.jobs(chunk, chunk + 1)))
    job = Job(plan, games, True).play()
    return job.game(number - games[0]), job.rows()[number - games[0]]
