"""The native Stable-Baselines3 VecEnv."""

import itertools
import operator
import time
import warnings
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from zoogym.envs.adapters.gymnasium_envs import NO_RESULT, SlotEnv, check_options, result_info
from zoogym.envs.adapters.rendering import check_render_mode, close_window, render_game
from zoogym.envs.adapters.vector_envs import ManySlots
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.core.seeds import slot_seeds
from zoogym.envs.forms import check_dtype
from zoogym.envs.vector.recycling import RowLists
from zoogym.envs.vector.single_seat import Seeds
from zoogym.envs.vector.single_seat_kernel import EMPTY, FORFEITED, RESTART_AT_ONCE, TERMINATED, Report
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError
from zoogym.runtime.rows import dtype_of

GOING_ON_INFO: dict[str, Any] = {"action_mask": None, **NO_RESULT, "TimeLimit.truncated": False}
REPORT_FIELDS = dtype_of(Report).names or ()


def _seated(opponents: Array) -> Array:
    numbers = opponents[opponents != EMPTY]
    numbers.flags.writeable = False
    return numbers


class NativeVecEnv(ManySlots, VecEnv):
    """It behaves as `DummyVecEnv` does over the single environment with a `Monitor`.

    Every step gives fresh arrays, because PPO keeps the last observation while it steps.
    """

    def __init__(
        self, game: str, num_envs: int, seed: int | None, render_mode: str | None = None, **settings: Any
    ) -> None:
        if check_dtype(settings.get("dtype", "float32")) != np.float32:
            raise InputError(
                "Stable-Baselines3 does not scale bytes, and takes planes of bytes for an image that lies on its side; "
                "leave dtype at float32",
                "dtype",
            )
        self._start(game, num_envs, RESTART_AT_ONCE, render_mode, **settings)
        super().__init__(self.games.num_envs, *self._spaces)
        self.metadata: dict[str, Any] = dict(SlotEnv.metadata)
        key_of(seed)  # refuses a bad one
        self._next_seeds: Seeds = seed
        self.seconds_stepping = 0.0
        self._actions: Any = None
        self._info_masks = RowLists(np.int8)
        self._asked_masks = RowLists(np.bool_)
        self._made_at = time.time()
        self._going_on = [GOING_ON_INFO] * self.num_envs  # [slot]: what its game's infos are copies of

    def seed(self, seed: Seeds = None) -> Sequence[int | None]:
        """For the next reset. One seed is hashed with each slot; a list seeds each as a single environment."""
        if seed is None:  # as SB3 does, so that its `set_random_seed` holds
            seed = int(np.random.randint(0, 2**32 - 1, dtype=np.uint32))
        seeds: list[Any]
        if isinstance(seed, list | tuple | np.ndarray):
            seeds = list(seed)
            for each in set(seeds):
                key_of(each)  # refuses a bad one
        else:
            seeds = slot_seeds(seed, list(range(self.num_envs)))
        self._next_seeds = seed
        return seeds

    def reset(self) -> Array:
        for options in filter(None, self._options):
            check_options(options, self.games)
        self.observations = self.games.reset(self._next_seeds)
        self._next_seeds = None
        self._reset_options()
        self.reset_infos = [self._first_info(slot) for slot in range(self.num_envs)]
        self._show()
        return self.observations

    def step_async(self, actions: Array) -> None:
        vars(self)["_actions"] = actions  # `__setattr__` is slow here

    def step_wait(self) -> VecEnvStepReturn:
        started = time.perf_counter()
        games = self.games
        observations = games.step(self._actions)
        reports = games.reports
        dones = np.logical_or(reports["outcome"], reports["is_cut"])
        masks = self._info_masks.of(games.masks)
        infos = list(map(dict.copy, self._going_on))
        # Sets each info's "action_mask", in a loop that runs in C.
        deque(map(operator.setitem, infos, itertools.repeat("action_mask"), masks), maxlen=0)
        for slot in dones.nonzero()[0].tolist():  # to keep one of `masks` would bar them all from being used again
            self.reset_infos[slot] = self._first_info(slot)
            infos[slot] = self._last_info(slot)
        self._show()
        seconds = self.seconds_stepping + time.perf_counter() - started
        vars(self).update(observations=observations, seconds_stepping=seconds)
        return observations, reports["reward"].copy(), dones, infos

    def _first_info(self, slot: int) -> dict[str, Any]:
        """Also notes the new game's opponents, in one array for all of its infos."""
        opponents = _seated(self.games.opponents[slot])
        self._going_on[slot] = GOING_ON_INFO | {"opponents": opponents}
        return {"action_mask": self.games.masks[slot].copy(), **NO_RESULT, "opponents": opponents}

    def _last_info(self, slot: int) -> dict[str, Any]:
        report = dict(zip(REPORT_FIELDS, self.games.reports.item(slot), strict=True))  # numpy's scalars are slow
        return result_info(report) | {
            "action_mask": self.games.final_masks[slot].copy(),
            "terminal_observation": self.games.final_observation(slot),
            "TimeLimit.truncated": report["outcome"] not in (TERMINATED, FORFEITED),
            "opponents": _seated(report["last_opponents"]),
            "episode": {
                "r": float(report["last_returned"]),
                "l": int(report["last_steps"]),
                "t": round(time.time() - self._made_at, 6),
            },
        }

    def env_method(self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        if method_name == "action_masks" and indices is None:  # MaskablePPO asks at every step
            return self._asked_masks.of(self.games.masks)
        results = [method(*method_args, **kwargs) for method in self.get_attr(method_name, indices)]
        if method_name == "reset":
            for slot in self._get_indices(indices):
                self._first_info(slot)
        return results

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        slots = list(self._get_indices(indices))
        if attr_name == "render_mode" and "envs" not in vars(self):  # SB3's constructor asks
            return [self.render_mode] * len(slots)
        return [getattr(self.envs[slot], attr_name) for slot in slots]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        slots = [range(self.num_envs)[index] for index in self._get_indices(indices)]  # an index may be negative
        self._set_on(attr_name, [(value, slots)])

    def get_images(self) -> Sequence[Array | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"get_images() needs the render_mode 'rgb_array', not {self.render_mode!r}", stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def render(self, mode: str | None = None) -> Any:
        """All games' pictures side by side; in the other modes, the first game."""
        mode = check_render_mode(mode or self.render_mode)
        if mode is None or mode == self.render_mode == "rgb_array":
            return super().render(mode)
        return render_game(self.games.seated.game(0), mode)

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        # SB3 asks this to learn whether infos carry "episode", as ours do.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def close(self) -> None:
        close_window(self.render_mode)
