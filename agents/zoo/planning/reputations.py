"""What a seat's answers so far say about it, and so about the next offer."""

from zoogym.agents.networks.inputs import Inputs, add_amount, add_input
from zoogym.agents.networks.mlp import Signals
from zoogym.agents.zoo.features.offer import OFFER_INPUTS
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.market import surplus_of
from zoogym.envs.zoo.state import Answers, State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import has

UNKNOWN, REFUSES_ALL, FIRM, EASY, CARELESS, RECKLESS = range(6)
REPUTATIONS = RECKLESS + 1

# The answer network's inputs.
_inputs = Inputs()
_inputs.block(OFFER_INPUTS)
PARTNERS_GAIN = _inputs.scale(0, 25, 40, 48, 53, 56, 59, 64, 75, 100)  # hundredths of log-odds, from -50
PROPOSERS_GAIN = _inputs.block()
OLDER_ANSWER_INPUTS = _inputs.size
REPUTATION, SHARE_TAKEN = _inputs.block(REPUTATIONS), _inputs.block()
TAKEN, REFUSED, OWN_REFUSALS = (_inputs.scale(0, 1, 2, 3, 5, 10) for _ in range(3))
SURPLUS, ABOVE_TAKEN, ABOVE_REFUSED = (_inputs.scale(0, 15, 22, 27, 30, 31, 34, 39, 50) for _ in range(3))  # from -30
ANSWER_INPUTS = _inputs.size


@helper
def reputation_of(answers: Answers) -> int:
    if not answers.taken:
        return REFUSES_ALL if answers.refused >= 3 else UNKNOWN
    return FIRM + (answers.least_taken < 2) + (answers.least_taken < -4) + (answers.least_taken < -12)


@helper
def reputations_of(state: State, seats: int) -> int:
    """Four bits for each seat. Any other is UNKNOWN."""
    reputations = 0
    for seat in range(state.players):
        reputations |= reputation_of(state.memory[seat]) * has(seats, seat) << 4 * seat
    return reputations


@helper
def describe_answers(deal: State, board: Board, signals: Signals) -> None:
    """The partner's earlier ones, beside the open offer."""
    answers, surplus = deal.memory[deal.partner], surplus_of(deal, board) + 30
    add_input(signals, REPUTATION + reputation_of(answers), 1.0)
    add_input(signals, SHARE_TAKEN, 2 * answers.taken / (answers.taken + answers.refused + 1))
    add_amount(signals, TAKEN, answers.taken)
    add_amount(signals, REFUSED, answers.refused)
    add_amount(signals, OWN_REFUSALS, answers.refusals[deal.turn])
    add_amount(signals, SURPLUS, surplus)
    if answers.taken:
        add_amount(signals, ABOVE_TAKEN, surplus - answers.least_taken)
    if answers.refused:
        add_amount(signals, ABOVE_REFUSED, surplus - answers.most_refused)
