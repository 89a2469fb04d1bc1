"""Judging a ZOO position by the network: one pass for each seat, with those that a search has met remembered."""

from zoogym.agents.search.planning.planner import (
    ABSENT,
    AT_REST,
    BETWEEN_TURNS,
    IN_MOTION,
    MAX_PARTS,
    NO_SEAT,
    SUMS,
    Memo,
    Planner,
    call_score,
    call_sum_inputs,
    exp_of,
    logit_of,
)
from zoogym.agents.zoo.features.seat import is_at_rest
from zoogym.agents.zoo.planning.features import (
    HOLDINGS,
    SITUATION,
    call_list_inputs,
    is_rolling,
    known_reputations,
    view_of,
)
from zoogym.agents.zoo.planning.rivals import FORECAST, rivals_of, write_forecast
from zoogym.envs.core.header import Chances
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import has, mixed, scramble
from zoogym.runtime.intrinsics.pointers import scratch

LIST_INPUTS = 0  # in `Planner.own_kernels`
FEWEST_PARTS = 8  # these fit at any width
ROLL_KEY = 0x2545F4914F6CDD1D


@kernel
def rest(state: State, planner: Planner) -> int:
    if state.phase == phases.DICE and planner.is_hasty:
        return AT_REST
    if not is_at_rest(state):
        return IN_MOTION
    has_started = state.phase > phases.TRAVEL or (state.phase == phases.TRAVEL and not state.zoos[state.turn].position)
    return AT_REST if has_started and state.phase != phases.AUCTION else BETWEEN_TURNS


@kernel
def describe(state: State, board: Board, planner: Planner, memo: Memo, seat: int) -> int:
    """A pass for each seat that is still in the race."""
    memo.seats[:], memo.priors[:] = NO_SEAT, ABSENT
    for other in range(state.players):
        memo.priors[other] = ABSENT if state.zoos[other].place else 0
    memo.seats[0], forecast = seat, scratch(FORECAST)
    write_forecast(state, board, forecast)
    call_list_inputs(planner.own_kernels[LIST_INPUTS], (state, board, memo, forecast, seat, HOLDINGS | SITUATION))
    return state.zoos[seat].place == 0


@kernel
def appraise(state: State, board: Board, planner: Planner, memo: Memo, out: Chances) -> None:
    """Most seats in most positions of a search have been scored before, and most holdings summed."""
    address, forecast, total = planner.own_kernels[LIST_INPUTS], scratch(FORECAST), 0.0
    write_forecast(state, board, forecast)
    parts = MAX_PARTS if planner.network.layers[0].outputs * MAX_PARTS <= SUMS else FEWEST_PARTS
    reputations = known_reputations(state, memo)
    for seat in range(state.players):
        out.seats[seat] = not state.zoos[seat].place
        if state.zoos[seat].place or not has(memo.scored, seat):
            total += out.seats[seat]
            continue
        view, rivals = view_of(state, memo, seat), rivals_of(state, board, forecast, seat)
        known = scramble(reputations << 3 | seat) if reputations else 1
        holdings = mixed(view[:8] + rivals[:4], known)  # the sets of species, and the spare cards
        key = mixed(view[8:] + rivals[4:], holdings) + ROLL_KEY * is_rolling(state, seat)
        slot = key >> 40 & planner.remembered - 1
        if memo.keys[slot] != key:
            part = (holdings >> 40) & parts - 1
            if memo.part_keys[part] != holdings:
                call_list_inputs(address, (state, board, memo, forecast, seat, HOLDINGS))
                call_sum_inputs(planner.sum_inputs, (planner.network, memo, part))
            call_list_inputs(address, (state, board, memo, forecast, seat, SITUATION))
            memo.part_keys[part], memo.parts[0], memo.parts_listed = holdings, part, 1
            call_score(planner.score, (planner.network, memo))
            memo.keys[slot], memo.odds[slot] = key, exp_of(planner, logit_of(planner, memo.signals.values[0]))
        out.seats[seat] = memo.odds[slot]
        total += out.seats[seat]
    for seat in range(state.players):
        out.seats[seat] *= 1 / total
