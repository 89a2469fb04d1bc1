"""Compiled code for every seat of many games."""

import functools
from typing import Annotated, Any, NamedTuple

import numba
import numpy as np

from zoogym.envs.core.header import CLOCK, HEADER, NOBODY, SAMPLING_STREAM, STREAMS, is_legal, random_legal, write_mask
from zoogym.envs.core.loop import BOARD, NO_ACTION, advance, call_observe, copy_row, observe, potential, seed_streams
from zoogym.envs.core.places import final_reward
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.vector.openings import MOST_RESTARTS, NO_DECISION, draw_opening
from zoogym.runtime.arrays import CACHE_LINE, Array, Bools, ByteBlocks, ByteRows, FloatRows, IntRows, Ints, Masks
from zoogym.runtime.compiling.compiler import Kernel, Pointer, helper, kernel
from zoogym.runtime.errors import InputError
from zoogym.runtime.intrinsics.bits import below, next_random, unsigned
from zoogym.runtime.intrinsics.pointers import (
    address_in,
    address_of,
    as_row,
    bytes_at,
    clear_rows,
    longs_at,
    pack_at,
    prefetch,
    row_at,
    start_of,
)
from zoogym.runtime.rows import Row, dtype_of, field
from zoogym.runtime.threads import call_slots, share_slots

CHECK, STEP, SAMPLE, IN_FULL, CLOCK_TRUNCATES = range(5)  # in `calls`: the addresses of kernels below, and a flag
REFUSED = -1
HEADERS_AHEAD, STATES_AHEAD, VIEWS_AHEAD = 16, 4, 2  # slots
LARGE = 4 << 20  # bytes of observations. Prefetching gains a quarter above that, and loses a tenth below


class Shaping(Row):
    weight: float = field("f8")
    discount: float = field("f8")
    keeps_potential: int = field("i1")  # in a game that has terminated


class Variant(Row):
    """Of one slot."""

    now: int = field("i8")
    last: int = field("i8")  # of the game that ended last
    draws: Array = field("i8", 1)  # the generator that draws variants and starts


Shapings = Annotated[Array, numba.from_dtype(dtype_of(Shaping))[::1]]
Variants = Annotated[Array, numba.from_dtype(dtype_of(Variant))[::1]]


class Choices(NamedTuple):
    states: ByteRows
    luck: IntRows
    actions: Ints


class BatchArrays(NamedTuple):
    engines: IntRows  # [variant]
    calls: Ints
    openings: ByteRows
    bounds: Ints  # as in `Openings`
    shaping: Shapings  # one for all slots
    variants: Variants
    states: ByteRows
    luck: IntRows
    finals: ByteRows  # the last state of each slot's last game
    actions: Ints
    observations: ByteRows  # of any type, which `engines` know
    masks: Masks
    seats: Ints
    rewards: FloatRows
    terminated: Bools
    truncated: Bools


@kernel
def count_illegal(start: int, stop: int, arguments: Pointer[BatchArrays]) -> int:
    states = arguments[0].states
    actions = arguments[0].actions
    illegal = 0
    for number in range(start, stop):
        slot = unsigned(number)
        prefetch(start_of(states[slot]) + HEADERS_AHEAD * states.shape[1])
        illegal += not is_legal(as_row(states[slot], HEADER).legal, actions[slot])
    return illegal


@kernel
def sample_slots(start: int, stop: int, arguments: Pointer[Choices]) -> int:
    states, luck, actions = arguments[0]
    for number in range(start, stop):
        slot = unsigned(number)
        prefetch(start_of(states[slot]) + HEADERS_AHEAD * states.shape[1])
        actions[slot] = random_legal(as_row(states[slot], HEADER).legal, next_random(luck[slot], SAMPLING_STREAM))
    return 0


@helper
def prefetch_bytes(start: int, size: int) -> None:
    """The rules keep the processor busy while memory answers."""
    for offset in range(0, size, CACHE_LINE):
        prefetch(start + offset)


@helper
def board_of(batch: BatchArrays, slot: int) -> int:
    return batch.engines[unsigned(batch.variants[slot].now), BOARD]


@helper
def add_potentials(batch: BatchArrays, slot: int, factor: float) -> None:
    game = as_row(batch.states[slot], HEADER)
    for seat in range(game.players):
        batch.rewards[slot, seat] += factor * potential(batch.engines[batch.variants[slot].now], game, seat)


@helper
def report_ending(batch: BatchArrays, slot: int) -> None:
    game = as_row(batch.states[slot], HEADER)
    variant = batch.variants[slot].now
    batch.truncated[slot] = batch.calls[CLOCK_TRUNCATES] != 0 and game.ending == CLOCK
    batch.terminated[slot] = not batch.truncated[slot]
    for seat in range(game.players):
        batch.rewards[slot, seat] += final_reward(batch.engines[variant], game, seat)
    if batch.shaping[0].weight and (batch.truncated[slot] or batch.shaping[0].keeps_potential):
        add_potentials(batch, slot, batch.shaping[0].weight * batch.shaping[0].discount)
    copy_row(batch.states[slot], batch.finals[slot])
    batch.variants[slot].last = variant


@helper
def restart(batch: BatchArrays, slot: int) -> None:
    """A game that ends before any decision is passed over."""
    game = as_row(batch.states[slot], HEADER)
    own = batch.variants[slot]
    for _ in range(MOST_RESTARTS):
        own.now = below(next_random(own.draws, 0), len(batch.engines))
        copy_row(batch.openings[draw_opening(batch.bounds, own.now, own.draws, 0)], batch.states[slot])
        advance(batch.engines[own.now], game, batch.luck[slot], own.draws[:0], NO_ACTION)
        if game.seat != NOBODY:
            return
    raise InputError(NO_DECISION)


@kernel
def play_in_full(slot: int, unused: int, arguments: Pointer[BatchArrays]) -> int:
    """All that a plain step leaves out: shaping, which must see the step, and the end of a game. Gives 1 for that."""
    batch = arguments[0]
    game = as_row(batch.states[slot], HEADER)
    action = batch.actions[slot]
    shaping = batch.shaping[0].weight
    if shaping and action != NO_ACTION:
        add_potentials(batch, slot, -shaping)
        advance(batch.engines[batch.variants[slot].now], game, batch.luck[slot], batch.calls[:0], action)
        if game.seat != NOBODY:
            add_potentials(batch, slot, shaping * batch.shaping[0].discount)
            return 0
    if action != NO_ACTION:
        report_ending(batch, slot)
    restart(batch, slot)
    return action != NO_ACTION


@functools.cache
def slot_stepper(spec: GameSpec, dtype: np.dtype[Any]) -> Kernel:
    """The loop of a step for one game: its rules, observation and mask are inlined, and its sizes are constants."""
    rules = (spec.list_moves, spec.apply_move, spec.draw_chance, spec.apply_chance, spec.observer(dtype))
    list_moves, apply_move, draw_chance, apply_chance, write_view = rules
    state_bytes = dtype_of(spec.state).itemsize
    view_bytes = spec.observation_size * dtype.itemsize
    half_view = view_bytes // 2  # prefetched at a time: one burst for a whole view loses up to a tenth
    actions = spec.actions

    def step_slots(start: int, stop: int, arguments: Pointer[BatchArrays]) -> int:
        """Gives the number of games that ended. NO_ACTION starts a new game."""
        batch = arguments[0]
        ended = 0
        no_log = longs_at(0, (0,))
        is_plain = batch.shaping[0].weight == 0
        is_large = batch.observations.size >= LARGE
        clear_rows(batch.terminated, start, stop)
        clear_rows(batch.truncated, start, stop)
        clear_rows(batch.rewards, start, stop)
        for number in range(start, stop):
            slot = unsigned(number)
            game = row_at(start_of(batch.states) + slot * state_bytes, HEADER)
            view = bytes_at(start_of(batch.observations) + slot * view_bytes, (view_bytes,))
            mask = bytes_at(start_of(batch.masks) + slot * actions, (actions,))
            later_view = start_of(view) + VIEWS_AHEAD * view_bytes
            if is_large:
                prefetch_bytes(start_of(batch.states) + (slot + STATES_AHEAD) * state_bytes, state_bytes)
                prefetch_bytes(later_view, half_view)
                prefetch_bytes(start_of(mask) + actions, actions)
            action = batch.actions[slot]
            is_stepped = is_plain and action != NO_ACTION
            if is_stepped:
                # In the order of `loop`'s constants, as far as `advance` reads.
                engine = (list_moves, apply_move, draw_chance, apply_chance, 0, 0, 0, 0, board_of(batch, slot))
                luck = longs_at(start_of(batch.luck) + slot * STREAMS * 8, (STREAMS,))
                advance(engine, game, luck, no_log, action)
            if not is_stepped or game.seat == NOBODY:
                ended += call_slots(batch.calls[IN_FULL], (slot, 0, address_in(arguments)))
            if is_large:
                prefetch_bytes(later_view + half_view, half_view)
            batch.seats[slot] = game.seat
            write_mask(game.legal, mask)
            call_observe(write_view, (game, board_of(batch, slot), game.seat, view))
        return ended

    step_slots.__qualname__ = f"step_{spec.name}_in_{dtype.name}"  # machine code is known by its name alone
    return Kernel(step_slots, rules)


@kernel
def pack_arrays(address: int, batch: BatchArrays) -> None:
    """Handing a kernel its sixteen arrays costs as much as stepping thirty games, so they stay packed."""
    pack_at(address, batch)


@kernel
def step_batch(queue: IntRows, calls: Ints, arguments: int, actions: Ints, own_actions: Ints, is_checked: bool) -> int:
    """Gives the number of games that ended, or REFUSED if an action is not legal."""
    copy_row(actions, own_actions)
    if is_checked and share_slots(queue, calls[CHECK], arguments):
        return REFUSED
    return share_slots(queue, calls[STEP], arguments)


@kernel
def sample_batch(queue: IntRows, calls: Ints, states: ByteRows, luck: IntRows, actions: Ints) -> None:
    share_slots(queue, calls[SAMPLE], address_of(Choices(states, luck, actions)))


@kernel
def observe_slots(engines: IntRows, states: ByteRows, variants: Variants, seats: Ints, out: ByteRows) -> None:
    """A seat that its game does not have sees zeros."""
    for slot in range(len(states)):
        game = as_row(states[slot], HEADER)
        if seats[slot] < game.players:
            observe(engines[variants[slot].now], game, seats[slot], out[slot])
        else:
            out[slot, :] = 0


@kernel
def observe_finals(
    engines: IntRows, finals: ByteRows, variants: Variants, terminated: Bools, truncated: Bools, out: ByteBlocks
) -> None:
    row = 0
    for slot in range(len(finals)):
        if terminated[slot] | truncated[slot]:
            game = as_row(finals[slot], HEADER)
            for seat in range(game.players):
                observe(engines[variants[slot].last], game, seat, out[row, seat])
            out[row, game.players :, :] = 0
            row += 1


# What any first step needs.
COMMON = (seed_streams, count_illegal, play_in_full, step_batch, pack_arrays, sample_slots, sample_batch)
