"""What the rules leave open to a seat's cubs in one position, by the names of the squares."""

from typing import NamedTuple

import numpy as np

from zoogym.envs.game import Game
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES
from zoogym.envs.okavango.paths import destinations, roads_for
from zoogym.envs.okavango.rivers import push_river
from zoogym.envs.okavango.rules import crocodiles_strike
from zoogym.envs.okavango.state import MOVE, PLACE, State
from zoogym.envs.okavango.view.events import distance_of
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Bytes, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import has, members
from zoogym.runtime.intrinsics.pointers import as_row, copy_of
from zoogym.runtime.rows import dtype_of

STATE = dtype_of(State)
WATER = 0  # a face
# By river: its squares, with the flow.
RIVERS = {
    name: [board.point_name(board.turned_point((column, 2), river)) for column in range(board.RIVER_LENGTH)]
    for river, name in enumerate(board.RIVER_NAMES)
}


@kernel
def look_round(row: Bytes, corner: int, reach: Ints, after_push: Ints) -> None:
    """Fills reach[square], where the pawn on it can go, and after_push[river], the pawns that a push leaves."""
    state = as_row(row, STATE)
    pawns = state.pawns[corner]
    roads = roads_for(state, corner)
    for square in range(board.OFF_BOARD):
        if has(pawns, square):
            reach[square] = destinations(roads, pawns, square)
    for river in range(board.CORNERS):
        pushed = copy_of(state)
        push_river(pushed, river, WATER)
        crocodiles_strike(pushed)
        after_push[river] = pushed.pawns[corner]


class TurnEnds(NamedTuple):
    """Over all the ways to finish a turn."""

    squares: set[str]  # on which a cub can stand
    distance: int  # the least that the cubs then have to go, in all
    can_win: bool


class Cubs:
    """One seat's. A cub is known by the square on which it stands."""

    def __init__(self, game: Game, seat: int) -> None:
        self._game = game
        self._seat = seat
        self._state = game.state
        self._corner = int(self._state.corner[seat])
        self._names = SQUARE_NAMES[self._corner]
        self._reach = np.zeros(board.OFF_BOARD, np.int64)
        self._after_push = np.zeros(board.CORNERS, np.int64)
        look_round(game.state_bytes(), self._corner, self._reach, self._after_push)
        self.squares = self._named(self._state.pawns[self._corner])

    def _named(self, squares: int) -> list[str]:
        return [self._names[square] for square in members(int(squares))]

    def to_go(self, square: str | None) -> int:
        """Squares to the mother, were every river a road. None is off the board."""
        return int(board.DISTANCE[0, board.OFF_BOARD if square is None else self._names.index(square)])

    def reach(self, cub: str) -> list[str]:
        """Where it can go in one move as the logs lie, the nearest to its mother first."""
        return sorted(self._named(self._reach[self._names.index(cub)]), key=self.to_go)

    @property
    def _is_in_turn(self) -> bool:
        return not self._game.over and self._state.turn == self._seat and self._state.phase in (PLACE, MOVE)

    def may_move(self, cub: str) -> bool:
        """Whether the turn is its seat's, and it has not moved yet."""
        return self._is_in_turn and cub not in self._named(self._state.moved)

    def carried(self, cub: str, river: str) -> str | None:
        """Where a push into that river takes it. None is off the board."""
        tiles = {SQUARE_NAMES[0][square] for square in members(int(self._state.tiles))}
        squares = RIVERS[river]
        if cub not in squares or not tiles.issuperset(squares[: squares.index(cub) + 1]):
            return cub
        return [*squares, None][squares.index(cub) + 1]

    def is_afloat(self, cub: str) -> bool:
        return self._names.index(cub) < board.RIVER_SQUARES

    def drifting_river(self, square: str, is_onward: bool) -> str | None:
        """One in which a push carries a cub on that square nearer to its mother, or else away from her."""
        for river in RIVERS:
            place = self.carried(square, river)
            if place and self.to_go(square) - self.to_go(place) == (1 if is_onward else -1):
                return river
        return None

    def fatal_river(self, cub: str) -> str | None:
        """One in which a push of any tile sweeps it off, or brings it together with a crocodile."""
        for river, left in zip(RIVERS, self._after_push.tolist(), strict=True):
            if self.carried(cub, river) not in self._named(left):
                return river
        return None

    def turn_ends(self) -> TurnEnds:
        positions = Positions.of(self._game)
        pawns = []
        can_win = False
        while len(positions):
            states = positions.state
            is_placed = np.bitwise_count(states.pawns[:, self._corner]) == self._state.pawns_each
            pawns.append(states.pawns[is_placed, self._corner])
            can_win |= bool((states.winners == 1 << self._seat).any())
            positions, _, _ = positions[np.flatnonzero(positions.seat >= 0)].children()
            positions = positions[np.unique(positions.keys(), return_index=True)[1]]
        sets = np.concatenate(pawns)
        return TurnEnds(set(self._named(np.bitwise_or.reduce(sets))), int(distance_of(sets).min()), can_win)
