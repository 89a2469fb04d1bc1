"""Compiled code for games with agents in their seats."""

from typing import Annotated

import numba

from zoogym.envs.core.compiled_policy import call_choose
from zoogym.envs.core.header import HEADER, MAX_SEATS, NOBODY, STREAMS, Header, is_legal
from zoogym.envs.core.loop import BOARD, advance, has_room
from zoogym.runtime.arrays import Array, Bools, ByteRows, IntRows, Ints
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.interrupts import allow_interrupt
from zoogym.runtime.intrinsics.bits import next_random
from zoogym.runtime.intrinsics.clock import nanoseconds
from zoogym.runtime.intrinsics.pointers import as_row
from zoogym.runtime.rows import Row, dtype_of, field

# What a slot waits for: an agent's index, or one of these.
LEARNER = -1
OVER = -2
LOG_FULL = -3
NOT_BEGUN = -4
SKIP = -2  # in place of an action: leave the slot alone
# Columns of `policies`, which has a row for each agent. CHOOSE is 0 for an agent written in Python.
CHOOSE, WEIGHTS, IS_TIMED = range(3)
SAMPLED = 31  # reading the clock costs more than a simple decision, so it is read at one in 32


class Seating(Row):
    """What goes with one game but is no part of it."""

    luck: Array = field("i8", STREAMS)
    noise: Array = field("i8", MAX_SEATS)  # [seat]: its agent's generator
    agents: Array = field("i4", MAX_SEATS)  # [seat]: an index, or LEARNER
    decisions: Array = field("i8", MAX_SEATS)
    timed: Array = field("i8", MAX_SEATS)  # how many of the decisions were timed
    nanoseconds: Array = field("i8", MAX_SEATS)
    waiting: int = field("i4")
    ruleset: int = field("i4")
    lacks_history: int = field("i4")  # the game began before its log did
    opening: int = field("i8")  # a row of `Openings`
    episodes: Array = field("i8", MAX_SEATS)  # [seat]: 0 until an agent in Python is first asked there


Seatings = Annotated[Array, numba.from_dtype(dtype_of(Seating))[::1]]


@helper
def ask_policy(engine: Array, policy: Array, game: Header, seating: Seating) -> int:
    seat = game.seat
    noise = next_random(seating.noise, seat)
    is_timed = policy[IS_TIMED] != 0 and noise & SAMPLED == 0
    started = nanoseconds() if is_timed else 0
    action = call_choose(policy[CHOOSE], (game, engine[BOARD], policy[WEIGHTS], noise))
    if is_timed:
        seating.nanoseconds[seat] += nanoseconds() - started
        seating.timed[seat] += 1
    seating.decisions[seat] += 1
    if noise & SAMPLED == 1:
        allow_interrupt()
    if not is_legal(game.legal, action):
        raise RuntimeError("a compiled agent chose an illegal action")
    return action


@helper
def play_compiled_seats(
    engine: Array, policies: Array, game: Header, seating: Seating, log: Array, action: int
) -> None:
    """Play `action`, then the seats of compiled agents, until the slot has to wait."""
    while True:
        advance(engine, game, seating.luck, log, action)
        if game.seat == NOBODY or not has_room(log):
            seating.waiting = OVER if game.seat == NOBODY else LOG_FULL
            return
        agent = seating.waiting = seating.agents[game.seat]
        if agent == LEARNER or policies[agent, CHOOSE] == 0:
            return
        action = ask_policy(engine, policies[agent], game, seating)


@kernel
def play_slots(
    engines: IntRows, policies: IntRows, states: ByteRows, seatings: Seatings, logs: IntRows, actions: Ints
) -> int:
    """Gives the number of games that are not over."""
    unfinished = 0
    for slot in range(len(states)):
        if actions[slot] != SKIP:
            engine = engines[seatings[slot].ruleset]
            play_compiled_seats(
                engine, policies, as_row(states[slot], HEADER), seatings[slot], logs[slot], actions[slot]
            )
            unfinished += seatings[slot].waiting != OVER
    return unfinished


@kernel
def prepare_request(
    states: ByteRows,
    seatings: Seatings,
    slots: Ints,
    first_new_episode: int,
    noise: Ints,
    episodes: Ints,
    starts: Bools,
) -> None:
    """For the deciding seats of some slots: random bits from their generators, and their episodes."""
    for row, slot in enumerate(slots):
        seating = seatings[slot]
        seat = as_row(states[slot], HEADER).seat
        noise[row] = next_random(seating.noise, seat)
        starts[row] = seating.episodes[seat] == 0
        if starts[row]:
            seating.episodes[seat] = first_new_episode + row
        episodes[row] = seating.episodes[seat]


@kernel
def charge_time(states: ByteRows, seatings: Seatings, slots: Ints, nanoseconds_each: int) -> None:
    for slot in slots:
        seating = seatings[slot]
        seat = as_row(states[slot], HEADER).seat
        seating.decisions[seat] += 1
        seating.timed[seat] += 1
        seating.nanoseconds[seat] += nanoseconds_each
