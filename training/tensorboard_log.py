"""A run's TensorBoard log."""

import time
import warnings
from collections.abc import Mapping
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

SPACING = 1.001  # of steps: so a log grows with the logarithm of a run's length


class TensorBoardLog:
    """Figures wait until their steps are saved, so that a kill leaves none of steps that the run will take again."""

    def __init__(self, folder: Path, saved_steps: int) -> None:
        self._folder = folder
        self._first_step = saved_steps + 1
        self._next_step: float = self._first_step
        self._waiting: list[tuple[str, float, int, float]] = []  # name, value, step and time
        self._writer: SummaryWriter | None = None
        self._has_failed = False

    def note(self, figures: Mapping[str, float], step: int) -> None:
        """Drops them if the last were noted only a few steps ago."""
        if step >= self._next_step:
            self.note_always(figures, step)
            self._next_step = step * SPACING

    def note_always(self, figures: Mapping[str, float], step: int) -> None:
        if not self._has_failed:
            self._waiting += [(name, value, step, time.time()) for name, value in figures.items()]

    def write(self) -> None:
        if not self._waiting:
            return
        try:
            self._writer = self._writer or SummaryWriter(self._folder, purge_step=self._first_step)
            for scalar in self._waiting:
                self._writer.add_scalar(*scalar)
            self._writer.flush()
        except OSError as error:
            warnings.warn(f"cannot write in {self._folder}: {error}; the run goes on without its log", stacklevel=2)
            self._has_failed = True
        self._waiting.clear()

    def close(self) -> None:
        """What still waits, as after a divergence, is written too. A resumed run has TensorBoard drop it."""
        self.write()
        if self._writer and not self._has_failed:
            self._writer.close()
