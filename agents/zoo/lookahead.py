"""A lookahead policy's choice: it follows each move, over all rolls, to where its network can judge the game."""

import math

from zoogym.agents.network import gumbel
from zoogym.agents.zoo.appraisal import THOUGHT, Mind, Thought, begin_thought, log_odds
from zoogym.agents.zoo.dice import ROLL_ODDS, ROLLS
from zoogym.envs.kernel.bits import count, has, lowest, without_lowest
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import call, copy_of, scratch
from zoogym.envs.status import CHANCES, NOBODY, Chances, first_legal
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.state import (
    ACCEPT,
    AUCTION,
    BID,
    CARD,
    CATCH,
    DICE,
    FIRST_CATCH,
    OFFER_CASH,
    OFFER_GIVE,
    PASS,
    SWAP_TAKE,
    TRAVEL,
    State,
)
from zoogym.envs.zoo.tables import ALL_SPECIES

NO_OFFER = -1
# In log-odds. A rival can pick its offers where the network errs, so a small gain is not believed.
ANSWER_MARGIN = 0.06
WOBBLE = 0.01  # at temperature 1


@helper
def is_at_rest(state: State) -> bool:
    """Whether the network judges such a state. These are also the states that it learns from."""
    if state.phase == AUCTION:
        return state.leader == NOBODY and count(state.bidders) == state.players - 1
    is_unknown_card = state.phase == CARD and count(state.next_cards) > 1
    return state.phase <= TRAVEL or state.phase == SWAP_TAKE or is_unknown_card


@helper
def foresee(state: State, board: Board, mind: Mind, thought: Thought, out: Chances) -> None:
    is_judged = state.seat == NOBODY or is_at_rest(state)
    call(mind.appraise if is_judged else mind.expand, (state, board, mind, thought, out))


@helper
def foresee_move(state: State, board: Board, mind: Mind, thought: Thought, action: int, out: Chances) -> None:
    after = copy_of(state)
    call(mind.apply_move, (after, board, action))
    foresee(after, board, mind, thought, out)


@helper
def add_outcome(
    state: State, board: Board, mind: Mind, thought: Thought, outcome: int, odds: float, out: Chances
) -> None:
    after, chances = copy_of(state), scratch(CHANCES)
    call(mind.apply_chance, (after, board, outcome))
    foresee(after, board, mind, thought, chances)
    for seat in range(state.players):
        out.seats[seat] += odds * chances.seats[seat]


@helper
def average_outcomes(state: State, board: Board, mind: Mind, thought: Thought, out: Chances) -> None:
    out.seats[:] = 0
    zoo, cards = state.zoos[state.turn], int(state.next_cards)
    if state.phase == DICE:
        left, unused = board.routes[zoo.route].length - zoo.position, 1.0
        for pips in range(zoo.vehicle + 1, 6 * zoo.vehicle + 7):
            odds = ROLL_ODDS[zoo.vehicle, pips] if pips < left else unused  # all higher rolls end the trip too
            add_outcome(state, board, mind, thought, ROLLS[pips], odds, out)
            unused -= odds
            if pips >= left:
                return
        return
    while cards:
        add_outcome(state, board, mind, thought, lowest(cards), 1 / count(state.next_cards), out)
        cards = without_lowest(cards)


@helper
def likely_bid(state: State) -> int:
    """Bidding is too long to follow, so a lot goes to its highest bidder, or else to the first who lacks it."""
    zoo = state.zoos[state.seat]
    return BID if state.leader == NOBODY and zoo.cash >= state.price and not has(zoo.held, state.animal) else PASS


@kernel
def expand(state: State, board: Board, mind: Mind, thought: Thought, out: Chances) -> None:
    """One step deeper: the mean over chance, or the best for the seat that decides. It changes `state.legal`."""
    if state.seat < 0:
        average_outcomes(state, board, mind, thought, out)
        return
    if state.phase == AUCTION:
        foresee_move(state, board, mind, thought, likely_bid(state), out)
        return
    call(mind.list_moves, (state, board))
    if state.phase == CATCH:  # a duplicate is seldom worth a guide
        state.legal[1] &= (ALL_SPECIES & ~state.zoos[state.seat].held) << FIRST_CATCH - 64
    chances, best = scratch(CHANCES), -1.0
    for word in range(2):  # the later words hold offers
        actions = state.legal[word]
        while actions:
            foresee_move(state, board, mind, thought, 64 * word + lowest(actions), chances)
            actions = without_lowest(actions)
            if chances.seats[state.seat] > best or best < 0:
                best = chances.seats[state.seat]
                for seat in range(state.players):
                    out.seats[seat] = chances.seats[seat]


@kernel
def choose(state: State, board: Board, mind: Mind, noise: int) -> int:
    thought, chances = scratch(THOUGHT), scratch(CHANCES)
    begin_thought(thought, state.seat)
    if OFFER_GIVE <= state.phase <= OFFER_CASH or (state.phase <= TRAVEL and state.offers_left):
        action = call(mind.best_offer, (state, board, mind, thought))
        if action != NO_OFFER:
            return action
    best, best_score = first_legal(state.legal), -math.inf
    for word in range(2):
        actions = state.legal[word]
        while actions:
            action, actions = 64 * word + lowest(actions), without_lowest(actions)
            foresee_move(state, board, mind, thought, action, chances)
            score = log_odds(chances, state.seat, state.players) - ANSWER_MARGIN * (action == ACCEPT)
            if mind.network.temperature > 0:
                score += WOBBLE * mind.network.temperature * gumbel(noise, action)
            if score > best_score:
                best, best_score = action, score
    return best


@kernel
def judge(state: State, board: Board, mind: Mind, thinker: int, is_mean: int, out: Chances) -> None:
    """Any state's chances, for search. With `is_mean`, the mean of those after the chance event that is due."""
    thought, position = scratch(THOUGHT), copy_of(state)
    begin_thought(thought, thinker)
    if is_mean:
        call(mind.expand, (position, board, mind, thought, out))
    else:
        foresee(position, board, mind, thought, out)
