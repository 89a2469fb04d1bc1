"""Okavango, to habits and comparisons: the codes of its moves, more effects, and the events that are worth counting."""

from functools import cached_property

import numpy as np

from zoogym.agents.habits.effects import MoveEffects
from zoogym.agents.profile import CountedEvent, StrategyParts
from zoogym.envs.okavango import board
from zoogym.envs.okavango.effects import LAYOUT, TurnEffects, describe_turn
from zoogym.envs.okavango.moves import ACTION_NAMES, SQUARE_NAMES
from zoogym.envs.okavango.paths import lineup
from zoogym.envs.okavango.rivers import push_river
from zoogym.envs.okavango.rules import insertion_of
from zoogym.envs.okavango.state import END, INSERT_CROCODILE, INSERT_TILE, PLACE, State
from zoogym.runtime.arrays import Array, ByteRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import lowest, wide, without_lowest
from zoogym.runtime.intrinsics.pointers import as_row, copy_of
from zoogym.runtime.rows import dtype_of

STATE = dtype_of(State)
TURN_EFFECTS = dtype_of(TurnEffects)
FAR = board.SIZE  # more squares than lie between any two

_PLACINGS = [[f"place {name}" for name in names[board.FIRST_START : board.FIRST_GOAL]] for names in SQUARE_NAMES]
_RUNS = [[[f"move {origin} {target}" for target in names] for origin in names] for names in SQUARE_NAMES]
# Insertions and `end` come first, in the order of corner A's actions.
MOVES = list(dict.fromkeys([*ACTION_NAMES[INSERT_TILE:], *np.ravel(_PLACINGS).tolist(), *np.ravel(_RUNS).tolist()]))
_codes_of = np.vectorize({move: code for code, move in enumerate(MOVES)}.get, [np.int16])
PLACING_CODES = _codes_of(_PLACINGS)  # [corner, start square]
RUN_CODES = _codes_of(_RUNS)  # [corner, origin, target]

_POINTS = np.array([[board.turned_point(point, corner) for point in board.POINTS] for corner in range(board.CORNERS)])
# [corner, square in its frame, square in corner A's frame]: the steps between them, where a diagonal one counts 1.
STEPS_BETWEEN = np.abs(_POINTS[:, :, None] - _POINTS[0]).max(axis=-1).astype(np.int8)


@kernel
def move_code(state: State, action: int) -> int:
    if action == END:
        return END - INSERT_TILE
    if action >= INSERT_TILE:
        river, face = insertion_of(state, action)
        return INSERT_CROCODILE - INSERT_TILE + river if face == board.CROCODILE_FACE else 16 * river + face
    corner = state.corner[state.seat]
    if state.phase == PLACE:
        return PLACING_CODES[corner, (action & 63) - board.FIRST_START]
    return RUN_CODES[corner, lineup(state.pawns[corner])[action >> 6], action & 63]


@kernel
def write_squares_to_leader(states: ByteRows, leaders: Ints, rows: Ints, actions: Ints, squares: Ints) -> None:
    for entry in range(len(rows)):
        state = copy_of(as_row(states[rows[entry]], STATE))
        action = actions[entry]
        squares[entry] = FAR
        if action == END:
            continue
        frame = wide(state.corner[state.seat])  # of the square that the action fills
        filled = action & 63
        if action >= INSERT_TILE:
            river, face = insertion_of(state, action)
            push_river(state, river, face)
            frame = 0
            filled = 8 * river
        corner = state.corner[leaders[rows[entry]]]
        pawns = state.pawns[corner] & ~(board.STARTS | board.GOALS)
        while pawns:
            steps = STEPS_BETWEEN[board.clockwise(corner, -frame), lowest(pawns), filled]
            squares[entry] = min(squares[entry], steps)
            pawns = without_lowest(pawns)


@kernel
def write_turn_effects(states: ByteRows, rows: Ints, actions: Ints, table: ByteRows) -> None:
    for entry in range(len(rows)):
        state = as_row(states[rows[entry]], STATE)
        describe_turn(state, actions[entry], copy_of(state), as_row(table[entry], TURN_EFFECTS))


class OkavangoEffects(MoveEffects):
    @cached_property
    def _turn_table(self) -> Array:
        """int8 [entry, effect]: the layout's first effects. The others look ahead, and cost far more."""
        table = np.zeros((len(self), TURN_EFFECTS.itemsize), np.uint8)
        write_turn_effects(self._positions.state_bytes(), self._rows, self._actions, table)
        return table.view(np.int8)

    def _column(self, effect: int) -> Array:
        if effect < TURN_EFFECTS.itemsize:
            return self._turn_table[:, effect] * LAYOUT.units[effect]
        return super()._column(effect)

    @cached_property
    def onto_log(self) -> Array:
        return ((self._actions < INSERT_TILE) & (self._actions % 64 < board.RIVER_SQUARES)).astype(np.float32)

    @cached_property
    def squares_to_leader(self) -> Array:
        squares = np.empty(len(self), np.int64)
        leaders = self._positions.facts().leader
        write_squares_to_leader(self._positions.state_bytes(), leaders, self._rows, self._actions, squares)
        return squares.astype(np.float32)


COUNTED_EVENTS = {
    "move": CountedEvent("moves of a cub", "move"),
    "move goal": CountedEvent("cubs brought to the goal", "move", {"detail": "goal"}),
    "end no move": CountedEvent("turns in which no cub moved", "end", {"detail": "no move"}),
    "insert crocodile": CountedEvent("crocodiles put in", "insert", {"item": "crocodile"}),
    "carried": CountedEvent("rides of its cubs on a pushed log", "carried"),
    "bitten": CountedEvent("bites on its cubs", "bitten"),
    "swept": CountedEvent("cubs of its own swept off", "swept"),
    "carried as other": CountedEvent("rides that it gave a rival's cubs", "carried", by="other"),
    "bitten as other": CountedEvent("bites on a rival's cubs by its push", "bitten", by="other"),
    "swept as other": CountedEvent("cubs of a rival that it swept off", "swept", by="other"),
}
STRATEGIES = StrategyParts(MOVES, move_code, OkavangoEffects, COUNTED_EVENTS)
