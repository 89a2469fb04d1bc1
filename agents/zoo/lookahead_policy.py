"""A network that judges ZOO positions, as an agent."""

import hashlib

from zoogym.agents.policy import NetworkAgent, Shape
from zoogym.agents.zoo import appraisal, features, lookahead, lookahead_offers
from zoogym.agents.zoo.offer_features import OFFER_INPUTS
from zoogym.envs.errors import InputError
from zoogym.envs.kernel.rows import Array, fields_of, new_row
from zoogym.envs.players import Script
from zoogym.envs.spec import GameSpec

OFFERS, WARM_OFFERS = 128, 40  # weighed in a turn; training gains more from more games


class LookaheadPolicy(NetworkAgent):
    """Its `value` layers score one seat, and the seats' win chances are the softmax of their scores.
    Its `answer` layers guess whether an offer will be taken.

    It plays the move that leaves it the best chance. Above temperature 0 it also plays moves that are nearly as good.
    """

    @staticmethod
    def shape_for(spec: GameSpec) -> Shape:
        if spec.name != "zoo":
            raise InputError(f"a lookahead policy plays zoo, not {spec.name}")
        return Shape(features.LAYOUT, features.INPUTS, {"value": 1}, {"answer": OFFER_INPUTS})

    def _link(self) -> Script:
        row, spec = new_row(appraisal.Mind), self.spec
        mind = fields_of(row, appraisal.Mind)
        mind.list_moves, mind.apply_move = spec.list_moves.address, spec.apply_move.address
        mind.apply_chance, mind.appraise = spec.apply_chance.address, appraisal.appraise.address
        mind.expand, mind.best_offer = lookahead.expand.address, lookahead_offers.best_offer.address
        mind.offers_weighed = WARM_OFFERS if self.temperature else OFFERS
        self._fill_network(mind.network, "value")
        self._fill_network(mind.answers, "answer")
        return Script(spec, lookahead.choose, row)

    def without_offers(self) -> Array:
        """Its script's weights for play that opens no trade, which is several times as fast."""
        row = self.script.weights.copy()
        fields_of(row, appraisal.Mind).offers_weighed = 0
        return row

    @property
    def fingerprint(self) -> str:
        """Its play also depends on code, all of which its offers import."""
        return hashlib.sha256(f"{super().fingerprint} {lookahead_offers.best_offer.source_hash}".encode()).hexdigest()
