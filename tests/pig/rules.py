from zoogym.envs.core.header import CHANCE, CLOCK, NOBODY, WIN, ChanceOutcomes, Header, add_outcome, allow, forbid_all
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.errors import known_keys, whole_number
from zoogym.runtime.intrinsics.bits import below
from zoogym.runtime.rows import Number, Row, field, fields_of, in_bytes, new_row
from zoogym.runtime.simd.fields import write_numbers

MOVES = ("roll", "hold")
ROLL, HOLD = range(2)
TARGET, MAX_ROUNDS = 50, 200


class State(Header):
    scores: Array = field("i2", 4)
    stake: int = field("i2")


class Board(Row):
    unused: int = field("u1")


class Observation(Row):
    scores: Array = field("f4", 4)  # from the observer's on
    stake: Array = field("f4", 1)


def check_options(given):
    known_keys("option of pig", given, ["players"])
    return {"players": whole_number("players", given.get("players", 2), 2, 4)}


def opening(options):
    row = new_row(State)
    state = fields_of(row, State)
    state.players, state.round_number, state.max_rounds = options["players"], 1, MAX_ROUNDS
    return row


@helper
def end_turn(state: State) -> None:
    state.stake, state.turn = 0, (state.turn + 1) % state.players
    state.seat = state.turn
    if state.turn == 0 and state.round_number == state.max_rounds:
        state.seat, state.ending = NOBODY, CLOCK
    elif state.turn == 0:
        state.round_number += 1


@kernel
def list_moves(state: State, board: Board) -> None:
    forbid_all(state.legal)
    allow(state.legal, ROLL, 0b11)


@kernel
def apply_move(state: State, board: Board, action: int) -> None:
    if action == ROLL:
        state.seat, state.stream = CHANCE, state.turn
    else:
        state.scores[state.turn] += state.stake
        end_turn(state)


@kernel
def list_chances(state: State, board: Board, out: ChanceOutcomes) -> None:
    for face in range(6):
        add_outcome(out, face, face, 1 / 6)


@kernel
def draw_chance(state: State, noise: int) -> int:
    return below(noise, 6)


@kernel
def apply_chance(state: State, board: Board, outcome: int) -> None:
    state.seat, state.stake = state.turn, state.stake + outcome + 1
    if outcome == 0:
        end_turn(state)
    elif state.scores[state.turn] + state.stake >= TARGET:
        state.seat, state.ending, state.winners = NOBODY, WIN, 1 << state.turn


@helper
def write_view(state: State, seat: int, out: Observation) -> None:
    write_numbers(
        out.scores, (score(state, seat, 0), score(state, seat, 1), score(state, seat, 2), score(state, seat, 3))
    )
    write_numbers(out.stake, (min(state.stake / TARGET, 1.0),))


@helper
def score(state: State, seat: int, places: int) -> float:
    return state.scores[(seat + places) % state.players] / TARGET * (places < state.players)


@kernel
def observe(state: State, board: Board, seat: int, out: Observation) -> None:
    write_view(state, seat, out)


@kernel
def observe_in_bytes(state: State, board: Board, seat: int, out: in_bytes(Observation)) -> None:
    write_view(state, seat, out)


@kernel
def potential(state: State, board: Board, seat: int, out: Number) -> None:
    out.value = state.scores[seat] / TARGET
