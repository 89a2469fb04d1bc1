"""What a lookahead policy is told about an offer, to guess whether the partner takes it."""

from zoogym.agents.networks.inputs import Inputs, add_amount, add_input, add_set
from zoogym.agents.networks.mlp import Signals
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, NOTHING, SPECIES
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has

_inputs = Inputs()
GIVEN, TAKEN, FLAGS = _inputs.block(SPECIES + 1), _inputs.block(SPECIES + 1), _inputs.block(8)
PAYMENT, GIVEN_PRICE, TAKEN_PRICE, PROFIT, RIVALS = (_inputs.block() for _ in range(5))
PROFIT_SCALE = _inputs.scale(0, 8, 12, 14, 16, 18, 20, 22, 24, 28, 32, 40)  # from a loss of 20
# As the deal would leave them: the partner's, then the proposer's.
LACKING, OWN_LACKING = (_inputs.scale(0, 1, 2, 4, 8, 20) for _ in range(2))
SHORTFALL, OWN_SHORTFALL = (_inputs.scale(0, 15, 20, 25, 35, 60, 140) for _ in range(2))  # from 20 to spare
CASH = _inputs.scale(0, 3, 8, 16, 40)
OFFER_INPUTS = _inputs.size


@helper
def after_deal(board: Board, zoo: Zoo, gained: int, lost: int, paid: int) -> tuple[int, int]:
    """How many species it would lack, and their price less its funds."""
    is_new, is_gone = has(ALL_SPECIES & ~zoo.held, gained), has(zoo.held & ~zoo.spares, lost)
    prices = board.all_prices - zoo.value - is_new * board.prices[gained] + is_gone * board.prices[lost]
    return SPECIES - count(zoo.held) - is_new + is_gone, prices - (zoo.cash - zoo.debt - paid)


@helper
def describe_offer(state: State, board: Board, signals: Signals) -> None:
    own, other, given, taken = state.zoos[state.turn], state.zoos[state.partner], state.given, state.taken
    sold_out, ahead = ALL_SPECIES & ~state.in_supply, board.ahead[board.routes[other.route].first + other.position]
    flags = has(ALL_SPECIES & ~other.held, given) | has(own.spares, given) << 1 | has(sold_out, given) << 2
    flags |= has(other.held & ~other.spares, taken) << 3 | has(other.spares, taken) << 4 | has(sold_out, taken) << 5
    flags |= has(ahead, given) << 6 | has(ahead, taken) << 7
    profit = board.prices[given] - board.prices[taken] + state.payment  # the partner's, by the price list
    signals.found = 0
    add_set(signals, FLAGS, flags, 1.0)
    add_input(signals, GIVEN + given, 1.0 if given == NOTHING else 0.3)
    add_input(signals, TAKEN + taken, 1.0 if taken == NOTHING else 0.3)
    add_input(signals, PAYMENT, state.payment * 0.15)
    add_input(signals, GIVEN_PRICE, board.prices[given] * 0.15)
    add_input(signals, TAKEN_PRICE, board.prices[taken] * 0.15)
    add_input(signals, PROFIT, profit * 0.3)
    add_input(signals, RIVALS, 1 / (state.players - 1))
    add_amount(signals, PROFIT_SCALE, profit + 20)
    add_amount(signals, CASH, other.cash + state.payment)
    lacking, shortfall = after_deal(board, other, given, taken, -state.payment)
    add_amount(signals, LACKING, lacking)
    add_amount(signals, SHORTFALL, shortfall + 20)
    lacking, shortfall = after_deal(board, own, taken, given, state.payment)
    add_amount(signals, OWN_LACKING, lacking)
    add_amount(signals, OWN_SHORTFALL, shortfall + 20)
