"""What a seat's answers to offers so far say about it."""

from zoogym.envs.zoo.state import Answers, State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import has

UNKNOWN, REFUSES_ALL, FIRM, EASY, CARELESS, RECKLESS = range(6)
REPUTATIONS = RECKLESS + 1


@helper
def reputation_of(answers: Answers) -> int:
    """From FIRM on, it goes by the poorest offer that the seat has taken."""
    if not answers.taken:
        return REFUSES_ALL if answers.refused >= 3 else UNKNOWN
    return FIRM + (answers.least_taken < 2) + (answers.least_taken < -4) + (answers.least_taken < -12)


@helper
def reputations_of(state: State, seats: int) -> int:
    """Packed, with four bits for each seat. One that is not in the set `seats` is UNKNOWN."""
    reputations = 0
    for seat in range(state.players):
        if has(seats, seat):
            reputations |= reputation_of(state.memory[seat]) << 4 * seat
    return reputations


@helper
def reputation_at(reputations: int, seat: int) -> int:
    return (reputations >> 4 * seat) & 15
