"""Gymnasium's vector environment, and what it shares with Stable-Baselines3's."""

import functools
from collections.abc import Collection, Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from zoogym.envs.adapters.gymnasium_envs import NO_RESULT, Info, SlotEnv, SomeSlots, check_options
from zoogym.envs.adapters.rendering import LIST_MODES, check_render_mode, close_window
from zoogym.envs.adapters.spaces import LegalRows, follow
from zoogym.envs.vector import single_seat_kernel as learner
from zoogym.envs.vector.single_seat import CHANGEABLE, Seeds, SingleSeatGames
from zoogym.runtime.arrays import Array
from zoogym.runtime.attributes import FixedError
from zoogym.runtime.errors import InputError, one_of, show

SETTABLE = (*CHANGEABLE, "render_mode", "np_random")
RESTARTS = {
    AutoresetMode.NEXT_STEP: learner.RESTART_AT_NEXT_STEP,
    AutoresetMode.SAME_STEP: learner.RESTART_AT_ONCE,
    AutoresetMode.DISABLED: learner.STAY_OVER,
}


class ManySlots(SomeSlots):
    """Many games that are stepped by one compiled call, and can be asked one by one."""

    FIXED: Collection[str] = ("games", "num_envs", "autoreset_mode")

    def _start(self, game: str, num_envs: int, restart: int, render_mode: str | None, **settings: Any) -> None:
        self._render_mode = check_render_mode(render_mode, self.MODES)
        self.games = SingleSeatGames(game, num_envs, restart, logged=render_mode is not None, **settings)
        self._spaces = self.games.view.space(), gymnasium.spaces.Discrete(self.games.spec.actions)
        self._sampled_by: Array | None = None  # the masks of the last sample
        self._samples = 0
        follow(self._spaces[1], self._next_mask)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        follow(self._spaces[1], self._next_mask)

    @functools.cached_property
    def envs(self) -> list[SlotEnv]:
        return [SlotEnv(self.games, slot, self.render_mode, self._spaces[0]) for slot in range(self.games.num_envs)]

    def action_masks(self) -> Array:
        return self.games.masks.astype(np.bool_)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        for env in vars(self).get("envs", ()) if name == "render_mode" else ():
            env.render_mode = value

    def _next_mask(self) -> Array:
        """The one space for all slots is sampled once for each, so it takes their masks in turn after every step."""
        masks = self.games.masks
        slot = self._samples % len(masks) if masks is self._sampled_by else 0
        self._sampled_by = masks
        self._samples = slot + 1
        return masks[slot]

    def _set_on(self, name: str, changes: list[tuple[Any, list[int]]]) -> None:
        """`changes` are values, each with its slots."""
        if name not in SETTABLE:
            raise FixedError(f"setting {name} would change nothing in the games; these do: {', '.join(SETTABLE)}", name)
        if name in CHANGEABLE:
            self.games.set_each(name, changes)
            return
        for value, _ in changes:  # so that a bad one changes no slot
            if name == "render_mode":
                check_render_mode(value, self.MODES)
            elif not isinstance(value, np.random.Generator):
                raise InputError(f"np_random must be a numpy Generator, not {show(value)}")
        for value, slots in changes:
            for slot in slots:
                setattr(self.envs[slot], name, value)
        self._render_mode = self.envs[0].render_mode

    def _show(self, slots: Iterable[int] | None = None) -> None:
        """After a step of all games, or a reset of those in `slots`."""
        if self._render_mode == "human":
            self.envs[0].render()
        elif self._render_mode in LIST_MODES:
            for slot in range(self.games.num_envs) if slots is None else slots:
                self.envs[slot].show(is_new=self.games.reports["steps"][slot] == 0)


class SingleSeatVectorEnv(ManySlots, VectorEnv[Array, Any, Array]):
    """It behaves as `SyncVectorEnv` does over the single environment.

    Its arrays are always fresh and its games have no checker, so `copy` and `disable_env_checker` have nothing to do.
    """

    MODES = SlotEnv.MODES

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
        self.num_envs = self.games.num_envs
        self.autoreset_mode = mode
        self.metadata = {**SlotEnv.metadata, "autoreset_mode": mode}
        if render_mode in LIST_MODES:
            self.metadata["render_modes"] = [*self.metadata["render_modes"], render_mode]
        self.single_observation_space, self.single_action_space = self._spaces
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = self._rows = LegalRows(np.full(self.num_envs, self.games.spec.actions))
        self._rows.masks = self.action_masks

    def __setstate__(self, fields: dict[str, Any]) -> None:
        super().__setstate__(fields)
        self._rows.masks = self.action_masks

    @property
    def np_random(self) -> np.random.Generator:
        """One for the whole environment. One that is set here seeds the games at once."""
        return self.games.generator_of(0)

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self.games.seed_from(generator, list(range(self.num_envs)))

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]  # as `SyncVectorEnv`'s
        return tuple(self.games.seeds())

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Array, Info]:
        """Unlike `SyncVectorEnv`'s, the info also has the masks of the games that `reset_mask` leaves alone."""
        check_options(options, self.games, ["reset_mask"])
        only = options.get("reset_mask") if isinstance(options, dict) else None
        if only is not None:
            only = np.asarray(only)
            if only.shape != (self.num_envs,) or only.dtype != np.bool_:
                raise InputError(f"reset_mask must be {self.num_envs} bools, not {only.dtype} of shape {only.shape}")
        observations = self.games.reset(seed, only)
        chosen = np.ones(self.num_envs, np.bool_) if only is None else only
        self._show(np.flatnonzero(chosen))
        return observations, self._info(chosen, self.games.masks, self.games.opponents * chosen[:, None])

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        games = self.games
        everywhere = np.ones(self.num_envs, np.bool_)
        observations = games.step(actions)
        outcomes = games.reports["outcome"]
        terminated = (outcomes == learner.TERMINATED) | (outcomes == learner.FORFEITED)
        truncated = (outcomes == learner.TRUNCATED) | (games.reports["is_cut"] != 0)
        is_same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
        ended = terminated | truncated
        info = self._info(everywhere, games.masks, games.opponents, None if is_same_step else games.reports)
        if is_same_step and ended.any():
            finals = np.full(self.num_envs, None, dtype=object)
            for slot in np.flatnonzero(ended).tolist():
                finals[slot] = games.final_observation(slot)
            masks, opponents = (rows * ended[:, None] for rows in (games.final_masks, games.last_opponents))
            info |= {"final_obs": finals, "final_info": self._info(ended, masks, opponents, games.reports)}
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
        if not isinstance(values, list | tuple) or self._is_one_list(name, values):
            self._set_on(name, [(values, list(range(self.num_envs)))])
        elif len(values) == self.num_envs:
            self._set_on(name, [(value, [slot]) for slot, value in enumerate(values)])
        else:
            raise InputError(f"there are {len(values)} values of {name} for {self.num_envs} games")

    def _is_one_list(self, name: str, values: Any) -> bool:
        """Whether a list of opponents or of line-ups cannot be meant as one value for each game."""
        if name == "lineups":
            items = [item for value in values if isinstance(value, list | tuple | dict) for item in value]
            return not any(isinstance(item, list | tuple) for item in items)
        return name == "opponents" and len(values) != self.num_envs

    def render(self) -> Any:
        return self.call("render")

    def close_extras(self, **settings: Any) -> None:
        close_window(self.render_mode)

    def _info(self, present: Array, masks: Array, opponents: Array, reports: Array | None = None) -> Info:
        info = {"action_mask": masks.copy(), "opponents": opponents.copy()}
        if reports is None:
            info |= {key: np.zeros(self.num_envs, type(value)) for key, value in NO_RESULT.items()}
        else:
            info["is_success"], info["win_share"] = reports["has_won"] != 0, reports["share"].astype(np.float64)
            info["illegal_action"] = reports["outcome"] == learner.FORFEITED
        return info | {f"_{key}": present.copy() for key in info}
