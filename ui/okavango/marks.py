"""A reason, or the moves of a sequel, marked on Okavango's board."""

from collections import Counter
from collections.abc import Sequence

from zoogym.envs.game import Game
from zoogym.envs.okavango import board
from zoogym.envs.okavango.view.artwork import ENTRIES, cell, centre, tile
from zoogym.envs.okavango.view.drawing import POINT_NAMED, trail
from zoogym.envs.render.marks import ALARM, WHITE, Layer, Mark, Point, box, stamp
from zoogym.ui.badges import badge
from zoogym.ui.teaching.reasons import LabelledMove, Reason

NUMBER_SIZE, WORD_SIZE, TILE_SIZE = 26, 17, 54
# By river: the middle of the first tile that is marked beside its entry, clear of the button there, and the way along
# the margin in which its label and further tiles follow.
BESIDE_ENTRY = {
    "north": ((-26, 82), (0, 1)),
    "east": ((-82, -6), (-1, 0)),
    "south": ((24, -82), (0, -1)),
    "west": ((82, 0), (1, 0)),
}
TILE_STEP, TO_NUMBER, TO_WORD = 104, 46, 66  # along the margin
END_BADGE = (760, 28)


def _middle(square: str) -> Point:
    return centre(POINT_NAMED[square])


def _frame(square: str, colour: str) -> Layer:
    point = POINT_NAMED[square]
    return cell(point, "", WHITE, 12, inset=2), cell(point, "", colour, 7, inset=2)


def mark_reason(game: Game, reason: Reason) -> Layer:
    marks = [mark for square in reason.squares for mark in _frame(square, ALARM)]
    if reason.way and reason.way[0] != reason.way[1]:
        start, end = reason.way
        marks += [*_frame(end, ALARM), *trail(_middle(start), _middle(end), ALARM, 20)]
    return tuple(marks)


def _push(river: str, face: str, earlier: int, move: LabelledMove) -> tuple[Layer, Point]:
    """The tile beside its river's entry, after so many others there, and the place for its label."""
    x, y = centre(ENTRIES[board.RIVER_NAMES.index(river)])
    (aside_x, aside_y), (across, down) = BESIDE_ENTRY[river]
    x += aside_x + earlier * TILE_STEP * across
    y += aside_y + earlier * TILE_STEP * down
    frame = box(x - TILE_SIZE / 2, y - TILE_SIZE / 2, TILE_SIZE, TILE_SIZE, "", move.colour, 6)
    gap = TO_WORD if across and not move.label.isdigit() else TO_NUMBER
    return (*stamp(tile(face), (x, y), TILE_SIZE), frame), (x + gap * across, y + gap * down)


def mark_sequel(moves: Sequence[LabelledMove]) -> Layer:
    """An arrow starts where the pushes before it have carried the cub."""
    ways: list[Mark] = []
    labels: list[Mark] = []
    uses = Counter[str]()  # of each river and square
    for move in moves:
        is_numbered = move.label.isdigit()
        match move.tried.move.split():
            case ["insert", place, face]:
                marks, at = _push(place, face, uses[place], move)
            case [_, *origin, place]:
                x, y = _middle(place)
                marks = trail(_middle(origin[0]), (x, y), move.colour, 22) if origin else _frame(place, move.colour)
                at = (x + 30 * uses[place], y) if is_numbered else (x, y + 28)
            case _:  # the end of a turn
                labels += () if is_numbered else badge(f"end the turn: {move.label}", END_BADGE, move.colour)
                continue
        uses[place] += 1
        ways += marks
        labels += badge(move.label, at, move.colour, NUMBER_SIZE if is_numbered else WORD_SIZE)
    return *ways, *labels
