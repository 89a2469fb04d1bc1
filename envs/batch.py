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
    """What a batch gives at each step."""

    # For the seat that decides.
    observation: Array  # [N, observation size]
    action_mask: Array  # int8 [N, actions]
    seat: Array  # int64 [N]
    rewards: Array  # float32 [N, players]: for the step just played. Without shaping, 0 unless it ended the game
    # Of a game that has just ended and been restarted.
    terminated: Array  # bool [N]
    truncated: Array  # bool [N]
    final_observation: Array  # [games that ended, players, observation size], in slot order


def _shaping_setting(name: str, column: str, kind: type) -> Any:
    def change(batch: "Batch", value: Any) -> None:
        batch._shaping[column] = SETTINGS[name](name, value)

    return property(lambda batch: kind(batch._shaping[column][0]), change)


class Batch(Guarded):
    """Many games. A game that ends is restarted in the same step."""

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
        """[N]: which of `variants` each slot's game has."""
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
        """Start a new game in every slot. With a seed, as a new batch with that seed would."""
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
        """One action for each slot. If any is not legal, nothing is played.

        `out` has arrays or CPU tensors to fill, by the names of `Step`'s fields, or is the one for the observations.
        """
        self._require_start()
        actions = as_actions(actions, self.num_envs)
        return self._advance(actions, True, None if out is None else self._outputs(out))

    def sample_actions(self) -> Array:
        """Uniform over each slot's legal moves. It leaves the games' luck alone."""
        self._require_start()
        actions = np.empty(self.num_envs, np.int64)
        batch_kernel.sample_batch.compiled(self._team.ready(), self._calls, self.states, self.luck, actions)
        return actions

    def observe(self, seat: Any) -> Any:
        """Each game as one seat sees it now; `seat` may also give one for each slot. It is a fresh array."""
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
        """A copy of the games, or of some slots'. They must have the same options."""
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
    """Slot i's games depend on `seed` and i only. With `reuse_buffers`, each step overwrites the last one's arrays.

    Each new game draws its options from `variants` and its position from `starts`. `shaping` adds to every seat's
    reward, at every step, that many times (`shaping_discount` * its potential after the step - that before).
    """
    compile_ahead([*spec_of(game).kernels, *batch_kernel.COMMON])
    openings = make_openings(game, options, variants, starts)
    ruleset = openings.rulesets[0]
    batch = Batch(ruleset, num_envs, seed, threads, reuse_buffers, openings, Form(ruleset.spec, observation, dtype))
    batch.shaping = shaping
    batch.shaping_discount = shaping_discount
    batch.keep_potential = keep_potential
    return batch
