"""The Gymnasium environment: one seat against opponents."""

from collections.abc import Collection
from typing import Any

import gymnasium
import numpy as np

from zoogym.envs.adapters.rendering import RENDER_FPS, RENDER_MODES, Rendered, close_window, render_game
from zoogym.envs.core.settings import Guarded, check_reset_options
from zoogym.envs.errors import InputError, show
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array
from zoogym.envs.layout import row_of
from zoogym.envs.vector.single_seat import SETTINGS, SingleSeatGames
from zoogym.envs.vector.single_seat_kernel import FORFEITED, STAY_OVER, TERMINATED, TRUNCATED

Info = dict[str, Any]
# Every info has the same keys, as tools that record them require. These say how a game ended.
NO_RESULT = {"is_success": False, "win_share": 0.0, "illegal_action": False}
WHOLE_NUMBERS = (int, np.int64)
KEYWORDS = ("opponents", "variants", "threads", "max_episode_steps", "starts", "observation", "dtype")


def result_info(report: Any) -> Info:
    return {
        "is_success": bool(report["has_won"]),
        "win_share": float(report["share"]),
        "illegal_action": bool(report["outcome"] == FORFEITED),
    }


def _setting(name: str) -> Any:
    return property(lambda env: env.games.get(name, env.slot), lambda env, value: env.games.set(name, value, env.slot))


class SlotEnv(Guarded, Rendered, gymnasium.Env[Array, Any]):
    """One slot of many games. A vector environment's `envs` are these, so they answer as a single one does."""

    FIXED = ("games", "slot")
    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012
    shaping, shaping_discount, keep_potential, on_illegal = map(_setting, SETTINGS)

    def __init__(self, games: SingleSeatGames, slot: int, render_mode: str | None) -> None:
        self.games, self.slot, self.render_mode = games, slot, render_mode

    @property
    def np_random(self) -> np.random.Generator:
        """The games have generators of their own. One that is set here seeds them at once."""
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = generator, -1
        self.games.seed([int(generator.integers(1 << 63))] * self.games.num_envs, self._alone())

    @property
    def game(self) -> Game:
        """A copy of the game in progress, with a future of its own."""
        return self.games.game(self.slot)

    @property
    def seat(self) -> int:
        return int(self.games.reports["seat"][self.slot])

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        check_reset_options(options, self._unread())
        only = None if self.games.num_envs == 1 else self._alone()
        observations = self.games.reset([seed] * self.games.num_envs, only)
        super().reset(seed=None if seed is None else int(seed))
        return self._show(observations)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        raise InputError("the games of a vector environment step together")

    def action_masks(self) -> Array:
        return self.games.masks[self.slot].astype(np.bool_)

    def render(self) -> Any:
        if self.render_mode == "human" and self.slot:  # there is one window
            return None
        return render_game(self.games.seated.game(self.slot), self.render_mode)

    def close(self) -> None:
        close_window(self.render_mode)

    def _unread(self) -> Collection[str]:
        return unread_by(self.games)

    def _alone(self) -> Array:
        return np.arange(self.games.num_envs) == self.slot

    def _show(self, observations: Array) -> tuple[Array, Info]:
        if self._render_mode == "human":
            self.render()
        return row_of(observations, self.slot), {"action_mask": self.games.masks[self.slot].copy(), **NO_RESULT}


def unread_by(games: SingleSeatGames) -> set[str]:
    """The keywords that count only when an environment is made."""
    return {*KEYWORDS, *games.seated.rulesets[0].options}


class SingleSeatEnv(SlotEnv):
    """`settings` are those of `SingleSeatGames`, and the game's options."""

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(SingleSeatGames(game, 1, STAY_OVER, **settings), 0, render_mode)
        self.observation_space = self.games.form.space()
        self.action_space = gymnasium.spaces.Discrete(self.games.spec.actions)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if type(action) not in WHOLE_NUMBERS and (np.ndim(action) or np.asarray(action).dtype.kind not in "iu"):
            raise InputError(f"an action is one whole number, not {show(action)}")
        observation, mask, reward, is_done = self.games.step_alone(int(action))
        info = {"action_mask": mask, **NO_RESULT}
        if self._render_mode == "human":
            self.render()
        if not is_done:
            return observation, reward, False, False, info
        report = self.games.reports[0]
        outcome = int(report["outcome"])
        endings = outcome in (TERMINATED, FORFEITED), outcome == TRUNCATED or bool(report["is_cut"])
        return observation, reward, *endings, info | result_info(report)
