"""Okavango as text."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES, face_name
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import DRAW, INSERT, MOVE, PLACE, State
from zoogym.runtime.intrinsics.bits import members

CUBS = ("lions", "elephants", "zebras", "giraffes")
LOG_GLYPHS = {
    **{"NS": "│", "EW": "─", "NE": "└", "ES": "┌", "SW": "┐", "NW": "┘", "NESW": "┼"},
    **{"NES": "├", "ESW": "┬", "NSW": "┤", "NEW": "┴", "N": "╵", "E": "╶", "S": "╷", "W": "╴"},
}
PHASE_NAMES = {PLACE: "place", INSERT: "insert", MOVE: "move", DRAW: "draw"}
LEGEND = [
    "[0] a pawn of seat 0    A start, a goal    . island",
    "> v < ^ where tiles enter    ~~~ water tile    <X> crocodile",
]


def _river_cell(state: State, square: int) -> str:
    if not state.tiles >> square & 1:
        return "   " if square % 8 else f" {'>v<^'[square // 8]} "
    face = int(face_at(state, square))
    if face in (0, board.CROCODILE_FACE):
        return "<X>" if face else "~~~"
    name = face_name(face, square // 8)
    return ("─" if "W" in name else " ") + LOG_GLYPHS[name] + ("─" if "E" in name else " ")


def _cells(state: State) -> dict[board.Point, str]:
    """Each square as three characters."""
    cells = dict.fromkeys(board.POINTS, " . ")
    cells |= {board.POINTS[square]: _river_cell(state, square) for square in range(board.RIVER_SQUARES)}
    for corner in range(board.CORNERS):
        for square in range(board.FIRST_START, len(board.POINTS)):
            letters = "abcd" if square >= board.FIRST_GOAL else "ABCD"
            cells[board.turned_point(board.POINTS[square], corner)] = f" {letters[corner]} "
    for seat in range(state.players):
        for square in members(state.pawns[state.corner[seat]]):
            point = board.turned_point(board.POINTS[square], int(state.corner[seat]))
            # A pawn hides the middle of its log, so the log's shape moves to its right.
            cells[point] = f"[{seat}" + (cells[point][1] if square < board.RIVER_SQUARES else "]")
    return cells


def as_text(state: State, options: Mapping[str, Any]) -> list[str]:
    cells = _cells(state)
    lines = ["    " + "  ".join("abcdefghi"), " " * 22 + "v"]
    for row in range(board.SIZE):
        entry = ">" if row == 2 else " "
        squares = "".join(cells[column, row] for column in range(board.SIZE))
        lines.append(f"{row + 1} {entry}{squares}{'<' if row == 6 else ''}")
    lines += [" " * 10 + "^", *LEGEND]
    for seat in range(state.players):
        corner = int(state.corner[seat])
        squares = " ".join(sorted(SQUARE_NAMES[corner][square] for square in members(state.pawns[corner])))
        lines.append(f"player {seat} ({CUBS[corner]}, {'ABCD'[corner]} to {'abcd'[corner]}): {squares}")
    pile = ", ".join(f"{left} {name}" for name, left in zip(board.TILE_NAMES, state.pile, strict=True) if left)
    lines.append(f"pile: {pile or 'empty'}")
    if state.hand_size:
        lines.append("drawn: " + ", ".join(board.TILE_NAMES[kind] for kind in state.hand[: state.hand_size]))
    return lines


def fine_print(state: State) -> list[str]:
    """All of a position that `as_text` leaves out."""
    phase = PHASE_NAMES[state.phase] if state.round_number else "set-up"
    moved = sorted(SQUARE_NAMES[state.corner[state.turn]][square] for square in members(state.moved))
    discards = [f"{count} {name}" for name, count in zip(board.TILE_NAMES, state.discards, strict=True) if count]
    return [
        f"turn: player {state.turn}; phase: {phase}; pawns that have moved: {' '.join(moved) or 'none'}",
        f"discards: {', '.join(discards) or 'none'}",
    ]
