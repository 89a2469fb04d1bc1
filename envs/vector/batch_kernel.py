"""Compiled code for every seat of many games."""

from typing import NamedTuple

from zoogym.envs.core.header import CLOCK, HEADER, NOBODY, SAMPLING_STREAM, is_legal, random_legal, write_mask
from zoogym.envs.core.loop import NO_ACTION, advance, copy_row, observe
from zoogym.envs.core.places import final_reward
from zoogym.envs.kernel.bits import next_random, unsigned
from zoogym.envs.kernel.compiler import Parcel, helper, kernel
from zoogym.envs.kernel.pointers import address_of, as_row
from zoogym.envs.kernel.rows import Bools, ByteRows, Bytes, FloatBlocks, FloatRows, IntRows, Ints, Masks
from zoogym.envs.kernel.threads import share_slots

CHECK, STEP, SAMPLE, CLOCK_TRUNCATES = range(4)  # in `calls`: the addresses of kernels below, and a flag
REFUSED = -1


class Choices(NamedTuple):
    states: ByteRows
    luck: IntRows
    actions: Ints


class Work(NamedTuple):
    engine: Ints
    calls: Ints
    opening: Bytes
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
def report_and_restart(work: Work, slot: int) -> None:
    game = as_row(work.states[slot], HEADER)
    for seat in range(game.players):
        work.rewards[slot, seat] = final_reward(work.engine, game, seat)
    work.truncated[slot] = work.calls[CLOCK_TRUNCATES] != 0 and game.ending == CLOCK
    work.terminated[slot] = not work.truncated[slot]
    copy_row(work.states[slot], work.finals[slot])
    copy_row(work.opening, work.states[slot])


@kernel
def step_slots(start: int, stop: int, parcel: Parcel[Work]) -> int:
    """Gives the number of games that ended."""
    work, ended = parcel[0], 0
    engine, no_log = work.engine, work.engine[:0]
    for slot in range(unsigned(start), stop):
        work.terminated[slot], work.truncated[slot] = False, False
        for seat in range(work.rewards.shape[1]):
            work.rewards[slot, seat] = 0
    for slot in range(unsigned(start), stop):
        game, action = as_row(work.states[slot], HEADER), work.actions[slot]
        while True:
            advance(engine, game, work.luck[slot], no_log, action)
            if game.seat != NOBODY:
                break
            report_and_restart(parcel[0], slot)
            ended, action = ended + 1, NO_ACTION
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
def observe_finals(engine: Ints, finals: ByteRows, terminated: Bools, truncated: Bools, out: FloatBlocks) -> None:
    row = 0
    for slot in range(len(finals)):
        if terminated[slot] | truncated[slot]:
            for seat in range(out.shape[1]):
                observe(engine, as_row(finals[slot], HEADER), seat, out[row, seat])
            row += 1
