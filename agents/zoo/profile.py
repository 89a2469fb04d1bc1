"""ZOO, to the general code in `agents` and `training`."""

from zoogym.agents.networks.mlp import MAX_WIDTH, Network
from zoogym.agents.profile import ExpertParts, LevelParts, LookaheadParts, OlderLayout, PlanningParts, Profile
from zoogym.agents.search.planning.planner import MAX_LINES, call_expectimax, call_list_lines
from zoogym.agents.zoo import expert, greedy
from zoogym.agents.zoo.expert_weights import DEFAULTS, SIGNED, Weights, derived
from zoogym.agents.zoo.features.offer import OFFER_INPUTS
from zoogym.agents.zoo.features.seat import INPUTS, IS_OWN, LAYOUT
from zoogym.agents.zoo.lookahead.appraisal import Evaluator, appraise, call_best_offer, call_chances
from zoogym.agents.zoo.lookahead.expectimax import choose, expand, judge
from zoogym.agents.zoo.lookahead.offers import best_offer
from zoogym.agents.zoo.odd_trader import OddTrader
from zoogym.agents.zoo.planning import appraisal, auctions, choices, features, offers, reputations
from zoogym.agents.zoo.planning.house_rules import house_rules
from zoogym.agents.zoo.unseen import UNSEEN
from zoogym.envs.core.loop import BOARD
from zoogym.envs.zoo import SPEC, moves, phases
from zoogym.envs.zoo.components import HOME, SPECIES
from zoogym.envs.zoo.holdings import race_for_next_place
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import count
from zoogym.runtime.rows import fields_of, new_row

TUNING = [{}, {}, {"offers_per_turn": 0}, {}, {"players": 2}, {"players": 4}]
OFFERS, WARM_OFFERS = 128, 40  # weighed in a turn, at temperature 0 and above


@kernel
def narrow_race(state: State) -> None:
    race_for_next_place(state)


@kernel
def may_win(state: State, seat: int) -> int:
    zoo, lots = state.zoos[seat], state.lots_left + (state.phase == phases.AUCTION)
    return state.round_number == state.max_rounds or (zoo.route == HOME and count(zoo.held) + 1 + lots >= SPECIES)


def _evaluator(value: Array, answer: Array, opens_trades: bool) -> Array:
    row = new_row(Evaluator)
    evaluator = fields_of(row, Evaluator)
    evaluator.network, evaluator.answers = fields_of(value, Network), fields_of(answer, Network)
    evaluator.engine[:BOARD] = SPEC.addresses
    evaluator.appraise, evaluator.expand = appraise.link(call_chances), expand.link(call_chances)
    evaluator.best_offer = best_offer.link(call_best_offer)
    evaluator.offers_weighed = opens_trades * (WARM_OFFERS if evaluator.network.temperature else OFFERS)
    return row


PLANNING = PlanningParts(
    layout=features.LAYOUT,
    inputs=features.INPUTS,
    older=OlderLayout(features.OLDER_LAYOUT, features.OLDER_INPUTS, reputations.OLDER_ANSWER_INPUTS),
    outputs=1,
    rival_inputs=features.RIVAL_INPUTS,
    widest=MAX_WIDTH,
    rest=appraisal.rest,
    describe=appraisal.describe,
    appraise=appraisal.appraise,
    list_lines=choices.list_lines,
    own_kernels=[
        (features.list_inputs, features.call_list_inputs),
        (auctions.list_bids, call_list_lines),
        (auctions.follow_bids, auctions.call_follow_bids),
        (offers.list_offers, call_list_lines),
        (offers.weigh_deal, offers.call_weigh_deal),
        (auctions.follow_next_lot, call_expectimax),
    ],
    temperature_scale=0.01,
    window=0.06,
    most_lines=MAX_LINES,
    caches_lines=False,
    remembers_seats=True,
    averages_luck=True,
    house_rules=house_rules,
    recipe={"opponents": [*["self"] * 4, "expert", "greedy"], "odd_share": 0.1},
    answer_inputs=reputations.ANSWER_INPUTS,
    describe_question=offers.describe_question,
    odd_trader=OddTrader,
)
PROFILE = Profile(
    scripted={"greedy": (1, greedy.choose)},
    expert=ExpertParts(1, expert.choose, expert.standing, Weights, DEFAULTS, derived, SIGNED, TUNING),
    planning=PLANNING,
    unseen=UNSEEN,
    levels=LevelParts(
        (930, 660, 468, 333, 214, 112),
        steady_phases=phases.OFFERING & ~(1 << phases.ANSWER),
        guesses=1000,
        guessing_phases=1 << phases.ROUTE,
    ),
    lookahead=LookaheadParts(LAYOUT, INPUTS, OFFER_INPUTS, choose, judge, _evaluator, features.INHERITED, IS_OWN),
    search={"guide": "pretrained", "judge": "pretrained", "rollouts": 96, "horizon": 1, "caution": 2.0},
    knows_one_board={"pretrained": "champion"},
    # The steps of an offer: a rollout would show only what the guide takes, not what the real partner does.
    unsearched=[*range(moves.GIVE, moves.FIRST_CATCH), *range(moves.SELL + 1, moves.ACTIONS), moves.CANCEL],
    opens_offer=lambda action: action > moves.TRADE,
    is_offering=lambda state: bool(phases.OFFER_GIVE <= state.phase <= phases.OFFER_CASH),
    may_win=may_win,
    race_for_next_place=narrow_race,
    recipe={"gamma": 0.995, "gae_lambda": 0.8},
    minutes=15.0,
)
