from tests.pig.rules import HOLD, ROLL, Board, State
from zoogym.agents.profile import Profile
from zoogym.runtime.compiling.compiler import kernel


@kernel
def hold_at_20(state: State, board: Board, weights: int, noise: int) -> int:
    return HOLD if state.stake >= 20 else ROLL


PROFILE = Profile(scripted={"greedy": (1, hold_at_20)})
