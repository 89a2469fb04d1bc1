"""What makes one move in Okavango worse than another, in facts that a child can check on the board.

A cub is named by the square on which the board still shows it, before either move.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

from zoogym.ui.okavango.cubs import Cubs, TurnEnds
from zoogym.ui.teaching.reasons import MarksView, Reason, TriedMove

SUPPOSES_CHANCE = True
LONGEST_SEQUEL = 40  # more than two turns have
UNTOLD = ("end",)
LEAST_WAY = 2  # squares that a rival's way must gain. One square favours the worse move about as often


class Found(NamedTuple):
    squares: float  # that are at stake
    reason: Reason


class Side:
    """One seat's cubs, before a move and after it."""

    def __init__(self, move: TriedMove, seat: int) -> None:
        self.verb, *self.words = move.move.split()
        self.before = Cubs(move.start, seat)
        self.after = Cubs(move.end, seat)
        # By cub: where it stands after the move, or None if it was sent back.
        self.places = {cub: self._place(cub) for cub in self.before.squares}

    def _place(self, cub: str) -> str | None:
        if self.verb == "insert":
            carried = self.before.carried(cub, self.words[0])
            return carried if carried in self.after.squares else None
        return self.words[1] if self.verb == "move" and self.words[0] == cub else cub

    @property
    def noun(self) -> str:
        return "push" if self.verb == "insert" else "move"

    @property
    def lost(self) -> list[str]:
        return [cub for cub, place in self.places.items() if place is None]

    @functools.cached_property
    def turn_ends(self) -> TurnEnds:
        return self.after.turn_ends()

    def is_settled(self, cub: str) -> bool:
        """Whether it stays on its square for the rest of the turn."""
        place = self.places[cub]
        return place is not None and not (self.after.may_move(place) and self.after.reach(place))

    def fatal_river(self, cub: str) -> str | None:
        """For a cub that stays where it is."""
        place = self.places[cub]
        return self.after.fatal_river(place) if place and self.is_settled(cub) else None

    def reach(self, cub: str) -> list[str]:
        """Where it stands after the move, and where one more move can take it."""
        place = self.places[cub]
        return [] if place is None else [place, *self.after.reach(place)]

    def furthest(self, cub: str) -> str | None:
        return min(self.reach(cub), key=self.after.to_go, default=None)

    def reach_now(self, cub: str) -> list[str]:
        """In this turn."""
        return self.reach(cub)[:1] if self.is_settled(cub) else self.reach(cub)

    def furthest_now(self, cub: str) -> str | None:
        return min(self.reach_now(cub), key=self.after.to_go, default=None)

    def gone(self, cub: str) -> int:
        """The squares that it has come."""
        return max(self.before.to_go(None) - self.before.to_go(self.places[cub] or cub), 1)

    def spot(self, square: str) -> str:
        return square if self.after.to_go(square) else f"its mother on {square}"


def _win(worse: Side, better: Side) -> Iterator[Found]:
    if better.turn_ends.can_win and not worse.turn_ends.can_win:
        yield Found(math.inf, Reason("passes up a win in this turn", "can win in this turn"))


def _own_loss(worse: Side, better: Side) -> Iterator[Found]:
    if len(worse.lost) > len(better.lost):
        for cub in sorted(set(worse.lost) - set(better.lost)):
            sending = f"the cub on {cub} back to the start"
            yield Found(worse.gone(cub), Reason(f"sends {sending}", f"does not send {sending}", (cub,)))


def _way_now(worse: Side, better: Side) -> Iterator[Found]:
    lead = worse.turn_ends.distance - better.turn_ends.distance
    if lead <= 0:
        return
    to_go = better.after.to_go
    for cub in better.places:
        target = better.furthest_now(cub)
        if target is None or target in worse.turn_ends.squares:
            continue
        # A push opens the way, and a cub's move goes it.
        is_its_doing = (target == better.places[cub]) != (better.verb == "insert")
        gain = to_go(worse.furthest_now(cub)) - to_go(target)
        if gain > 0 and to_go(target) < to_go(cub) and is_its_doing:
            yield Found(min(lead, gain), _missed_way(worse, better, cub, target))


def _missed_way(worse: Side, better: Side, cub: str, target: str) -> Reason:
    spot = better.spot(target)
    if worse.verb == "insert":
        against = f"leaves no way to {target} in this turn, while a better push lets the cub on {cub} go there"
    elif worse.verb == "end":
        against = f"leaves the cub on {cub} standing, though it can still go to {spot}"
    elif worse.places[cub] != cub:
        against = f"takes the cub on {cub} to {worse.places[cub]}, though it can get further, to {spot}"
    else:
        against = f"blocks the way of the cub on {cub} to {spot}"
    return Reason(against, f"lets the cub on {cub} get to {spot} in this turn", (cub,), (cub, target))


def _danger(worse: Side, better: Side) -> Iterator[Found]:
    for cub, place in worse.places.items():
        if not (place and (river := worse.fatal_river(cub))) or better.places[cub] is None or better.fatal_river(cub):
            continue
        fate = "lets a crocodile bite it" if worse.after.carried(place, river) else "sweeps it off the board"
        threat = f"a push into the {river} river {fate}"
        in_favour = f"does not leave a cub on {place}, where {threat}"
        if better.places[cub] == place:
            in_favour = f"lets the cub on {place} still move, before {threat}"
        yield Found(worse.gone(cub), Reason(f"leaves a cub on {place}, where {threat}", in_favour, (place,)))


def _adrift(worse: Side, better: Side) -> Iterator[Found]:
    for cub, log in worse.places.items():
        land = better.places[cub]
        if not (log and land and worse.is_settled(cub) and better.is_settled(cub)):
            continue
        river = worse.after.drifting_river(log, is_onward=False)
        if river and not better.after.is_afloat(land):
            drift = f"a push into the {river} river carries away from its mother"
            in_favour = f"leaves a cub on land on {land}, and not on the log on {log}"
            yield Found(1, Reason(f"leaves a cub on the log on {log}, which {drift}", in_favour, (log,)))


def _ride(worse: Side, better: Side) -> Iterator[Found]:
    for cub, log in better.places.items():
        if not (log and better.is_settled(cub)) or log in worse.turn_ends.squares or better.fatal_river(cub):
            continue
        river = better.after.drifting_river(log, is_onward=True)
        if river and not any(worse.after.drifting_river(square, is_onward=True) for square in worse.reach_now(cub)):
            ride = f"a ride on the log on {log}, which a push into the {river} river carries towards its mother"
            against = f"makes the cub on {cub} miss {ride}"
            yield Found(1, Reason(against, f"lets the cub on {cub} take {ride}", (cub,), (cub, log)))


def _rivals_loss(worse: Side, better: Side, rival: int) -> Iterator[Found]:
    if len(better.lost) > len(worse.lost):
        for cub in sorted(set(better.lost) - set(worse.lost)):
            sending = f"player {rival}'s cub on {cub} back to the start"
            yield Found(better.gone(cub), Reason(f"misses the chance to send {sending}", f"sends {sending}", (cub,)))


def _rivals_way(worse: Side, better: Side, rival: int) -> Iterator[Found]:
    to_go = worse.after.to_go
    gains = {cub: to_go(better.furthest(cub)) - to_go(worse.furthest(cub)) for cub in worse.places}
    for cub, gain in gains.items():
        target = worse.furthest(cub)
        gain = min(gain, sum(gains.values()))
        if target and gain >= LEAST_WAY and target != worse.places[cub] and better.places[cub]:
            whose = f"player {rival}'s cub on {cub}"
            against = f"leaves {whose} a way to {worse.spot(target)}, and a better {worse.noun} does not"
            in_favour = f"leaves {whose} no way to {worse.spot(target)} as the logs lie"
            yield Found(gain, Reason(against, in_favour, (cub,), (cub, target)))


PUSH_KINDS = (_own_loss, _way_now)  # the cubs are still to move, so where a push leaves them says little
CUB_KINDS = (_way_now, _danger, _adrift, _ride)


def reason(worse: TriedMove, better: TriedMove) -> Reason | None:
    """Of all the differences that favour `better`, the one with the most squares at stake."""
    if worse.move.startswith("place"):  # the cub is not on the board yet, so no sentence could point at it
        return None
    own = Side(worse, worse.seat), Side(better, better.seat)
    found = list(_win(*own))
    if not (worse.end.over or better.end.over):
        for kind in PUSH_KINDS if own[0].verb == "insert" else CUB_KINDS:
            found += kind(*own)
        for rival in worse.rivals:
            theirs = Side(worse, rival), Side(better, rival)
            found += [*_rivals_loss(*theirs, rival), *_rivals_way(*theirs, rival)]
    return max(found, key=lambda difference: difference.squares).reason if found else None


def load_marks() -> MarksView:
    from zoogym.ui.okavango import marks

    return marks
