"""What makes one move in ZOO worse than another, in facts that the board shows. Each kind favours `better`."""

import itertools

from zoogym.agents.advice.adviser import after_line
from zoogym.envs.core.text import counted
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.components import BIG_LOAN, ROLL_ODDS, SPECIES_NAMES, grants_of
from zoogym.envs.zoo.view.text import money
from zoogym.runtime.intrinsics.bits import members
from zoogym.ui.teaching.reasons import MarksView, Reason, TriedMove, either_way
from zoogym.ui.zoo.deals import Deal

SUPPOSES_CHANCE = False  # two vehicles roll other dice, so no one roll would compare like with like
LONGEST_SEQUEL = 3
UNTOLD = ()
CLEAR_ODDS = 0.05  # a difference in a probability that is worth a word
CLEAR_SQUARES = 3  # likewise, in a count of squares
LONGEST_ROLL = 18
CHEAP = 2  # thousands
DICE = ("1 die", "2 dice", "3 dice")  # [vehicle]


def _winners(deal: Deal) -> set[int]:
    end = deal.tried.end
    return set((after_line(end, ["accept"]) if deal.verb == "cash" else end).winners)


def _if_done(reason: Reason, worse: Deal, better: Deal) -> Reason:
    """For what an offer or a bid brings about only with the others' consent."""
    return reason._replace(against=reason.against + worse.condition, in_favour=reason.in_favour + better.condition)


def _named(deal: Deal, distances: list[int]) -> list[str]:
    ahead = deal.squares_ahead()
    return [ahead[squares - 1] for squares in distances]


def _can_pay(deal: Deal, name: str) -> bool:
    """With no cash at all, a loan may do."""
    return deal.prices[name] <= (deal.cash or BIG_LOAN)


def win(worse: Deal, better: Deal) -> Reason | None:
    if worse.seat in _winners(better) - _winners(worse):
        return _if_done(Reason("passes up the win", "wins the game"), worse, better)
    return None


def rivals_win(worse: Deal, better: Deal) -> Reason | None:
    for rival in sorted(_winners(worse) - _winners(better) - {worse.seat}):
        return _if_done(Reason(f"lets player {rival} win", f"does not let player {rival} win at once"), worse, better)
    return None


def species(worse: Deal, better: Deal) -> Reason | None:
    if len(better.held()) <= len(worse.held()):
        return None
    name = next(name for name in better.held() if name not in worse.held())
    if worse.state.zoos[worse.seat].cards[SPECIES_NAMES.index(name)]:
        return _if_done(Reason(f"gives up the zoo's only {name}", f"keeps the zoo's only {name}"), worse, better)
    lacking = f"the {name}, which the zoo lacks"
    return _if_done(Reason(f"goes without {lacking}", f"gets {lacking}"), worse, better)


def rivals_species(worse: Deal, better: Deal) -> Reason | None:
    if worse.state.phase == phases.SWAP_TAKE:  # what the rival gets in return is still open
        return None
    for rival in worse.tried.rivals:
        more = len(worse.held(rival))
        fewer = len(better.held(rival))
        if more > fewer:
            return _if_done(
                either_way(f"leaves player {rival} with {{}} species, not {{}}", more, fewer), worse, better
            )
    return None


def dearer_species(worse: Deal, better: Deal) -> Reason | None:
    own = [name for name in worse.held() if name not in better.held()]
    other = [name for name in better.held() if name not in worse.held()]
    if len(own) != 1 or len(other) != 1 or worse.prices[own[0]] >= worse.prices[other[0]]:
        return None
    cheap, dear = (f"the {name} (price {money(worse.prices[name])})" for name in (*own, *other))
    return _if_done(either_way("leaves the zoo {} in place of {}", cheap, dear), worse, better)


def prison(worse: Deal, better: Deal) -> Reason | None:
    if worse.state.phase == phases.BAIL and worse.verb == "pass":
        return Reason("misses three turns", "saves three turns")
    return None


def short_of_cash(worse: Deal, better: Deal) -> Reason | None:
    if worse.verb == "route" or worse.is_before_a_fee:
        return None
    for squares, name in worse.finds().items():
        price = worse.prices[name]
        is_near = squares <= LONGEST_ROLL and squares in better.finds()
        if is_near and price <= better.cash and not _can_pay(worse, name):
            animal = f"the {name}, which is {counted(squares, 'square')} on and costs {money(price)}"
            against = f"leaves {money(worse.cash)} in cash, too little for {animal}"
            in_favour = f"leaves {money(better.cash)} in cash, enough for {animal}"
            return _if_done(Reason(against, in_favour, tuple(_named(worse, [squares]))), worse, better)
    return None


def lot(worse: Deal, better: Deal) -> Reason | None:
    state = worse.state
    if state.phase != phases.AUCTION:
        return None
    name = SPECIES_NAMES[state.animal]
    if worse.verb == "bid":
        card = f"a spare {name}" if state.zoos[worse.seat].cards[state.animal] else f"the {name}"
        deal = f"player {state.owner} {money(state.price)} for {card}, whose price is {money(worse.prices[name])}"
        return Reason(f"offers {deal}", f"does not offer {deal}")
    for rival in members(state.bidders):
        if rival != worse.seat and not state.zoos[rival].cards[state.animal]:
            contest = f"against player {rival}, who lacks the {name}"
            return Reason(f"does not bid {contest}", f"bids {contest}")
    return None


def _landing_odds(deal: Deal, distances: list[int]) -> float:
    return float(ROLL_ODDS[deal.vehicle, distances].sum())


def landing_odds(worse: Deal, better: Deal) -> Reason | None:
    if worse.state.phase != phases.TRAVEL:
        return None
    near = {squares: name for squares, name in worse.finds().items() if squares <= LONGEST_ROLL}
    lower, higher = (_landing_odds(deal, list(near)) for deal in (worse, better))
    # The lead must not rest on animals that are too dear.
    buys_less, buys_more = (
        _landing_odds(deal, [squares for squares, name in near.items() if _can_pay(deal, name)])
        for deal in (worse, better)
    )
    if min(higher - lower, buys_more - buys_less) < CLEAR_ODDS:
        return None
    reached = [squares for squares in near if ROLL_ODDS[better.vehicle, squares]]
    landing = "lands on an animal that the zoo lacks {:.0%} of the time, not {:.0%}"
    return either_way(landing, lower, higher, _named(worse, reached))


def pace(worse: Deal, better: Deal) -> Reason | None:
    if worse.state.phase != phases.TRAVEL or worse.vehicle >= better.vehicle:
        return None
    to_go = counted(len(worse.squares_ahead()), "square")
    return either_way(f"rolls {{}}, not {{}}, with {to_go} still to go", DICE[worse.vehicle], DICE[better.vehicle])


def route(worse: Deal, better: Deal) -> Reason | None:
    if worse.verb != "route":
        return None
    own, other = (set(deal.finds().values()) for deal in (worse, better))
    if len(other) <= len(own):
        return None
    missed = [squares for squares, name in better.finds().items() if name not in own]
    passing = "passes {} of the species that the zoo lacks, not {}"
    return either_way(passing, len(own), len(other), _named(better, missed))


def _most_bought(deal: Deal) -> int:
    """Of the species ahead that the zoo lacks, the cheapest first."""
    prices = sorted(deal.prices[name] for name in set(deal.finds().values()))
    return sum(spent <= deal.cash for spent in itertools.accumulate(prices))


def affordable(worse: Deal, better: Deal) -> Reason | None:
    if worse.verb != "route" or _most_bought(worse) >= _most_bought(better):
        return None
    buying = "leaves the cash to buy at most {} of the new species on its way, not {}"
    return either_way(buying, _most_bought(worse), _most_bought(better))


def grant(worse: Deal, better: Deal) -> Reason | None:
    if worse.verb != "route":
        return None
    less, more = (grants_of(deal.options)[deal.route] for deal in (worse, better))
    return either_way("brings a grant of {}, not {}", money(less), money(more)) if more > less else None


def bargains(worse: Deal, better: Deal) -> Reason | None:
    if worse.verb != "route":
        return None
    own, other = (
        [squares for squares, name in deal.finds().items() if deal.prices[name] <= CHEAP] for deal in (worse, better)
    )
    if len(other) - len(own) < CLEAR_SQUARES:
        return None
    passing = f"passes a new species for {money(CHEAP)} or less on {{}} of its squares, not {{}}"
    return either_way(passing, len(own), len(other), _named(worse, own))


def length(worse: Deal, better: Deal) -> Reason | None:
    if worse.verb != "route":
        return None
    longer, shorter = (len(deal.squares_ahead()) for deal in (worse, better))
    return either_way("is {} squares long, not {}", longer, shorter) if longer - shorter >= CLEAR_SQUARES else None


def first_find(worse: Deal, better: Deal) -> Reason | None:
    if worse.verb != "route" or not worse.finds() or not better.finds():
        return None
    later, sooner = (min(deal.finds()) for deal in (worse, better))
    if later - sooner < CLEAR_SQUARES:
        return None
    meeting = "meets the first animal that the zoo lacks on its square {}, not {}"
    return either_way(meeting, later, sooner, [*_named(worse, [later]), *_named(better, [sooner])])


def spare(worse: Deal, better: Deal) -> Reason | None:
    if worse.state.phase == phases.SWAP_TAKE:  # it may have to go back in return
        return None
    own = worse.cards[worse.seat]
    for name in (name for name in better.held() if better.cards[better.seat][name] > 1 >= own[name]):
        for rival in (rival for rival in better.tried.rivals if name not in better.held(rival)):
            card = f"a spare {name}, which player {rival} lacks"
            return _if_done(Reason(f"goes without {card}", f"leaves the zoo {card}"), worse, better)
    return None


def guide(worse: Deal, better: Deal) -> Reason | None:
    if (worse.verb, better.verb) == ("catch", "pass"):
        return Reason("uses up a guide", "keeps the guide")
    return None


def debt(worse: Deal, better: Deal) -> Reason | None:
    if worse.debt > better.debt:
        return either_way("leaves {} in debts, not {}", money(worse.debt), money(better.debt))
    return None


def cash(worse: Deal, better: Deal) -> Reason | None:
    if worse.cash < better.cash and not worse.is_before_a_fee:
        return _if_done(either_way("leaves {} in cash, not {}", money(worse.cash), money(better.cash)), worse, better)
    return None


# The weightiest first.
KINDS = (
    *(win, rivals_win, species, rivals_species, dearer_species, prison, short_of_cash, lot),
    *(landing_odds, pace, route, grant, affordable, length, bargains, first_find, spare, guide, debt, cash),
)


def reason(worse: TriedMove, better: TriedMove) -> Reason | None:
    deals = Deal(worse), Deal(better)
    if any(deal.verb == "trade" for deal in deals):  # it has no terms yet, and the decision is still to come
        return None
    return next(filter(None, (kind(*deals) for kind in KINDS)), None)


def load_marks() -> MarksView:
    from zoogym.ui.zoo import hints

    return hints
