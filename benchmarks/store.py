"""A contest's folder, from which a killed contest goes on."""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy

from zoogym.agents.policy_files import read_tensors
from zoogym.benchmarks.plan import EFFORT, RESULT, Chunk, Plan
from zoogym.envs.errors import InputError, show
from zoogym.envs.files import read_json, writable_folder, write_atomically

PLAN_FILE = "contest.json"


class Store:
    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder, self.plan = folder, plan
        if (folder / PLAN_FILE).exists():
            stored = read_json(folder / PLAN_FILE)
            for name, value in plan.identity.items():
                if stored.get(name) != value:
                    raise InputError(
                        f"{folder} holds a different {plan.kind}: {name} {show(stored.get(name))} there, "
                        f"{show(value)} here; choose another folder"
                    )
        else:
            write_atomically(folder / PLAN_FILE, json.dumps(plan.identity | {"versions": plan.versions}, indent=2))
        writable_folder(folder / "chunks")

    def has(self, index: int) -> bool:
        return self._path(index).exists()

    def save(self, chunk: Chunk) -> None:
        columns = {name: np.ascontiguousarray(chunk.rows[name]) for name in RESULT.names or ()}
        write_atomically(self._path(chunk.index), safetensors.numpy.save({"effort": chunk.effort, **columns}))

    def load(self, index: int) -> Chunk | None:
        """None if the file is damaged; the chunk can be played again."""
        games = self.plan.games_of(index)
        rows = np.zeros(len(games), RESULT)
        try:
            columns = read_tensors(self._path(index))
            for name in RESULT.names or ():
                rows[name] = columns[name]
            effort = columns["effort"].reshape(len(self.plan.entrants), len(EFFORT))
        except (KeyError, ValueError):
            return None
        return Chunk(index, rows, effort) if np.array_equal(rows["game"], games) else None

    def _path(self, index: int) -> Path:
        return self.folder / "chunks" / f"{index:06}.safetensors"
