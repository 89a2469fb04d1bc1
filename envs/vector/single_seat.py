"""One learner against opponents in many games: the core of the Gymnasium and SB3 environments."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from zoogym.envs.core.agent import Agent
from zoogym.envs.core.ruleset import MAX_GAMES, Ruleset, key_of
from zoogym.envs.errors import InputError, one_of, real_number, show, whole_number
from zoogym.envs.kernel.rows import Array, dtype_of, fields_of, new_row
from zoogym.envs.kernel.threads import ThreadTeam, call_slots
from zoogym.envs.vector import single_seat_kernel
from zoogym.envs.vector.actions import as_actions, first_illegal, illegal_action
from zoogym.envs.vector.seated import SeatedGames
from zoogym.envs.vector.seated_kernel import OVER, SKIP

DRAW_SIZE = 4096  # how finely opponents' odds are kept
FORFEIT_WARNING = (
    "an illegal action forfeited the game. Choose among the legal ones: the mask is in info['action_mask'] and "
    "action_masks(). With SB3, use sb3-contrib's MaskablePPO and its MaskableEvalCallback, as EvalCallback "
    "ignores masks. Pass on_illegal='raise' for an error instead."
)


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
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        self._team = ThreadTeam(self.num_envs, threads)
        self.raises = one_of("on_illegal", on_illegal, ["forfeit", "raise"]) == "raise"
        if not isinstance(variants, list | tuple) or not all(isinstance(item, Mapping) for item in variants):
            raise InputError(f"variants must be a list of dicts of options, not {show(variants)}")
        if not opponents:
            raise InputError("opponents must name at least one agent")
        rulesets = [Ruleset(game, options | dict(variant)) for variant in variants or [{}]]
        self.spec = rulesets[0].spec
        self._settings = new_row(single_seat_kernel.Settings)
        settings = fields_of(self._settings, single_seat_kernel.Settings)
        last_seat = min(ruleset.players for ruleset in rulesets) - 1
        is_random = isinstance(seat, str) and seat == "random"
        settings.seat = (
            single_seat_kernel.RANDOM_SEAT if is_random else whole_number("seat, if not 'random',", seat, 0, last_seat)
        )
        settings.shaping_discount = real_number("shaping_discount", shaping_discount, 0, 1)
        settings.keep_potential = one_of("keep_potential", keep_potential, [True, False])
        settings.restart, settings.clock_truncates = restart, self.spec.clock_truncates
        self.set_shaping(shaping)
        self.seated = SeatedGames(rulesets, opponents, self.num_envs, logged=restart == single_seat_kernel.STAY_OVER)
        self.reports = np.zeros(self.num_envs, dtype_of(single_seat_kernel.Report))
        self.final_observations = np.zeros((self.num_envs, self.spec.observation_size), np.float32)
        self._stays_over, self._draw = restart == single_seat_kernel.STAY_OVER, np.arange(len(opponents))
        self._is_seeded = self._is_ready = self._has_warned = False
        self._step_slots = single_seat_kernel.step_slots.link(call_slots)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, _step_slots=single_seat_kernel.step_slots.link(call_slots))

    def set_shaping(self, shaping: float) -> None:
        fields_of(self._settings, single_seat_kernel.Settings).shaping = real_number("shaping", shaping, 0, 1e6)

    def set_opponents(self, opponents: Sequence[Agent], odds: Sequence[float]) -> None:
        """For games that start from now on. A game in progress keeps its opponents' places in the list."""
        if not len(self.seated.agents) <= len(opponents) == len(odds):
            raise InputError("the list of opponents cannot shrink, and needs odds for each")
        self.seated.set_agents(opponents)
        bounds = np.cumsum(odds) / np.sum(odds)
        self._draw = np.searchsorted(bounds[:-1], (np.arange(DRAW_SIZE) + 0.5) / DRAW_SIZE)

    def reset(self, seed: int | None = None, only: Array | None = None) -> tuple[Array, Array]:
        """Gives observations and masks. With `only`, just those slots' rows are restarted and filled."""
        if seed is not None or not self._is_seeded:
            slots = np.arange(self.num_envs)
            kept = self.seated.seatings.copy()
            self.seated.seed(key_of(seed), slots, slots)
            if only is not None:
                self.seated.seatings[~only] = kept[~only]
            self._is_seeded = True
        return self._run(
            np.full(self.num_envs, single_seat_kernel.RESTART)
            if only is None
            else np.where(only, single_seat_kernel.RESTART, SKIP),
            False,
        )

    def step(self, actions: Any) -> tuple[Array, Array]:
        """Gives observations and masks; the rest is in `reports` and `final_observations`."""
        if not self._is_ready:
            raise InputError("call reset() first")
        numbers = as_actions(actions, self.num_envs)
        if self._stays_over and OVER in (waiting := self.seated.seatings["waiting"].tolist()):
            raise InputError(f"slot {waiting.index(OVER)}: the game is over; call reset()")
        if (slot := first_illegal(self.seated.states, numbers)) >= 0:
            self._refuse_or_warn(slot, numbers)
        return self._run(numbers, True)

    def _refuse_or_warn(self, slot: int, actions: Array) -> None:
        if self.raises:
            raise illegal_action(slot, self.seated.states[slot], actions[slot])
        outside = ((actions < 0) | (actions >= self.spec.actions)) & (self.seated.seatings["waiting"] != OVER)
        if outside.any():
            slot = int(outside.argmax())
            raise InputError(f"slot {slot}: an action is from 0 to {self.spec.actions - 1}, not {actions[slot]}")
        if not self._has_warned:
            warnings.warn(FORFEIT_WARNING, stacklevel=4)
            self._has_warned = True

    def _run(self, actions: Array, from_learners: bool) -> tuple[Array, Array]:
        seated, slots = self.seated, self.num_envs
        observations = np.empty((slots, self.spec.observation_size), np.float32)
        masks = np.empty((slots, self.spec.actions), np.int8)
        shared = (seated.engine, seated.scripts, self._settings, seated.openings, self._draw)
        out = (self.reports, self.final_observations, observations, masks)
        self._is_ready = False  # An opponent that fails leaves games between the learner's decisions.
        while True:
            work = single_seat_kernel.Work(
                *shared, seated.states, seated.seatings, seated.logs, *out, actions, int(from_learners)
            )
            if not single_seat_kernel.step_learners.compiled(self._team.ready(), self._step_slots, work):
                break
            actions, from_learners = seated.answer(), False
        self._is_ready = True
        return observations, masks
