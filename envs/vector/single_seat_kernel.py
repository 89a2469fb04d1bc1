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
    reward,
    win_share,
    write_mask,
)
from zoogym.envs.core.loop import NO_ACTION, copy_row, observe, potential
from zoogym.envs.kernel.bits import below, next_random, unsigned
from zoogym.envs.kernel.compiler import Parcel, helper, kernel
from zoogym.envs.kernel.pointers import address_of, as_row
from zoogym.envs.kernel.rows import Array, ByteRows, Bytes, FloatRows, IntRows, Ints, Masks, Row, dtype_of, field
from zoogym.envs.kernel.threads import share_slots
from zoogym.envs.vector.seated_kernel import LEARNER, OVER, SKIP, Seating, Seatings, play_scripts

GOING_ON, TERMINATED, TRUNCATED, FORFEITED = range(4)
RANDOM_SEAT = -1
RESTART = -3  # in place of an action
# What happens to a game that has ended.
RESTART_AT_ONCE, RESTART_AT_NEXT_STEP, STAY_OVER = range(3)


class Settings(Row):
    shaping: float = field("f8")
    shaping_discount: float = field("f8")
    seat: int = field("i1")  # or RANDOM_SEAT
    restart: int = field("i1")
    clock_truncates: int = field("i1")
    keep_potential: int = field("i1")


class Report(Row):
    """One slot's news for its learner."""

    before: float = field("f4")  # the potential at the learner's last decision
    reward: float = field("f4")
    outcome: int = field("i1")
    seat: int = field("i1")
    is_new: int = field("i1")  # the learner has not yet decided in this game
    steps: int = field("i4")
    returned: float = field("f8")
    # Of the game that ended last.
    last_steps: int = field("i4")
    last_returned: float = field("f8")
    last_share: float = field("f4")
    last_won: int = field("i1")
    last_players: int = field("i1")
    last_agents: Array = field("i4", MAX_SEATS)


SETTINGS = dtype_of(Settings)
Reports = Annotated[Array, numba.from_dtype(dtype_of(Report))[::1]]


@helper
def restart(settings: Settings, openings: Array, draw: Array, state: Array, seating: Seating, report: Report) -> None:
    """A new game: its options, the learner's seat, and for each other seat an opponent from `draw`."""
    seating.ruleset = below(next_random(seating.luck, SAMPLING_STREAM), len(openings))
    copy_row(openings[seating.ruleset], state)
    players = as_row(state, HEADER).players
    seat = below(next_random(seating.luck, SAMPLING_STREAM), players)
    report.seat = seat if settings.seat == RANDOM_SEAT else settings.seat
    for seat in range(players):
        seating.agents[seat] = draw[below(next_random(seating.luck, SAMPLING_STREAM), len(draw))]
    seating.agents[report.seat] = LEARNER
    report.is_new, report.steps, report.returned = 1, 0, 0


@helper
def forfeit(game: Header, report: Report) -> None:
    game.winners = (1 << game.players) - 1 - (1 << report.seat)
    game.ending, game.seat, report.outcome = WIN, NOBODY, FORFEITED
    forbid_all(game.legal)


@helper
def pay_learner(engine: Array, settings: Settings, game: Header, seating: Seating, report: Report) -> None:
    """The reward since the learner's last decision, now that it decides again or the game is over."""
    is_over = game.seat == NOBODY
    if is_over and report.outcome != FORFEITED:
        report.outcome = TRUNCATED if game.ending == CLOCK and settings.clock_truncates else TERMINATED
    now = 0.0
    if settings.shaping and (not is_over or report.outcome == TRUNCATED or settings.keep_potential):
        now = potential(engine, game, report.seat)
    if not report.is_new:
        shaped = settings.shaping * (settings.shaping_discount * now - report.before)
        report.reward = reward(game.winners, game.players, report.seat) + shaped
        report.returned += report.reward
        report.steps += 1
    report.before, report.is_new = now, 0
    if is_over:
        report.last_steps, report.last_returned = report.steps, report.returned
        report.last_won, report.last_players = game.winners >> report.seat & 1, game.players
        report.last_share = win_share(game.winners, game.players, report.seat, 1)
        for seat in range(MAX_SEATS):
            report.last_agents[seat] = seating.agents[seat]


class Work(NamedTuple):
    engine: Ints
    scripts: IntRows
    settings: Bytes
    openings: ByteRows
    draw: Ints
    states: ByteRows
    seatings: Seatings
    logs: IntRows
    reports: Reports
    final_observations: FloatRows
    observations: FloatRows
    masks: Masks
    actions: Ints
    from_learners: int


@kernel
def step_slots(start: int, stop: int, parcel: Parcel[Work]) -> int:
    work, unfinished = parcel[0], 0
    settings = as_row(work.settings, SETTINGS)
    for slot in range(unsigned(start), stop):
        game, action = as_row(work.states[slot], HEADER), work.actions[slot]
        seating, report = work.seatings[slot], work.reports[slot]
        if work.from_learners:
            report.reward, report.outcome = 0, GOING_ON
            if game.seat == NOBODY:
                action = RESTART
            elif not is_legal(game.legal, action):
                forfeit(game, report)
                action = NO_ACTION
        while action != SKIP:
            if action == RESTART:
                restart(settings, work.openings, work.draw, work.states[slot], seating, report)
                work.logs[slot, :1], action = 0, NO_ACTION
            play_scripts(work.engine, work.scripts, game, seating, work.logs[slot], action)
            if seating.waiting != LEARNER and seating.waiting != OVER:
                unfinished += 1
                break
            pay_learner(work.engine, settings, game, seating, report)
            again = seating.waiting == OVER and settings.restart == RESTART_AT_ONCE
            observe(work.engine, game, report.seat, (work.final_observations if again else work.observations)[slot])
            write_mask(game.legal, work.masks[slot])
            action = RESTART if again else SKIP
    return unfinished


@kernel
def step_learners(ledger: IntRows, address: int, work: Work) -> int:
    """Play up to each learner's next decision. Gives the number of slots that first need `SeatedGames.answer`."""
    return share_slots(ledger, address, address_of(work))
