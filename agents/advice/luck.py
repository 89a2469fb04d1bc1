"""What each chance event of a game was worth above the mean of its outcomes.

Whatever the judge says, that averages zero, so it can be taken out of results without bias.
"""

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.judging.chances import mean_over_outcomes, with_known_results
from zoogym.agents.judging.scratch_states import POSITION
from zoogym.agents.search.planning.planner import MEMO, PLANNER, call_expectimax, clear_memo
from zoogym.agents.search.planning.policy import PlanningPolicy
from zoogym.agents.search.planning.search import own_copy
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
    planner, memo, position = as_row(weights, PLANNER), scratch(MEMO), scratch(POSITION)
    mean, drawn = scratch(CHANCES), scratch(CHANCES)
    clear_memo(memo, planner, 0)
    for row in range(len(states)):
        game = as_row(states[row], HEADER)
        if game.seat == CHANCE and codes[row] < 0 and not game.winners:
            own = own_copy(planner, game, position)
            call_expectimax(planner.expand, (own, board, planner, memo, 0, mean))
            call_apply(planner.engine[APPLY_CHANCE], (own, board, ~codes[row]))
            call_expectimax(planner.expectimax, (own, board, planner, memo, 0, drawn))
            for seat in range(game.players):
                luck[row, seat] = drawn.seats[seat] - mean.seats[seat]
            allow_interrupt()


def luck_in(trace: Trace, judge: BaseAgent) -> Array:
    """[step, seat]: in win chance; 0 at a decision, and once the winners are known."""
    ruleset = trace.ruleset
    luck = np.zeros((len(trace.rows), ruleset.players))
    if isinstance(judge, PlanningPolicy) and judge.compiled_judge():
        measure_luck(trace.rows, trace.codes, ruleset.board.ctypes.data, judge.planner_row(False, False), luck)
        return luck
    events = np.flatnonzero((trace.codes < 0) & (trace.states.winners == 0))
    unforced = np.flatnonzero(~trace.forced)  # as positions are, when they come from a step

    def chances(positions: Positions) -> Array:
        return with_known_results(positions, judge.next_place_chances)

    for first in range(0, len(events), EVENTS_AT_ONCE):
        steps = events[first : first + EVENTS_AT_ONCE]
        before = positions_of(ruleset, trace.rows[steps])
        after = positions_of(ruleset, trace.rows[unforced[np.searchsorted(unforced, steps + 1)]])
        luck[steps] = chances(after) - mean_over_outcomes(before, chances)
    return luck
