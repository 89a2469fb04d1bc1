"""Gymnasium's vector environment, and what it shares with Stable-Baselines3's."""

import copy
import functools
import warnings
from collections.abc import Collection, Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from zoogym.envs.adapters.gymnasium_envs import NO_RESULT, Info, SlotEnv, unread_by
from zoogym.envs.adapters.rendering import Rendered, check_render_mode, close_window
from zoogym.envs.core.settings import Guarded, check_reset_options
from zoogym.envs.errors import InputError, one_of
from zoogym.envs.kernel.rows import Array
from zoogym.envs.vector import single_seat_kernel as learner
from zoogym.envs.vector.single_seat import SETTINGS, Seeds, SingleSeatGames

RESTARTS = {
    AutoresetMode.NEXT_STEP: learner.RESTART_AT_NEXT_STEP,
    AutoresetMode.SAME_STEP: learner.RESTART_AT_ONCE,
    AutoresetMode.DISABLED: learner.STAY_OVER,
}


class ManySlots(Guarded, Rendered):
    """Many games that are stepped by one compiled call, and can be asked one by one."""

    FIXED: Collection[str] = ("games", "num_envs", "autoreset_mode")
    games: SingleSeatGames

    def _start(self, game: str, num_envs: int, restart: int, render_mode: str | None, **settings: Any) -> None:
        self._render_mode = check_render_mode(render_mode)
        self.games = SingleSeatGames(game, num_envs, restart, logged=render_mode is not None, **settings)
        self._spaces = self.games.form.space(), gymnasium.spaces.Discrete(self.games.spec.actions)

    @functools.cached_property
    def envs(self) -> list[SlotEnv]:
        envs = [SlotEnv(self.games, slot, self.render_mode) for slot in range(self.games.num_envs)]
        for env in envs:
            env.observation_space, env.action_space = self._spaces[0], copy.copy(self._spaces[1])
        return envs

    def action_masks(self) -> Array:
        return self.games.masks.astype(np.bool_)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in SETTINGS:
            self.games.set(name, value)
        super().__setattr__(name, value)
        for env in vars(self).get("envs", ()) if name == "render_mode" else ():
            env.render_mode = value

    def _unread(self) -> Collection[str]:
        return {"seat", *unread_by(self.games)} if "games" in vars(self) else ()

    def _set_on(self, envs: Iterable[SlotEnv], name: str, values: Iterable[Any]) -> None:
        pairs = list(zip(envs, values, strict=False))
        for _, value in pairs if name in SETTINGS else ():
            SETTINGS[name](name, value)  # so that a bad one changes no slot
        if name not in (*SETTINGS, "render_mode", "np_random") and not hasattr(SlotEnv, name):
            warnings.warn(f"setting {name} changes nothing in the games; these do: {', '.join(SETTINGS)}", stacklevel=3)
        with warnings.catch_warnings(action="ignore"):
            for env, value in pairs:
                setattr(env, name, value)
        if name == "render_mode":
            self._render_mode = self.envs[0].render_mode

    def _show(self) -> None:
        if self._render_mode == "human":
            self.envs[0].render()


class SingleSeatVectorEnv(ManySlots, VectorEnv[Array, Any, Array]):
    """It behaves as `SyncVectorEnv` does over the single environment.

    Its arrays are always fresh and its games have no checker, so `copy` and `disable_env_checker` have nothing to do.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        copy: bool = True,
        observation_mode: str = "same",
        disable_env_checker: bool | None = None,
        **settings: Any,
    ) -> None:
        modes = [mode.value for mode in RESTARTS]
        mode = AutoresetMode(one_of("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), modes))
        self._start(game, num_envs, RESTARTS[mode], render_mode, **settings)
        self.copy = one_of("copy", copy, [True, False])
        self.observation_mode = one_of("observation_mode", observation_mode, ["same", "different"])
        self.num_envs, self.autoreset_mode = self.games.num_envs, mode
        self.metadata = {**SlotEnv.metadata, "autoreset_mode": mode}
        self.single_observation_space, self.single_action_space = self._spaces
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def np_random(self) -> np.random.Generator:
        """One for the whole environment. One that is set here seeds the games at once."""
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = generator, -1
        self.games.seed(int(generator.integers(1 << 63)), np.ones(self.num_envs, np.bool_))

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Array, Info]:
        """Unlike `SyncVectorEnv`'s, the info also has the masks of the games that `reset_mask` leaves alone."""
        check_reset_options(options, self._unread(), ["reset_mask"])
        only = options.get("reset_mask") if isinstance(options, dict) else None
        if only is not None:
            only = np.asarray(only)
            if only.shape != (self.num_envs,) or only.dtype != np.bool_:
                raise InputError(f"reset_mask must be {self.num_envs} bools, not {only.dtype} of shape {only.shape}")
        observations = self.games.reset(seed, only)
        first = seed[0] if isinstance(seed, list | tuple | np.ndarray) else seed
        super().reset(seed=None if first is None else int(first))  # type: ignore[arg-type]
        self._show()
        return observations, self._info(np.ones(self.num_envs, np.bool_) if only is None else only, self.games.masks)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        games, everywhere = self.games, np.ones(self.num_envs, np.bool_)
        observations, outcomes = games.step(actions), games.reports["outcome"]
        terminated = (outcomes == learner.TERMINATED) | (outcomes == learner.FORFEITED)
        truncated = (outcomes == learner.TRUNCATED) | (games.reports["is_cut"] != 0)
        is_same_step, ended = self.autoreset_mode == AutoresetMode.SAME_STEP, terminated | truncated
        info = self._info(everywhere, games.masks, None if is_same_step else games.reports)
        if is_same_step and ended.any():
            finals = np.full(self.num_envs, None, dtype=object)
            for slot in np.flatnonzero(ended).tolist():
                finals[slot] = games.final_observation(slot)
            info |= {
                "final_obs": finals,
                "final_info": self._info(ended, games.final_masks * ended[:, None], games.reports),
            }
            info |= {"_final_obs": ended.copy(), "_final_info": ended.copy()}
        self._show()
        return observations, games.reports["reward"].copy(), terminated, truncated, info

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        found = [getattr(env, name) for env in self.envs]
        return tuple(thing(*arguments, **keywords) if callable(thing) else thing for thing in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """`values` is a list or tuple with one for each game, or else one for all."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"there are {len(values)} values of {name} for {self.num_envs} games")
        self._set_on(self.envs, name, values)

    def render(self) -> Any:
        return self.call("render")

    def close_extras(self, **settings: Any) -> None:
        close_window(self.render_mode)

    def _info(self, present: Array, masks: Array, reports: Array | None = None) -> Info:
        info = {"action_mask": masks.copy()}
        if reports is None:
            info |= {key: np.zeros(self.num_envs, type(value)) for key, value in NO_RESULT.items()}
        else:
            info["is_success"], info["win_share"] = reports["has_won"] != 0, reports["share"].astype(np.float64)
            info["illegal_action"] = reports["outcome"] == learner.FORFEITED
        return info | {f"_{key}": present.copy() for key in info}
