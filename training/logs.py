"""A run's TensorBoard log."""

import os
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

SPACING = 1.001  # of steps: so a log grows with the logarithm of a run's length


class TensorBoardLog:
    """It writes in the caller's thread. TensorBoard's own writer would fail in another, with a traceback."""

    def __init__(self, folder: Path) -> None:
        self._path: Path | None = folder / f"events.out.tfevents.{int(time.time())}.{os.getpid()}"
        self._next_step = 0.0
        self._append(Event(wall_time=time.time(), file_version="brain.Event:2"))

    def write(self, figures: Mapping[str, float], step: int) -> None:
        if step >= self._next_step:
            event, self._next_step = Event(wall_time=time.time(), step=step), step * SPACING
            for name, value in figures.items():
                event.summary.value.add(tag=name, simple_value=value)
            self._append(event)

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
            self._path = None
