"""Compiled code for every seat of many games."""

from typing import NamedTuple

from zoogym.envs.core.header import CLOCK, HEADER, NOBODY, SAMPLING_STREAM, is_legal, random_legal, write_mask
from zoogym.envs.core.loop import NO_ACTION, advance, copy_row, observe, potential
from zoogym.envs.core.places import final_reward
from zoogym.envs.errors import InputError
from zoogym.envs.kernel.bits import below, next_random, unsigned
from zoogym.envs.kernel.compiler import Parcel, helper, kernel
from zoogym.envs.kernel.pointers import address_in, address_of, as_row
from zoogym.envs.kernel.rows import Bools, ByteRows, Doubles, FloatBlocks, FloatRows, IntRows, Ints, Masks
from zoogym.envs.kernel.threads import call_slots, share_slots
from zoogym.envs.vector.openings import MOST_RESTARTS, NO_DECISION, draw_opening

CHECK, STEP, SAMPLE, RESTART, CLOCK_TRUNCATES = range(5)  # in `calls`: the addresses of kernels below, and a flag
REFUSED = -1
WEIGHT, DISCOUNT, KEEPS_POTENTIAL = range(3)
NOW, LAST, DRAWS = range(3)


class Choices(NamedTuple):
    states: ByteRows
    luck: IntRows
    actions: Ints


class Work(NamedTuple):
    engines: IntRows  # [variant]
    calls: Ints
    openings: ByteRows
    bounds: Ints  # as in `Openings`
    shaping: Doubles  # its weight, its discount, and whether a terminated game keeps its potential
    variants: IntRows  # [slot]: that of its game, that of its last game, and the generator that draws them
    states: ByteRows
    luck: IntRows
    finals: ByteRows  # the last state of each slot's last game
    actions: Ints
    observations: FloatRows
    masks: Masks
    seats: Ints
    rewards: FloatRows
    terminated: Bools
    truncated: Bools


@kernel
def count_illegal(start: int, stop: int, parcel: Parcel[Choices]) -> int:
    states, _, actions = parcel[0]
    illegal = 0
    for slot in range(unsigned(start), stop):
        illegal += not is_legal(as_row(states[slot], HEADER).legal, actions[slot])
    return illegal


@kernel
def sample_slots(start: int, stop: int, parcel: Parcel[Choices]) -> int:
    states, luck, actions = parcel[0]
    for slot in range(unsigned(start), stop):
        actions[slot] = random_legal(as_row(states[slot], HEADER).legal, next_random(luck[slot], SAMPLING_STREAM))
    return 0


@helper
def add_potentials(work: Work, slot: int, factor: float) -> None:
    game = as_row(work.states[slot], HEADER)
    for seat in range(game.players):
        work.rewards[slot, seat] += factor * potential(work.engines[work.variants[slot, NOW]], game, seat)


@helper
def report_ending(work: Work, slot: int) -> None:
    game, variant = as_row(work.states[slot], HEADER), work.variants[slot, NOW]
    work.truncated[slot] = work.calls[CLOCK_TRUNCATES] != 0 and game.ending == CLOCK
    work.terminated[slot] = not work.truncated[slot]
    for seat in range(game.players):
        work.rewards[slot, seat] += final_reward(work.engines[variant], game, seat)
    if work.shaping[WEIGHT] and (work.truncated[slot] or work.shaping[KEEPS_POTENTIAL]):
        add_potentials(work, slot, work.shaping[WEIGHT] * work.shaping[DISCOUNT])
    copy_row(work.states[slot], work.finals[slot])
    work.variants[slot, LAST] = variant


@kernel
def restart_slot(slot: int, unused: int, parcel: Parcel[Work]) -> int:
    """A kernel of its own, to keep a step's loop short. A game that ends before any decision is passed over."""
    work = parcel[0]
    game, own = as_row(work.states[slot], HEADER), work.variants[slot]
    for _ in range(MOST_RESTARTS):
        own[NOW] = below(next_random(own, DRAWS), len(work.engines))
        copy_row(work.openings[draw_opening(work.bounds, own[NOW], own, DRAWS)], work.states[slot])
        advance(work.engines[own[NOW]], game, work.luck[slot], own[:0], NO_ACTION)
        if game.seat != NOBODY:
            return 0
    raise InputError(NO_DECISION)


@kernel
def step_slots(start: int, stop: int, parcel: Parcel[Work]) -> int:
    """Gives the number of games that ended. NO_ACTION starts a new game."""
    work, ended = parcel[0], 0
    no_log, shaping = work.calls[:0], work.shaping[WEIGHT]
    for slot in range(unsigned(start), stop):
        work.terminated[slot], work.truncated[slot] = False, False
        for seat in range(work.rewards.shape[1]):
            work.rewards[slot, seat] = 0
    for slot in range(unsigned(start), stop):
        game, action = as_row(work.states[slot], HEADER), work.actions[slot]
        engine = work.engines[unsigned(work.variants[slot, NOW])]
        if action != NO_ACTION:
            if shaping:
                add_potentials(parcel[0], slot, -shaping)
            advance(engine, game, work.luck[slot], no_log, action)
            if game.seat == NOBODY:
                report_ending(parcel[0], slot)
                ended, action = ended + 1, NO_ACTION
            elif shaping:
                add_potentials(parcel[0], slot, shaping * work.shaping[DISCOUNT])
        if action == NO_ACTION:
            call_slots(work.calls[RESTART], (slot, 0, address_in(parcel)))
            engine = work.engines[work.variants[slot, NOW]]
        work.seats[slot] = game.seat
        observe(engine, game, game.seat, work.observations[slot])
        write_mask(game.legal, work.masks[slot])
    return ended


@kernel
def step_batch(ledger: IntRows, is_checked: bool, work: Work) -> int:
    """Gives the number of games that ended, or REFUSED if an action is not legal."""
    if is_checked and share_slots(ledger, work.calls[CHECK], address_of(Choices(work.states, work.luck, work.actions))):
        return REFUSED
    return share_slots(ledger, work.calls[STEP], address_of(work))


@kernel
def sample_batch(ledger: IntRows, calls: Ints, states: ByteRows, luck: IntRows, actions: Ints) -> None:
    share_slots(ledger, calls[SAMPLE], address_of(Choices(states, luck, actions)))


@kernel
def observe_slots(engines: IntRows, states: ByteRows, variants: IntRows, seats: Ints, out: FloatRows) -> None:
    """A seat that its game does not have sees zeros."""
    for slot in range(len(states)):
        game = as_row(states[slot], HEADER)
        if seats[slot] < game.players:
            observe(engines[variants[slot, NOW]], game, seats[slot], out[slot])
        else:
            out[slot, :] = 0


@kernel
def observe_finals(
    engines: IntRows, finals: ByteRows, variants: IntRows, terminated: Bools, truncated: Bools, out: FloatBlocks
) -> None:
    row = 0
    for slot in range(len(finals)):
        if terminated[slot] | truncated[slot]:
            game = as_row(finals[slot], HEADER)
            for seat in range(game.players):
                observe(engines[variants[slot, LAST]], game, seat, out[row, seat])
            out[row, game.players :, :] = 0
            row += 1
