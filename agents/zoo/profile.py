"""ZOO, to the general code in `agents` and `training`."""

from zoogym.agents.policies.network import Network
from zoogym.agents.profile import ExpertParts, LookaheadParts, Profile
from zoogym.agents.zoo import expert, greedy
from zoogym.agents.zoo.expert_weights import DEFAULTS, SIGNED, Weights, derived
from zoogym.agents.zoo.lookahead.appraisal import Evaluator, appraise, call_best_offer, call_chances
from zoogym.agents.zoo.lookahead.expectimax import choose, expand, judge
from zoogym.agents.zoo.lookahead.features import INPUTS, LAYOUT
from zoogym.agents.zoo.lookahead.offer_features import OFFER_INPUTS
from zoogym.agents.zoo.lookahead.offers import best_offer
from zoogym.agents.zoo.lookahead.targets import samples_from, write_inputs, write_offers
from zoogym.envs.core.loop import BOARD
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.kernel.rows import Array, fields_of, new_row
from zoogym.envs.zoo import SPEC, moves
from zoogym.envs.zoo.holdings import race_for_next_place
from zoogym.envs.zoo.state import State

TUNING = [{}, {}, {"offers_per_turn": 0}, {}, {"players": 2}, {"players": 4}]
OFFERS, WARM_OFFERS = 128, 40  # weighed in a turn; training gains more from more games


@kernel
def narrow_race(state: State) -> None:
    race_for_next_place(state)


def _evaluator(value: Array, answer: Array, opens_trades: bool) -> Array:
    row = new_row(Evaluator)
    evaluator = fields_of(row, Evaluator)
    evaluator.network, evaluator.answers = fields_of(value, Network), fields_of(answer, Network)
    evaluator.engine[:BOARD] = SPEC.addresses
    evaluator.appraise, evaluator.expand = appraise.link(call_chances), expand.link(call_chances)
    evaluator.best_offer = best_offer.link(call_best_offer)
    evaluator.offers_weighed = opens_trades * (WARM_OFFERS if evaluator.network.temperature else OFFERS)
    return row


PROFILE = Profile(
    scripted={"greedy": (1, greedy.choose)},
    expert=ExpertParts(1, expert.choose, expert.standing, Weights, DEFAULTS, derived, SIGNED, TUNING),
    lookahead=LookaheadParts(
        LAYOUT, INPUTS, OFFER_INPUTS, choose, judge, _evaluator, samples_from, write_inputs, write_offers
    ),
    search={"guide": "pretrained", "judge": "pretrained", "rollouts": 96, "horizon": 1, "caution": 2.0},
    # The steps of an offer: a rollout would show only what the guide takes, not what the real partner does.
    unsearched=[*range(moves.GIVE, moves.FIRST_CATCH), *range(moves.SELL + 1, moves.ACTIONS), moves.CANCEL],
    race_for_next_place=narrow_race,
    recipe={"gamma": 0.995, "gae_lambda": 0.8},
    minutes=15.0,
)
