"""Okavango on the interactive board."""

from collections import Counter
from collections.abc import Sequence

from zoogym.envs.game import Game
from zoogym.envs.kernel.bits import members
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import face_name
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import INSERT, PLACE, State
from zoogym.envs.okavango.view.artwork import CELL, ENTRIES, HOMES, cell, centre, cub_face, entry_arrow, tile
from zoogym.envs.okavango.view.drawing import POINT_NAMED, SHOWN_FACES, trail
from zoogym.envs.okavango.view.narration import TILE_WORDS
from zoogym.envs.pictures.controls import Choice, Controls, MarkedMove, Peek, badge
from zoogym.envs.pictures.marks import Layer, Mark, Point, stamp

TOPICS = {"insertions": ["insert"], "moves": ["move"], "lost cubs": ["bitten", "swept"]}
SIDES = {"N": "up", "E": "right", "S": "down", "W": "left"}
# [river]: how far below its entry's height a marked tile and its badge stand. The margins differ in room.
INSERTION_MARKS = ((-12, 16), (4, -24), (-12, 16), (-7, 20))
TOP_ROW, MIDDLE_ROW, BOTTOM_ROW = -28, -2, 24  # for badges, below a square's middle: one for each of a seat's cubs


def _spot(square: str) -> tuple[float, float, float]:
    return *centre(POINT_NAMED[square]), CELL / 2


def _entry(river: str) -> tuple[float, float]:
    return centre(ENTRIES[board.RIVER_NAMES.index(river)])


def _face_words(face: str) -> str:
    return f"a log that leads {', '.join(map(SIDES.__getitem__, face))}" if face.isupper() else TILE_WORDS[face]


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
    aside = cub_face((x + 21, y - 21), int(state.corner[state.turn]), 28)
    return Peek(f"the cub on {key} stands on {_face_words(face)}", (*stamp(tile(face), (x, y), CELL), *aside))


def _mark_insertion(name: str, face: str, text: str, colour: str, rank: int) -> tuple[Layer, Layer]:
    """Insertions into one river stand in a row along its edge, each between two coordinates."""
    river, (x, y) = board.RIVER_NAMES.index(name), _entry(name)
    along = CELL * (1.5 + rank) * (1 if river in (0, 3) else -1)
    tile_aside, badge_aside = INSERTION_MARKS[river]
    x, y = (x + along, y) if river % 2 else (x + 20 * (river - 1), y + along)
    way = *entry_arrow(river, colour, 38) * (rank == 0), *stamp(tile(face), (x, y + tile_aside), 31)
    return way, badge(text, (x, y + badge_aside), colour, 16)


def _mark_square(squares: list[str], text: str, colour: str, taken: set[Point]) -> tuple[Layer, Layer]:
    """A cub's move or placing. Its badge takes a free row of the square, clear of the arrow's head and the word."""
    start, (x, y) = centre(POINT_NAMED[squares[0]]), centre(POINT_NAMED[squares[-1]])
    has_word = POINT_NAMED[squares[-1]] in HOMES
    rows = (MIDDLE_ROW, TOP_ROW, BOTTOM_ROW) if has_word or start[1] > y else (BOTTOM_ROW, MIDDLE_ROW, TOP_ROW)
    taken.add(at := next((x, y + row) for row in rows if (x, y + row) not in taken))
    if len(squares) == 1:
        return (cell(POINT_NAMED[squares[0]], "", colour, 4, inset=1),), badge(text, at, colour, 18)
    arrow = trail(start, (x, y), colour, 47, bend=0) if has_word else trail(start, (x, y), colour, 26)
    return arrow, badge(text, at, colour, 18)


def mark_moves(game: Game, moves: Sequence[MarkedMove]) -> Layer:
    """The best is first, and is drawn on top. No arrow crosses a badge."""
    pushes, taken, ways, badges = Counter[str](), set[Point](), list[Mark](), list[Mark]()
    for line, text, colour in moves:
        verb, *words = line[0].split()
        if verb == "insert":
            ways[:0], badges[:0] = _mark_insertion(words[0], words[1], text, colour, pushes[words[0]])
            pushes[words[0]] += 1
        elif verb == "end":
            badges[:0] = badge(f"end the turn: {text}", (760, 28), colour)
        else:
            ways[:0], badges[:0] = _mark_square(words, text, colour, taken)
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
