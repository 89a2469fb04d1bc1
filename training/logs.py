"""A run's TensorBoard log."""

import os
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.logger import KVWriter
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

SPACING = 1.001  # of steps: so a log grows with the logarithm of a run's length


class TensorBoardLog(KVWriter):
    """It writes in the caller's thread. TensorBoard's own writer would fail in another, with a traceback."""

    def __init__(self, folder: Path) -> None:
        self._path: Path | None = folder / f"events.out.tfevents.{int(time.time())}.{os.getpid()}"
        self._next_step = 0.0
        self._append(Event(wall_time=time.time(), file_version="brain.Event:2"))

    def write(self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0) -> None:
        if step >= self._next_step:
            event, self._next_step = Event(wall_time=time.time(), step=step), step * SPACING
            for name, value in key_values.items():
                if isinstance(value, int | float | np.number) and "tensorboard" not in key_excluded[name]:
                    event.summary.value.add(tag=name, simple_value=float(value))
            self._append(event)

    def close(self) -> None:
        self._path = None

    def _append(self, event: Any) -> None:
        if self._path is None:
            return
        try:
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            warnings.warn(
                f"{self._path}: cannot write it: {error.strerror}; the run goes on without its log", stacklevel=2
            )
            self.close()
