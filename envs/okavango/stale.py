"""What a state of Okavango keeps from earlier phases, which is no part of its position."""

from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.okavango.state import State


@kernel
def clear_stale(state: State) -> None:
    state.roads[:] = 0  # they follow from the board
    state.hand[:] = 0  # `drawn` and `hand_size` give the same tiles, in no order
