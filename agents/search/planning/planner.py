"""The rows and calls by which the shared search and a game's own kernels work together.

The network evaluates only *quiet* positions, such as the start of a turn. A *line* is what one seat does from a
decision on: a whole turn, a whole offer, or one move. The *beam* holds the best lines of one decision.
"""

import math

from zoogym.agents.judging.scratch_states import Position
from zoogym.agents.networks.mlp import MAX_WIDTH, Activations, Network
from zoogym.envs.core.header import MAX_SEATS, Chances, Header
from zoogym.envs.core.loop import BOARD
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics import portable_math
from zoogym.runtime.intrinsics.pointers import clear_rows
from zoogym.runtime.rows import Row, dtype_of, field

THOROUGH, QUICK, HASTY = "thorough", "quick", "hasty"
EFFORTS = THOROUGH, QUICK, HASTY
NOT_QUIET, QUIET, BETWEEN_TURNS = range(3)  # the last is quiet too, and uses up one turn of the search's depth
SEARCHING, PLAYING, ADVISING = range(3)  # what a beam is for: a decision inside the search, a real one, or hints
PORTABLE_MATH, SYSTEM_MATH = range(2)  # our exp and log, or the C library's, whose last bits differ between systems

MAX_LINES = 12  # in a beam
MAX_ACTIONS = 6  # in a line
MAX_OUTPUTS = 4  # of the value network
PARTIAL_SUM_ROOM = 40_960  # float32 numbers
MAX_PARTS = 64  # partial sums that a game can find again by a key
MAX_SEAT_CACHE = 4096  # entries
MAX_LOGIT = 30.0
NO_SEAT = MAX_SEATS  # for an output that scores nobody
ABSENT = -1e4  # the prior of a seat that cannot win
ALL_SEATS = -1  # as a bit set


class Planner(Row):
    """All that a planning policy's kernels need, and never change. A game's subclass adds its kernels and options.

    numba warns if one helper is given both this and a subclass. So a helper that the search shares with a game takes
    the fields that it needs.
    """

    # Addresses: of the rules' kernels,
    engine: Array = field("i8", BOARD)
    # of the search's and the network's,
    expectimax: int = field("i8")
    expand: int = field("i8")
    rank_lines: int = field("i8")
    sum_inputs: int = field("i8")
    forward: int = field("i8")
    # and of the game's. The last two may be 0.
    quiescence: int = field("i8")
    describe: int = field("i8")
    evaluate: int = field("i8")
    list_lines: int = field("i8")
    describe_question: int = field("i8")
    narrow_race: int = field("i8")

    state_size: int = field("i8")  # in bytes
    line_cache: int = field("i8")  # its address, or 0
    settings_key: int = field("i8")  # a hash of the settings that the cached chances depend on
    network: Network = field(Network)
    answers: Network = field(Network)  # gives the log-odds that a question is answered with yes

    # The policy's settings.
    depth: int = field("i8")  # turns that are searched after the present one
    confidence: float = field("f8")  # scales every seat's score
    temperature: float = field("f8")  # in log-odds: the scale of the noise in its choice
    opens_trades: int = field("i8")

    # Search options, which a layout sets for each effort.
    beam_width: int = field("i8")  # lines that are searched deeper
    window: float = field("f8")  # in log-odds: only lines within this of the best are
    is_thorough: int = field("i8")  # in the present turn. Later turns are always pruned harder
    seat_cache_size: int = field("i8")  # how many of the workspace's entries are used: 0 or a power of two
    math: int = field("i8")  # PORTABLE_MATH unless it is set


class Workspace(Row):
    """A search's working memory. A *part* is the first layer's partial sum over inputs that many positions share."""

    partial_sums: Array = field("f4", PARTIAL_SUM_ROOM)  # [part, unit]
    spare_outputs: Array = field("f4", MAX_WIDTH + 64)
    unit_pairs: Array = field("i4", MAX_WIDTH // 2 + 64)  # a quantised first layer's outputs
    activations: Activations = field(Activations)
    parts: Array = field("u2", 8)  # those that `forward` adds to the inputs in `activations`
    part_count: int = field("i8")

    rivals: int = field("i8")  # the set of seats that some other agent plays
    is_later_turn: int = field("i8")  # than the one at the root
    needs_chances: int = field("i8")  # or else only the order of the lines matters
    scored_seats: int = field("i8")  # the set that the network is asked about; the others count as even

    # `describe` fills these.
    seats: Array = field("i8", MAX_OUTPUTS)  # [output]: whose score it is
    priors: Array = field("f8", MAX_SEATS)  # [seat]: added to its score

    # Caches for a game's own use. The notes and the keys are 0 at first.
    board_notes: Array = field("i8", 16)
    part_keys: Array = field("i8", MAX_PARTS)
    seat_keys: Array = field("i8", MAX_SEAT_CACHE)
    seat_odds: Array = field("f4", MAX_SEAT_CACHE)


class Line(Row):
    score: float = field("f8")  # the deciding seat's log-odds, with any margin
    chances: Chances = field(Chances)
    odds_taken: float = field("f8")  # of an offer; else NaN
    gain_if_taken: float = field("f8")
    is_final: int = field("i8")  # no deeper search could follow it, so `after` is unused
    length: int = field("i8")
    actions: Array = field("i8", MAX_ACTIONS)
    after: Position = field(Position)


class Beam(Row):
    """The best lines so far: up to `width` of them, within `window` of the best."""

    purpose: int = field("i8")
    width: int = field("i8")
    window: float = field("f8")
    floor: float = field("f8")  # the score that a new line must pass
    found: int = field("i8")
    order: Array = field("i8", MAX_LINES)  # [rank]: a place in `kept`, the best first
    kept: list[Line] = field(Line, MAX_LINES)


PLANNER, WORKSPACE, BEAM = map(dtype_of, (Planner, Workspace, Beam))

# The search's kernels. The first two rows are the state and the board, and the number is the depth that is left.
call_expectimax = by_address(Header, Row, Planner, Workspace, int, Chances)  # also for `expand`
call_rank_lines = by_address(Header, Row, Planner, Workspace, int, Beam)

# The network's kernels.
# Stores the first layer's sum over the listed inputs as the given part.
call_sum_inputs = by_address(Network, Workspace, int)
# From the listed parts and inputs to `workspace.activations.outputs`.
call_forward = by_address(Network, Workspace)

# A game's kernels.
# Gives NOT_QUIET, QUIET or BETWEEN_TURNS.
call_quiescence = by_address(Header, Planner, returns=int)
# Lists a quiet position's inputs for the given pass of the network, and gives whether there is such a pass.
call_describe = by_address(Header, Row, Planner, Workspace, int, returns=int)
# Each seat's chance in a quiet position: the softmax of the priors plus the network's outputs.
call_evaluate = by_address(Header, Row, Planner, Workspace, Chances)
# Adds the deciding seat's best lines to the beam, as the network alone scores them.
call_list_lines = by_address(Header, Row, Planner, Workspace, Beam)
# If a seat is asked a question, lists the answer network's inputs and gives the action that means yes; else -1.
call_question = by_address(Header, Row, Planner, Workspace, returns=int)


@helper
def clear_workspace(workspace: Workspace, planner: Planner, rivals: int) -> None:
    workspace.rivals = rivals
    workspace.is_later_turn = False
    workspace.needs_chances = True
    workspace.scored_seats = ALL_SEATS
    workspace.board_notes[:] = 0
    workspace.part_keys[:] = 0
    clear_rows(workspace.seat_keys, 0, planner.seat_cache_size)


@helper
def is_thorough(planner: Planner, workspace: Workspace) -> bool:
    """At the present point of the search."""
    return planner.is_thorough != 0 and not workspace.is_later_turn


@helper
def logit_of(planner: Planner, score: float) -> float:
    """The seats' chances are the softmax of these."""
    return min(max(planner.confidence * score, -MAX_LOGIT), MAX_LOGIT)


@helper
def exp_of(library: int, number: float) -> float:
    return math.exp(number) if library == SYSTEM_MATH else portable_math.exp(number)


@helper
def log_of(library: int, number: float) -> float:
    return math.log(number) if library == SYSTEM_MATH else portable_math.log(number)


@helper
def odds_of(chances: Chances, seat: int, players: int) -> float:
    """A seat's chance over the others' together. It is never 0 or infinite."""
    others = 1e-30
    for other in range(players):
        others += chances.seats[other] * (other != seat)
    return (chances.seats[seat] + 1e-30) / others


@helper
def log_odds(library: int, chances: Chances, seat: int, players: int) -> float:
    """Unlike a chance, this tells moves apart as well in a game that is nearly decided."""
    return log_of(library, odds_of(chances, seat, players))


@helper
def copy_chances(source: Chances, target: Chances) -> None:
    for seat in range(MAX_SEATS):
        target.seats[seat] = source.seats[seat]


@helper
def start_beam(beam: Beam, purpose: int, width: int, window: float) -> None:
    beam.purpose = purpose
    beam.width = width
    beam.window = window
    beam.found = 0
    beam.floor = -math.inf


@helper
def line_at(beam: Beam, rank: int) -> Line:
    return beam.kept[beam.order[rank]]


@helper
def promote(beam: Beam, rank: int) -> None:
    """One step of an insertion sort: the line at `rank` moves up past those that score less."""
    place = beam.order[rank]
    while rank > 0 and line_at(beam, rank - 1).score < beam.kept[place].score:
        beam.order[rank] = beam.order[rank - 1]
        rank -= 1
    beam.order[rank] = place


@helper
def add_line(beam: Beam, score: float, chances: Chances) -> Line:
    """For a score above the floor. In a full beam it replaces the worst. The caller adds the actions and `after`."""
    if beam.found < beam.width:
        beam.order[beam.found] = beam.found
        beam.found += 1
    last = beam.found - 1
    line = line_at(beam, last)
    line.score = score
    line.odds_taken = math.nan
    line.is_final = False
    line.length = 0
    copy_chances(chances, line.chances)
    promote(beam, last)
    worst = line_at(beam, last).score if beam.found == beam.width else -math.inf
    beam.floor = max(worst, line_at(beam, 0).score - beam.window)
    return line


@helper
def add_action(line: Line, action: int) -> None:
    line.actions[line.length] = action
    line.length += 1
