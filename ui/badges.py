"""A few words in a coloured box, to put on a picture."""

from zoogym.envs.render.lettering import CENTRE, label, text_width
from zoogym.envs.render.marks import INK, WHITE, Layer, Point, box

LEADING = 1.2  # from line to line, in text sizes


def badge_size(text: str, size: float) -> tuple[int, int]:
    lines = text.split("\n")
    width = max(text_width(line, size, True) for line in lines)
    return round(width + 0.7 * size), round((LEADING * len(lines) + 0.2) * size)


def badge(text: str, at: Point, fill: str, size: float = 20, ink: str = WHITE) -> Layer:
    x, y = at
    width, height = badge_size(text, size)
    lines = text.split("\n")
    top = y - LEADING * size * (len(lines) - 1) / 2
    words = (label(line, x, top + LEADING * size * row, size, ink, True, CENTRE) for row, line in enumerate(lines))
    return box(x - width / 2, y - height / 2, width, height, fill, INK, 1, round(size / 3)), *words
