"""Gymnasium environments: one seat against opponents, in one game or many."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from zoogym.envs.adapters.rendering import RENDER_FPS, RENDER_MODES, check_render_mode, close_window, render_game
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, one_of, show
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array
from zoogym.envs.vector import single_seat_kernel
from zoogym.envs.vector.single_seat import SingleSeatGames

RESTARTS = {
    AutoresetMode.NEXT_STEP: single_seat_kernel.RESTART_AT_NEXT_STEP,
    AutoresetMode.SAME_STEP: single_seat_kernel.RESTART_AT_ONCE,
    AutoresetMode.DISABLED: single_seat_kernel.STAY_OVER,
}
Info = dict[str, Any]


def observation_space(spec: GameSpec) -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(0, 1, (spec.observation_size,), np.float32)


def result_info(report: Any) -> Info:
    """What the end of a game adds to an info."""
    return {
        "is_success": bool(report["last_won"]),
        "win_share": float(report["last_share"]),
        "illegal_action": bool(report["outcome"] == single_seat_kernel.FORFEITED),
    }


class SingleSeatEnv(gymnasium.Env[Array, Any]):
    """`settings` are those of `SingleSeatGames`, and the game's options."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode = check_render_mode(render_mode)
        self.games = SingleSeatGames(game, 1, single_seat_kernel.STAY_OVER, **settings)
        self.observation_space = observation_space(self.games.spec)
        self.action_space = gymnasium.spaces.Discrete(self.games.spec.actions)
        self._mask = np.zeros(self.games.spec.actions, np.int8)

    @property
    def game(self) -> Game:
        """A copy of the game in progress, with a future of its own."""
        return self.games.seated.game(0)

    @property
    def seat(self) -> int:
        return int(self.games.reports["seat"][0])

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        view = self.games.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._show(*view)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if type(action) is not int and (np.ndim(action) or np.asarray(action).dtype.kind not in "iu"):
            raise InputError(f"an action is one whole number, not {show(action)}")
        observation, info = self._show(*self.games.step(np.array([action])))
        report = self.games.reports[0]
        outcome = int(report["outcome"])
        if outcome != single_seat_kernel.GOING_ON:
            info |= result_info(report)
        return (
            observation,
            float(report["reward"]),
            outcome in (single_seat_kernel.TERMINATED, single_seat_kernel.FORFEITED),
            outcome == single_seat_kernel.TRUNCATED,
            info,
        )

    def action_masks(self) -> Array:
        return self._mask.astype(np.bool_)

    def render(self) -> Any:
        return render_game(self.game, self.render_mode)

    def close(self) -> None:
        close_window(self.render_mode)

    def _show(self, observations: Array, masks: Array) -> tuple[Array, Info]:
        self._mask = masks[0]
        if self.render_mode == "human":
            self.render()
        return observations[0], {"action_mask": self._mask.copy()}


class SingleSeatVectorEnv(VectorEnv[Array, Any, Array]):
    """Many games, stepped by one compiled call."""

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        modes = [mode.value for mode in RESTARTS]
        mode = AutoresetMode(one_of("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), modes))
        self.metadata = {**SingleSeatEnv.metadata, "autoreset_mode": mode}
        self.render_mode = check_render_mode(render_mode)
        self.games = SingleSeatGames(game, num_envs, RESTARTS[mode], **settings)
        self.num_envs = self.games.num_envs
        self.single_observation_space = observation_space(self.games.spec)
        self.single_action_space = gymnasium.spaces.Discrete(self.games.spec.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._masks = np.zeros((self.num_envs, self.games.spec.actions), np.int8)
        self._observations: Array | None = None  # kept only where a partial reset can follow

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        only = (options or {}).get("reset_mask")
        if only is not None:
            only = np.asarray(only)
            if self._observations is None or only.shape != (self.num_envs,) or only.dtype != np.bool_:
                raise InputError("reset_mask needs autoreset disabled, a full reset first, and one bool a game")
        observations, masks = self.games.reset(seed, only)
        super().reset(seed=None if seed is None else int(seed))
        if only is not None and self._observations is not None:
            observations[~only], masks[~only] = self._observations[~only], self._masks[~only]
        return self._show(observations, masks)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        observations, info = self._show(*self.games.step(actions))
        outcomes = self.games.reports["outcome"]
        ended, truncated = outcomes != single_seat_kernel.GOING_ON, outcomes == single_seat_kernel.TRUNCATED
        if ended.any():
            info |= self._results(ended)
        return observations, self.games.reports["reward"].copy(), ended & ~truncated, truncated, info

    def action_masks(self) -> Array:
        return self._masks.astype(np.bool_)

    def render(self) -> Any:
        slots = range(1 if self.render_mode == "human" else self.num_envs)  # there is one window
        return tuple(render_game(self.games.seated.game(slot), self.render_mode) for slot in slots)

    def close_extras(self, **settings: Any) -> None:
        close_window(self.render_mode)

    def _show(self, observations: Array, masks: Array) -> tuple[Array, Info]:
        self._masks = masks
        if self.metadata["autoreset_mode"] == AutoresetMode.DISABLED:
            self._observations = observations.copy()
        if self.render_mode == "human":
            self.render()
        return observations, {"action_mask": masks.copy(), "_action_mask": np.ones(self.num_envs, np.bool_)}

    def _results(self, ended: Array) -> Info:
        reports = self.games.reports
        results = {
            "is_success": ended & (reports["last_won"] != 0),
            "win_share": ended * reports["last_share"].astype(np.float64),
            "illegal_action": reports["outcome"] == single_seat_kernel.FORFEITED,
        }
        results |= {f"_{key}": ended.copy() for key in results}
        if self.metadata["autoreset_mode"] != AutoresetMode.SAME_STEP:
            return results
        finals = np.full(self.num_envs, None, dtype=object)
        for slot in np.flatnonzero(ended):
            finals[slot] = self.games.final_observations[slot].copy()
        return {"final_obs": finals, "_final_obs": ended.copy(), "final_info": results, "_final_info": ended.copy()}
