"""What holds for every judge's win chances: known results stand, and chance events are averaged."""

from collections.abc import Callable

import numpy as np

from zoogym.agents.judging.scratch_states import call_narrow_race, link_narrow_race
from zoogym.agents.judging.wins import sure_wins
from zoogym.agents.profile import profile_of
from zoogym.envs.core.header import CHANCE, NOBODY, headers_of, seat_shares
from zoogym.envs.positions import Positions, positions_of
from zoogym.runtime.arrays import Array, ByteRows
from zoogym.runtime.compiling.compiler import kernel

LEAST = 1e-4  # of a chance that a value head gives
CHANCE_EVENTS = 2  # in a row, that a value head's chances are averaged over
Judging = Callable[[Positions], Array]  # gives [row, seat]


@kernel
def narrow_rows(narrow_race: int, states: ByteRows) -> None:
    for row in range(len(states)):
        call_narrow_race(narrow_race, (states[row],))


def for_next_place(positions: Positions) -> Positions:
    """Where games go on for places: the same positions, in games that the next seat to finish wins."""
    ruleset = positions.ruleset
    narrow_race = link_narrow_race(ruleset.spec) if ruleset.by_place else 0
    if not narrow_race:
        return positions
    states = positions.state_bytes()
    narrow_rows(narrow_race, states)
    return positions_of(ruleset, states)


def among_racers(positions: Positions, chances: Array) -> Array:
    """[row, seat]. A seat that has its place has no chance of the next, so the others share what it was given."""
    placed_seats = profile_of(positions.ruleset.spec).placed_seats
    if placed_seats is None or not positions.ruleset.by_place:
        return chances
    is_placed = ((placed_seats(positions.state)[:, None] >> np.arange(positions.players)) & 1) == 1
    is_wrong = (positions.seat != NOBODY) & (is_placed & (chances > 0)).any(axis=1)
    # Where a judge gives the racers nothing at all, they are level.
    shares = np.where(is_placed[is_wrong], 0, np.maximum(chances[is_wrong], 1e-30))
    mended = chances.copy()
    mended[is_wrong] = shares / shares.sum(axis=1, keepdims=True)
    return mended


def with_known_results(positions: Positions, judge: Judging) -> Array:
    """[row, seat]. `judge` is not asked where the winners are known, and is overruled where a seat can force a win."""
    states = positions.state_bytes()
    headers = headers_of(states)
    is_open = (headers["winners"] == 0) & (headers["seat"] != NOBODY)
    chances = np.zeros((len(positions), positions.players))
    if is_open.any():
        chances[is_open] = judge(positions[is_open])
    wins = sure_wins(positions.ruleset, states)
    chances[wins] = np.eye(positions.players)[headers["seat"][wins]]
    chances[~is_open] = seat_shares(headers["winners"][~is_open], positions.players)
    return chances


def mean_over_outcomes(positions: Positions, judge: Judging) -> Array:
    """[row, seat], for positions at which a chance event is due."""
    children, parents, outcomes = positions.children()
    odds = positions.chances()[parents, outcomes]
    means = np.zeros((len(positions), positions.players))
    np.add.at(means, parents, odds[:, None] * judge(children))
    return means


def from_own_chances(
    positions: Positions, own_chances: Callable[[Positions, int], Array], events: int = CHANCE_EVENTS
) -> Array:
    """[row, seat], from a value head, which gives one seat's chance from that seat's view.

    It has learnt from deciding seats alone. So that seat's own chance stands and the others share the rest, and a
    position where chance is due gets the mean of its outcomes.
    """

    def further(children: Positions) -> Array:
        return with_known_results(children, lambda rows: from_own_chances(rows, own_chances, events - 1))

    chances = np.empty((len(positions), positions.players))
    is_averaged = (positions.seat == CHANCE) & (events > 0)
    if is_averaged.any():
        chances[is_averaged] = mean_over_outcomes(positions[is_averaged], further)
    if not is_averaged.all():
        asked = positions[~is_averaged]
        seats = np.arange(positions.players)
        own = np.stack([own_chances(asked, seat) for seat in seats.tolist()], axis=1)
        own = own.clip(LEAST, 1 - LEAST)
        decides = asked.seat[:, None] == seats
        left = 1 - (own * decides).sum(axis=1, keepdims=True)  # by the deciding seat
        claimed = (own * ~decides).sum(axis=1, keepdims=True)  # by the others
        chances[~is_averaged] = np.where(decides, own, own * (left / claimed))
    return chances
