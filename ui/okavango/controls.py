"""Okavango on the interactive board."""

from collections.abc import Sequence

from zoogym.envs.game import Game
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import face_name
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import INSERT, PLACE, State
from zoogym.envs.okavango.view.artwork import CELL, ENTRIES, HOMES, cell, centre, cub_face, tile
from zoogym.envs.okavango.view.drawing import POINT_NAMED, SHOWN_FACES, trail
from zoogym.envs.okavango.view.narration import face_words
from zoogym.envs.render.marks import Layer, Mark, Point, stamp
from zoogym.runtime.intrinsics.bits import members
from zoogym.ui.badges import badge
from zoogym.ui.controls import Choice, Controls, MarkedMove, Peek
from zoogym.ui.words import move_words

# From a river's entry to a marked tile, and to its badge. The margins differ in room, and a phone's button reaches 49.
BESIDE_ENTRY = {
    "north": ((-34, 96), (-28, 62)),
    "east": ((-70, 4), (-86, -30)),
    "south": ((30, -98), (36, -63)),
    "west": ((126, -10), (88, 20)),
}
TOP_ROW, MIDDLE_ROW, BOTTOM_ROW = -28, -2, 24  # for badges, below a square's middle: one for each of a seat's cubs


def spot_of(square: str) -> tuple[float, float, float]:
    return *centre(POINT_NAMED[square]), CELL / 2


def _entry(river: str) -> tuple[float, float]:
    return centre(ENTRIES[board.RIVER_NAMES.index(river)])


def _grouped(moves: list[str], word: int) -> dict[str, list[list[str]]]:
    groups: dict[str, list[list[str]]] = {}
    for words in map(str.split, moves):
        groups.setdefault(words[word], []).append(words)
    return groups


def _insertions(game: Game) -> Controls:
    def push(words: list[str]) -> Choice:
        move = " ".join(words)
        spot = (*_entry(words[1]), 30)
        return Choice(move_words(game, move), move, spot, peek=move, icon=tile(words[2]), caption=words[1])

    faces = [
        Choice(face_words(face), children=tuple(map(push, pushes)), icon=tile(face), is_picture=True)
        for face, pushes in _grouped(game.legal_moves(), 2).items()
    ]
    return Controls("turn the tile, then push it into a river", faces, turns="turn the tile")


def _on_square(game: Game, move: str) -> Choice:
    return Choice(move_words(game, move), move, spot_of(move.split()[-1]))


def _pawn_moves(game: Game) -> Controls:
    *moves, end = game.legal_moves()
    cubs = [
        Choice(
            f"the cub on {start}",
            spot=spot_of(start),
            children=tuple(_on_square(game, " ".join(words)) for words in targets),
            peek=start,
        )
        for start, targets in _grouped(moves, 1).items()
    ]
    return Controls("pick a cub and where it goes, or end the turn", [*cubs, Choice(move_words(game, end), end)])


def icon(state: State, move: str) -> Layer:
    match move.split():
        case ["insert", _, face]:
            return tile(face)
        case ["tile", kind]:
            return tile(SHOWN_FACES[board.TILE_NAMES.index(kind)])
    return ()


def controls(game: Game) -> Controls:
    state = game.state
    if outcomes := game.chances():
        tiles = [Choice(name.split()[1].replace("_", " "), name, icon=icon(state, name)) for name in outcomes]
        return Controls("which tile was drawn?", tiles)
    if state.phase == PLACE:
        return Controls("put a cub on a start square", [_on_square(game, move) for move in game.legal_moves()])
    return _insertions(game) if state.phase == INSERT else _pawn_moves(game)


def peek(game: Game, key: str) -> Peek:
    if key not in POINT_NAMED:
        return Peek(f"the board after this {'push' if key.startswith('insert') else 'move'}", move=key)
    state = game.state
    point = POINT_NAMED[key]
    square = board.SQUARE_AT.get(point, board.OFF_BOARD)
    if square not in members(state.tiles):
        return Peek(f"the cub on {key} stands on an island")
    face = face_name(int(face_at(state, square)), square // 8)
    x, y = centre(point)
    aside = cub_face((x + 21, y - 21), int(state.corner[state.turn]), 28)
    return Peek(f"the cub on {key} stands on {face_words(face)}", (*stamp(tile(face), (x, y), CELL), *aside))


def _mark_insertion(river: str, face: str, text: str, colour: str) -> tuple[Layer, Layer]:
    """Beside the river's entry, and clear of the button there."""
    x, y = _entry(river)
    tile_at, badge_at = ((x + across, y + down) for across, down in BESIDE_ENTRY[river])
    return stamp(tile(face), tile_at, 34), badge(text, badge_at, colour, 16)


def _mark_square(squares: list[str], text: str, colour: str, taken: set[Point]) -> tuple[Layer, Layer]:
    """A cub's move or placing. Its badge takes a free row of the square, clear of the arrow's head and the word."""
    start = centre(POINT_NAMED[squares[0]])
    x, y = centre(POINT_NAMED[squares[-1]])
    has_word = POINT_NAMED[squares[-1]] in HOMES
    rows = (MIDDLE_ROW, TOP_ROW, BOTTOM_ROW) if has_word or start[1] > y else (BOTTOM_ROW, MIDDLE_ROW, TOP_ROW)
    at = next((x, y + row) for row in rows if (x, y + row) not in taken)
    taken.add(at)
    if len(squares) == 1:
        return (cell(POINT_NAMED[squares[0]], "", colour, 4, inset=1),), badge(text, at, colour, 18)
    arrow = trail(start, (x, y), colour, 47, bend=0) if has_word else trail(start, (x, y), colour, 26)
    return arrow, badge(text, at, colour, 18)


def mark_moves(game: Game, moves: Sequence[MarkedMove]) -> Layer:
    """The best is first, and is drawn on top. No arrow crosses a badge. A river shows only its best push."""
    rivers: set[str] = set()
    taken: set[Point] = set()
    ways: list[Mark] = []
    badges: list[Mark] = []
    for line, text, colour in moves:
        verb, *words = line[0].split()
        if verb == "insert":
            if words[0] not in rivers:
                ways[:0], badges[:0] = _mark_insertion(words[0], words[1], text, colour)
            rivers.add(words[0])
        elif verb == "end":
            badges[:0] = badge(f"end the turn: {text}", (760, 28), colour)
        else:
            ways[:0], badges[:0] = _mark_square(words, text, colour, taken)
    return *ways, *badges


def refusal(state: State) -> str | None:
    return None


def menu(game: Game) -> list[str]:
    return []


def notes(game: Game) -> list[str]:
    return []
