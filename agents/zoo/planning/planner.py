"""ZOO's part of a `Planner`: its own kernels, and its search options for each effort."""

from zoogym.agents.search.planning.planner import HASTY, MAX_LINES, MAX_SEAT_CACHE, QUICK, THOROUGH, Planner
from zoogym.envs.zoo.components import MAX_OFFER
from zoogym.runtime.arrays import Array
from zoogym.runtime.rows import field

MAX_DISCOUNTS = 13


class ZooPlanner(Planner):
    # Addresses of kernels in `evaluation`,
    list_inputs: int = field("i8")
    # in `auctions`,
    list_bids: int = field("i8")
    follow_bids: int = field("i8")
    follow_next_lot: int = field("i8")
    # and in `offers`.
    list_offers: int = field("i8")
    evaluate_deal: int = field("i8")

    # Travel.
    evaluates_before_roll: int = field("i8")  # by the network, in place of the mean over the dice
    short_routes_only: int = field("i8")  # the trips round one circuit; a longer one is seldom much better
    scores_own_seat_only: int = field("i8")  # for a route or a vehicle, which hardly changes the rivals' scores
    prunes_vehicles: int = field("i8")  # where the search is not thorough

    # Auctions.
    follows_bidding: int = field("i8")  # or else the other seats are taken to pass
    follows_next_lot: int = field("i8")  # near the end, where the search is thorough

    # Offers.
    remembers_answers: int = field("i8")  # it goes by reputations, and each refusal in a row costs more
    partner_period: int = field("i8")  # if not 0, it offers only spare cards, and to a partner once in so many turns
    least_odds_taken: float = field("f8")  # of an offer that it makes at temperature 0
    discounts: Array = field("i8", MAX_DISCOUNTS)  # from the most that it would pay: the payments that it tries
    discount_count: int = field("i8")


THOROUGH_OPTIONS = {
    "beam_width": MAX_LINES,
    "window": 0.06,
    "is_thorough": True,
    "seat_cache_size": MAX_SEAT_CACHE,
    "evaluates_before_roll": False,
    "short_routes_only": False,
    "scores_own_seat_only": False,
    "prunes_vehicles": True,
    "follows_bidding": True,
    "follows_next_lot": True,
    "remembers_answers": True,
    "partner_period": 0,
    "least_odds_taken": 0.08,
    "discounts": (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 23, 2 * MAX_OFFER),
    "discount_count": MAX_DISCOUNTS,
}
QUICK_OPTIONS = {**THOROUGH_OPTIONS, "is_thorough": False}
HASTY_OPTIONS = {
    **QUICK_OPTIONS,
    "seat_cache_size": 64,  # clearing more entries would take longer than a hasty decision
    "evaluates_before_roll": True,
    "short_routes_only": True,
    "scores_own_seat_only": True,
    "prunes_vehicles": False,
    "follows_bidding": False,
    "partner_period": 8,
}
OPTIONS_BY_EFFORT = {THOROUGH: THOROUGH_OPTIONS, QUICK: QUICK_OPTIONS, HASTY: HASTY_OPTIONS}
