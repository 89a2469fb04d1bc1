"""The ZOO expert's weights. Values are in turns: 1 is what a turn on the road costs."""

from collections.abc import Mapping

from zoogym.envs.kernel.rows import Array, Row, field

DEFAULTS = {
    # What lacking a species costs.
    "species": 2.852,
    "rarity": -0.029,  # added, over the number of its squares on the world trip
    "sold_out": 0.056,  # more where the supply has none
    "in_sight": 0.068,  # the part that is forgiven where the rest of the trip passes it
    "endgame": 14.345,  # times the square root of all that is lacking: the last species cost the most
    # Money, by the thousand.
    "shortfall": 0.745,  # cash that the lacking species and the reserve still need
    "surplus": 0.036,  # any cash
    "reserve": 2.429,
    # Spare cards.
    "spare": 2.826,  # the first one, where there is trading; each further one is worth less
    "spare_price": 0.053,
    "corner": 0.239,  # taking the last card of a species that a rival lacks, by how close that rival is to winning
    # The road.
    "pace": 0.542,  # each square travelled
    "pace_when_poor": 0.116,
    "later": 0.02,  # a find after this roll, against one now
    "lure": 0.326,  # how strongly finds count in choosing a vehicle
    "find_chance": 0.174,  # of landing on a given square of a route
    "trip_overhead": 4.224,  # squares added to a route's length
    "guide": 8.372,
    "guide_patience": 0.358,  # a guide is saved unless a catch is worth this part of the best one ahead
    "swap": 20.021,  # city card 2
    # The market.
    "envy": 2.227,  # a partner's gain, against one's own
    "margin": 0.645,  # the least gain that an offer must bring
    "bid": 2.575,  # the part of its value that it will bid for a lot
}
SIGNED = {"rarity"}  # tuning keeps the others above 0, or the expert could be talked out of its cash


class Weights(Row):
    species: float = field("f8")
    rarity: float = field("f8")
    sold_out: float = field("f8")
    in_sight: float = field("f8")
    endgame: float = field("f8")
    shortfall: float = field("f8")
    surplus: float = field("f8")
    reserve: float = field("f8")
    spare: float = field("f8")
    spare_price: float = field("f8")
    corner: float = field("f8")
    pace: float = field("f8")
    pace_when_poor: float = field("f8")
    later: float = field("f8")
    lure: float = field("f8")
    find_chance: float = field("f8")
    trip_overhead: float = field("f8")
    guide: float = field("f8")
    guide_patience: float = field("f8")
    swap: float = field("f8")
    envy: float = field("f8")
    margin: float = field("f8")
    bid: float = field("f8")
    found: Array = field("f8", 16)  # [a species' squares on a route]: the chance of landing on one


def derived(weights: Mapping[str, float]) -> dict[str, list[float]]:
    missed = 1 - min(max(weights["find_chance"], 0.01), 1)
    return {"found": [1 - missed**squares for squares in range(16)]}
