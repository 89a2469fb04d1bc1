"""ZOO, to the general code in `agents` and `training`."""

from zoogym.agents.frozen.zoo.layouts import FROZEN
from zoogym.agents.frozen.zoo.unseen import UNSEEN
from zoogym.agents.profile import (
    ExpertParts,
    LevelParts,
    PlanningKernels,
    PlanningParts,
    PlanningSearch,
    PlanningTraining,
    Profile,
)
from zoogym.agents.zoo import expert, greedy
from zoogym.agents.zoo.expert_weights import DEFAULTS, SIGNED, ZooWeights, derived
from zoogym.agents.zoo.odd_trader import OddTrader
from zoogym.agents.zoo.planning import auctions, choices, evaluation, offers
from zoogym.agents.zoo.planning.house_rules import house_rules
from zoogym.agents.zoo.planning.planner import OPTIONS_BY_EFFORT, ZooPlanner
from zoogym.agents.zoo.strategies import STRATEGIES
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.components import HOME, SPECIES
from zoogym.envs.zoo.holdings import race_for_next_place
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import count

TUNING = [{}, {}, {"offers_per_turn": 0}, {}, {"players": 2}, {"players": 4}]


@kernel
def narrow_race(state: State) -> None:
    race_for_next_place(state)


@kernel
def may_win(state: State, seat: int) -> int:
    """False if the seat surely cannot win before the next chance event."""
    zoo = state.zoos[seat]
    lots = state.lots_left + (state.phase == phases.AUCTION)
    most_species = count(zoo.held) + 1 + lots
    return state.round_number == state.max_rounds or (zoo.route == HOME and most_species >= SPECIES)


PLANNING = PlanningParts(
    layout=evaluation.LAYOUT,
    kernels=PlanningKernels(
        planner=ZooPlanner,
        quiescence=evaluation.quiescence,
        describe=evaluation.describe,
        evaluate=evaluation.evaluate,
        list_lines=choices.list_lines,
        own={
            "list_inputs": (evaluation.list_inputs, evaluation.call_list_inputs),
            "list_bids": (auctions.list_bids, auctions.call_list_bids),
            "follow_bids": (auctions.follow_bids, auctions.call_follow_bids),
            "follow_next_lot": (auctions.follow_next_lot, auctions.call_follow_next_lot),
            "list_offers": (offers.list_offers, offers.call_list_offers),
            "evaluate_deal": (offers.evaluate_deal, offers.call_evaluate_deal),
        },
        describe_question=offers.describe_question,
    ),
    search=PlanningSearch(OPTIONS_BY_EFFORT, temperature_scale=0.01, caches_lines=False),
    training=PlanningTraining(
        recipe={"opponents": ["self", "self", "self", "self", "expert", "greedy"], "odd_share": 0.1},
        house_rules=house_rules,
        averages_luck=True,
        upgrade_checkpoint=FROZEN.upgraded_checkpoint,
        odd_trader=OddTrader,
    ),
)
PROFILE = Profile(
    scripted={"greedy": (1, greedy.choose)},
    expert=ExpertParts(1, expert.choose, expert.standing, ZooWeights, DEFAULTS, derived, SIGNED, TUNING),
    planning=PLANNING,
    frozen=FROZEN,
    unseen=UNSEEN,
    levels=LevelParts(
        lapses=(930, 660, 468, 333, 214, 112),
        steady_phases=phases.OFFERING & ~(1 << phases.ANSWER),
        guesses=1000,
        guessing_phases=1 << phases.ROUTE,
    ),
    strategies=STRATEGIES,
    search={"guide": "pretrained", "judge": "pretrained", "rollouts": 96, "horizon": 1, "caution": 2.0},
    knows_one_board={"pretrained": "champion"},
    # The steps of an offer: a rollout would show only what the guide takes, not what the real partner does.
    unsearched=[*range(moves.GIVE, moves.FIRST_CATCH), *range(moves.SELL + 1, moves.ACTIONS), moves.CANCEL],
    opens_offer=lambda action: action > moves.TRADE,
    is_offering=lambda state: bool(phases.OFFER_GIVE <= state.phase <= phases.OFFER_CASH),
    may_win=may_win,
    race_for_next_place=narrow_race,
    placed_seats=lambda states: states.finished,
    recipe={"gamma": 0.995, "gae_lambda": 0.8},
    effects_recipe={
        # Not "self": it would learn to fleece its own early snapshots in trades, and little else.
        "opponents": ["greedy", "expert", "sparring"],
        # With no offers, a game's steps all go to learning the trips.
        "variants": [
            {},
            {},
            {"offers_per_turn": 0},
            {"offers_per_turn": 0},
            {"players": 2},
            {"players": 4, "offers_per_turn": 0},
            {"players": 5},
        ],
        "minibatch": 512,
        "gamma": 0.997,
        "gae_lambda": 0.9,
        "learning_rate": 2e-3,
    },
    minutes=15.0,
)
