"""What the shared search and a game's own kernels pass each other.

The network judges only positions that are *at rest*, such as the start of a turn. A *line* is what one seat does from
a decision on: a whole turn, a whole offer, or one move.
"""

import math

from zoogym.agents.judging.scratch_states import Position
from zoogym.agents.networks.mlp import MAX_WIDTH, Network, Signals
from zoogym.envs.core.header import MAX_SEATS, Chances, Header
from zoogym.envs.core.loop import BOARD
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics import portable_math
from zoogym.runtime.intrinsics.pointers import clear_rows
from zoogym.runtime.rows import Row, dtype_of, field

IN_MOTION, AT_REST, BETWEEN_TURNS = range(3)  # the last is at rest too
SEARCHING, PLAYING, ADVISING = range(3)  # what lines are listed for
MAX_LINES, MAX_ACTIONS, MAX_OUTPUTS, OWN_KERNELS = 12, 6, 4, 6
SUMS, MAX_PARTS, REMEMBERED = 40_960, 64, 4096
NO_SEAT, ABSENT = MAX_SEATS, -1e4  # for an output that scores nobody; the prior of a seat that cannot win
MAX_SCORE = 30.0


class Planner(Row):
    """The weights of a planning policy's compiled policy."""

    engine: Array = field("i8", BOARD)
    # Addresses: of the shared kernels,
    expectimax: int = field("i8")
    expand: int = field("i8")
    weigh: int = field("i8")
    sum_inputs: int = field("i8")
    score: int = field("i8")
    # and of the game's, which `PlanningParts` describes. The last two may be 0.
    rest: int = field("i8")
    describe: int = field("i8")
    appraise: int = field("i8")
    list_lines: int = field("i8")
    own_kernels: Array = field("i8", OWN_KERNELS)
    describe_question: int = field("i8")
    narrow_race: int = field("i8")

    state_size: int = field("i8")
    cache: int = field("i8")  # its address, or 0
    remembered: int = field("i8")  # how many of a memo's keys are used: 0 or a power of two
    is_older: int = field("i8")  # the layout, whose play is frozen
    most_lines: int = field("i8")  # that are searched further
    further: int = field("i8")  # turns that are searched after the present one
    is_thorough: int = field("i8")  # or else it filters harder, as in training
    is_hasty: int = field("i8")  # it also leaves out all that a game can spare
    opens_trades: int = field("i8")
    confidence: float = field("f8")  # scales every seat's score
    temperature: float = field("f8")  # in log-odds: the scale of the noise in its choice
    window: float = field("f8")  # lines within this of the best are searched further
    network: Network = field(Network)
    answers: Network = field(Network)  # gives the log-odds that a question is answered with yes


class Memo(Row):
    """A search's working memory. A *part* is the first layer's sum for some inputs that many positions share."""

    sums: Array = field("f4", SUMS)  # [part, unit]
    spare_values: Array = field("f4", MAX_WIDTH + 64)
    unit_pairs: Array = field("i4", MAX_WIDTH // 2 + 64)  # an integer first layer's outputs
    signals: Signals = field(Signals)
    parts: Array = field("u2", 8)  # those that `score` adds to the inputs in `signals`
    parts_listed: int = field("i8")
    rivals: int = field("i8")  # the seats that some other agent plays
    is_thorough: int = field("i8")
    is_hasty: int = field("i8")
    is_older: int = field("i8")
    needs_chances: int = field("i8")  # or else only the order of the lines matters
    scored: int = field("i8")  # the seats that the network is asked about; the others count as even
    # `describe` fills these.
    seats: Array = field("i8", MAX_OUTPUTS)  # [output]: whose score it is
    priors: Array = field("f8", MAX_SEATS)  # [seat]: added to its score
    # For a game to use as it likes. They are 0 at first.
    facts: Array = field("i8", 16)
    part_keys: Array = field("i8", MAX_PARTS)
    keys: Array = field("i8", REMEMBERED)
    odds: Array = field("f4", REMEMBERED)


class Line(Row):
    score: float = field("f8")  # the deciding seat's log-odds, with any margin
    chances: Chances = field(Chances)
    odds_taken: float = field("f8")  # of an offer; else NaN
    gain_if_taken: float = field("f8")
    is_final: int = field("i8")  # no further search could follow it, so `after` is unused
    length: int = field("i8")
    actions: Array = field("i8", MAX_ACTIONS)
    after: Position = field(Position)


class Lines(Row):
    """The best so far: up to `room` of them, within `window` of the best."""

    purpose: int = field("i8")
    room: int = field("i8")
    window: float = field("f8")
    noise: int = field("i8")
    floor: float = field("f8")  # the score that a new one must pass
    found: int = field("i8")
    order: Array = field("i8", MAX_LINES)  # places in `kept`, the best first
    kept: list[Line] = field(Line, MAX_LINES)


PLANNER, MEMO, LINES = map(dtype_of, (Planner, Memo, Lines))
# The first two rows are the state and the board.
call_expectimax = by_address(Header, Row, Planner, Memo, int, Chances)  # with the turns to search further; `expand` too
call_weigh = by_address(Header, Row, Planner, Memo, int, Lines)
call_rest = by_address(Header, Planner, returns=int)
call_describe = by_address(Header, Row, Planner, Memo, int, returns=int)
call_appraise = by_address(Header, Row, Planner, Memo, Chances)
call_list_lines = by_address(Header, Row, Planner, Memo, Lines)
call_question = by_address(Header, Row, Planner, Memo, returns=int)
call_sum_inputs = by_address(Network, Memo, int)
call_score = by_address(Network, Memo)


@helper
def logit_of(planner: Planner, score: float) -> float:
    """The seats' chances are the softmax of these."""
    return min(max(planner.confidence * score, -MAX_SCORE), MAX_SCORE)


@helper
def clear_memo(memo: Memo, planner: Planner, rivals: int) -> None:
    memo.rivals = rivals
    memo.is_thorough = planner.is_thorough
    memo.is_hasty = planner.is_hasty
    memo.is_older = planner.is_older
    memo.needs_chances = True
    memo.scored = -1
    memo.facts[:] = 0
    memo.part_keys[:] = 0
    clear_rows(memo.keys, 0, planner.remembered)


@helper
def exp_of(planner: Planner, number: float) -> float:
    return math.exp(number) if planner.is_older else portable_math.exp(number)


@helper
def log_of(planner: Planner, number: float) -> float:
    return math.log(number) if planner.is_older else portable_math.log(number)


@helper
def odds_of(chances: Chances, seat: int, players: int) -> float:
    others = 1e-30
    for other in range(players):
        others += chances.seats[other] * (other != seat)
    return (chances.seats[seat] + 1e-30) / others


@helper
def log_odds(planner: Planner, chances: Chances, seat: int, players: int) -> float:
    """Unlike a chance, this tells moves apart as well in a game that is nearly decided."""
    return log_of(planner, odds_of(chances, seat, players))


@helper
def copy_chances(source: Chances, target: Chances) -> None:
    for seat in range(MAX_SEATS):
        target.seats[seat] = source.seats[seat]


@helper
def want_lines(lines: Lines, purpose: int, room: int, window: float, noise: int) -> None:
    lines.purpose, lines.room, lines.window, lines.noise = purpose, room, window, noise
    lines.found, lines.floor = 0, -math.inf


@helper
def line_at(lines: Lines, rank: int) -> Line:
    return lines.kept[lines.order[rank]]


@helper
def add_line(lines: Lines, score: float, chances: Chances) -> Line:
    """For a score above the floor. The caller fills in the actions and `after`."""
    rank = min(lines.found, lines.room - 1)
    place = rank if lines.found < lines.room else lines.order[rank]
    while rank and line_at(lines, rank - 1).score < score:
        lines.order[rank], rank = lines.order[rank - 1], rank - 1
    lines.order[rank], lines.found, line = place, min(lines.found + 1, lines.room), lines.kept[place]
    line.score, line.odds_taken, line.is_final, line.length = score, math.nan, 0, 0
    copy_chances(chances, line.chances)
    worst = line_at(lines, lines.found - 1).score if lines.found == lines.room else -math.inf
    lines.floor = max(worst, line_at(lines, 0).score - lines.window)
    return line


@helper
def add_action(line: Line, action: int) -> None:
    line.actions[line.length] = action
    line.length += 1
