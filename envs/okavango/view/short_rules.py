"""Okavango's rules in short, as they are under a game's options. docs/okavango.md has them in full."""

from zoogym.envs.core.text import counted
from zoogym.envs.descriptions import listed
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES
from zoogym.envs.okavango.options import VARIANTS
from zoogym.envs.okavango.view.narration import KIND_OF_FACE
from zoogym.envs.views import Options

CUBS_TO_ARRIVE = {"easy": "both of your cubs", "medium": "two of your three cubs", "hard": "all three of your cubs"}
# [river]: its squares with the flow, as corner A numbers them.
RIVER_COURSES = [
    [board.SQUARE_AT[board.turned_point((column, 2), river)] for column in range(board.RIVER_LENGTH)]
    for river in range(board.CORNERS)
]


def river_title(river: int) -> str:
    first, *_, last = (SQUARE_NAMES[0][square] for square in RIVER_COURSES[river])
    return f"{board.RIVER_NAMES[river]} ({first} to {last})"


def aim(options: Options) -> str:
    return f"Be the first to lead {CUBS_TO_ARRIVE[options['variant']]} across the logs to their mother."


def rules(options: Options) -> list[str]:
    draw = "a tile" if options["draw"] == 1 else "two tiles and keep one"
    safe = "Start and goal squares are safe." if options["safe_homes"] else "Only start squares are safe."
    lines = [
        f"In your turn, draw {draw}. Turn it as you like, and push it into any of the four rivers.",
        "The tiles ahead drift on by a square, with any cubs on them. A cub that drifts off the board starts again.",
    ]
    if options["crocodiles"]:
        lines.append(f"A crocodile sends every cub on the eight squares around it back to the start. {safe}")
    return [
        *lines,
        "Then each of your cubs may move once: a step on an island, or a run along logs that join.",
        "A run may stop on any log, and must stop on the first island. No cub moves diagonally, or past another.",
        "Your goal is the three squares of your colour by the mother. Other colours' squares are closed to you.",
        f"If nobody has won after {counted(options['max_rounds'], 'round')}, the game is a draw.",
    ]


def _map() -> list[str]:
    marks = dict.fromkeys(board.POINTS, ".") | dict.fromkeys(board.POINTS[: board.RIVER_SQUARES], "~")
    for corner, letter in enumerate("ABCD"):
        for square in range(board.FIRST_START, board.OFF_BOARD):
            point = board.turned_point(board.POINTS[square], corner)
            marks[point] = letter.lower() if square >= board.FIRST_GOAL else letter
    rows = [" ".join(marks[column, row] for column in range(board.SIZE)) for row in range(board.SIZE)]
    return ["  a b c d e f g h i", *(f"{number} {row}" for number, row in enumerate(rows, 1))]


def _faces() -> str:
    logs = board.TILE_NAMES[: board.TILE_NAMES.index("water")]
    return "; ".join(f"{kind}: {' '.join(face for face, own in KIND_OF_FACE.items() if own == kind)}" for kind in logs)


def details(options: Options) -> list[str]:
    corners = board.CORNERS_IN_PLAY[options["players"]]
    colours = listed(f"player {seat} is {'ABCD'[corner]}" for seat, corner in enumerate(corners))
    closed = "an empty river square or water"
    if options["crocodiles"]:
        closed = "an empty river square, water, a crocodile or a square that a crocodile threatens"
    return [
        f"On this map ~ is a river square, and all others are island squares. "
        f"A capital is a start square, and its small letter a goal square: {colours}.",
        *_map(),
        f"The rivers are {listed(map(river_title, range(board.CORNERS)))}. They share the squares where they cross.",
        "A new tile takes its river's first square, and pushes the tiles up to the first empty square.",
        "A log is named by the sides that it reaches, with N towards row 1 and E towards column i. "
        f"The tiles can lie as {_faces()}.",
        "Two neighbouring squares join if each is an island square or a log that reaches the other. "
        f"No cub enters {closed}. A cub on a goal square can only step to another.",
        "When the pile is empty, the discards become the pile.",
    ]


def options_in_words(options: Options) -> dict[str, str]:
    cubs, to_arrive = VARIANTS[options["variant"]]
    phrases = {
        "variant": f"the {options['variant']} variant ({to_arrive} of {cubs} cubs must arrive)",
        "crocodiles": counted(options["crocodiles"], "crocodile"),
        "draw": "one tile a turn" if options["draw"] == 1 else "a choice of two tiles a turn",
        "safe_homes": f"goal squares are {'safe' if options['safe_homes'] else 'not safe'} from crocodiles",
        "max_rounds": f"at most {counted(options['max_rounds'], 'round')}",
    }
    if tiles := options["tiles"]:
        counts = (counted(count, f"{kind.replace('_', '-')} tile") for kind, count in tiles.items())
        phrases["tiles"] = f"a box with {listed(counts)}"
    return phrases
