"""Okavango on the interactive board."""

from zoogym.envs.game import Game
from zoogym.envs.kernel.bits import members
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import face_name
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import INSERT, PLACE, State
from zoogym.envs.okavango.view.artwork import CELL, ENTRIES, centre, cub, entry_arrow, tile
from zoogym.envs.okavango.view.drawing import POINT_NAMED, SHOWN_FACES, trail
from zoogym.envs.okavango.view.narration import TILE_WORDS
from zoogym.envs.pictures.controls import Choice, Controls, Peek, badge
from zoogym.envs.pictures.marks import INK, Layer, disc, stamp

TOPICS = {"insertions": ["insert"], "moves": ["move"], "lost cubs": ["bitten", "swept"]}
SIDES = {"N": "up", "E": "right", "S": "down", "W": "left"}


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


def mark_move(game: Game, line: tuple[str, ...], text: str, colour: str, rank: int) -> Layer:
    """A line's first move on the board. Several insertions into one river stand side by side, by `rank`."""
    verb, *words = line[0].split()
    if verb == "insert":
        river, (x, y) = board.RIVER_NAMES.index(words[0]), _entry(words[0])
        aside = (70 + 66 * rank) * (1 if river in (0, 3) else -1)
        x, y = (x + aside, y) if river % 2 else (x, y + aside)
        y -= 12 * (river == 3)  # clear of the captions
        shown = stamp(tile(words[1]), (x, y - 9), 36)
        return *entry_arrow(river, colour, 38) * (rank == 0), *shown, *badge(text, (x, y + 20), colour, 16)
    if verb == "end":
        return badge(f"end the turn: {text}", (760, 28 + 30 * rank), colour)
    target = centre(POINT_NAMED[words[-1]])
    way = (
        trail(centre(POINT_NAMED[words[0]]), target, colour, 26) if verb == "move" else (disc(*target, 30, "", INK, 3),)
    )
    return *way, *badge(text, (target[0], target[1] + 24 - 26 * rank), colour, 18)


def place_of(move: str) -> str:
    """Moves of one place are ranked among each other for `mark_move`."""
    words = move.split()
    return words[1] if words[0] == "insert" else words[-1]


def refusal(state: State) -> str | None:
    """The move that turns down the offer that is being made."""
    return None


def menu(game: Game) -> list[str]:
    """For the terminal: lines that stand in for a long list of moves, if there are any."""
    return []


def notes(game: Game) -> list[str]:
    """What helps with this decision."""
    return []
