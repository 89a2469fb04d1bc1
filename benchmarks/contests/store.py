"""A contest's folder, from which a killed contest goes on."""

import hashlib
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoogym.agents.arena import lineups_of
from zoogym.agents.loading.files import read_tensors
from zoogym.agents.networks.policy import Policy
from zoogym.benchmarks.contests.plan import FORMAT, RESULT, Plan
from zoogym.benchmarks.contests.playing import EFFORT, Chunk
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.reading import read_json
from zoogym.runtime.files.writing import writable_folder, write_atomically

PLAN_FILE, CHUNKS = "contest.json", "chunks"
RESULT_FILES = {"json": "results.json", "csv": "games.csv", "html": "report.html"}
GAMES_REPLAYED = 64  # for each agent
NOT_REPEATED = (
    "these agents do not repeat its stored games: one plays otherwise now, or draws on a generator that has no seed"
)


def _repeats(stored: Chunk, again: Chunk) -> bool:
    columns = list(RESULT.names or ())
    if again.failure or not np.array_equal(stored.rows[columns], again.rows[columns]):
        return False
    has_luck = "luck" in (stored.rows.dtype.names or ())
    same_luck = not has_luck or np.allclose(stored.rows["luck"], again.rows["luck"], atol=1e-3)
    return same_luck and stored.moves in (None, again.moves)


class Store:
    """It refuses another contest's folder, fits the plan to a smaller one, and writes nothing before `start`."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder = folder
        self.plan = plan
        self._stored = read_json(folder / PLAN_FILE) if (folder / PLAN_FILE).exists() else None
        if self._stored is not None:
            self._check_facts(self._migrated(self._stored))

    def start(self, run: Callable[[Iterable[range]], Iterator[Chunk]], workers: int) -> None:
        """`run` plays jobs. What no hash can show, it shows by playing stored games again."""
        for again in run(self.plan.jobs(0, self._chunks_to_repeat(), workers)):
            if (stored := self.load(again.index)) and not _repeats(stored, again):
                raise self._refusal(NOT_REPEATED)
        plan = self.plan
        facts = plan.identity | {
            "extended_to": [part.deals.stop * plan.players for part in plan.parts[1:]],
            "code": self._code,
            "joins_chunks": plan.joins_chunks,
            "parts_twins": plan.parts_twins,
            "mark": plan.mark,
        }
        stored_facts = {name: (self._stored or {}).get(name) for name in facts}
        if stored_facts != facts:
            write_atomically(self.folder / PLAN_FILE, json.dumps(facts | {"versions": plan.versions}, indent=2))
        writable_folder(self.folder / CHUNKS)

    @property
    def _code(self) -> list[str | None]:
        return [member.code for member in self.plan.members]

    def _migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Formats 1 and 2 played each chunk by itself. Their hashes of users' agents were of code, and in format 1
        all but a `Policy`'s were, so only play can vouch for those."""
        if stored.get("format") not in (1, 2):
            return stored
        known = stored | {"format": FORMAT, "joins_chunks": False}
        is_valid = [entrant.is_compiled for entrant in self.plan.entrants]
        if stored["format"] == 1:
            identity = {name: value for name, value in stored.items() if name != "versions"}
            known |= {"rules": 1, "mark": hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:8]}
            is_valid = [entrant.is_compiled and isinstance(entrant.source, Policy) for entrant in self.plan.entrants]
        hashes = stored["hashes"] if isinstance(stored.get("hashes"), list) else []
        known["hashes"] = [
            old if valid else entrant.fingerprint
            for entrant, old, valid in zip(self.plan.entrants, hashes, is_valid, strict=False)
        ]
        return known

    def _check_facts(self, known: dict[str, Any]) -> None:
        """It must be this very contest. Its records keep the names that they began with."""
        plan = self.plan
        plan.joins_chunks = known.get("joins_chunks") is not False
        plan.parts_twins = known.get("parts_twins") is True
        plan.earlier_deals = self._earlier_deals(known)
        if plan.precision and isinstance(known.get("precision"), float) and plan.precision < known["precision"]:
            known = known | {"precision": plan.precision}
        if isinstance(known.get("options"), dict):  # an option that came later is at its default
            known = known | {"options": plan.ruleset.spec.check_options({}) | known["options"]}
        for name, value in plan.identity.items():
            if name != "hashes" and known.get(name) != value:
                raise self._refusal(f"{name} {show(known.get(name))} there, {show(value)} here")
        hashes = known["hashes"] if isinstance(known.get("hashes"), list) else []
        for entrant, stored in zip(plan.entrants, itertools.chain(hashes, itertools.repeat(None)), strict=False):
            if entrant.fingerprint != stored:
                raise self._refusal(
                    f"the hashes of {show(entrant.name)} differ, so it has another version, settings or weights"
                )
        if re.fullmatch("[0-9a-f]{8}", str(known.get("mark"))):
            plan.mark = known["mark"]

    def _earlier_deals(self, known: dict[str, Any]) -> tuple[int, ...]:
        """The sizes that it has had, which are smaller than the one that is asked for now."""
        plan, extended = self.plan, known.get("extended_to", [])
        sizes: list[Any] = [known.get("games"), *(extended if isinstance(extended, list) else [None])]
        is_sound = all(type(games) is int and games > 0 and not games % plan.players for games in sizes)
        if not is_sound or sizes != sorted(set(sizes)):
            return ()  # the comparison of the facts then says what differs
        if sizes[-1] > plan.deals * plan.players:
            raise self._refusal(f"it is planned for up to {sizes[-1]:,} games, and can be extended but not cut")
        return tuple(games // plan.players for games in sizes if games < plan.deals * plan.players)

    def _chunks_to_repeat(self) -> int:
        """All if a user's code has changed; else enough for each agent that no hash vouches for."""
        if self._stored is None:
            return 0
        plan = self.plan
        count = sum(1 for _ in itertools.takewhile(self.has, range(plan.chunks)))
        if any(self._code) and self._stored.get("code") != self._code:
            return count
        if not any(self._code) and self._stored["format"] != 1:
            return 0
        seated = np.zeros(len(plan.entrants))
        for index in range(count):
            if seated.min() >= GAMES_REPLAYED:
                return index
            seated += np.bincount(lineups_of(plan.matchups, plan.games_of(index)).ravel(), minlength=len(seated))
        return count

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.folder} holds a different {self.plan.kind}: {cause}; choose another folder")

    def has(self, index: int) -> bool:
        return self._path(index).exists()

    def save(self, chunk: Chunk) -> None:
        columns = {name: np.ascontiguousarray(chunk.rows[name]) for name in chunk.rows.dtype.names or ()}
        columns |= {"effort": chunk.effort, "moves": np.frombuffer(chunk.moves or b"", np.uint8)}
        write_atomically(self._path(chunk.index), safetensors.numpy.save(columns))

    def load(self, index: int) -> Chunk | None:
        """None if the file is missing, damaged or of other games; the chunk can be played again."""
        plan = self.plan
        games = plan.games_of(index)
        rows = np.zeros(len(games), plan.row_type)
        try:
            columns = read_tensors(self._path(index))
            for name in rows.dtype.names or ():
                rows[name] = columns[name]
            effort = columns["effort"].reshape(len(plan.entrants), len(EFFORT))
        except (KeyError, ValueError):
            return None
        if "moves" not in columns and plan.starts:  # format 2 took the starts in turn, even where that was unfair
            fixtures = plan.fixtures(games)
            if not np.array_equal(fixtures.starts, fixtures.deals % len(plan.starts.rows)):
                return None
        moves = columns["moves"].tobytes() if "moves" in columns else None
        return Chunk(index, rows, effort, moves) if np.array_equal(rows["game"], games) else None

    def _path(self, index: int) -> Path:
        return self.folder / CHUNKS / f"{index:06}.safetensors"
