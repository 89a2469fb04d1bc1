"""Every seat of many games, one compiled call a step."""

import functools
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core.header import STREAMS
from zoogym.envs.core.loop import BOARD, NO_ACTION
from zoogym.envs.core.ruleset import MAX_GAMES, Ruleset, key_of, new_streams
from zoogym.envs.core.spec import spec_of
from zoogym.envs.forms import Form
from zoogym.envs.positions import Positions, positions_of
from zoogym.envs.vector import batch_kernel
from zoogym.envs.vector.actions import as_actions, as_seats, check_legal
from zoogym.envs.vector.openings import Openings, make_openings
from zoogym.envs.vector.outputs import Kinds, checked_outputs
from zoogym.envs.vector.recycling import FreshArrays
from zoogym.envs.vector.single_seat import SETTINGS
from zoogym.runtime.arrays import Array, aligned
from zoogym.runtime.attributes import Guarded
from zoogym.runtime.compiling.ahead import compile_ahead
from zoogym.runtime.errors import InputError, one_of, whole_number
from zoogym.runtime.intrinsics.pointers import ARGUMENT_BYTES
from zoogym.runtime.rows import dtype_of
from zoogym.runtime.threads import ThreadTeam, call_slots


class Step(NamedTuple):
    """What a `Batch` of N games gives at a reset and at each step. It is a named tuple of numpy arrays.

    A game that ends is restarted in the same step. Its row of `observation`, `action_mask` and `seat` is then of the
    new game, and the other fields are of the game that ended.

    Attributes:
        observation: The view of the seat that decides, float32 [N, observation size]. The batch's keywords
            `observation` and `dtype` can give it another form.
        action_mask: That seat's legal actions, int8 [N, actions].
        seat: The seat that decides in each game, int64 [N].
        rewards: Every seat's reward for the step just played, float32 [N, players]. Without shaping, the rewards are 0
            unless the step ended the game.
        terminated: Whether the step ended the game by its rules, bool [N].
        truncated: Whether the game was cut short by Okavango's `max_rounds`, bool [N].
        final_observation: Every seat's last view of each game that ended,
            [games that ended, players, observation size], in the batch's order. Use it to bootstrap a truncated game.

    Example:
        >>> from zoogym.envs import make_batch
        >>> step = make_batch("zoo", 8, seed=0).reset()
        >>> step.observation.shape, step.action_mask.shape, step.rewards.shape
        ((8, 572), (8, 194), (8, 3))
    """

    observation: Array
    action_mask: Array
    seat: Array
    rewards: Array
    terminated: Array
    truncated: Array
    final_observation: Array


def _shaping_setting(name: str, column: str, kind: type) -> Any:
    def change(batch: "Batch", value: Any) -> None:
        batch._shaping[column] = SETTINGS[name](name, value)

    return property(lambda batch: kind(batch._shaping[column][0]), change)


class Batch(Guarded):
    """N games that step together, in which you choose the action of every seat. `make_batch` makes one.

    This is the fastest interface, and the one for self-play. A *slot* is one of the N places in the batch. A game that
    ends is replaced in its slot by a new one, in the same step.

    Attributes:
        num_envs: The number of games, N.
        players: The number of seats. With `variants` it is the largest number that any variant has.
        observation_size: The length of an observation vector.
        num_actions: The size of the action space.

    Example:
        >>> from zoogym.envs import make_batch
        >>> batch = make_batch("okavango", 8, seed=0)
        >>> step = batch.reset()
        >>> for _ in range(10):
        ...     step = batch.step(step.action_mask.argmax(axis=1))
        >>> batch.observe(seat=1).shape, len(batch.positions())
        ((8, 592), 8)
    """

    FIXED = ("ruleset", "num_envs", "players", "observation_size", "num_actions", "states", "luck")
    shaping = _shaping_setting("shaping", "weight", float)
    shaping_discount = _shaping_setting("shaping_discount", "discount", float)
    keep_potential = _shaping_setting("keep_potential", "keeps_potential", bool)

    def __init__(
        self,
        ruleset: Ruleset,
        num_envs: int,
        seed: int | None,
        threads: int,
        reuse_buffers: bool,
        openings: Openings | None = None,
        form: Form | None = None,
    ) -> None:
        self.ruleset = ruleset
        self._openings = openings or Openings([ruleset])
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        self._team = ThreadTeam(self.num_envs, threads)
        self._form = form or Form(ruleset.spec, "vector", "float32")
        self.players = max(variant.players for variant in self._openings.rulesets)
        self.observation_size = ruleset.spec.observation_size
        self.num_actions = ruleset.spec.actions
        self.luck = aligned((self.num_envs, STREAMS), np.int64)
        self._variants = np.zeros(self.num_envs, dtype_of(batch_kernel.Variant))
        self._seed(seed)
        self._is_seeded = seed is not None  # or else the first reset seeds it, so that copies made before that differ
        self.states = aligned((self.num_envs, len(ruleset.opening)), np.uint8)
        self.states[:] = 0
        self._finals = np.zeros_like(self.states)
        self._shaping = np.zeros(1, dtype_of(batch_kernel.Shaping))
        self.shaping_discount = 1.0
        self._observations = FreshArrays((self.num_envs, self.observation_size), self._form.dtype)
        self._masks = FreshArrays((self.num_envs, self.num_actions), np.int8)
        self._form.serve(self._team)
        self.reuse_buffers = reuse_buffers
        self._started = False
        self._link()

    @property
    def variant(self) -> Array:
        """An integer array [N], with the index in `variants` of the options that each slot is playing now."""
        return self._variants["now"].copy()

    @property
    def reuse_buffers(self) -> bool:
        return self._buffers is not None

    @reuse_buffers.setter
    def reuse_buffers(self, reuse: bool) -> None:
        self._buffers = self._new_buffers() if one_of("reuse_buffers", reuse, [True, False]) else None

    def _unread(self) -> Collection[str]:
        return {"game", "seed", "threads", "variants", "starts", "observation", "dtype", *self.ruleset.options}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self._link()

    def reset(self, seed: int | None = None, out: Any = None) -> Step:
        """Start a new game in every slot.

        Args:
            seed: With a seed, the batch plays the games that a new batch with that seed would play.
            out: Arrays of your own to fill, as for `step`.

        Returns:
            A `Step` with the first decision of each game.
        """
        actions = np.full(self.num_envs, NO_ACTION)
        given = None if out is None else self._outputs(out)
        if seed is not None or not self._is_seeded:
            self._seed(seed)
            self._is_seeded = True
        self._started = False
        step = self._advance(actions, False, given)
        self._started = True
        return step

    def step(self, actions: Any, out: Any = None) -> Step:
        """Play one action in every game, and go on to each game's next decision.

        Args:
            actions: Integers [N], each for the seat that decides in its game.
            out: An array or CPU tensor to write the observations into, such as a row of a rollout buffer. It may also
                be a dict of those, by the names of the fields of `Step`. Each must be contiguous, and have the field's
                shape and dtype.

        Returns:
            A `Step`.

        Raises:
            InputError: If any action is not legal. The message names its slot, and no game moves.
        """
        self._require_start()
        actions = as_actions(actions, self.num_envs)
        return self._advance(actions, True, None if out is None else self._outputs(out))

    def sample_actions(self) -> Array:
        """Draw a legal action for each game, uniformly. This does not change the games' own chance events.

        Returns:
            An int64 array [N].
        """
        self._require_start()
        actions = np.empty(self.num_envs, np.int64)
        batch_kernel.sample_batch.compiled(self._team.ready(), self._calls, self.states, self.luck, actions)
        return actions

    def observe(self, seat: Any) -> Any:
        """Give each game as one seat sees it now, whichever seat decides.

        Args:
            seat: One seat for all games, or integers [N] with a seat for each.

        Returns:
            New observations, in the same form as `Step.observation`.
        """
        self._require_start()
        seats = as_seats(seat, self.num_envs, self.players)
        views = self._form.empty(self.num_envs)
        batch_kernel.observe_slots(self._engines, self.states, self._variants, seats, views.view(np.uint8))
        if not self._form.is_dict:
            return self._form.numbers(views)
        now = positions_of(self.ruleset, self.states)
        decides = now.seat == seats
        effects = self._effects()
        if effects is not None:
            effects[~decides] = 0
        return self._form(views, now.action_mask() * decides[:, None], effects)

    def positions(self, slots: Any = slice(None)) -> Positions:
        """Copy the games' positions, to search from them or to compute features.

        Args:
            slots: A numpy index of the slots to copy; by default all. Their games must have the same options, so with
                `variants` pass a mask such as `batch.variant == 0`.

        Returns:
            `Positions`, with a row for each of those slots.
        """
        self._require_start()
        return self._openings.positions(self.states, self._variants["now"], slots, self._team.threads)

    def _effects(self) -> Array | None:
        if not self._form.has_effects:
            return None
        return self._form.effects(self.states, self._engines[self._variants["now"], BOARD])

    def _require_start(self) -> None:
        if not self._started:
            raise InputError("call reset() first")

    def _seed(self, seed: int | None) -> None:
        streams = new_streams(key_of(seed), np.arange(self.num_envs), STREAMS + 1)
        self.luck[:] = streams[:, :STREAMS]
        self._variants["draws"] = streams[:, STREAMS:]

    def _new_buffers(self) -> tuple[Array, ...]:
        slots = self.num_envs
        return (
            self._observations.take(),
            self._masks.take(),
            np.empty(slots, np.int64),
            np.empty((slots, self.players), np.float32),
            np.empty(slots, np.bool_),
            np.empty(slots, np.bool_),
        )

    def _link(self) -> None:
        """Addresses hold in one process only."""
        kernels = (
            batch_kernel.count_illegal,
            batch_kernel.slot_stepper(self.ruleset.spec, self._form.dtype),
            batch_kernel.sample_slots,
            batch_kernel.play_in_full,
        )
        self._calls = np.array([*(kernel.link(call_slots) for kernel in kernels), self.ruleset.spec.clock_truncates])
        self._engines = self._form.engines(self._openings.engines())
        self._actions = np.empty(self.num_envs, np.int64)
        self._arguments = np.empty(ARGUMENT_BYTES // 8)
        self._arguments_address = self._arguments.ctypes.data
        self._packed_for: tuple[Array, ...] | None = None  # the buffers that `_arguments` point to

    @functools.cached_property
    def _kinds(self) -> Kinds:
        kinds = {
            name: (array.shape, array.dtype) for name, array in zip(Step._fields, self._new_buffers(), strict=False)
        }
        return kinds | {"observation": ((self.num_envs, *self._form.shape), self._form.dtype)}

    def _outputs(self, out: Any) -> dict[str, Array]:
        own = ("the batch's states", self.states), ("the batch's luck", self.luck)
        return checked_outputs(out, self._kinds, own)

    def _advance(self, actions: Array, is_checked: bool, given: dict[str, Array] | None) -> Step:
        form = self._form
        out = self._buffers or self._new_buffers()
        planes = None
        if given:
            planes = given.pop("observation", None) if form.kind == "planes" else None
            out = tuple(map(given.get, Step._fields, out))
        if out is not self._packed_for:
            openings = self._openings
            shared = (self._engines, self._calls, openings.rows, openings.bounds, self._shaping, self._variants)
            games = (self.states, self.luck, self._finals, self._actions)
            batch_kernel.pack_arrays(
                self._arguments_address, batch_kernel.BatchArrays(*shared, *games, out[0].view(np.uint8), *out[1:])
            )
            self.__dict__["_packed_for"] = self._buffers if out is self._buffers else None  # past the guard
        queue = self._team.ready()
        arguments = self._arguments_address
        ended = batch_kernel.step_batch.compiled(queue, self._calls, arguments, actions, self._actions, is_checked)
        if ended == batch_kernel.REFUSED:
            check_legal(self.states, actions)
        final = np.empty((ended, self.players, self.observation_size), form.dtype)
        if ended:
            *_, terminated, truncated = out
            finished = self._finals, self._variants, terminated, truncated
            batch_kernel.observe_finals.compiled(self._engines, *finished, final.view(np.uint8))
        if form.is_plain:
            return Step._make((*out, final))
        no_moves = np.zeros((ended, self.players, self.num_actions), np.int8)
        vectors, masks, *_ = out
        shown = form(vectors, masks, self._effects()) if planes is None else form.numbers(vectors, planes)
        return Step._make((shown, *out[1:], form(final, no_moves)))


def make_batch(
    game: str,
    num_envs: int,
    seed: int | None = None,
    threads: int = 1,
    reuse_buffers: bool = False,
    *,
    shaping: float = 0.0,
    shaping_discount: float = 1.0,
    keep_potential: bool = False,
    variants: Sequence[Mapping[str, Any]] = (),
    starts: Any = None,
    observation: str = "vector",
    dtype: Any = "float32",
    **options: Any,
) -> Batch:
    """Make many games that step together, in which you choose the action of every seat.

    Args:
        game: "okavango" or "zoo".
        num_envs: The number of games, N.
        seed: The seed of all chance events. The games of slot i depend only on the seed and on i.
        threads: How many threads step the games. The results are the same for any number.
        reuse_buffers: Whether each step overwrites the arrays of the step before. That is faster, but you must copy
            whatever you keep.
        shaping: The weight of potential-based reward shaping. At every step, each seat's reward gains
            `shaping * (shaping_discount * potential after - potential before)`.
        shaping_discount: The discount in that formula. It applies at each step of the batch, so leave it at 1 if you
            discount by a seat's own decisions.
        keep_potential: Whether a terminated game keeps its last potential, which is otherwise taken as 0. That rewards
            the margin of a win too, so it can change the best policy.
        variants: A list of dicts of the game's options. Each new game draws one, and puts it on top of `options`.
            Arrays have room for the most players, and absent seats get zeros.
        starts: Positions from which each new game draws its start: `Positions`, a `Game`, a dict as from
            `Game.position`, the path of such a file, or a list of any of these.
        observation: The form of an observation. "vector" is a flat array. "masked" is a dict of "observation" and
            "action_mask". "effects" adds to that dict "effects", int8 [actions, F], which says what each legal action
            does. "planes", in Okavango only, is [62, 9, 9] for a convolutional network.
        dtype: "float32" for values from 0 to 1, or "uint8" for values from 0 to 255, which is faster.
        **options: The game's options, such as `players=4`. See docs/okavango.md and docs/zoo.md for the lists.

    Returns:
        A `Batch`. Call its `reset` before its first `step`.

    Example:
        >>> from zoogym.envs import make_batch
        >>> batch = make_batch("zoo", num_envs=8, seed=0, players=4)
        >>> step = batch.reset()
        >>> step = batch.step(batch.sample_actions())
        >>> step.observation.shape, step.rewards.shape
        ((8, 572), (8, 4))
    """
    compile_ahead([*spec_of(game).kernels, *batch_kernel.COMMON])
    openings = make_openings(game, options, variants, starts)
    ruleset = openings.rulesets[0]
    batch = Batch(ruleset, num_envs, seed, threads, reuse_buffers, openings, Form(ruleset.spec, observation, dtype))
    batch.shaping = shaping
    batch.shaping_discount = shaping_discount
    batch.keep_potential = keep_potential
    return batch
