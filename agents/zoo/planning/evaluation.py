"""Evaluating a quiet ZOO position: one pass of the value network for each seat, and the softmax of their scores.

In goes a state, and out comes each seat's win chance. Two caches, both by a hash of a seat's facts, save most of the
work: one has the seat's score, and the other the first layer's partial sum over its holdings.
"""

from zoogym.agents.networks.mlp import MAX_WIDTH
from zoogym.agents.profile import PlanningLayout
from zoogym.agents.search.planning.planner import (
    ABSENT,
    BETWEEN_TURNS,
    MAX_PARTS,
    NO_SEAT,
    NOT_QUIET,
    PARTIAL_SUM_ROOM,
    QUIET,
    Workspace,
    call_forward,
    call_sum_inputs,
    exp_of,
    logit_of,
)
from zoogym.agents.zoo.features import layout
from zoogym.agents.zoo.features.holdings import (
    describe_cards,
    describe_house_rules,
    describe_market,
    describe_reputations,
)
from zoogym.agents.zoo.features.offer import ANSWER_INPUTS
from zoogym.agents.zoo.features.situation import describe_ending, describe_prospects, describe_roll, describe_situation
from zoogym.agents.zoo.measures.board import BOARD_SUMMARY, summarise
from zoogym.agents.zoo.measures.reputations import reputations_of
from zoogym.agents.zoo.measures.rivals import RIVAL_CARD_FIELDS, Forecast, rival_facts, write_forecast
from zoogym.agents.zoo.measures.seat import SEAT_CARD_FIELDS, is_rolling, seat_facts
from zoogym.agents.zoo.planning.planner import ZooPlanner
from zoogym.envs.core.header import NOBODY, Chances
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.holdings import unfinished
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, has, mixed, scramble
from zoogym.runtime.intrinsics.pointers import as_row, scratch
from zoogym.runtime.rows import Row, dtype_of, field

LAYOUT = PlanningLayout(
    name="zoo-seat-3",
    inputs=layout.INPUTS,
    outputs=1,
    rival_inputs=layout.RIVAL_INPUTS,
    widest=MAX_WIDTH,
    answer_inputs=ANSWER_INPUTS,
)
HOLDINGS, SITUATION = 1, 2  # the two halves of a seat's inputs, as bits
FEWEST_PARTS = 8  # so many partial sums fit at any width
ROLL_KEY = 0x2545F4914F6CDD1D
LOW_BITS = 40  # of a hash, which are too poor to choose a slot by


class TableFacts(Row):
    """What is worked out once for all the seats of a position."""

    forecast: Forecast = field(Forecast)
    reputations: int = field("i8")


TABLE_FACTS = dtype_of(TableFacts)
call_list_inputs = by_address(State, Board, Workspace, TableFacts, int, int)


@helper
def is_quiet(state: State) -> bool:
    """Whether the network evaluates such a state. These are also the states that it learns from."""
    if state.phase == phases.AUCTION:
        is_before_any_pass = state.bidders == (unfinished(state) & ~(1 << state.owner))
        return state.leader == NOBODY and is_before_any_pass
    is_unknown_card = state.phase == phases.CARD and count(state.next_cards) > 1
    return state.phase <= phases.TRAVEL or state.phase == phases.SWAP_TAKE or is_unknown_card


@kernel
def quiescence(state: State, planner: ZooPlanner) -> int:
    if state.phase == phases.DICE and planner.evaluates_before_roll:
        return QUIET
    if not is_quiet(state):
        return NOT_QUIET
    # A seat that is still on its first square has only just chosen its route.
    is_under_way = state.phase == phases.TRAVEL and state.zoos[state.turn].position > 0
    return BETWEEN_TURNS if is_under_way or state.phase in (phases.ROUTE, phases.AUCTION) else QUIET


@helper
def write_table_facts(state: State, board: Board, planner: ZooPlanner, workspace: Workspace, out: TableFacts) -> None:
    """A seat that plays as the policy does needs no reputation, so a judge's network sees the position alone."""
    write_forecast(state, board, out.forecast)
    out.reputations = reputations_of(state, workspace.rivals) if planner.remembers_answers else 0


@kernel
def list_inputs(state: State, board: Board, workspace: Workspace, table: TableFacts, seat: int, halves: int) -> None:
    own = seat_facts(state, seat)
    rivals = rival_facts(state, board, table.forecast, seat)
    summary = as_row(workspace.board_notes, BOARD_SUMMARY)
    if not summary.is_made:
        summarise(board, summary)
    out = workspace.activations
    out.input_count = 0
    if halves & HOLDINGS:
        describe_cards(own, board, out)
        describe_market(own, rivals, board, summary, out)
        describe_house_rules(own, board, summary, out)
        describe_reputations(table.reputations, seat, state.players, out)
    if halves & SITUATION:
        price_lacking = board.all_prices - state.zoos[seat].value
        describe_situation(state, board, own, price_lacking, has(workspace.rivals, seat) != 0, out)
        describe_prospects(own, rivals, board, summary, out)
        describe_ending(own, rivals, board, out)
        if is_rolling(state, seat):
            describe_roll(own, rivals, board, out)
    if not board.is_default:
        for place in range(out.input_count):
            out.input_indices[place] = layout.ON_OTHER_BOARDS[out.input_indices[place]]


@kernel
def describe(state: State, board: Board, planner: ZooPlanner, workspace: Workspace, seat: int) -> int:
    """There is a pass for each seat that is still in the race."""
    workspace.seats[:] = NO_SEAT
    workspace.seats[0] = seat
    workspace.priors[:] = ABSENT
    for other in range(state.players):
        if not state.zoos[other].place:
            workspace.priors[other] = 0
    table = scratch(TABLE_FACTS)
    write_table_facts(state, board, planner, workspace, table)
    call_list_inputs(planner.list_inputs, (state, board, workspace, table, seat, HOLDINGS | SITUATION))
    return state.zoos[seat].place == 0


@helper
def keys_of(state: State, board: Board, workspace: Workspace, table: TableFacts, seat: int) -> tuple[int, int]:
    """Hashes of all that a seat's inputs depend on: those of its holdings, and all of them."""
    own = seat_facts(state, seat)
    rivals = rival_facts(state, board, table.forecast, seat)
    salt = scramble(table.reputations << 3 | seat) if table.reputations else 1
    holdings_key = mixed(own[:SEAT_CARD_FIELDS] + rivals[:RIVAL_CARD_FIELDS], salt)
    is_rival = (has(workspace.rivals, seat),)
    key = mixed(own[SEAT_CARD_FIELDS:] + is_rival + rivals[RIVAL_CARD_FIELDS:], holdings_key)
    return holdings_key, key + (ROLL_KEY if is_rolling(state, seat) else 0)


@helper
def odds_of_seat(
    state: State, board: Board, planner: ZooPlanner, workspace: Workspace, table: TableFacts, seat: int
) -> float:
    """The exponential of its logit."""
    holdings_key, key = keys_of(state, board, workspace, table, seat)
    slot = (key >> LOW_BITS) & (planner.seat_cache_size - 1)
    if workspace.seat_keys[slot] == key:
        return workspace.seat_odds[slot]

    width = planner.network.layers[0].outputs
    parts = MAX_PARTS if width * MAX_PARTS <= PARTIAL_SUM_ROOM else FEWEST_PARTS
    part = (holdings_key >> LOW_BITS) & (parts - 1)
    if workspace.part_keys[part] != holdings_key:
        call_list_inputs(planner.list_inputs, (state, board, workspace, table, seat, HOLDINGS))
        call_sum_inputs(planner.sum_inputs, (planner.network, workspace, part))
        workspace.part_keys[part] = holdings_key
    workspace.parts[0] = part
    workspace.part_count = 1

    call_list_inputs(planner.list_inputs, (state, board, workspace, table, seat, SITUATION))
    call_forward(planner.forward, (planner.network, workspace))
    workspace.seat_keys[slot] = key
    workspace.seat_odds[slot] = exp_of(planner.math, logit_of(planner, workspace.activations.outputs[0]))
    return workspace.seat_odds[slot]


@kernel
def evaluate(state: State, board: Board, planner: ZooPlanner, workspace: Workspace, out: Chances) -> None:
    table = scratch(TABLE_FACTS)
    write_table_facts(state, board, planner, workspace, table)
    total = 0.0
    for seat in range(state.players):
        if state.zoos[seat].place:  # it is out of the race for the next place
            out.seats[seat] = 0
        elif has(workspace.scored_seats, seat):
            out.seats[seat] = odds_of_seat(state, board, planner, workspace, table, seat)
        else:
            out.seats[seat] = 1
        total += out.seats[seat]
    for seat in range(state.players):
        out.seats[seat] *= 1 / total
