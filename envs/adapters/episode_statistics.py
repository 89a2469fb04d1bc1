"""Gymnasium's vector `RecordEpisodeStatistics` before 1.4, mended for these games. RLlib needs such a version.

It skips the step after an ending, which under same-step autoreset is the first of the next episode.
"""

import functools
import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

MARK = {"library": "zoogym"}  # in `metadata`, which vector environments and wrappers pass on


def mend_episode_statistics() -> None:
    if tuple(map(int, gymnasium.__version__.split(".")[:2])) >= (1, 4):
        return
    faulty_step = RecordEpisodeStatistics.step

    @functools.wraps(faulty_step)
    def step(wrapper: Any, actions: Any) -> Any:
        result = faulty_step(wrapper, actions)
        metadata = wrapper.env.metadata
        if MARK.items() <= metadata.items() and metadata.get("autoreset_mode") == AutoresetMode.SAME_STEP:
            ended = wrapper.prev_dones
            wrapper.episode_returns[ended] = 0
            wrapper.episode_lengths[ended] = 0
            wrapper.episode_start_times[ended] = time.perf_counter()
            wrapper.prev_dones = np.zeros_like(ended)
        return result

    RecordEpisodeStatistics.step = step  # type: ignore[method-assign, assignment]
