"""The inputs of the answer network, which guesses whether the partner takes the open offer."""

from zoogym.agents.networks.inputs import Inputs, add_amount, add_input, add_set
from zoogym.agents.networks.mlp import Activations
from zoogym.agents.zoo.measures.reputations import REPUTATIONS, reputation_of
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, NOTHING, SPECIES
from zoogym.envs.zoo.market import surplus_of
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has

_inputs = Inputs()
# The terms.
GIVEN = _inputs.block(SPECIES + 1)
TAKEN = _inputs.block(SPECIES + 1)
FLAGS = _inputs.block(8)  # as `flags_of` lists them
PAYMENT = _inputs.block()
GIVEN_PRICE = _inputs.block()
TAKEN_PRICE = _inputs.block()
PROFIT = _inputs.block()  # the partner's, by the price list
RIVALS = _inputs.block()
PROFIT_SCALE = _inputs.scale(0, 8, 12, 14, 16, 18, 20, 22, 24, 28, 32, 40)  # from -20
# As the deal would leave the partner and the proposer.
LACKING = _inputs.scale(0, 1, 2, 4, 8, 20)
OWN_LACKING = _inputs.scale(0, 1, 2, 4, 8, 20)
SHORTFALL = _inputs.scale(0, 15, 20, 25, 35, 60, 140)  # from -20
OWN_SHORTFALL = _inputs.scale(0, 15, 20, 25, 35, 60, 140)
CASH = _inputs.scale(0, 3, 8, 16, 40)
# What the value network makes of the deal.
PARTNERS_GAIN = _inputs.scale(0, 25, 40, 48, 53, 56, 59, 64, 75, 100)  # hundredths of log-odds, from -50
PROPOSERS_GAIN = _inputs.block()
# The partner's earlier answers.
REPUTATION = _inputs.block(REPUTATIONS)
SHARE_TAKEN = _inputs.block()
OFFERS_TAKEN = _inputs.scale(0, 1, 2, 3, 5, 10)
OFFERS_REFUSED = _inputs.scale(0, 1, 2, 3, 5, 10)
OWN_REFUSALS = _inputs.scale(0, 1, 2, 3, 5, 10)  # of this proposer's offers, in a row
SURPLUS = _inputs.scale(0, 15, 22, 27, 30, 31, 34, 39, 50)  # these three from -30
ABOVE_TAKEN = _inputs.scale(0, 15, 22, 27, 30, 31, 34, 39, 50)  # over the poorest offer that it took
ABOVE_REFUSED = _inputs.scale(0, 15, 22, 27, 30, 31, 34, 39, 50)  # over the best that it refused
ANSWER_INPUTS = _inputs.size


@helper
def after_deal(board: Board, zoo: Zoo, gained: int, lost: int, paid: int) -> tuple[int, int]:
    """How many species it would lack, and their price less its funds."""
    is_new = has(ALL_SPECIES & ~zoo.held, gained)
    is_gone = has(zoo.held & ~zoo.spares, lost)
    lacking = SPECIES - count(zoo.held) - is_new + is_gone
    prices = board.all_prices - zoo.value - is_new * board.prices[gained] + is_gone * board.prices[lost]
    funds = zoo.cash - zoo.debt - paid
    return lacking, prices - funds


@helper
def flags_of(deal: State, board: Board) -> int:
    proposer, partner = deal.zoos[deal.turn], deal.zoos[deal.partner]
    sold_out = ALL_SPECIES & ~deal.in_supply
    on_partners_way = board.ahead[board.routes[partner.route].first + partner.position]
    return (
        has(ALL_SPECIES & ~partner.held, deal.given)
        | has(proposer.spares, deal.given) << 1
        | has(sold_out, deal.given) << 2
        | has(partner.held & ~partner.spares, deal.taken) << 3
        | has(partner.spares, deal.taken) << 4
        | has(sold_out, deal.taken) << 5
        | has(on_partners_way, deal.given) << 6
        | has(on_partners_way, deal.taken) << 7
    )


@helper
def describe_terms(deal: State, board: Board, out: Activations) -> None:
    """It starts a new list of inputs."""
    proposer, partner = deal.zoos[deal.turn], deal.zoos[deal.partner]
    given, taken = deal.given, deal.taken
    profit = board.prices[given] - board.prices[taken] + deal.payment
    out.input_count = 0
    add_set(out, FLAGS, flags_of(deal, board), 1.0)
    add_input(out, GIVEN + given, 1.0 if given == NOTHING else 0.3)
    add_input(out, TAKEN + taken, 1.0 if taken == NOTHING else 0.3)
    add_input(out, PAYMENT, deal.payment * 0.15)
    add_input(out, GIVEN_PRICE, board.prices[given] * 0.15)
    add_input(out, TAKEN_PRICE, board.prices[taken] * 0.15)
    add_input(out, PROFIT, profit * 0.3)
    add_input(out, RIVALS, 1 / (deal.players - 1))
    add_amount(out, PROFIT_SCALE, profit + 20)
    add_amount(out, CASH, partner.cash + deal.payment)
    lacking, shortfall = after_deal(board, partner, given, taken, -deal.payment)
    add_amount(out, LACKING, lacking)
    add_amount(out, SHORTFALL, shortfall + 20)
    lacking, shortfall = after_deal(board, proposer, taken, given, deal.payment)
    add_amount(out, OWN_LACKING, lacking)
    add_amount(out, OWN_SHORTFALL, shortfall + 20)


@helper
def describe_gains(proposers: float, partners: float, out: Activations) -> None:
    """Both are in log-odds of winning."""
    add_amount(out, PARTNERS_GAIN, int(100 * partners + 50.5))
    add_input(out, PROPOSERS_GAIN, min(max(proposers, -2.0), 2.0))


@helper
def describe_answers(deal: State, board: Board, out: Activations) -> None:
    """The partner's earlier ones, beside the open offer."""
    answers = deal.memory[deal.partner]
    surplus = surplus_of(deal, board)
    add_input(out, REPUTATION + reputation_of(answers), 1.0)
    add_input(out, SHARE_TAKEN, 2 * answers.taken / (answers.taken + answers.refused + 1))
    add_amount(out, OFFERS_TAKEN, answers.taken)
    add_amount(out, OFFERS_REFUSED, answers.refused)
    add_amount(out, OWN_REFUSALS, answers.refusals[deal.turn])
    add_amount(out, SURPLUS, surplus + 30)
    if answers.taken:
        add_amount(out, ABOVE_TAKEN, surplus - answers.least_taken + 30)
    if answers.refused:
        add_amount(out, ABOVE_REFUSED, surplus - answers.most_refused + 30)
