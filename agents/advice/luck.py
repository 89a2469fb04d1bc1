"""What each chance event of a game was worth above the mean of its outcomes.

In go a game's trace and a judge, and out comes each seat's luck at each step. Whatever the judge says, luck averages
zero. So it is a control variate, which can be taken out of results without bias.
"""

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.judging.chances import mean_over_outcomes, with_known_results
from zoogym.agents.judging.judges import EVERYONE
from zoogym.agents.judging.scratch_states import POSITION
from zoogym.agents.search.planning.planner import PLANNER, WORKSPACE, call_expectimax, clear_workspace
from zoogym.agents.search.planning.policy import PlanningPolicy
from zoogym.agents.search.planning.search import own_copy, rivals_of
from zoogym.envs.core.header import CHANCE, CHANCES, HEADER
from zoogym.envs.core.loop import APPLY_CHANCE, call_apply
from zoogym.envs.positions import Positions, positions_of
from zoogym.envs.records.trace import Trace
from zoogym.runtime.arrays import Array, ByteRows, Bytes, DoubleRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.interrupts import allow_interrupt
from zoogym.runtime.intrinsics.pointers import as_row, scratch

EVENTS_AT_ONCE = 512


@kernel
def measure_luck(states: ByteRows, codes: Ints, board: int, weights: Bytes, luck: DoubleRows) -> None:
    """Fills luck[row, seat]. A row's code is its action, or below 0 the complement of its chance outcome."""
    planner = as_row(weights, PLANNER)
    workspace = scratch(WORKSPACE)
    clear_workspace(workspace, planner, rivals_of(EVERYONE))
    position = scratch(POSITION)
    mean, drawn = scratch(CHANCES), scratch(CHANCES)
    for row in range(len(states)):
        game = as_row(states[row], HEADER)
        if game.seat == CHANCE and codes[row] < 0 and not game.winners:
            own = own_copy(planner, game, position)
            call_expectimax(planner.expand, (own, board, planner, workspace, 0, mean))
            call_apply(planner.engine[APPLY_CHANCE], (own, board, ~codes[row]))
            call_expectimax(planner.expectimax, (own, board, planner, workspace, 0, drawn))
            for seat in range(game.players):
                luck[row, seat] = drawn.seats[seat] - mean.seats[seat]
            allow_interrupt()


def luck_in(trace: Trace, judge: BaseAgent) -> Array:
    """[step, seat]: in win chance; 0 at a decision, and once the winners are known."""
    ruleset = trace.ruleset
    luck = np.zeros((len(trace.rows), ruleset.players))
    if isinstance(judge, PlanningPolicy) and judge.compiled_judge():
        planner = judge.planner_row(is_thorough=False, opens_trades=False)
        measure_luck(trace.rows, trace.codes, ruleset.board.ctypes.data, planner, luck)
        return luck
    events = np.flatnonzero((trace.codes < 0) & (trace.states.winners == 0))
    unforced = np.flatnonzero(~trace.forced)  # as positions are, when they come from a step

    def chances(positions: Positions) -> Array:
        return with_known_results(positions, judge.next_place_chances)

    for first in range(0, len(events), EVENTS_AT_ONCE):
        steps = events[first : first + EVENTS_AT_ONCE]
        before = positions_of(ruleset, trace.rows[steps])
        following = unforced[np.searchsorted(unforced, steps + 1)]
        after = positions_of(ruleset, trace.rows[following])
        luck[steps] = chances(after) - mean_over_outcomes(before, chances)
    return luck
