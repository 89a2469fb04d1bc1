"""What a picture is made of. Lengths are in the picture's own units, from its top left corner, with y downwards.

A picture is plain data, so that `raster` and the replay page show the very same drawing.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

WIDTH, HEIGHT = 1440, 1000
INK, MUTED, FAINT, PAPER, WHITE, ALARM = "#22272e", "#5d6570", "#d9d3c4", "#faf6ec", "#ffffff", "#c62828"
PALETTE = ("#c9500a", "#1764ab", "#00795c", "#7a3e9d", "#b8235a", "#4a4a4a")  # for six seats or series
Point = tuple[float, float]
Points = str | Sequence[Point]  # as text, "x,y x,y ..."


class Shape(NamedTuple):
    """`path` is mirrored, scaled, turned and moved, in that order. Its line's width is scaled with it."""

    path: str  # as in SVG
    fill: str = ""
    line: str = ""
    width: float = 0
    x: float = 0
    y: float = 0
    scale: float = 1
    angle: float = 0  # degrees, clockwise
    mirror: int = 1  # or -1
    opacity: float = 1


class Text(NamedTuple):
    """Drawn from the outlines of the font that comes with matplotlib. (x, y) is the left end of its baseline."""

    text: str
    x: float
    y: float
    size: float
    colour: str
    bold: bool


Mark = Shape | Text
Layer = tuple[Mark, ...]
Picture = list[Layer]  # from the bottom up. The first layer is the same for a whole game.


def _points(points: Points) -> list[Point]:
    if not isinstance(points, str):
        return list(points)
    return [(float(x), float(y)) for x, y in (pair.split(",") for pair in points.split())]


def _spelt(*points: Point) -> str:
    return " ".join(f"{round(x, 1):g} {round(y, 1):g}" for x, y in points)


def _middle(first: Point, second: Point) -> Point:
    return (first[0] + second[0]) / 2, (first[1] + second[1]) / 2


def polygon(points: Points, fill: str, line: str = "", width: float = 0) -> Shape:
    return Shape(f"M{_spelt(*_points(points))}Z", fill, line, width)


def stroke(points: Points, colour: str, width: float) -> Shape:
    return Shape(f"M{_spelt(*_points(points))}", "", colour, width)


def curve(points: Points, colour: str, width: float) -> Shape:
    """From the first point to the last, drawn towards those between."""
    first, *between, last = _points(points)
    ends = [*map(_middle, between, between[1:]), last]
    return Shape(
        f"M{_spelt(first)}" + "".join(f"Q{_spelt(*pair)}" for pair in zip(between, ends, strict=True)),
        "",
        colour,
        width,
    )


def blob(points: Points, fill: str, line: str = "", width: float = 0) -> Shape:
    """A polygon with its corners rounded off. A point given twice stays sharp."""
    corners = _points(points)
    ends = list(map(_middle, corners, [*corners[1:], corners[0]]))
    bends = "".join(f"Q{_spelt(*pair)}" for pair in zip(corners, ends, strict=True))
    return Shape(f"M{_spelt(ends[-1])}{bends}Z", fill, line, width)


def symmetric(right_half: Points) -> list[Point]:
    points = _points(right_half)
    return points + [(-x, y) for x, y in reversed(points) if x]


def oval(x: float, y: float, across: float, down: float, fill: str, line: str = "", width: float = 0) -> Shape:
    arc = f"A{round(across, 2):g} {round(down, 2):g} 0 1 0"
    left, right = _spelt((x - across, y)), _spelt((x + across, y))
    return Shape(f"M{left}{arc} {right}{arc} {left}Z", fill, line, width)


def disc(x: float, y: float, radius: float, fill: str, line: str = "", width: float = 0) -> Shape:
    return oval(0, 0, radius, radius, fill, line, width)._replace(x=round(x, 1), y=round(y, 1))


def box(
    x: float, y: float, across: float, down: float, fill: str, line: str = "", width: float = 0, bend: float = 8
) -> Shape:
    """A rectangle with rounded corners, by its top left corner and its size."""
    wide = f"{across - 2 * bend:g}"
    high = f"{down - 2 * bend:g}"
    r = f"{bend:g}"
    path = f"M{r} 0h{wide}q{r} 0 {r} {r}v{high}q0 {r} -{r} {r}h-{wide}q-{r} 0 -{r} -{r}v-{high}q0 -{r} {r} -{r}Z"
    return Shape(path, fill, line, width, round(x, 1), round(y, 1))


def around(centre: Point, radius: float, degrees: float) -> Point:
    """Degrees count clockwise from straight up."""
    angle = math.radians(degrees)
    return centre[0] + radius * math.sin(angle), centre[1] - radius * math.cos(angle)


def heading(start: Point, end: Point) -> float:
    return round(math.degrees(math.atan2(end[0] - start[0], start[1] - end[1])), 1)


def star(corners: int, outer: float, inner: float) -> list[Point]:
    return [around((0, 0), inner if index % 2 else outer, 180 * index / corners) for index in range(2 * corners)]


def pair(shape: Shape) -> tuple[Shape, Shape]:
    return shape, shape._replace(mirror=-1)


def stamp(shapes: Iterable[Shape], at: Point, size: float, angle: float = 0, opacity: float = 1) -> Layer:
    """Artwork that is 100 wide around the origin, placed at another point and size."""
    x, y = round(at[0], 1), round(at[1], 1)
    scale = round(size / 100, 4)
    return tuple(shape._replace(x=x, y=y, scale=scale, angle=angle, opacity=opacity) for shape in shapes)


def arrowhead(at: Point, degrees: float, size: float, fill: str, line: str = "") -> Layer:
    return stamp([polygon("0,-50 45,40 0,20 -45,40", fill, line, 8)], at, size, degrees)
