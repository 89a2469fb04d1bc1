"""The ZOO expert's weights. Values are in turns: 1 is what a turn on the road costs."""

from collections.abc import Mapping

from zoogym.agents.profile import defaults_of, weight
from zoogym.runtime.arrays import Array
from zoogym.runtime.rows import Row, field


class ZooWeights(Row):
    # What lacking a species costs.
    species: float = weight(2.852)
    rarity: float = weight(-0.029)  # added, over the number of its squares on the world trip
    sold_out: float = weight(0.056)  # more where the supply has none
    in_sight: float = weight(0.068)  # the part that is forgiven where the rest of the trip passes it
    endgame: float = weight(14.345)  # times the square root of all that is lacking: the last species cost the most
    # Money, by the thousand.
    shortfall: float = weight(0.745)  # cash that the lacking species and the reserve still need
    surplus: float = weight(0.036)  # any cash
    reserve: float = weight(2.429)
    # Spare cards.
    spare: float = weight(2.826)  # the first one, where there is trading; each further one is worth less
    spare_price: float = weight(0.053)
    corner: float = weight(0.239)  # taking the last card that a rival lacks, by how close that rival is to winning
    # The road.
    pace: float = weight(0.542)  # each square travelled
    pace_when_poor: float = weight(0.116)
    later: float = weight(0.02)  # a find after this roll, against one now
    lure: float = weight(0.326)  # how strongly finds count in choosing a vehicle
    find_chance: float = weight(0.174)  # of landing on a given square of a route
    trip_overhead: float = weight(4.224)  # squares added to a route's length
    guide: float = weight(8.372)
    guide_patience: float = weight(0.358)  # a guide is saved unless a catch is worth this part of the best one ahead
    swap: float = weight(20.021)  # city card 2
    # The market.
    envy: float = weight(2.227)  # a partner's gain, against one's own
    margin: float = weight(0.645)  # the least gain that an offer must bring
    bid: float = weight(2.575)  # the part of its value that it will bid for a lot
    # What `derived` makes of those.
    found: Array = field("f8", 16)  # [a species' squares on a route]: the chance of landing on one


DEFAULTS = defaults_of(ZooWeights)
SIGNED = {"rarity"}  # tuning keeps the others above 0, or the expert could be talked out of its cash


def derived(weights: Mapping[str, float]) -> dict[str, list[float]]:
    missed = 1 - min(max(weights["find_chance"], 0.01), 1)
    return {"found": [1 - missed**squares for squares in range(16)]}
