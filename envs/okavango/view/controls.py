"""Okavango on the interactive board."""

from collections import Counter
from collections.abc import Sequence

from zoogym.envs.game import Game
from zoogym.envs.kernel.bits import members
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import face_name
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import INSERT, PLACE, State
from zoogym.envs.okavango.view.artwork import CELL, ENTRIES, centre, cub, entry_arrow, tile
from zoogym.envs.okavango.view.drawing import POINT_NAMED, SHOWN_FACES, trail
from zoogym.envs.okavango.view.narration import TILE_WORDS
from zoogym.envs.pictures.controls import Choice, Controls, MarkedMove, Peek, badge
from zoogym.envs.pictures.marks import INK, Layer, Mark, disc, stamp

TOPICS = {"insertions": ["insert"], "moves": ["move"], "lost cubs": ["bitten", "swept"]}
SIDES = {"N": "up", "E": "right", "S": "down", "W": "left"}
# [river]: how far below its entry's height a marked tile and its badge stand. The margins differ in room.
INSERTION_MARKS = ((-12, 16), (4, -24), (-12, 16), (-7, 20))
BADGE_ROWS = (24, -2, -28)  # below a square's middle, one for each cub. The first would hide "start" or "goal"
HOMES = {
    board.turned_point(point, corner) for point in board.POINTS[board.FIRST_START :] for corner in range(board.CORNERS)
}


def _spot(square: str) -> tuple[float, float, float]:
    return *centre(POINT_NAMED[square]), CELL / 2 - 4


def _entry(river: str) -> tuple[float, float]:
    return centre(ENTRIES[board.RIVER_NAMES.index(river)])


def _face_words(face: str) -> str:
    return f"a log to {', '.join(map(SIDES.__getitem__, face))}" if face.isupper() else TILE_WORDS[face]


def _grouped(moves: list[str], word: int) -> dict[str, list[list[str]]]:
    groups: dict[str, list[list[str]]] = {}
    for words in map(str.split, moves):
        groups.setdefault(words[word], []).append(words)
    return groups


def _insertions(moves: list[str]) -> Controls:
    def push(words: list[str]) -> Choice:
        move = " ".join(words)
        return Choice(
            f"push it into the {words[1]} river", move, (*_entry(words[1]), 30), peek=move, icon=tile(words[2])
        )

    faces = [
        Choice(_face_words(face), children=tuple(map(push, pushes)), icon=tile(face))
        for face, pushes in _grouped(moves, 2).items()
    ]
    return Controls("turn the tile, then push it into a river", faces, turns="turn the tile")


def _pawn_moves(moves: list[str]) -> Controls:
    def go(words: list[str]) -> Choice:
        return Choice(f"to {words[2]}", " ".join(words), _spot(words[2]))

    cubs = [
        Choice(f"the cub on {start}", spot=_spot(start), children=tuple(map(go, targets)), peek=start)
        for start, targets in _grouped(moves[:-1], 1).items()
    ]
    return Controls("pick a cub and where it goes, or end the turn", [*cubs, Choice("end the turn", moves[-1])])


def controls(game: Game) -> Controls:
    moves, phase = game.legal_moves(), game.state.phase
    if outcomes := game.chances():
        kinds = [board.TILE_NAMES.index(name.split()[1]) for name in outcomes]
        tiles = [
            Choice(name.split()[1].replace("_", " "), name, icon=tile(SHOWN_FACES[kind]))
            for name, kind in zip(outcomes, kinds, strict=True)
        ]
        return Controls("which tile was drawn?", tiles)
    if phase == PLACE:
        return Controls("put a cub on a start square", [Choice(move, move, _spot(move.split()[1])) for move in moves])
    return _insertions(moves) if phase == INSERT else _pawn_moves(moves)


def peek(game: Game, key: str) -> Peek:
    if key not in POINT_NAMED:
        return Peek("the board after this push", move=key)
    state, point = game.state, POINT_NAMED[key]
    square = board.SQUARE_AT.get(point, board.OFF_BOARD)
    if square not in members(state.tiles):
        return Peek(f"the cub on {key} stands on an island")
    face, (x, y) = face_name(int(face_at(state, square)), square // 8), centre(point)
    aside = cub((x + 27, y - 27), int(state.corner[state.turn]), int(state.turn), 30)
    return Peek(f"the cub on {key} stands on {_face_words(face)}", (*stamp(tile(face), (x, y), CELL), *aside))


def _mark_insertion(name: str, face: str, text: str, colour: str, rank: int) -> tuple[Layer, Layer]:
    """Insertions into one river stand in a row along its edge, each between two coordinates."""
    river, (x, y) = board.RIVER_NAMES.index(name), _entry(name)
    along = CELL * (1.5 + rank) * (1 if river in (0, 3) else -1)
    tile_aside, badge_aside = INSERTION_MARKS[river]
    x, y = (x + along, y) if river % 2 else (x + 20 * (river - 1), y + along)
    way = *entry_arrow(river, colour, 38) * (rank == 0), *stamp(tile(face), (x, y + tile_aside), 31)
    return way, badge(text, (x, y + badge_aside), colour, 16)


def _mark_move(move: str, text: str, colour: str, rank: int) -> tuple[Layer, Layer]:
    """What shows the move, and its badge. `rank` counts the better moves to the same place."""
    verb, *words = move.split()
    if verb == "insert":
        return _mark_insertion(words[0], words[1], text, colour, rank)
    if verb == "end":
        return (), badge(f"end the turn: {text}", (760, 28), colour)
    target = centre(POINT_NAMED[words[-1]])
    way = (
        trail(centre(POINT_NAMED[words[0]]), target, colour, 26) if verb == "move" else (disc(*target, 30, "", INK, 3),)
    )
    has_word = POINT_NAMED[words[-1]] in HOMES
    return way, badge(text, (target[0], target[1] + BADGE_ROWS[(rank + has_word) % len(BADGE_ROWS)]), colour, 18)


def mark_moves(game: Game, moves: Sequence[MarkedMove]) -> Layer:
    """The best is first, and is drawn on top. No arrow crosses a badge."""
    earlier, ways, badges = Counter[str](), list[Mark](), list[Mark]()
    for line, text, colour in moves:
        words = line[0].split()
        place = words[1] if words[0] == "insert" else words[-1]
        ways[:0], badges[:0] = _mark_move(line[0], text, colour, earlier[place])
        earlier[place] += 1
    return *ways, *badges


def refusal(state: State) -> str | None:
    """The move that turns down the offer that is being made."""
    return None


def menu(game: Game) -> list[str]:
    """For the terminal: lines that stand in for a long list of moves, if there are any."""
    return []


def notes(game: Game) -> list[str]:
    """What helps with this decision."""
    return []
