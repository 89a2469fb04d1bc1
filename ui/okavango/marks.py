"""A reason, or the moves of a sequel, marked on Okavango's board."""

from collections import Counter
from collections.abc import Sequence

from zoogym.envs.game import Game
from zoogym.envs.okavango import board
from zoogym.envs.okavango.view.artwork import COLOURS, ENTRIES, cell, centre, tile
from zoogym.envs.okavango.view.drawing import POINT_NAMED, trail
from zoogym.envs.render.marks import ALARM, WHITE, Layer, Mark, Point, box, stamp
from zoogym.ui.badges import badge
from zoogym.ui.teaching.reasons import Reason, TriedMove

NUMBER_SIZE, TILE_SIZE = 26, 58
# By river: from its entry to the first tile that is marked there, and on to a second. The entry has a button.
BESIDE_ENTRY = {
    "north": ((-26, 72), (0, 104)),
    "east": ((-72, -6), (-104, 0)),
    "south": ((24, -72), (0, -104)),
    "west": ((72, 0), (104, 0)),
}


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


def _push(river: str, face: str, earlier: int, colour: str) -> tuple[Layer, Point]:
    """The tile beside its river's entry, after so many others there, and the place for its number."""
    x, y = centre(ENTRIES[board.RIVER_NAMES.index(river)])
    (across, down), (further_across, further_down) = BESIDE_ENTRY[river]
    x += across + earlier * further_across
    y += down + earlier * further_down
    frame = box(x - TILE_SIZE / 2, y - TILE_SIZE / 2, TILE_SIZE, TILE_SIZE, "", colour, 6)
    return (*stamp(tile(face), (x, y), TILE_SIZE), frame), (x + 0.46 * further_across, y + 0.46 * further_down)


def mark_sequel(moves: Sequence[TriedMove]) -> Layer:
    """Each in its seat's colour. An arrow starts where the pushes before it have carried the cub."""
    ways: list[Mark] = []
    numbers: list[Mark] = []
    uses = Counter[str]()  # of each river and square
    for number, tried in enumerate(moves, 1):
        colour = COLOURS[tried.start.state.corner[tried.seat]]
        match tried.move.split():
            case ["insert", place, face]:
                marks, at = _push(place, face, uses[place], colour)
            case [_, *origin, place]:
                x, y = _middle(place)
                marks = trail(_middle(origin[0]), (x, y), colour, 22) if origin else _frame(place, colour)
                at = x + 30 * uses[place], y
            case _:  # the end of a turn
                continue
        uses[place] += 1
        ways += marks
        numbers += badge(str(number), at, colour, NUMBER_SIZE)
    return *ways, *numbers
