"""One learner against opponents in many games: the core of the Gymnasium and SB3 environments."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from zoogym.envs.core.header import WORDS
from zoogym.envs.core.player import Player
from zoogym.envs.core.ruleset import MAX_GAMES, key_of, new_streams
from zoogym.envs.core.seeds import seed_and_slot, slot_seeds
from zoogym.envs.forms import row_of
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.envs.vector.actions import as_actions, illegal_action
from zoogym.envs.vector.learners_view import Learners, LearnersView
from zoogym.envs.vector.openings import make_openings
from zoogym.envs.vector.recycling import FreshArrays
from zoogym.envs.vector.roster import DEFAULT_OPPONENT, KEYWORDS, Opponents, Roster, as_it_is
from zoogym.envs.vector.seated import SeatedGames
from zoogym.envs.vector.seated_kernel import SKIP
from zoogym.envs.vector.single_seat_kernel import (
    ENDED,
    GOING_ON,
    RANDOM_SEAT,
    REFUSED,
    RESTART,
    RESTART_AT_ONCE,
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
from zoogym.envs.vector.users_functions import ObservationFunction, RewardFunction
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, one_of, real_number, show, whole_number
from zoogym.runtime.intrinsics.pointers import ARGUMENT_BYTES
from zoogym.runtime.rows import dtype_of
from zoogym.runtime.threads import ThreadTeam, call_slots

FUTURE_KEY = 0x5EED  # sets the copies' luck apart from the games' own
NO_SEED = -1  # as Gymnasium says that a generator was set
MASK_ADVICE = (
    "Choose among the legal ones: the mask is in info['action_mask'] and action_masks(). With SB3, use "
    "sb3-contrib's MaskablePPO, with its own evaluate_policy and MaskableEvalCallback, as SB3's ignore masks. "
    "With on_illegal='forfeit' such an action loses the game instead."
)
Seeds = int | Sequence[int | None] | None
# What can be changed at any time, slot by slot, and how it is checked.
SETTINGS: dict[str, Callable[[str, Any], Any]] = {
    "shaping": lambda name, value: real_number(name, value, 0, 1e6),
    "shaping_discount": lambda name, value: real_number(name, value, 0, 1),
    "keep_potential": lambda name, value: one_of(name, value, [True, False]),
    "on_illegal": lambda name, value: one_of(name, value, ["forfeit", "raise"]),
}
CHANGEABLE = (*SETTINGS, *KEYWORDS)


class NotResetError(InputError, ResetNeeded):
    """An environment was stepped before its reset."""


def _first_roster(opponents: Any, lineups: Any, slots: int, player_counts: list[int]) -> Roster:
    given, load = opponents if isinstance(opponents, Opponents) else (opponents, as_it_is)
    if lineups is not None and not (isinstance(given, str) and given == DEFAULT_OPPONENT):
        raise InputError("give opponents or lineups, not both", "lineups")
    keyword, value = ("opponents", given) if lineups is None else ("lineups", lineups)
    roster = Roster(load, slots, player_counts)
    roster.set(keyword, [(value, slice(None))], np.empty(0, np.int64))
    return roster


class SingleSeatGames:
    """Each new game draws its options from any `variants`, and then a line-up or an opponent for each other seat.

    `shaping` adds that many times (`shaping_discount` * potential now - potential at the last decision).
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        restart: int,
        opponents: Opponents | Sequence[Player],
        lineups: Any = None,
        seat: int | str = "random",
        on_illegal: str = "raise",
        shaping: float = 0.0,
        shaping_discount: float = 1.0,
        keep_potential: bool = False,
        threads: int = 1,
        variants: Sequence[Mapping[str, Any]] = (),
        max_episode_steps: int | None = None,
        logged: bool = False,
        starts: Any = None,
        observation: str | ObservationFunction = "vector",
        dtype: Any = "float32",
        reward: RewardFunction | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        self._team = ThreadTeam(self.num_envs, threads)
        openings = make_openings(game, options, variants, starts)
        rulesets, self.spec = openings.rulesets, openings.rulesets[0].spec
        self.view = LearnersView(openings, self._team, observation, dtype, reward)
        self.form = self.view.form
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
        self._roster = _first_roster(opponents, lineups, self.num_envs, [ruleset.players for ruleset in rulesets])
        self._entries, self._settings["entries"] = self._roster.for_kernel()
        self.seated = SeatedGames(openings, self._roster.agents, self.num_envs, logged or restart == STAY_OVER)
        self.reports = np.zeros(self.num_envs, dtype_of(Report))
        self.masks = np.zeros((self.num_envs, self.spec.actions), np.int8)
        self._final_states = np.zeros_like(self.seated.states)
        self.final_observations = np.zeros((self.num_envs, self.spec.observation_size), self.form.dtype)
        self._observations = FreshArrays(self.final_observations.shape, self.form.dtype)
        self.final_masks = np.zeros_like(self.masks)
        self._futures = new_streams(key_of(None), np.arange(self.num_envs), 1)  # for the luck of copies of the games
        # A slot with no seed gets one when it is first needed, so that copies made before that differ.
        self._seeds: list[Any] = [None] * self.num_envs
        self._generators: dict[int, np.random.Generator] = {}  # by slot, for users
        self._finals: dict[int, Any] = {}  # by slot: the last observations, where the view needs states
        self._is_ready = False
        self._link()

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self._link()

    def _link(self) -> None:
        """Addresses and views hold in one process only."""
        self._step_slots = step_slots.link(call_slots)
        self._play_alone = play_alone.link(call_slots)
        self._engines = self.form.engines(self.seated.openings.engines())
        self._arguments = np.empty(ARGUMENT_BYTES // 8)
        self._arguments_address = self._arguments.ctypes.data
        self._packed: Work | None = None
        self._rewards = self.reports["reward"]
        others = max(ruleset.players for ruleset in self.seated.rulesets) - 1
        self.opponents = self.reports["opponents"][:, :others]  # [slot, other seat]: numbers in `opponent_names`
        self.last_opponents = self.reports["last_opponents"][:, :others]

    def set(self, name: str, value: Any, slots: Any = slice(None)) -> None:
        self.set_each(name, [(value, slots)])

    def set_each(self, name: str, changes: Iterable[tuple[Any, Any]]) -> None:
        """One of CHANGEABLE, to values that each come with their slots. A bad value changes no slot.

        Opponents sit from a slot's next game, and the others hold from the next step.
        """
        if name in KEYWORDS:
            self._roster.set(name, changes, self.seated.seatings["agents"])
            self._take_roster()
            return
        for value, slots in [(SETTINGS[name](name, value), slots) for value, slots in changes]:
            column, number = ("raises", value == "raise") if name == "on_illegal" else (name, value)
            self._settings[column][slots] = number

    def get(self, name: str, slot: int) -> Any:
        if name in KEYWORDS:
            return self._roster.given(name, slot)
        if name == "on_illegal":
            return "raise" if self._settings["raises"][slot] else "forfeit"
        return (bool if name == "keep_potential" else float)(self._settings[name][slot])

    def set_opponents(self, opponents: Sequence[Player], odds: Sequence[float]) -> None:
        """For games that start from now on. A game in progress keeps its opponents' places in the list."""
        if not len(self.seated.agents) <= len(opponents) == len(odds):
            raise InputError("the list of opponents cannot shrink, and needs odds for each")
        self._roster.set_in_place(opponents, odds)
        self._take_roster()

    def opponent_names(self) -> list[str]:
        return self._roster.names.copy()

    def _take_roster(self) -> None:
        self.seated.set_agents(self._roster.agents)
        self._entries, self._settings["entries"] = self._roster.for_kernel()
        self._packed = None

    def game(self, slot: int) -> Game:
        """A copy with a future of its own. That follows from the seed, and is another for each copy."""
        self._futures[slot] = new_streams(self._futures.item(slot), np.zeros(1), 1)[0]
        return self.seated.game(slot, self._futures.item(slot))

    def seed(self, seeds: Seeds, only: Array) -> None:
        """One seed is hashed with each slot. From a list, a slot gets what a single environment would."""
        if isinstance(seeds, list | tuple | np.ndarray):
            if len(seeds) != self.num_envs:
                raise InputError(f"there are {len(seeds)} seeds for {self.num_envs} games")
            given = {slot: seed for slot, seed in enumerate(seeds) if seed is not None and only[slot]}
            for seed in given.values():
                key_of(seed)  # so that a bad one changes no slot
            for slot, seed in given.items():
                self._seed(seed, [slot], [0])
        elif seeds is not None:
            slots = np.flatnonzero(only).tolist()
            self._seed(seeds, slots, slots)

    def seed_from(self, generator: np.random.Generator, slots: list[int]) -> None:
        if not isinstance(generator, np.random.Generator):
            raise InputError(f"np_random must be a numpy Generator, not {show(generator)}")
        self._seed(int(generator.integers(1 << 63)), slots, list(range(len(slots))))
        for slot in slots:
            self._seeds[slot] = NO_SEED
            self._generators[slot] = generator

    def seeds(self) -> list[int]:
        """[slot]: with these, a reset plays the same games again. A slot that has none is seeded now."""
        if None in self._seeds:
            slots = [slot for slot, seed in enumerate(self._seeds) if seed is None]
            self._seed(np.random.SeedSequence().entropy, slots, slots)
        return self._seeds

    def seed_of(self, slot: int) -> int:
        return self.seeds()[slot] if self._seeds[slot] is None else self._seeds[slot]

    def generator_of(self, slot: int) -> np.random.Generator:
        if slot not in self._generators:
            self._generators[slot] = np.random.default_rng(self.seed_of(slot))
        return self._generators[slot]

    def _seed(self, seed: Any, slots: list[int], indices: list[int]) -> None:
        """Each of the slots gets the games that `seed` gives to the slot at its index."""
        shared, first = seed_and_slot(seed)
        key, numbers = key_of(shared), first + np.array(indices, np.int64)
        self.seated.seed(key, numbers, numbers, np.array(slots, np.int64))
        self._futures[slots] = new_streams(key ^ FUTURE_KEY, numbers, 1)
        for slot, own in zip(slots, slot_seeds(seed, indices), strict=True):
            self._seeds[slot] = own
            self._generators.pop(slot, None)

    def reset(self, seeds: Seeds = None, only: Array | None = None) -> Any:
        """Gives the observations. With `only`, just those slots restart."""
        chosen = np.ones(self.num_envs, np.bool_) if only is None else only
        if not self._is_ready and not chosen.all():
            raise InputError("reset every game before you reset some")
        self.seed(seeds, chosen)
        self.seeds()
        self.seated.set_agents(self.seated.agents)  # their methods may have been replaced
        masks, observations = self.masks, self._run(np.where(chosen, RESTART, SKIP), False)
        if only is not None:
            self.masks[~only] = masks[~only]
            observe_learners(
                self._engines, self.seated.states, self.seated.seatings, self.reports, observations.view(np.uint8)
            )
        return self.view.observe(observations, self.masks, self._learners())

    @property
    def decisions(self) -> int:
        return int(self.seated.seatings["decisions"].sum())

    def positions(self, slots: Any) -> Positions:
        if not self._is_ready:
            raise NotResetError("call reset() first")
        return self.seated.openings.positions(self.seated.states, self.variants(), slots, self._team.threads)

    def variants(self) -> Array:
        return self.seated.seatings["ruleset"].astype(np.int64)

    def _learners(self) -> Learners:
        return Learners(self.seated.states, self.variants(), self.reports["seat"].astype(np.int64))

    def final_observation(self, slot: int) -> Any:
        if self.view.needs_states:
            return self._finals[slot]
        return self.form(self.final_observations[slot].copy(), self.final_masks[slot])

    def step(self, actions: Any) -> Any:
        """Gives the observations; the rest is in `masks`, `reports` and the final arrays."""
        if not self._is_ready:
            raise NotResetError("call reset() first")
        numbers = as_actions(actions, self.num_envs)
        if first_refused(self.seated.states, self.reports, self._settings, numbers) >= 0:
            self._refuse(numbers)
        if self.view.needs_states:
            return self._step_with_states(numbers)
        return self.form(self._run(numbers, True), self.masks)

    def _step_with_states(self, actions: Array) -> Any:
        """For effects and users' functions, which are worked out from the states after the step."""
        reports = self.reports
        before = self._learners()
        if self.view.reward:
            before = before._replace(states=before.states.copy())
        has_moved = reports["is_done"] == 0
        vectors = self._run(actions, True)
        has_ended = (reports["outcome"] != GOING_ON) | (reports["is_cut"] != 0)
        restarted = np.flatnonzero(has_ended & (self._settings["restart"] == RESTART_AT_ONCE))
        finals = Learners(self._final_states[restarted], before.variants[restarted], before.seats[restarted])
        if self.view.reward:
            after = self.seated.states.copy()
            after[restarted] = finals.states
            self._add_rewards(self.view.rewards(before, after, has_moved), has_ended, restarted)
        observations, final_observations = self.view.observe_with_finals(
            (vectors, self.masks, self._learners()),
            (self.final_observations[restarted], self.final_masks[restarted], finals),
        )
        self._finals = {slot: row_of(final_observations, row) for row, slot in enumerate(restarted.tolist())}
        return observations

    def _add_rewards(self, rewards: Array, has_ended: Array, restarted: Array) -> None:
        self.reports["reward"] += rewards
        self.reports["last_returned"] += rewards * has_ended
        rewards[restarted] = 0  # their new episodes have had no step yet
        self.reports["returned"] += rewards

    def _refuse(self, actions: Array) -> None:
        is_done = self.reports["is_done"] != 0
        stays_over = is_done & (self._settings["restart"] == STAY_OVER)
        if stays_over.any():
            raise InputError(f"slot {stays_over.argmax()}: the game is over; call reset()")
        inside = actions.clip(0, self.spec.actions - 1)
        is_outside = ~is_done & (inside != actions)
        is_masked = ~is_done & (self.masks[np.arange(self.num_envs), inside] == 0)
        is_refused = (is_outside | is_masked) & (self._settings["raises"] != 0)
        if is_refused.any():
            slot = int(is_refused.argmax())
            raise illegal_action(slot, self.seated.states[slot], actions[slot], f". {MASK_ADVICE}")
        if is_outside.any():
            slot = int(is_outside.argmax())
            raise InputError(f"slot {slot}: an action is from 0 to {self.spec.actions - 1}, not {actions[slot]}")

    def step_alone(self, action: int) -> tuple[Any, Array, float, bool]:
        """`step` for one game: its observation, its mask, its reward, and whether it is done.

        Handing a kernel its arrays would cost more than the step, so they stay packed.
        """
        seated = self.seated
        packed = self._packed
        result = REFUSED
        if packed is None or packed.policies is not seated.policies or packed.logs is not seated.logs:
            if self.view.needs_states:  # it is never packed, so the usual step need not ask
                return self._alone(self.step(np.array([action])))
            seen, masks = self.form.empty(1), self.masks.copy()
            packed = self._packed = self._work(seen, masks, np.zeros(1, np.int64), True)
            self._rows = seen[0], masks[0]
            pack_work(self._arguments_address, packed)
        if self._is_ready and 0 <= action < 64 * WORDS:
            self._is_ready = False
            result = call_packed.compiled(self._play_alone, action, self._step_slots, self._arguments_address)
            self._is_ready = True
        if result <= ENDED:
            self.masks = packed.masks
            observation = self._rows[0].copy()
            mask = self._rows[1].copy()
            if not self.form.is_plain:  # the call alone is 3% of a step
                observation = self.form(observation, mask)
            return observation, mask, self._rewards.item(0), result == ENDED
        if result == WAITS:
            return self._alone(self.form(self._run(seated.answer(), False), self.masks))
        return self._alone(self.step(np.array([action])))

    def _alone(self, observations: Any) -> tuple[Any, Array, float, bool]:
        return row_of(observations, 0), self.masks[0].copy(), self._rewards.item(0), bool(self.reports["is_done"][0])

    def _work(self, observations: Array, masks: Array, actions: Array, from_learners: bool) -> Work:
        seated = self.seated
        shared = (
            self._engines,
            seated.policies,
            self._settings,
            seated.openings.rows,
            seated.openings.bounds,
            self._entries,
        )
        finals = (self._final_states, self.final_observations.view(np.uint8), self.final_masks)
        out = (*finals, observations.view(np.uint8), masks)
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
