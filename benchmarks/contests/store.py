"""A contest's folder, from which a killed contest goes on."""

import hashlib
import itertools
import json
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoogym.agents.arena import lineups_of
from zoogym.agents.policies.files import read_tensors
from zoogym.agents.policies.policy import Policy
from zoogym.benchmarks.contests.entrants import Entrant
from zoogym.benchmarks.contests.plan import EFFORT, FORMAT, Chunk, Plan
from zoogym.envs.errors import InputError, show
from zoogym.envs.storage.reading import read_json
from zoogym.envs.storage.writing import writable_folder, write_atomically

PLAN_FILE, CHUNKS = "contest.json", "chunks"
RESULT_FILES = {"json": "results.json", "csv": "games.csv", "html": "report.html"}
GAMES_REPLAYED = 64  # for each agent


def unknown_play(entrant: Entrant) -> str:
    return (
        f"What decides the play of {show(entrant.name)} cannot be told: it holds something that cannot be read, "
        "such as a lock or an open file, or comes out different each time that it is made"
    )


class Store:
    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder, self.plan = folder, plan
        stored = read_json(folder / PLAN_FILE) if (folder / PLAN_FILE).exists() else None
        if stored is not None:
            self._check(stored)
        if stored is None or stored["format"] != FORMAT:
            facts = plan.identity | {"mark": plan.mark, "versions": plan.versions}
            write_atomically(folder / PLAN_FILE, json.dumps(facts, indent=2))
        writable_folder(folder / CHUNKS)
        for entrant in (entrant for entrant in plan.entrants if entrant.fingerprint is None):
            warnings.warn(f"this contest cannot be resumed. {unknown_play(entrant)}", stacklevel=2)

    def _check(self, stored: dict[str, Any]) -> None:
        """It must be this very contest. Its records keep the names that they began with."""
        plan, is_first_format = self.plan, stored.get("format") == 1
        known: dict[str, Any] = stored | {"format": FORMAT, "rules": 1} if is_first_format else stored
        if isinstance(known.get("options"), dict):  # an option that came later is at its default
            known = known | {"options": plan.ruleset.spec.check_options({}) | known["options"]}
        for name, value in ({"starts": None, "adjust_luck": None} | plan.identity).items():
            if name != "hashes" and known.get(name) != value:
                raise self._refusal(f"{name} {show(known.get(name))} there, {show(value)} here")
        if is_first_format:
            self._check_by_play(stored.get("hashes"))
            identity = {name: value for name, value in stored.items() if name != "versions"}
            plan.mark = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:8]
            return
        self._check_hashes(stored.get("hashes"))
        if not all(entrant.is_compiled for entrant in plan.entrants):
            self._check_first_chunk()
        if re.fullmatch("[0-9a-f]{8}", str(stored.get("mark"))):
            plan.mark = stored["mark"]

    def _check_hashes(self, hashes: Any) -> None:
        listed = hashes if isinstance(hashes, list) else []
        for entrant, stored in itertools.zip_longest(self.plan.entrants, listed[: len(self.plan.entrants)]):
            if None in (entrant.fingerprint, stored) and self.has(0):
                raise InputError(
                    f"{self.folder} holds games that cannot be reused. {unknown_play(entrant)}; choose another folder"
                )
            if entrant.fingerprint != stored:
                raise self._refusal(
                    f"the hashes of {show(entrant.name)} differ, so it has other code, settings or weights"
                )

    def _check_first_chunk(self) -> None:
        """A user's agent may also read files or the environment, which no hash shows."""
        stored = self.load(0)
        if stored and not np.array_equal(again := self.plan.play_chunk(0).rows, stored.rows):
            if np.array_equal(again, self.plan.play_chunk(0).rows):
                raise self._refusal(
                    "these agents do not repeat its stored games, so something that they read has changed"
                )
            warnings.warn(
                f"an agent does not play repeatably, so only its hash shows that {self.folder} holds its games",
                stacklevel=2,
            )

    def _check_by_play(self, hashes: Any) -> None:
        """Of format 1's hashes only a `Policy`'s still mean anything, so stored games are played again."""
        plan, seated = self.plan, np.zeros(len(self.plan.entrants))
        for entrant in plan.entrants:
            if (
                entrant.is_compiled
                and isinstance(entrant.source, Policy)
                and entrant.source.fingerprint not in str(hashes)
            ):
                raise self._refusal(f"the policy {show(entrant.name)} had other weights")
        for index in itertools.takewhile(self.has, range(plan.chunks)):
            lineups = lineups_of(plan.matchups, plan.games_of(index))
            if seated[lineups].min() < GAMES_REPLAYED and (chunk := self.load(index)):
                if not np.array_equal(plan.play_chunk(index).rows, chunk.rows):
                    raise self._refusal("these agents do not repeat its stored games")
                seated += np.bincount(lineups.ravel(), minlength=len(seated))

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.folder} holds a different {self.plan.kind}: {cause}; choose another folder")

    def has(self, index: int) -> bool:
        return self._path(index).exists()

    def save(self, chunk: Chunk) -> None:
        columns = {name: np.ascontiguousarray(chunk.rows[name]) for name in chunk.rows.dtype.names or ()}
        write_atomically(self._path(chunk.index), safetensors.numpy.save({"effort": chunk.effort, **columns}))

    def load(self, index: int) -> Chunk | None:
        """None if the file is damaged; the chunk can be played again."""
        games = self.plan.games_of(index)
        rows = np.zeros(len(games), self.plan.row_type)
        try:
            columns = read_tensors(self._path(index))
            for name in rows.dtype.names or ():
                rows[name] = columns[name]
            effort = columns["effort"].reshape(len(self.plan.entrants), len(EFFORT))
        except (KeyError, ValueError):
            return None
        return Chunk(index, rows, effort) if np.array_equal(rows["game"], games) else None

    def _path(self, index: int) -> Path:
        return self.folder / CHUNKS / f"{index:06}.safetensors"
