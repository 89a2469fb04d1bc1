"""The native Stable-Baselines3 VecEnv."""

import time
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from zoogym.envs.adapters.gymnasium_envs import observation_space, result_info
from zoogym.envs.adapters.rendering import RENDER_FPS, RENDER_MODES, check_render_mode, close_window, render_game
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.errors import InputError
from zoogym.envs.kernel.rows import Array
from zoogym.envs.vector.single_seat import SingleSeatGames
from zoogym.envs.vector.single_seat_kernel import GOING_ON, RESTART_AT_ONCE, TRUNCATED


class NativeVecEnv(VecEnv):
    """Every step gives fresh arrays, because PPO keeps the last observation while it steps."""

    def __init__(
        self, game: str, num_envs: int, seed: int | None, render_mode: str | None = None, **settings: Any
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self.games = SingleSeatGames(game, num_envs, RESTART_AT_ONCE, **settings)
        spec = self.games.spec
        super().__init__(self.games.num_envs, observation_space(spec), spaces.Discrete(spec.actions))
        self.metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}
        self.seed(seed)
        self.seconds_stepping = 0.0
        self._masks = np.zeros((self.num_envs, spec.actions), np.int8)
        self._actions: Any = None
        self._made_at = time.time()

    def seed(self, seed: int | None = None) -> list[int | None]:
        """For the next reset. Slots are told apart by hashing, not by adding their index."""
        key_of(seed)
        self._next_seed = seed
        return [seed] * self.num_envs

    def reset(self) -> Array:
        self.observations, self._masks = self.games.reset(self._next_seed)
        self._next_seed = None
        return self.observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        started = time.perf_counter()
        self.observations, self._masks = self.games.step(self._actions)
        reports = self.games.reports
        dones = reports["outcome"] != GOING_ON
        infos: list[dict[str, Any]] = [{"action_mask": mask} for mask in self._masks.copy()]
        for slot in dones.nonzero()[0]:
            infos[slot] |= self._last_info(slot)
        self.seconds_stepping += time.perf_counter() - started
        return self.observations, reports["reward"].copy(), dones, infos

    def _last_info(self, slot: int) -> dict[str, Any]:
        report = self.games.reports[slot]
        seated = report["last_agents"][: report["last_players"]].tolist()
        return result_info(report) | {
            "terminal_observation": self.games.final_observations[slot].copy(),
            "TimeLimit.truncated": bool(report["outcome"] == TRUNCATED),
            "opponents": [index for index in seated if index >= 0],
            "episode": {
                "r": float(report["last_returned"]),
                "l": int(report["last_steps"]),
                "t": round(time.time() - self._made_at, 6),
            },
        }

    def action_masks(self) -> Array:
        return self._masks.astype(np.bool_)

    def env_method(self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        if method_name == "action_masks":
            return list(self.action_masks() if indices is None else self.action_masks()[self._slots(indices)])
        if method_name == "render":
            return [render_game(self.games.seated.game(slot), self.render_mode) for slot in self._slots(indices)]
        raise AttributeError(f"the games of this VecEnv have no method {method_name!r}")

    def render(self, mode: str | None = None) -> Any:
        """The first game."""
        return render_game(self.games.seated.game(0), check_render_mode(mode or self.render_mode))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(self._slots(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(self._slots(indices)) != self.num_envs:
            raise InputError("the games of this VecEnv share their attributes, so set them for all")
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        # SB3 asks this to learn whether infos carry "episode", as ours do.
        return [wrapper_class.__name__ == "Monitor"] * len(self._slots(indices))

    def close(self) -> None:
        close_window(self.render_mode)

    def _slots(self, indices: VecEnvIndices) -> list[int]:
        return list(self._get_indices(indices))
