"""Each effect against the rules, which play the deal to its end and every roll that can follow."""

import numpy as np
import pytest

from tests.envs.stepping import after, copied, members, named_effects, positions_from_play
from zoogym.envs import layout_of
from zoogym.envs.positions import positions_of
from zoogym.envs.zoo import components, moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.runtime.rows import dtype_of

SPECIES = set(range(components.SPECIES))
DECLINING = (moves.PASS, moves.REJECT, moves.CANCEL, moves.KEEP)
# How an open offer is closed with nothing more added to it.
REST_OF_AN_OFFER = {
    phases.OFFER_GIVE: moves.GIVE + components.NOTHING,
    phases.OFFER_TAKE: moves.TAKE + components.NOTHING,
    phases.OFFER_CASH: moves.NO_CASH,
    phases.ANSWER: moves.ACCEPT,
    phases.SWAP_GIVE: moves.GIVE + components.NOTHING,
}


def held(zoo):
    return set(members(zoo.held))


def spares(zoo):
    return set(members(zoo.spares))


def board_of(ruleset):
    return ruleset.board.reshape(-1).view(dtype_of(Board)).view(np.recarray)[0]


def squares_of(board, route):
    """From the first step to the trip's end."""
    first, length = int(board.routes[route].first), int(board.routes[route].length)
    return board.squares[first + 1 : first + 1 + length].tolist()


def closed(ruleset, state, action):
    """The state once the deal has been taken, or the bid has won."""
    state = copied(state)
    if phases.OFFERING >> int(state.phase) & 1:
        state.finished = (1 << int(state.players)) - 1  # so that nobody wins by it, which would settle a debt
    if action == moves.BID:
        state.bidders = 1 << state.seat
    later = after(ruleset, state, action)
    while later.phase in REST_OF_AN_OFFER and action not in DECLINING and later.seat >= 0:
        later = after(ruleset, later, REST_OF_AN_OFFER[later.phase])
    return later


def partner_of(state, action):
    if action > moves.TRADE:
        return (state.turn + action - moves.TRADE) % state.players
    if action in DECLINING:
        return None
    if action == moves.BID:
        return state.owner
    if state.phase == phases.ANSWER:
        return state.turn
    return state.partner if phases.WITH_PARTNER >> int(state.phase) & 1 else None


def own_side(board, state, zoo, later):
    def price(cards):
        return 1000 * int(board.prices[: components.SPECIES] @ cards.astype(int))

    def among(species):
        return len(held(later) & species) - len(held(zoo) & species)

    def circuits_needed(zoo):
        return sum(bool(set(squares_of(board, 2 * circuit)) & SPECIES - held(zoo)) for circuit in range(5))

    species_price = price(later.cards > 0) - price(zoo.cards > 0)
    return {
        "species": among(SPECIES),
        "species_price": species_price,
        "spares_price": price(later.cards) - price(zoo.cards) - species_price,
        "cash": 1000 * int(later.cash - zoo.cash),
        "debt": 1000 * int(later.debt - zoo.debt),
        "cash_after": 1000 * min(int(later.cash), 127),
        "lacking_after": len(SPECIES - held(later)),
        "completes": held(later) == SPECIES,
        "circuits_cleared": circuits_needed(zoo) - circuits_needed(later),
        "sold_out_species": among(SPECIES - set(members(state.in_supply))),
        "species_still_ahead": among(set(squares_of(board, zoo.route)[zoo.position :])),
    }


def partners_side(board, state, partner, later):
    zoo, changed = state.zoos[partner], later.zoos[partner]
    balance = int(changed.cash - zoo.cash)
    for species in SPECIES:
        is_only_card = 0 in (zoo.cards[species], changed.cards[species])
        worth = int(board.prices[species]) // (1 if is_only_card else 2)
        balance += worth * (int(changed.cards[species]) - int(zoo.cards[species]))
    own = own_side(board, state, zoo, changed)
    refusals = state.memory[partner].refusals[state.seat] if state.seat == state.turn else 0
    return {
        **{f"partner_{name}": own[name] for name in ("species", "species_price", "lacking_after")},
        "partner_balance": 1000 * balance,
        "partner_refusals": min(refusals, 10),
    }


def partners_cards(board, state, zoo, partner):
    useful = spares(partner) - held(zoo)
    return {
        "sellers": len(useful),
        "buyers": len(spares(zoo) - held(partner)),
        "affordable_spares": sum(board.prices[species] <= zoo.cash for species in useful),
        "scarce_species": sum(state.supply[species] == 0 for species in held(partner) - held(zoo)),
    }


def market(state):
    rivals = [state.zoos[seat] for seat in range(state.players) if seat != state.seat]
    return {
        "sellers": sum(state.animal in spares(rival) for rival in rivals),
        "buyers": sum(state.animal not in held(rival) for rival in rivals),
        "scarce_species": state.supply[state.animal] == 1,
    }


def trip(board, zoo, wanted):
    squares = squares_of(board, zoo.route)[zoo.position :]
    ahead = wanted & set(squares)
    price = sum(int(board.prices[species]) for species in ahead)
    return {
        "squares_left": min(len(squares), 127),
        "wanted_ahead": len(ahead),
        "wanted_price": 1000 * min(price, 127),
        "cash_to_spare": 1000 * np.clip(zoo.cash - price, -127, 127),
        "wanted_squares": sum(min(squares.count(species), 3) for species in ahead) if zoo.position == 0 else 0,
    }


def next_roll(ruleset, rolling, seat, wanted):
    """`rolling` waits for the dice. With a guide the pawn stays where it lands, even at the trip's end."""
    board = board_of(ruleset)
    rolling = copied(rolling)
    zoo = rolling.zoos[seat]
    zoo.guides = 1
    squares = squares_of(board, zoo.route)
    chances = positions_of(ruleset, np.array([rolling]).view(np.uint8).reshape(1, -1)).chances()[0]
    means = 0
    for outcome in np.flatnonzero(chances):
        position = int(after(ruleset, rolling, moves.ROLLS[outcome]).zoos[seat].position)
        square = squares[position - 1]
        is_affordable = square in wanted and board.prices[square] <= (zoo.cash or components.BIG_LOAN)
        price = 1000 * int(board.prices[square]) if is_affordable else 0
        missed = wanted & set(squares[zoo.position : position - 1]) - set(squares[position - 1 :])
        odds = [square in wanted, is_affordable, square == components.CITY, position == len(squares)]
        means += chances[outcome] * np.array([*odds, price, position - zoo.position, len(missed)])
    names = ("wanted_odds", "affordable_odds", "city_odds", "home_odds", "mean_price", "mean_squares", "mean_missed")
    return dict(zip(names, means, strict=True))


def played_out(ruleset, state, action):
    board = board_of(ruleset)
    seat = state.seat
    zoo = state.zoos[seat]
    later = closed(ruleset, state, action)
    changed = later.zoos[seat]
    effects = own_side(board, state, zoo, changed)
    wanted = set(members(state.in_supply)) - held(changed)

    partner = partner_of(state, action)
    if partner is not None:
        effects |= partners_side(board, state, partner, later)
    if action > moves.TRADE or state.phase == phases.OFFER_GIVE:
        return effects | partners_cards(board, state, zoo, state.zoos[partner])
    if state.phase in (phases.ROUTE, phases.TRAVEL):
        rolling = later if state.phase == phases.TRAVEL else after(ruleset, later, moves.ROLL)
        return effects | trip(board, changed, wanted) | next_roll(ruleset, rolling, seat, wanted)
    if state.phase == phases.BUY and action != moves.PASS:
        return effects | trip(board, changed, wanted) | market(state)
    return effects


@pytest.mark.parametrize("options", [{}, {"players": 6, "auction_every": 3}, {"play_on": True, "prices.tiger": 1000}])
def test_every_effect_is_what_the_rules_play_out(options):
    layout = layout_of("zoo")
    generator = np.random.default_rng(0)
    shown, seen_phases = set(), set()
    for positions in positions_from_play("zoo", "expert", 1200, games=3, **options):
        for state, action, effects in named_effects(positions, layout):
            is_common = state.phase in (phases.ROUTE, phases.TRAVEL, phases.OFFER_CASH)
            if generator.random() < (0.01 if is_common else 0.15) or effects["completes"]:
                expected = played_out(positions.ruleset, state, action)
                for name, unit in zip(layout.effects, layout.effect_units.tolist(), strict=True):
                    assert effects[name] == pytest.approx(float(expected.get(name, 0)), abs=0.501 * unit), (
                        name,
                        action,
                        state.phase,
                    )
                shown |= {name for name, amount in effects.items() if amount}
                seen_phases.add(state.phase)
    assert len(set(layout.effects) - shown) <= 1
    assert len(seen_phases) >= phases.DECISIONS - 3
