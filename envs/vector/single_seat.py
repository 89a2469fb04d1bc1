"""One learner against opponents in many games: the core of the Gymnasium and SB3 environments."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np

from zoogym.envs.core.agent import Agent
from zoogym.envs.core.header import WORDS
from zoogym.envs.core.ruleset import MAX_GAMES, key_of, new_streams
from zoogym.envs.errors import InputError, one_of, real_number, whole_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.pointers import ARGUMENT_BYTES
from zoogym.envs.kernel.rows import Array, dtype_of
from zoogym.envs.kernel.threads import ThreadTeam, call_slots
from zoogym.envs.layout import Form, row_of
from zoogym.envs.vector.actions import as_actions, illegal_action
from zoogym.envs.vector.openings import make_openings
from zoogym.envs.vector.recycling import FreshArrays
from zoogym.envs.vector.seated import SeatedGames
from zoogym.envs.vector.seated_kernel import SKIP
from zoogym.envs.vector.single_seat_kernel import (
    ENDED,
    RANDOM_SEAT,
    REFUSED,
    RESTART,
    STAY_OVER,
    WAITS,
    Report,
    Settings,
    Work,
    call_packed,
    first_refused,
    observe_learners,
    pack_work,
    play_alone,
    step_learners,
    step_slots,
)

FUTURE_KEY = 0x5EED  # sets the copies' luck apart from the games' own
DRAW_SIZE = 4096  # how finely opponents' odds are kept
MASK_ADVICE = (
    "Choose among the legal ones: the mask is in info['action_mask'] and action_masks(). With SB3, use "
    "sb3-contrib's MaskablePPO and its MaskableEvalCallback, as EvalCallback ignores masks."
)
FORFEIT_WARNING = f"an illegal action forfeited the game. {MASK_ADVICE} Pass on_illegal='raise' for an error instead."
Seeds = int | Sequence[int | None] | None
# What can be changed at any time, slot by slot, and how it is checked.
SETTINGS: dict[str, Callable[[str, Any], Any]] = {
    "shaping": lambda name, value: real_number(name, value, 0, 1e6),
    "shaping_discount": lambda name, value: real_number(name, value, 0, 1),
    "keep_potential": lambda name, value: one_of(name, value, [True, False]),
    "on_illegal": lambda name, value: one_of(name, value, ["forfeit", "raise"]),
}


class SingleSeatGames:
    """Each new game draws an opponent for each other seat, and its options from `variants` if there are any.

    `shaping` adds that many times (`shaping_discount` * potential now - potential at the last decision).
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        restart: int,
        opponents: Sequence[Agent],
        seat: int | str = "random",
        on_illegal: str = "forfeit",
        shaping: float = 0.0,
        shaping_discount: float = 1.0,
        keep_potential: bool = False,
        threads: int = 1,
        variants: Sequence[Mapping[str, Any]] = (),
        max_episode_steps: int | None = None,
        logged: bool = False,
        starts: Any = None,
        observation: str = "vector",
        dtype: Any = "float32",
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        self._team = ThreadTeam(self.num_envs, threads)
        if not opponents:
            raise InputError("opponents must name at least one agent")
        openings = make_openings(game, options, variants, starts)
        rulesets, self.spec = openings.rulesets, openings.rulesets[0].spec
        self.form = Form(self.spec, observation, dtype)
        self._settings = np.zeros(self.num_envs, dtype_of(Settings))
        settings = self._settings.view(np.recarray)
        last_seat = min(ruleset.players for ruleset in rulesets) - 1
        is_random = isinstance(seat, str) and seat == "random"
        settings.seat = RANDOM_SEAT if is_random else whole_number("seat, if not 'random',", seat, 0, last_seat)
        settings.restart, settings.clock_truncates = restart, self.spec.clock_truncates
        if max_episode_steps not in (None, -1):  # as `gymnasium.make` says "none"
            settings.max_steps = whole_number("max_episode_steps", max_episode_steps, 1, 2**31 - 1)
        for name, value in zip(SETTINGS, (shaping, shaping_discount, keep_potential, on_illegal), strict=True):
            self.set(name, value)
        self.seated = SeatedGames(openings, opponents, self.num_envs, logged or restart == STAY_OVER)
        self.reports = np.zeros(self.num_envs, dtype_of(Report))
        self.masks = np.zeros((self.num_envs, self.spec.actions), np.int8)
        self.final_observations = np.zeros((self.num_envs, self.spec.observation_size), self.form.dtype)
        self._observations = FreshArrays(self.final_observations.shape, self.form.dtype)
        self.final_masks, self._draw = np.zeros_like(self.masks), np.arange(len(opponents))
        self._futures = np.zeros((self.num_envs, 1), np.int64)  # generators for the luck of copies of the games
        self._seed(key_of(None), np.arange(self.num_envs), np.arange(self.num_envs))
        self._is_ready = self._has_warned = False
        self._link()

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self._link()

    def _link(self) -> None:
        """Addresses hold in one process only."""
        self._step_slots, self._engines = step_slots.link(call_slots), self.form.engines(self.seated.openings.engines())
        self._play_alone, self._arguments, self._rewards = (
            play_alone.link(call_slots),
            np.empty(ARGUMENT_BYTES // 8),
            self.reports["reward"],
        )
        self._arguments_address, self._packed = self._arguments.ctypes.data, cast(Work | None, None)

    def set(self, name: str, value: Any, slots: int | slice = slice(None)) -> None:
        """One of SETTINGS, from the next step on."""
        checked = SETTINGS[name](name, value)
        column, number = ("raises", checked == "raise") if name == "on_illegal" else (name, checked)
        self._settings[column][slots] = number

    def get(self, name: str, slot: int) -> Any:
        if name == "on_illegal":
            return "raise" if self._settings["raises"][slot] else "forfeit"
        return (bool if name == "keep_potential" else float)(self._settings[name][slot])

    def set_opponents(self, opponents: Sequence[Agent], odds: Sequence[float]) -> None:
        """For games that start from now on. A game in progress keeps its opponents' places in the list."""
        if not len(self.seated.agents) <= len(opponents) == len(odds):
            raise InputError("the list of opponents cannot shrink, and needs odds for each")
        self.seated.set_agents(opponents)
        bounds = np.cumsum(odds) / np.sum(odds)
        self._draw = np.searchsorted(bounds[:-1], (np.arange(DRAW_SIZE) + 0.5) / DRAW_SIZE)

    def game(self, slot: int) -> Game:
        """A copy with a future of its own. That follows from the seed, and is another for each copy."""
        self._futures[slot] = new_streams(self._futures.item(slot), np.zeros(1), 1)[0]
        return self.seated.game(slot, self._futures.item(slot))

    def seed(self, seeds: Seeds, only: Array) -> None:
        """One seed is hashed with each slot. From a list, a slot gets what a single environment would."""
        if isinstance(seeds, list | tuple | np.ndarray):
            if len(seeds) != self.num_envs:
                raise InputError(f"there are {len(seeds)} seeds for {self.num_envs} games")
            keys = {slot: key_of(seed) for slot, seed in enumerate(seeds) if seed is not None and only[slot]}
            for slot, key in keys.items():
                self._seed(key, np.array([slot]), np.zeros(1))
        elif seeds is not None:
            self._seed(key_of(cast(int, seeds)), np.flatnonzero(only), np.flatnonzero(only))

    def _seed(self, key: int, slots: Array, indices: Array) -> None:
        self.seated.seed(key, indices, indices, slots)
        self._futures[slots] = new_streams(key ^ FUTURE_KEY, indices, 1)

    def reset(self, seeds: Seeds = None, only: Array | None = None) -> Any:
        """Gives the observations. With `only`, just those slots restart."""
        chosen = np.ones(self.num_envs, np.bool_) if only is None else only
        if not self._is_ready and not chosen.all():
            raise InputError("reset every game before you reset some")
        self.seed(seeds, chosen)
        self.seated.set_agents(self.seated.agents)  # their methods may have been replaced
        masks, observations = self.masks, self._run(np.where(chosen, RESTART, SKIP), False)
        if only is not None:
            self.masks[~only] = masks[~only]
            observe_learners(
                self._engines, self.seated.states, self.seated.seatings, self.reports, observations.view(np.uint8)
            )
        return self.form(observations, self.masks)

    def final_observation(self, slot: int) -> Any:
        return self.form(self.final_observations[slot].copy(), self.final_masks[slot])

    def step(self, actions: Any) -> Any:
        """Gives the observations; the rest is in `masks`, `reports` and the final arrays."""
        if not self._is_ready:
            raise InputError("call reset() first")
        numbers = as_actions(actions, self.num_envs)
        if first_refused(self.seated.states, self.reports, self._settings, numbers) >= 0:
            self._refuse_or_warn(numbers)
        return self.form(self._run(numbers, True), self.masks)

    def _refuse_or_warn(self, actions: Array) -> None:
        is_done, inside = self.reports["is_done"] != 0, actions.clip(0, self.spec.actions - 1)
        is_illegal = ~is_done & ((inside != actions) | (self.masks[np.arange(self.num_envs), inside] == 0))
        for slot in np.flatnonzero(is_done & (self._settings["restart"] == STAY_OVER))[:1]:
            raise InputError(f"slot {slot}: the game is over; call reset()")
        for slot in np.flatnonzero(is_illegal & (self._settings["raises"] != 0))[:1]:
            raise illegal_action(int(slot), self.seated.states[slot], actions[slot], f". {MASK_ADVICE}")
        for slot in np.flatnonzero(is_illegal & (inside != actions))[:1]:
            raise InputError(f"slot {slot}: an action is from 0 to {self.spec.actions - 1}, not {actions[slot]}")
        if not self._has_warned:
            warnings.warn(FORFEIT_WARNING, stacklevel=4)
            self._has_warned = True

    def step_alone(self, action: int) -> tuple[Any, Array, float, bool]:
        """`step` for one game: its observation, its mask, its reward, and whether it is done.

        Handing a kernel its arrays would cost more than the step, so they stay packed.
        """
        seated, packed, result = self.seated, self._packed, REFUSED
        if packed is None or packed.scripts is not seated.scripts or packed.logs is not seated.logs:
            seen, masks = self.form.empty(1), self.masks.copy()
            packed = self._packed = self._work(seen, masks, np.zeros(1, np.int64), True)
            self._rows = seen[0], masks[0]
            pack_work(self._arguments_address, packed)
        if self._is_ready and 0 <= action < 64 * WORDS:
            self._is_ready = False
            result = call_packed.compiled(self._play_alone, action, self._step_slots, self._arguments_address)
            self._is_ready = True
        if result <= ENDED:
            self.masks, mask = packed.masks, self._rows[1].copy()
            return self.form(self._rows[0].copy(), mask), mask, self._rewards.item(0), result == ENDED
        shown = (
            self.form(self._run(seated.answer(), False), self.masks)
            if result == WAITS
            else self.step(np.array([action]))
        )
        return row_of(shown, 0), self.masks[0].copy(), self._rewards.item(0), bool(self.reports["is_done"][0])

    def _work(self, observations: Array, masks: Array, actions: Array, from_learners: bool) -> Work:
        seated = self.seated
        shared = (
            self._engines,
            seated.scripts,
            self._settings,
            seated.openings.rows,
            seated.openings.bounds,
            self._draw,
        )
        out = (self.final_observations.view(np.uint8), self.final_masks, observations.view(np.uint8), masks)
        return Work(
            *shared, seated.states, seated.seatings, seated.logs, self.reports, *out, actions, int(from_learners)
        )

    def _run(self, actions: Array, from_learners: bool) -> Array:
        observations, masks = self._observations.take(), np.empty_like(self.masks)
        self._is_ready = False  # An opponent that fails leaves games between the learner's decisions.
        while step_learners.compiled(
            self._team.ready(), self._step_slots, self._work(observations, masks, actions, from_learners)
        ):
            actions, from_learners = self.seated.answer(), False
        self.masks, self._is_ready = masks, True
        return observations
