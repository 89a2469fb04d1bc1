"""A contest's folder, from which a killed contest goes on."""

import dataclasses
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
from zoogym.benchmarks.contests.seeding import TEXT_COUNTS
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.reading import read_json
from zoogym.runtime.files.writing import writable_folder, write_atomically

PLAN_FILE = "contest.json"
CHUNKS = "chunks"
RESULT_FILES = {"json": "results.json", "csv": "games.csv", "html": "report.html"}
GAMES_REPLAYED = 64  # for each agent
NOT_REPEATED = (
    "these agents do not repeat its stored games: one plays otherwise now, draws on a generator that has no seed, "
    "or plays by what it remembers of earlier games"
)
CANNOT_BE_CHECKED = "an agent in Python has changed, and games with a TextAgent are not played again to check it"
Run = Callable[[Iterable[range]], Iterator[Chunk]]


def _repeats(stored: Chunk, again: Chunk) -> bool:
    columns = list(RESULT.names or ())
    if again.failure or not np.array_equal(stored.rows[columns], again.rows[columns]):
        return False
    has_luck = "luck" in (stored.rows.dtype.names or ())
    same_luck = not has_luck or np.allclose(stored.rows["luck"], again.rows["luck"], atol=1e-3)
    return same_luck and stored.moves in (None, again.moves)


def _listed(facts: dict[str, Any], name: str) -> Iterator[Any]:
    """A stored list, and then None for ever."""
    entries = facts.get(name)
    return itertools.chain(entries if isinstance(entries, list) else (), itertools.repeat(None))


class Store:
    """It refuses another contest's folder, fits the plan to a smaller one, and writes nothing before `start`."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder = folder
        self.plan = plan
        self._stored = read_json(folder / PLAN_FILE) if (folder / PLAN_FILE).exists() else None
        if self._stored is not None:
            self._check_facts(self._migrated(self._stored))

    def start(self, run: Run, workers: int) -> None:
        """`run` plays jobs. What no hash can show, it shows by playing stored games again."""
        if self._stored is not None:
            self._check_play(self._stored, run, workers)
        plan = self.plan
        facts = plan.identity | {
            "extended_to": [part.deals.stop * plan.players for part in plan.parts[1:]],
            "declared": [entrant.declared for entrant in plan.members],
            "code": self._code,
            "joins_chunks": plan.joins_chunks,
            "parts_twins": plan.parts_twins,
            "mark": plan.mark,
        }
        if plan.has_text_agent:
            facts["text_versions"] = [entrant.text_versions for entrant in plan.entrants]
        stored_facts = {name: (self._stored or {}).get(name) for name in facts}
        if stored_facts != facts:
            write_atomically(self.folder / PLAN_FILE, json.dumps(facts | {"versions": plan.versions}, indent=2))
        writable_folder(self.folder / CHUNKS)

    @property
    def _code(self) -> list[str | None]:
        return [member.code for member in self.plan.members]

    def _migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Formats 1 and 2 played each chunk by itself. Format 1 hashed the source text of all but a `Policy`, so only
        play can vouch for those."""
        if stored.get("format") not in (1, 2, 3):
            return stored
        known = stored | {"format": FORMAT}
        if stored["format"] < 3:
            known["joins_chunks"] = False
        if stored["format"] == 1:
            identity = {name: value for name, value in stored.items() if name != "versions"}
            known["rules"] = 1
            known["mark"] = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:8]
            known["hashes"] = [
                old if isinstance(entrant.source, Policy) else entrant.fingerprint
                for entrant, old in zip(self.plan.entrants, _listed(stored, "hashes"), strict=False)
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
        if plan.luck_judge and not plan.luck_judge.is_compiled and known.get("adjust_luck"):
            known = known | {"adjust_luck": plan.luck_judge.fingerprint}  # it is known as the entrants are
        for name, value in plan.identity.items():
            if name != "hashes" and known.get(name) != value:
                raise self._refusal(f"{name} {show(known.get(name))} there, {show(value)} here")
        for entrant, stored in zip(plan.entrants, _listed(known, "hashes"), strict=False):
            if entrant.is_compiled and entrant.fingerprint != stored:
                raise self._other_agent(entrant.name)
        has_games = any((self.folder / CHUNKS).glob("*.safetensors"))
        if has_games or not plan.has_text_agent:  # an `ask` that failed at once may have been mended
            self._check_text_versions(known)
            for member, stored in zip(plan.members, _listed(known, "declared"), strict=False):
                if stored not in (None, member.declared):
                    raise self._other_agent(member.name)
        if re.fullmatch("[0-9a-f]{8}", str(known.get("mark"))):
            plan.mark = known["mark"]

    def _check_text_versions(self, known: dict[str, Any]) -> None:
        for entrant, stored in zip(self.plan.entrants, _listed(known, "text_versions"), strict=False):
            for before, now in zip(stored if isinstance(stored, list) else (), entrant.text_versions, strict=False):
                if before != now:
                    raise InputError(
                        f"{self.folder} holds games of another version of {show(entrant.name)}: {show(before)} there, "
                        f"{show(now)} here. If its ask still asks the same model in the same way, "
                        f"give TextAgent(..., version={show(before)}); or else choose another folder"
                    )

    def _earlier_deals(self, known: dict[str, Any]) -> tuple[int, ...]:
        """The sizes that it has had, which are smaller than the one that is asked for now."""
        plan = self.plan
        extended = known.get("extended_to", [])
        sizes: list[Any] = [known.get("games"), *(extended if isinstance(extended, list) else [None])]
        is_sound = all(type(games) is int and games > 0 and not games % plan.players for games in sizes)
        if not is_sound or sizes != sorted(set(sizes)):
            return ()  # the comparison of the facts then says what differs
        deals = [games // plan.players for games in sizes]
        while len(deals) > 1 and deals[-1] > plan.deals and not self._is_finished(deals):
            deals.pop()
        if deals[-1] > plan.deals:
            games = deals[-1] * plan.players
            raise self._refusal(f"it is planned for up to {games:,} games, and can be extended but not cut")
        return tuple(size for size in deals if size < plan.deals)

    def _is_finished(self, deals: list[int]) -> bool:
        """Whether the contest of these successive sizes has its last chunk."""
        plan = dataclasses.replace(self.plan, earlier_deals=tuple(deals[:-1]), deals=deals[-1])
        return self._load(plan, plan.chunks - 1) is not None

    def _check_play(self, stored: dict[str, Any], run: Run, workers: int) -> None:
        """Agents in Python must repeat the last stored games; and all of them, if anything about one has changed."""
        plan = self.plan
        if not any(self._code) and stored["format"] != 1:
            return
        count = next((index for index in range(plan.chunks) if self.load(index) is None), plan.chunks)
        hashes = [stored.get(name) == plan.identity[name] for name in ("hashes", "adjust_luck")]
        has_changed = any(self._code) and not (all(hashes) and stored.get("code") == self._code)
        if plan.has_text_agent and count:
            if has_changed:
                raise self._refusal(CANNOT_BE_CHECKED)
            return
        first = 0 if has_changed else self._first_to_repeat(count)
        for again in run(plan.jobs(first, count, workers)):
            chunk = self.load(again.index)
            if chunk and not _repeats(chunk, again):
                raise self._refusal(NOT_REPEATED)
        if has_changed:  # Those beyond a gap, or beyond a cut, have not been checked.
            for path in (self.folder / CHUNKS).glob("*.safetensors"):
                if path.stem.isdigit() and int(path.stem) >= count:
                    path.unlink()

    def _first_to_repeat(self, count: int) -> int:
        """The last games, as the first would also repeat for an agent that remembers earlier ones."""
        plan = self.plan
        seated = np.zeros(len(plan.entrants))
        for index in reversed(range(count)):
            seated += np.bincount(lineups_of(plan.matchups, plan.games_of(index)).ravel(), minlength=len(seated))
            if seated.min() >= GAMES_REPLAYED:
                return index
        return 0

    def _other_agent(self, name: str) -> InputError:
        return self._refusal(f"the hashes of {show(name)} differ, so it has another version, settings or weights")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.folder} holds a different {self.plan.kind}: {cause}; choose another folder")

    def save(self, chunk: Chunk) -> None:
        columns = {name: np.ascontiguousarray(chunk.rows[name]) for name in chunk.rows.dtype.names or ()}
        columns |= {"effort": chunk.effort, "moves": np.frombuffer(chunk.moves or b"", np.uint8)}
        if chunk.text_counts is not None:
            columns["text_counts"] = chunk.text_counts
        write_atomically(self._path(chunk.index), safetensors.numpy.save(columns))

    def load(self, index: int) -> Chunk | None:
        """None if the file is missing, damaged or of other games; the chunk can be played again."""
        return self._load(self.plan, index)

    def _load(self, plan: Plan, index: int) -> Chunk | None:
        games = plan.games_of(index)
        rows = np.zeros(len(games), plan.row_type)
        try:
            columns = read_tensors(self._path(index))
            for name in rows.dtype.names or ():
                rows[name] = columns[name]
            effort = columns["effort"].reshape(len(plan.entrants), len(EFFORT))
            shape = len(plan.entrants), len(TEXT_COUNTS)
            text_counts = columns["text_counts"].reshape(shape) if plan.has_text_agent else None
        except (KeyError, ValueError):
            return None
        if "moves" not in columns and plan.starts:  # format 2 took the starts in turn, even where that was unfair
            fixtures = plan.fixtures(games)
            if not np.array_equal(fixtures.starts, fixtures.deals % len(plan.starts.rows)):
                return None
        moves = columns["moves"].tobytes() if "moves" in columns else None
        return Chunk(index, rows, effort, moves, text_counts) if np.array_equal(rows["game"], games) else None

    def _path(self, index: int) -> Path:
        return self.folder / CHUNKS / f"{index:06}.safetensors"
