"""What a state of ZOO keeps from earlier phases, which is no part of its position."""

from zoogym.envs.core.header import NOBODY
from zoogym.envs.kernel.bits import has
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.zoo.observation import AT_AUCTION, OFFERING, WITH_PARTNER
from zoogym.envs.zoo.state import State


@kernel
def clear_stale(state: State) -> None:
    if state.seat == NOBODY:
        state.phase = 0
    if not has(WITH_PARTNER, state.phase):
        state.partner = 0
    if not has(OFFERING, state.phase):
        state.resume = 0
    if not has(AT_AUCTION, state.phase):
        state.owner = 0
    state.stream = 0  # it follows from the phase and the turn
