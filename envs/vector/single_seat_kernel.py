"""Compiled code for one learner's seat in many games."""

from typing import Annotated, NamedTuple

import numba

from zoogym.envs.core.header import (
    CLOCK,
    HEADER,
    MAX_SEATS,
    NOBODY,
    SAMPLING_STREAM,
    WIN,
    Header,
    forbid_all,
    is_legal,
    win_share,
    write_mask,
)
from zoogym.envs.core.loop import NO_ACTION, copy_row, observe, potential
from zoogym.envs.core.places import final_reward
from zoogym.envs.vector.openings import MOST_RESTARTS, NO_DECISION, draw_opening
from zoogym.envs.vector.seated_kernel import LEARNER, OVER, SKIP, Seating, Seatings, play_compiled_seats
from zoogym.runtime.arrays import Array, ByteRows, IntRows, Ints, Masks
from zoogym.runtime.compiling.compiler import Pointer, helper, kernel
from zoogym.runtime.errors import InputError
from zoogym.runtime.intrinsics.bits import below, has, next_random, unsigned
from zoogym.runtime.intrinsics.pointers import address_in, address_of, as_row, pack_at
from zoogym.runtime.rows import Row, dtype_of, field
from zoogym.runtime.threads import call_slots, share_slots

GOING_ON, TERMINATED, TRUNCATED, FORFEITED = range(4)
PLAYED, ENDED, WAITS, REFUSED = range(4)  # WAITS is for an opponent in Python
RANDOM_SEAT = -1
RESTART = -3  # in place of an action
# What happens to a game that has ended.
RESTART_AT_ONCE, RESTART_AT_NEXT_STEP, STAY_OVER = range(3)
DRAW_RANGE = 1 << 40  # all that `below` can tell apart
EMPTY = -1  # in place of an opponent's number, for a seat that the game does not have


class Entry(Row):
    """One opponent, or a line-up clockwise from the learner."""

    bound: int = field("i8")  # it is drawn for the numbers from the last entry's bound up to this
    places: Array = field("i4", MAX_SEATS - 1)  # in `SeatedGames.agents`
    numbers: Array = field("i4", MAX_SEATS - 1)  # as users know them
    is_lineup: int = field("i1")


class Settings(Row):
    """Of one slot."""

    shaping: float = field("f8")
    shaping_discount: float = field("f8")
    max_steps: int = field("i8")  # 0 for no limit
    entries: Array = field("i4", MAX_SEATS + 1, 2)  # [players]: the first and the last that a new game draws from
    seat: int = field("i1")  # or RANDOM_SEAT
    restart: int = field("i1")
    clock_truncates: int = field("i1")
    keep_potential: int = field("i1")
    raises: int = field("i1")  # at an illegal action


class Report(Row):
    """One slot's news for its learner."""

    before: float = field("f4")  # the potential at the learner's last decision
    has_before: int = field("i1")  # it is not worked out while there is no shaping
    is_new: int = field("i1")  # the learner has not yet decided in this game
    is_done: int = field("i1")  # the episode is over, and no other has begun
    seat: int = field("i1")
    restarts: int = field("i4")  # since the learner was last asked
    steps: int = field("i4")
    returned: float = field("f8")
    opponents: Array = field("i8", MAX_SEATS - 1)  # their numbers: in seat order, or in that of their line-up
    # Of the last step.
    reward: float = field("f4")
    share: float = field("f4")
    outcome: int = field("i1")
    is_cut: int = field("i1")  # by the limit on steps
    has_won: int = field("i1")
    # Of the episode that ended last.
    last_steps: int = field("i4")
    last_returned: float = field("f8")
    last_opponents: Array = field("i8", MAX_SEATS - 1)


Entries = Annotated[Array, numba.from_dtype(dtype_of(Entry))[::1]]
SlotSettings = Annotated[Array, numba.from_dtype(dtype_of(Settings))[::1]]
Reports = Annotated[Array, numba.from_dtype(dtype_of(Report))[::1]]


@helper
def draw_entry(entries: Array, span: Array, luck: Array) -> int:
    drawn = below(next_random(luck, SAMPLING_STREAM), DRAW_RANGE)
    first, last = int(span[0]), int(span[1])
    while first < last:
        middle = (first + last) // 2
        if drawn < entries[middle].bound:
            last = middle
        else:
            first = middle + 1
    return first


@helper
def seat_opponents(entries: Array, span: Array, players: int, seating: Seating, report: Report) -> None:
    seating.agents[:] = LEARNER
    report.opponents[:] = EMPTY
    if entries[span[0]].is_lineup:
        lineup = entries[draw_entry(entries, span, seating.luck)]
        for index in range(players - 1):
            seating.agents[(report.seat + 1 + index) % players] = lineup.places[index]
            report.opponents[index] = lineup.numbers[index]
        return
    for seat in range(players):  # The learner's seat draws too, so that the others' draws do not depend on it.
        entry = entries[draw_entry(entries, span, seating.luck)]
        if seat != report.seat:
            seating.agents[seat] = entry.places[0]
            report.opponents[seat - (seat > report.seat)] = entry.numbers[0]


@helper
def restart(
    settings: Settings, openings: Array, bounds: Array, entries: Array, state: Array, seating: Seating, report: Report
) -> None:
    """A new game: its options and start, the learner's seat, and its opponents."""
    seating.ruleset = below(next_random(seating.luck, SAMPLING_STREAM), len(bounds) - 1)
    seating.opening = draw_opening(bounds, seating.ruleset, seating.luck, SAMPLING_STREAM)
    seating.lacks_history = False
    for chair in range(MAX_SEATS):
        seating.episodes[chair] = 0
    copy_row(openings[seating.opening], state)
    players = as_row(state, HEADER).players
    seat = below(next_random(seating.luck, SAMPLING_STREAM), players)
    report.seat = seat if settings.seat == RANDOM_SEAT else settings.seat
    seat_opponents(entries, settings.entries[players], players, seating, report)
    report.is_new, report.is_done, report.steps, report.returned = 1, 0, 0, 0


@helper
def clear_last_step(report: Report) -> None:
    report.reward = 0
    report.share = 0
    report.outcome = GOING_ON
    report.is_cut = 0
    report.has_won = 0


@helper
def forfeit(game: Header, report: Report) -> None:
    game.winners = (1 << game.players) - 1 - (1 << report.seat)
    game.ending, game.seat, report.outcome = WIN, NOBODY, FORFEITED
    forbid_all(game.legal)


@helper
def pay_learner(engine: Array, settings: Settings, game: Header, report: Report) -> None:
    """The reward since the learner's last decision, now that it decides again or the game is over."""
    is_over = game.seat == NOBODY
    if is_over and report.outcome != FORFEITED:
        report.outcome = TRUNCATED if game.ending == CLOCK and settings.clock_truncates else TERMINATED
    is_shaped = settings.shaping != 0 and (not is_over or report.outcome == TRUNCATED or settings.keep_potential != 0)
    now = potential(engine, game, report.seat) if is_shaped else 0.0
    if not report.is_new:
        shaped = settings.shaping * (settings.shaping_discount * now - report.before)
        report.reward = final_reward(engine, game, report.seat) + shaped
        report.returned += report.reward
        report.steps += 1
        report.is_cut = report.steps == settings.max_steps
    report.is_done = is_over or (report.is_cut != 0 and not report.is_new)
    report.before, report.has_before, report.is_new = now, is_shaped, 0
    if is_over:
        report.has_won = has(game.winners, report.seat)
        report.share = win_share(game.winners, game.players, report.seat, 1)
    if report.is_done:
        report.last_steps = report.steps
        report.last_returned = report.returned
        copy_row(report.opponents, report.last_opponents)


class Work(NamedTuple):
    engines: IntRows  # [ruleset]
    policies: IntRows
    settings: SlotSettings
    openings: ByteRows
    bounds: Ints
    entries: Entries
    states: ByteRows
    seatings: Seatings
    logs: IntRows
    reports: Reports
    final_states: ByteRows
    final_observations: ByteRows
    final_masks: Masks
    observations: ByteRows
    masks: Masks
    actions: Ints
    from_learners: int


@kernel
def step_slots(start: int, stop: int, arguments: Pointer[Work]) -> int:
    work, unfinished = arguments[0], 0
    for slot in range(unsigned(start), stop):
        game, action = as_row(work.states[slot], HEADER), work.actions[slot]
        settings, seating, report = work.settings[slot], work.seatings[slot], work.reports[slot]
        if work.from_learners:
            clear_last_step(report)
            seating.decisions[report.seat] += not report.is_done
            if report.is_done:
                action = RESTART
            elif settings.shaping and not report.has_before:
                report.before = potential(work.engines[seating.ruleset], game, report.seat)
            if not report.is_done and not is_legal(game.legal, action):
                forfeit(game, report)
                action = NO_ACTION
        while action != SKIP:
            if action == RESTART:
                restart(settings, work.openings, work.bounds, work.entries, work.states[slot], seating, report)
                work.logs[slot, :1], action = 0, NO_ACTION
            engine = work.engines[seating.ruleset]
            play_compiled_seats(engine, work.policies, game, seating, work.logs[slot], action)
            if seating.waiting != LEARNER and seating.waiting != OVER:
                unfinished += 1
                break
            if seating.waiting == OVER and report.is_new:  # as can happen from a start near the end
                report.restarts, action = report.restarts + 1, RESTART
                if report.restarts > MOST_RESTARTS:
                    raise InputError(NO_DECISION)
                continue
            report.restarts = 0
            pay_learner(engine, settings, game, report)
            again = report.is_done != 0 and settings.restart == RESTART_AT_ONCE
            observe(engine, game, report.seat, (work.final_observations if again else work.observations)[slot])
            write_mask(game.legal, (work.final_masks if again else work.masks)[slot])
            if again:
                copy_row(work.states[slot], work.final_states[slot])
            action = RESTART if again else SKIP
    return unfinished


@kernel
def first_refused(states: ByteRows, reports: Reports, settings: SlotSettings, actions: Ints) -> int:
    """The first slot with an illegal action, or with an episode that is over and stays so; or -1."""
    for slot in range(len(states)):
        if reports[slot].is_done:
            if settings[slot].restart == STAY_OVER:
                return slot
        elif not is_legal(as_row(states[slot], HEADER).legal, actions[slot]):
            return slot
    return -1


@kernel
def observe_learners(
    engines: IntRows, states: ByteRows, seatings: Seatings, reports: Reports, observations: ByteRows
) -> None:
    for slot in range(len(states)):
        observe(engines[seatings[slot].ruleset], as_row(states[slot], HEADER), reports[slot].seat, observations[slot])


@kernel
def step_learners(queue: IntRows, address: int, work: Work) -> int:
    """Play up to each learner's next decision. Gives the number of slots that first need `SeatedGames.answer`."""
    return share_slots(queue, address, address_of(work))


@kernel
def pack_work(address: int, work: Work) -> None:
    pack_at(address, work)


@kernel
def play_alone(action: int, step_slots: int, arguments: Pointer[Work]) -> int:
    """For one game. Gives what has come of it."""
    work = arguments[0]
    if work.reports[0].is_done or not is_legal(as_row(work.states[0], HEADER).legal, action):
        return REFUSED
    work.actions[0] = action
    if call_slots(step_slots, (0, 1, address_in(arguments))):
        return WAITS
    return ENDED if work.reports[0].is_done else PLAYED


@kernel
def call_packed(function: int, first: int, second: int, arguments: int) -> int:
    return call_slots(function, (first, second, arguments))
