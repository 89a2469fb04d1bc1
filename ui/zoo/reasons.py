"""What can make one choice in ZOO better than another. Each kind gives a reason only if it favours `better`."""

from zoogym.envs.core.text import counted
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.components import BIG_LOAN, HOME, ROLL_ODDS, SPECIES_NAMES, grants_of, prices_of
from zoogym.envs.zoo.state import Zoo
from zoogym.envs.zoo.view.text import money
from zoogym.runtime.intrinsics.bits import has, members
from zoogym.ui.teaching.reasons import PlayedLine, Reason, either_way
from zoogym.ui.zoo import prospects

ACCEPTANCE = "accept"
CLEAR_ODDS = 0.05  # a difference in a probability that is worth a word
CLEAR_FINDS, CLEAR_TURNS = 0.2, 0.3  # likewise, in mean numbers
WITHIN_SIGHT = 18  # squares: the longest roll


def _zoo(line: PlayedLine, seat: int | None = None) -> Zoo:
    return line.end.state.zoos[line.seat if seat is None else seat]


def _price(line: PlayedLine, name: str) -> int:
    return prices_of(line.start.ruleset.options)[SPECIES_NAMES.index(name)]


def _ahead(line: PlayedLine) -> list[str | None]:
    """[squares on - 1], to the trip's end: a species that the seat lacks and the supply has, or None."""
    zoo = _zoo(line)
    if zoo.route == HOME:
        return []
    wanted = {SPECIES_NAMES[species] for species in members(int(line.end.state.in_supply) & ~int(zoo.held))}
    squares = prospects.contents(line.start.ruleset.options, int(zoo.route))[zoo.position + 1 :]
    return [name if name in wanted else None for name in squares]


def _can_pay(line: PlayedLine, name: str | None) -> bool:
    """With no cash at all, a loan may do."""
    return name is not None and _price(line, name) <= (int(_zoo(line).cash) or BIG_LOAN)


def _is_one_trip(worse: PlayedLine, better: PlayedLine) -> bool:
    return bool(_zoo(worse).route == _zoo(better).route != HOME)


def _both_roll(worse: PlayedLine, better: PlayedLine) -> bool:
    return all(line.end.state.phase == phases.DICE and line.end.state.turn == line.seat for line in (worse, better))


def _both_set_out(worse: PlayedLine, better: PlayedLine) -> bool:
    return all(line.moves[0].startswith("route") for line in (worse, better))


def win(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if better.seat in set(better.end.winners) - set(worse.end.winners):
        return Reason("passes up the win", "wins the game")
    return None


def rivals_win(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    for rival in worse.rivals:
        if rival in worse.end.winners and rival not in better.end.winners:
            return Reason(f"lets player {rival} win", f"keeps player {rival} from winning now")
    return None


def species(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    fewer = int(_zoo(worse).held)
    more = int(_zoo(better).held)
    if more.bit_count() <= fewer.bit_count():
        return None
    kind = members(more & ~fewer)[0]
    name = SPECIES_NAMES[kind]
    if has(int(worse.start.state.zoos[worse.seat].held), kind):
        return Reason(f"gives up the zoo's only {name}", f"keeps the zoo's only {name}")
    return Reason(f"goes without the {name}, which the zoo lacks", f"gets the {name}, which the zoo lacks")


def lot(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    state = worse.start.state
    if state.phase != phases.AUCTION or worse.moves[0] == better.moves[0]:
        return None
    name = SPECIES_NAMES[state.animal]
    price = money(state.price)
    is_lacking = not state.zoos[state.seat].cards[state.animal]
    if worse.moves[0] == "bid":
        card = f"the {name}, whose price is {money(_price(worse, name))}" if is_lacking else f"a spare {name}"
        deal = f"player {state.owner} {price} for {card}"
        return Reason(f"may pay {deal}", f"does not pay {deal}")
    if is_lacking:
        return Reason(f"lets the {name} go, which the zoo lacks", f"may get the {name}, which the zoo lacks")
    for rival in members(state.bidders):
        if rival != state.seat and not state.zoos[rival].cards[state.animal]:
            who = f"player {rival}, who lacks it"
            return Reason(f"leaves the {name} to {who}", f"contests the {name} with {who}")
    return None


def rivals_species(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    for rival in worse.rivals:
        more, fewer = (int(_zoo(line, rival).held).bit_count() for line in (worse, better))
        if more > fewer:
            return either_way(f"leaves player {rival} with {{}} species, not {{}}", more, fewer)
    return None


def short_of_cash(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if not _is_one_trip(worse, better):
        return None
    for squares, (name, same) in enumerate(zip(_ahead(worse)[:WITHIN_SIGHT], _ahead(better), strict=False), 1):
        if name and name == same and _can_pay(better, name) and not _can_pay(worse, name):
            animal = f"the {name}, {counted(squares, 'square')} on"
            means = "the cash" if _zoo(better).cash else "the right to a loan"
            short = money(_price(worse, name) - int(_zoo(worse).cash))
            return Reason(f"falls {short} short for {animal}", f"leaves {means} for {animal}")
    return None


def _next_find(line: PlayedLine) -> float:
    """The chance that this roll ends on an animal that the seat lacks and can pay for."""
    odds = ROLL_ODDS[_zoo(line).vehicle].tolist()[1:]
    return sum(chance for chance, name in zip(odds, _ahead(line), strict=False) if _can_pay(line, name))


def landing_odds(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if not (_is_one_trip(worse, better) and _both_roll(worse, better)):
        return None
    lower = _next_find(worse)
    higher = _next_find(better)
    if higher - lower < CLEAR_ODDS:
        return None
    landing = "lands on an animal that the zoo lacks and can pay for {:.0%} of the time, not {:.0%}"
    return either_way(landing, lower, higher)


def _trips_finds(line: PlayedLine) -> float:
    """The mean number of landings on species that are lacking, if the seat keeps its vehicle."""
    ahead = _ahead(line)
    odds = ROLL_ODDS[_zoo(line).vehicle].tolist()
    reached = [1.0]  # [squares on]: the chance of ever standing there
    for squares in range(1, len(ahead) + 1):
        reached.append(sum(chance * reached[squares - pips] for pips, chance in enumerate(odds) if 0 < pips <= squares))
    return sum(chance for chance, name in zip(reached[1:], ahead, strict=True) if name)


def route(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if not _both_set_out(worse, better):
        return None
    fewer, more = (len(set(_ahead(line)) - {None}) for line in (worse, better))
    if more <= fewer:
        return None
    return either_way("passes {} of the species that the zoo lacks, not {}", fewer, more)


def grant(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if not _both_set_out(worse, better):
        return None
    less, more = (grants_of(line.start.ruleset.options)[_zoo(line).route] for line in (worse, better))
    if more <= less:
        return None
    return either_way("brings a grant of {}, not {}", money(less), money(more))


def finds(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if not _both_roll(worse, better):
        return None
    fewer = _trips_finds(worse)
    more = _trips_finds(better)
    if more - fewer < CLEAR_FINDS:
        return None
    landing = "lands on species that the zoo lacks {:.1f} times on this trip on average, not {:.1f}"
    return either_way(landing, fewer, more)


def _rolls_home(line: PlayedLine) -> float:
    """On average, if the seat keeps its vehicle."""
    odds = ROLL_ODDS[_zoo(line).vehicle].tolist()
    rolls = [0.0]  # [squares to go]
    for squares in range(1, len(_ahead(line)) + 1):
        rolls.append(1 + sum(chance * rolls[squares - pips] for pips, chance in enumerate(odds) if 0 < pips < squares))
    return rolls[-1]


def pace(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if not _both_roll(worse, better):
        return None
    more = _rolls_home(worse)
    fewer = _rolls_home(better)
    if more - fewer < CLEAR_TURNS:
        return None
    return either_way("takes {:.1f} turns to get back to Praha on average, not {:.1f}", more, fewer)


def prison(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if worse.start.state.phase == phases.BAIL and worse.moves[0] == "pass" != better.moves[0]:
        return Reason("misses three turns", "saves three turns")
    return None


def spare(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    for kind in members(int(_zoo(better).spares) & ~int(_zoo(worse).spares)):
        for rival in better.rivals:
            if not _zoo(better, rival).cards[kind]:
                card = f"a spare {SPECIES_NAMES[kind]}, which player {rival} lacks"
                return Reason(f"goes without {card}", f"leaves the zoo {card}")
    return None


def guide(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if worse.moves[0].startswith("catch") and _zoo(better).guides > _zoo(worse).guides:
        return Reason("uses up a guide", "keeps the guide")
    return None


def debt(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if (more := int(_zoo(worse).debt) - int(_zoo(better).debt)) > 0:
        return Reason(f"leaves {money(more)} more debt", f"leaves {money(more)} less debt than the next best")
    return None


def cash(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if (more := int(_zoo(better).cash) - int(_zoo(worse).cash)) > 0:
        return Reason(f"leaves {money(more)} less cash", f"leaves {money(more)} more cash than the next best")
    return None


# The weightiest first.
KINDS = (
    win,
    rivals_win,
    species,
    lot,
    rivals_species,
    prison,
    short_of_cash,
    landing_odds,
    route,
    grant,
    finds,
    pace,
    spare,
    guide,
    debt,
    cash,
)
