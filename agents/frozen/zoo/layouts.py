"""The layouts `zoo-seat-1`, which `pretrained` has, and `zoo-seat-2`, which `champion` has."""

import numpy as np

from zoogym.agents.frozen.layouts import FrozenLayouts, LookaheadLayout
from zoogym.agents.frozen.zoo import features
from zoogym.agents.frozen.zoo.evaluation import Evaluator, call_best_offer, call_chances, evaluate
from zoogym.agents.frozen.zoo.expectimax import choose, expand, judge
from zoogym.agents.frozen.zoo.offers import best_offer
from zoogym.agents.networks.mlp import Network
from zoogym.agents.search.planning.planner import SYSTEM_MATH
from zoogym.agents.zoo.features import layout, offer
from zoogym.agents.zoo.planning.evaluation import LAYOUT
from zoogym.agents.zoo.planning.planner import MAX_DISCOUNTS, THOROUGH_OPTIONS
from zoogym.envs.zoo import SPEC
from zoogym.runtime.arrays import Array
from zoogym.runtime.rows import fields_of, new_row

OFFERS, WARM_OFFERS = 128, 40  # that `zoo-seat-1` weighs in a turn, at temperature 0 and above


def _evaluator(value: Array, answer: Array, opens_trades: bool) -> Array:
    row = new_row(Evaluator)
    evaluator = fields_of(row, Evaluator)
    evaluator.network = fields_of(value, Network)
    evaluator.answers = fields_of(answer, Network)
    evaluator.engine[:] = SPEC.addresses
    evaluator.evaluate = evaluate.link(call_chances)
    evaluator.expand = expand.link(call_chances)
    evaluator.best_offer = best_offer.link(call_best_offer)
    if opens_trades:
        evaluator.offers_weighed = WARM_OFFERS if evaluator.network.temperature else OFFERS
    return row


def _inherited() -> Array:
    """An input's twin for other boards starts with the same weights."""
    inputs = np.arange(features.INPUTS)
    inherited = np.full(layout.INPUTS, -1)
    inherited[inputs] = inputs
    inherited[layout.ON_OTHER_BOARDS[inputs]] = inputs
    return inherited


FROZEN = FrozenLayouts(
    today=LAYOUT,
    # Each network has all the inputs before the one that is named.
    float32=LAYOUT._replace(name="zoo-seat-2", inputs=layout.OWN_REPUTATION, answer_inputs=offer.REPUTATION),
    # It remembers no answer. So as not to pester, it makes an offer only in some turns, and only with a real chance.
    float32_options={
        **THOROUGH_OPTIONS,
        "math": SYSTEM_MATH,
        "follows_next_lot": False,
        "remembers_answers": False,
        "least_odds_taken": 0.25,
        "discounts": np.arange(MAX_DISCOUNTS),
        "discount_count": 12,
    },
    lookahead=LookaheadLayout(
        name="zoo-seat-1",
        inputs=features.INPUTS,
        answer_inputs=features.OFFER_INPUTS,
        choose=choose,
        judge=judge,
        evaluator=_evaluator,
        inherited=_inherited(),
        own_input=features.IS_OWN,
    ),
)
