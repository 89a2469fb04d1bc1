"""The Gymnasium environment: one seat against opponents."""

from collections.abc import Collection
from typing import Any

import gymnasium
import numpy as np

from zoogym.envs.adapters.episode_statistics import MARK, mend_episode_statistics
from zoogym.envs.adapters.rendering import LIST_MODES, RENDER_FPS, RENDER_MODES, Rendered, close_window, render_game
from zoogym.envs.adapters.spaces import Sampled, draw_legal, follow
from zoogym.envs.forms import row_of
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.envs.vector.single_seat import CHANGEABLE, SingleSeatGames
from zoogym.envs.vector.single_seat_kernel import FORFEITED, STAY_OVER, TERMINATED, TRUNCATED
from zoogym.envs.vector.users_functions import ObservationFunction
from zoogym.runtime.arrays import Array
from zoogym.runtime.attributes import FixedError, Guarded, check_reset_options
from zoogym.runtime.errors import InputError, show

Info = dict[str, Any]
# Every info has the same keys, as tools that record them require. These say how a game ended.
NO_RESULT = {"is_success": False, "win_share": 0.0, "illegal_action": False}
WHOLE_NUMBERS = (int, np.int64)
KEYWORDS = ("seat", "variants", "threads", "max_episode_steps", "starts", "position", "observation", "dtype", "reward")

mend_episode_statistics()


def result_info(report: Any) -> Info:
    return {
        "is_success": bool(report["has_won"]),
        "win_share": float(report["share"]),
        "illegal_action": bool(report["outcome"] == FORFEITED),
    }


def unread_by(games: SingleSeatGames) -> set[str]:
    """The keywords that count only when an environment is made."""
    return {*KEYWORDS, *games.seated.rulesets[0].options}


def check_options(options: Any, games: SingleSeatGames, used: Collection[str] = ()) -> None:
    """Those of `reset`."""
    if options is not None:
        check_reset_options(options, {"game", "seed", *CHANGEABLE, *unread_by(games)}, used)


def _setting(name: str) -> Any:
    return property(
        lambda env: env.games.get(name, env._slots.start), lambda env, value: env.games.set(name, value, env._slots)
    )


class SomeSlots(Guarded, Rendered):
    """The settings of one slot or of many. Each is set for all of them, and reads as the first one's."""

    games: SingleSeatGames
    shaping = _setting("shaping")
    shaping_discount = _setting("shaping_discount")
    keep_potential = _setting("keep_potential")
    on_illegal = _setting("on_illegal")
    opponents = _setting("opponents")
    lineups = _setting("lineups")

    @property
    def opponent_names(self) -> list[str]:
        """What the numbers in `info["opponents"]` stand for."""
        return self.games.opponent_names()

    @property
    def decisions(self) -> int:
        """Of every seat in all games of the environment, since it was made."""
        return self.games.decisions

    @property
    def variant(self) -> Array:
        """[N]: which of `variants` each game has."""
        return self.games.variants()[self._slots]

    def positions(self, slots: Any = None) -> Positions:
        """A copy of the games, or of some slots'. They must have the same options."""
        return self.games.positions(self._slots if slots is None else slots)

    @property
    def observation_function(self) -> ObservationFunction | None:
        """The user's own, which a model that has learnt here plays with."""
        return self.games.view.function

    @property
    def has_games_own_reward(self) -> bool:
        return not self.games.get("shaping", self._slots.start) and self.games.view.reward is None

    @property
    def _slots(self) -> slice:
        return slice(0, None)

    def _unread(self) -> Collection[str]:
        return unread_by(self.games) if "games" in vars(self) else ()


class SlotEnv(SomeSlots, gymnasium.Env[Array, Any]):
    """One slot of many games. A vector environment's `envs` are these, so they answer as a single one does."""

    FIXED = ("games", "slot")
    MODES = (*RENDER_MODES, *LIST_MODES)
    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS, **MARK}  # noqa: RUF012

    def __init__(
        self, games: SingleSeatGames, slot: int, render_mode: str | None, observation_space: gymnasium.Space[Any]
    ) -> None:
        self.games = games
        self.slot = slot
        self.render_mode = render_mode
        self.observation_space = observation_space
        self.action_space = self._actions = gymnasium.spaces.Discrete(games.spec.actions)
        self._frames: list[Game] = []  # for a list mode, to be drawn when they are asked for
        follow(self._actions, self.action_masks)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        follow(self._actions, self.action_masks)

    @property
    def np_random(self) -> np.random.Generator:
        """The games have generators of their own. One that is set here seeds them at once."""
        return self.games.generator_of(self.slot)

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self.games.seed_from(generator, [self.slot])

    _np_random = np_random  # Gymnasium's checker reads this

    @property
    def np_random_seed(self) -> int:
        return self.games.seed_of(self.slot)

    @property
    def _slots(self) -> slice:
        return slice(self.slot, self.slot + 1)

    @property
    def game(self) -> Game:
        """A copy of the game in progress, with a future of its own."""
        return self.games.game(self.slot)

    @property
    def seat(self) -> int:
        return int(self.games.reports["seat"][self.slot])

    @seat.setter
    def seat(self, seat: int) -> None:
        raise FixedError("seat is fixed when an environment is made; make another to change it")

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        check_options(options, self.games)
        only = None if self.games.num_envs == 1 else np.arange(self.games.num_envs) == self.slot
        observations = self.games.reset([seed] * self.games.num_envs, only)
        self.show(is_new=True)
        return row_of(observations, self.slot), self._info(self.games.masks[self.slot].copy())

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        raise InputError("the games of a vector environment step together")

    def action_masks(self) -> Array:
        return self.games.masks[self.slot].astype(np.bool_)

    def render(self) -> Any:
        mode = self.render_mode
        if mode in LIST_MODES:
            frames = self._frames
            self._frames = []
            return [render_game(game, LIST_MODES[mode]) for game in frames]
        if mode == "human" and self.slot:  # there is one window
            return None
        return render_game(self.games.seated.game(self.slot), mode)

    def show(self, is_new: bool) -> None:
        """What the render mode does by itself, after a step or at the start of a game."""
        if self._render_mode == "human":
            self.render()
        elif self._render_mode in LIST_MODES:
            if is_new:
                self._frames.clear()
            self._frames.append(self.games.seated.game(self.slot))

    def close(self) -> None:
        close_window(self.render_mode)

    def _info(self, mask: Array) -> Info:
        return {"action_mask": mask, **NO_RESULT, "opponents": self.games.opponents[self.slot].copy()}


class SingleSeatEnv(SlotEnv):
    """`settings` are those of `SingleSeatGames`, and the game's options."""

    def __init__(self, game: str, render_mode: str | None = None, **settings: Any) -> None:
        games = SingleSeatGames(game, 1, STAY_OVER, **settings)
        super().__init__(games, 0, render_mode, games.view.space())

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        is_replaced = False
        if type(action) not in WHOLE_NUMBERS:
            if isinstance(action, Sampled):
                is_replaced = self._is_stale(action)
            elif np.ndim(action) or np.asarray(action).dtype.kind not in "iu":
                raise InputError(f"an action is one whole number, not {show(action)}")
        if is_replaced:
            action = draw_legal(self.games.masks[0], self.np_random)
        observation, mask, reward, is_done = self.games.step_alone(int(action))
        info = self._info(mask)
        terminated = truncated = False
        if is_done:
            report = self.games.reports[0]
            terminated = int(report["outcome"]) in (TERMINATED, FORFEITED)
            truncated = int(report["outcome"]) == TRUNCATED or bool(report["is_cut"])
            info |= result_info(report)
        if is_replaced:
            info["illegal_action"] = True
        if self._render_mode:
            self.show(is_new=False)
        return observation, reward, terminated, truncated, info

    def _is_stale(self, sample: Sampled) -> bool:
        """Whether it was drawn before this game began, and would be an error in it."""
        mask = self.games.masks[0]
        is_illegal = sample < len(mask) and mask.any() and not mask[sample]
        return bool(is_illegal and self.games.reports["steps"][0] == 0 and self.on_illegal == "raise")
