"""The inputs of the layout `zoo-seat-1`. They are the first of today's, but one marks the policy's own seat."""

from zoogym.agents.networks.mlp import Activations
from zoogym.agents.zoo.features import layout, offer
from zoogym.agents.zoo.features.holdings import describe_cards
from zoogym.agents.zoo.features.situation import describe_situation
from zoogym.agents.zoo.measures.seat import SeatFacts
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper

# Each network has all the inputs before this one.
INPUTS = layout.CONTESTED
OFFER_INPUTS = int(offer.PARTNERS_GAIN[0])
IS_OWN = layout.IS_RIVAL


@helper
def describe_seat(state: State, board: Board, own: SeatFacts, is_own: bool, out: Activations) -> None:
    out.input_count = 0
    price_lacking = describe_cards(own, board, out)
    describe_situation(state, board, own, price_lacking, is_own, out)
