"""What each chance event of a game was worth above the mean of its outcomes.

Whatever the network says, that averages zero, so it can be taken out of results without bias.
"""

import numpy as np

from zoogym.agents.planning.planner import MEMO, PLANNER, call_foresee, clear_memo
from zoogym.agents.planning.policy import PlanningPolicy
from zoogym.agents.planning.search import own_copy
from zoogym.agents.scratch_states import POSITION
from zoogym.envs.core.header import CHANCE, CHANCES, HEADER
from zoogym.envs.core.loop import APPLY_CHANCE, call_apply
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.kernel.interrupts import allow_interrupt
from zoogym.envs.kernel.pointers import as_row, scratch
from zoogym.envs.kernel.rows import Array, ByteRows, Bytes, DoubleRows, Ints
from zoogym.envs.records.trace import Trace


@kernel
def measure_luck(states: ByteRows, codes: Ints, board: int, weights: Bytes, luck: DoubleRows) -> None:
    planner, memo, position = as_row(weights, PLANNER), scratch(MEMO), scratch(POSITION)
    mean, drawn = scratch(CHANCES), scratch(CHANCES)
    clear_memo(memo, planner, 0)
    for row in range(len(states)):
        game = as_row(states[row], HEADER)
        if game.seat == CHANCE and codes[row] < 0 and not game.winners:
            own = own_copy(planner, game, position)
            call_foresee(planner.expand, (own, board, planner, memo, 0, mean))
            call_apply(planner.engine[APPLY_CHANCE], (own, board, ~codes[row]))
            call_foresee(planner.foresee, (own, board, planner, memo, 0, drawn))
            for seat in range(game.players):
                luck[row, seat] = drawn.seats[seat] - mean.seats[seat]
            allow_interrupt()


def luck_in(trace: Trace, policy: PlanningPolicy) -> Array:
    """[step, seat]: in win chance; 0 at a decision, and once the winners are known."""
    luck, weights = np.zeros((len(trace.rows), trace.ruleset.players)), policy.planner_row(False, False)
    measure_luck(trace.rows, trace.codes, trace.ruleset.board.ctypes.data, weights, luck)
    return luck
