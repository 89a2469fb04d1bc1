"""The policies that a run keeps beside its latest: checkpoints, and the snapshots in its opponent pool."""

import re
from pathlib import Path

import numpy as np

from zoogym.agents.loading.files import policy_paths
from zoogym.agents.loading.save import save_policy
from zoogym.agents.networks.policy import MlpAgent
from zoogym.runtime.files.writing import writable_folder
from zoogym.training.progress import TrainingProgress

CHECKPOINTS = "checkpoints"
POOL = "pool"
OWN_POLICY = re.compile(rf"({CHECKPOINTS}/step|{POOL}/step|{POOL}/exploiter)-\d{{12,}}")


def checkpoint_name(steps: int) -> str:
    return f"{CHECKPOINTS}/step-{steps:012}"


def snapshot_name(kind: str, steps: int) -> str:
    return f"{POOL}/{kind}-{steps:012}"


def steps_of(name: str) -> int:
    """Of a checkpoint or a snapshot."""
    return int(name.rpartition("-")[2])


def policies_in(folder: Path, subfolder: str) -> set[str]:
    """The names of the checkpoints or snapshots of which there is a file."""
    names = {f"{subfolder}/{path.stem}" for path in (folder / subfolder).glob("*")}
    return {name for name in names if OWN_POLICY.fullmatch(name)}


def surplus_checkpoints(names: list[str], most: int) -> list[str]:
    """Those to delete so that `most` stay, spread evenly over the run and with the latest among them."""
    staying = sorted(names, key=steps_of)
    surplus = []
    while len(staying) > most:
        steps = [steps_of(name) for name in staying]
        gap_without = np.subtract(steps[1:], [0, *steps[:-2]])  # for each but the latest
        surplus.append(staying.pop(gap_without.argmin()))
    return surplus


class CheckpointStore:
    """Keeps a run's disk use bounded. It deletes only what `progress.kept` lists, which is what the run wrote.

    The saved state is written before the files that it lists, and before the surplus ones are deleted. So a kill at any
    moment leaves a run that can go on.
    """

    def __init__(self, folder: Path, progress: TrainingProgress, keep_checkpoints: int) -> None:
        self._folder = folder
        self._progress = progress
        self._keep_checkpoints = keep_checkpoints
        self._in_saved_pool = self._in_pool()

    def register(self, name: str) -> None:
        if name not in self._progress.kept:
            self._progress.kept.append(name)

    def write(self, name: str, policy: MlpAgent) -> None:
        path = self._folder / name
        writable_folder(path.parent)
        save_policy(policy, path)

    def note_saved_state(self) -> None:
        """The snapshots that the saved state lists must stay, even once they are retired."""
        self._in_saved_pool = self._in_pool()

    def delete_leftovers(self) -> None:
        """Of a kill: policies that were not written whole, and snapshots of steps that were never saved."""
        for name in list(self._progress.kept):
            if not all(path.exists() for path in policy_paths(self._folder / name)):
                self._delete(name)
        for name in policies_in(self._folder, POOL):
            if steps_of(name) > self._progress.steps:
                self._delete(name)

    def delete_surplus(self) -> None:
        """Checkpoints past the recipe's number, and snapshots that neither the pool nor the saved state needs."""
        kept = self._progress.kept
        if not self._keep_checkpoints:
            kept.clear()  # so they stay, whatever is set when the run is resumed
            return
        checkpoints = [name for name in kept if name.startswith(CHECKPOINTS)]
        snapshots = {name for name in kept if name.startswith(POOL)}
        unneeded_snapshots = snapshots - self._in_pool() - self._in_saved_pool
        for name in [*unneeded_snapshots, *surplus_checkpoints(checkpoints, self._keep_checkpoints)]:
            self._delete(name)

    def _in_pool(self) -> set[str]:
        return {opponent.name for opponent in self._progress.pool if not opponent.is_retired}

    def _delete(self, name: str) -> None:
        for path in policy_paths(self._folder / name):
            path.unlink(missing_ok=True)
        if name in self._progress.kept:
            self._progress.kept.remove(name)
