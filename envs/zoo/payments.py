"""Paying for an animal, a fee or bail, with a loan if need be."""

from zoogym.envs.kernel.compiler import helper
from zoogym.envs.status import allow
from zoogym.envs.zoo.holdings import take_from_supply
from zoogym.envs.zoo.state import BAIL, BORROW_BIG, BORROW_SMALL, BUY, FEE, PASS, PAY, TURN_OVER, State, Zoo
from zoogym.envs.zoo.tables import BIG_LOAN, GUIDE_CARD, NOTHING, PRISON_TURNS, SMALL_LOAN


@helper
def list_payments(state: State, zoo: Zoo) -> None:
    """A fee that the seat can afford leaves `pay` as its only move, so it is not asked."""
    is_short = zoo.cash < state.price
    may_borrow = is_short & ((state.phase == FEE) | (zoo.cash == 0))
    allow(state.legal, PAY, int(not is_short))
    allow(state.legal, PASS, int(state.phase != FEE))
    allow(state.legal, BORROW_SMALL, int(may_borrow & (state.price <= SMALL_LOAN)))
    allow(state.legal, BORROW_BIG, int(may_borrow & (state.price <= BIG_LOAN)))


@helper
def settle_payment(state: State, zoo: Zoo, action: int) -> None:
    if action != PASS:
        loan = SMALL_LOAN * (action == BORROW_SMALL) + BIG_LOAN * (action == BORROW_BIG)
        zoo.cash += loan - state.price
        zoo.debt += loan + loan // 5
        if state.phase == BUY:
            take_from_supply(state, zoo, state.animal)
        elif state.card == GUIDE_CARD:
            zoo.guides += 1
    elif state.phase == BAIL:
        zoo.misses = PRISON_TURNS
    state.phase, state.animal, state.price = TURN_OVER, NOTHING, 0
