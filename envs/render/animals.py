"""The animals of both games. Each fits a circle 100 wide around the origin."""

from zoogym.envs.render.marks import INK, WHITE, Shape, blob, curve, oval, pair, polygon, star, stroke, symmetric

EDGE, CREAM, PINK, BLACK = ("#3a2e26", 2.2), "#f7ead0", "#eeb0a8", "#26221f"


def _head(right_half: str, fill: str) -> Shape:
    return blob(symmetric(right_half), fill, *EDGE)


def _patch(right_half: str, fill: str) -> Shape:
    return blob(symmetric(right_half), fill)


def _eyes(x: float, y: float, size: float = 3.8) -> tuple[Shape, ...]:
    return (*pair(oval(x, y, size, size, BLACK)), *pair(oval(x + 1, y - 1.2, 1.2, 1.2, WHITE)))


def _snout(y: float, colour: str = BLACK) -> tuple[Shape, ...]:
    return blob([(-9, y - 4), (9, y - 4), (0, y + 8)], colour), *pair(
        curve([(0, y + 4), (1, y + 13), (9, y + 10)], BLACK, 2)
    )


def _ears(x: float, y: float, size: float, fill: str, inside: str) -> tuple[Shape, ...]:
    return (*pair(oval(x, y, size, size, fill, *EDGE)), *pair(oval(x, y, size / 2, size / 2, inside)))


def _lines(lines: str, colour: str, width: float) -> tuple[Shape, ...]:
    return tuple(shape for points in lines.split(";") for shape in pair(stroke(points, colour, width)))


def _spots(centres: list[tuple[int, int]], size: float, fill: str, line: str = "") -> tuple[Shape, ...]:
    return tuple(shape for x, y in centres for shape in pair(oval(x, y, size, size, fill, line, 3)))


CAT = "0,-32 30,-30 42,8 22,38 0,40"

# fmt: off
ANIMALS: dict[str, tuple[Shape, ...]] = {
    "bear": (
        *_ears(26, -25, 12, "#7a4e2d", "#c9a078"), _head(CAT, "#7a4e2d"), oval(0, 18, 17, 15, "#d9b68c"),
        *_eyes(15, -4), *_snout(13),
    ),
    "lynx": (
        *_lines("26,-32 29,-44", BLACK, 4), *pair(polygon("8,-20 26,-36 31,-6", "#c9a97c", *EDGE)),
        polygon(symmetric("0,-22 20,-20 32,-4 42,22 30,19 31,35 16,30 0,38"), "#d8bd92", *EDGE),
        oval(0, 21, 14, 12, WHITE), *_lines("27,8 35,18;22,18 26,28;5,-17 5,-10", BLACK, 2.6), *_eyes(14, 1),
        *_snout(15, "#b5655c"),
    ),
    "moose": (
        *pair(polygon("8,-16 26,-9 42,-14 48,-27 40,-23 39,-35 32,-27 28,-39 23,-27 16,-35 16,-22", "#ead7a4", *EDGE)),
        *pair(blob("10,-10 34,-8 16,6", "#4f3726", *EDGE)), _head("0,-24 18,-22 17,10 24,42 0,48", "#5b402b"),
        oval(0, 32, 18, 13, "#8a6a4d"), *_spots([(8, 32)], 3.2, BLACK), *_spots([(9, -3)], 5, CREAM), *_eyes(9, -3, 3),
    ),
    "reindeer": (
        *_lines("8,-12 22,-26 24,-42;22,-26 38,-29;15,-19 10,-37;31,-28 35,-37", "#6d4a2a", 4.5),
        *pair(blob("12,-6 44,-16 44,-16 24,10", "#a99a88", *EDGE)), _head("0,-16 24,-14 20,20 13,46 0,46", "#b8aa98"),
        oval(0, 33, 12, 11, WHITE), oval(0, 31, 7, 5.5, BLACK), *_eyes(10, 7),
    ),
    "tiger": (
        *_ears(27, -25, 11, "#f08a24", WHITE), _head(CAT, "#f08a24"), _patch("0,8 16,6 36,12 20,38 0,38", WHITE),
        *_lines("0,-22 11,-24;0,-13 8,-15;0,-30 0,-8;35,-7 25,-4;37,4 26,6;33,17 24,16", BLACK, 3.8), *_eyes(15, -3),
        *_snout(15, "#b5655c"),
    ),
    "elephant": (
        *pair(blob("12,-26 46,-40 52,6 30,32 16,8", "#97a3b0", *EDGE)),
        *pair(blob("22,-18 41,-27 43,4 29,18", "#d9b8bb")), *pair(blob("9,12 18,12 24,36 24,36 12,28", WHITE, *EDGE)),
        blob("0,-34 26,-30 25,8 9,18 7,36 19,36 17,49 -9,48 -9,18 -25,8 -26,-30", "#a9b4c0", *EDGE),
        *_lines("0,14 4,14;0,22 4,22", "#6f7b88", 2), *_eyes(12, -6),
    ),
    "rhinoceros": (
        blob("22,-16 30,-42 30,-42 40,-14", "#8d9088", *EDGE), polygon("-16,-4 -11,-24 -1,-8", CREAM, *EDGE),
        blob("-40,12 -46,-4 -36,-36 -36,-36 -30,-12 -18,2", CREAM, *EDGE),
        blob("-46,6 -16,0 8,-22 42,-24 48,22 22,38 -14,34 -42,34", "#9b9e96", *EDGE), oval(10, 2, 4, 4, BLACK),
        oval(-32, 14, 3, 2.5, BLACK), curve("-38,25 -24,28 -12,23", BLACK, 2),
        curve("28,-10 36,8 26,26", "#6c6f68", 2.5),
    ),
    "antelope": (
        *pair(curve("7,-10 24,-26 8,-36 17,-47", BLACK, 5)), *pair(blob("12,-6 44,-18 44,-18 24,8", "#d99a52", *EDGE)),
        _head("0,-16 22,-14 17,20 9,48 0,48", "#dfa560"), *pair(blob("5,0 14,0 9,40 4,36", WHITE)),
        *_lines("12,10 9,28", BLACK, 3), oval(0, 39, 6, 5, BLACK), *_eyes(11, 4),
    ),
    "beaver": (
        *_ears(28, -22, 8, "#9a5b2e", "#5e3519"), _head("0,-34 28,-32 46,16 24,34 0,34", "#a86633"),
        *pair(polygon("0,20 9,20 8,43 0,43", "#fff3c4", *EDGE)), *pair(oval(11, 15, 13, 10, "#e3bf92")),
        oval(0, 6, 9, 6.5, BLACK), *_lines("22,13 44,9;22,18 43,22", BLACK, 1.6), *_eyes(15, -10),
    ),
    "raccoon": (
        *pair(blob("10,-22 32,-42 32,-42 38,-8", "#6e7278", *EDGE)),
        _head("0,-30 28,-28 48,12 48,12 18,32 0,40", "#a6aab0"), _patch("0,-6 20,-20 42,10 16,32 0,36", WHITE),
        *pair(blob("2,-4 22,-12 44,12 22,18 4,8", BLACK)), *_spots([(17, 2)], 5.5, WHITE), *_eyes(17, 2, 3.2),
        oval(0, 22, 7, 5.5, BLACK),
    ),
    "jaguar": (
        *_ears(27, -25, 10, "#f2c23e", BLACK), _head(CAT, "#f2c23e"), oval(0, 22, 16, 13, WHITE),
        *_spots([(9, -21), (28, 6), (24, -14)], 4, "#c9822a", BLACK), *_spots([(23, 20), (0, -9)], 3, BLACK),
        *_eyes(14, -2), *_snout(16, "#b5655c"),
    ),
    "tapir": (
        oval(-12, -24, 6, 8, "#3d3a40", WHITE, 2),
        *(stroke([(x, 10), (x, 30)], "#3d3a40", 10) for x in (-8, 5, 22, 33)),
        blob("-48,16 -48,-2 -30,-16 -10,-24 20,-28 48,-18 44,20 0,22 -20,12 -38,4 -40,18", "#4a464e", *EDGE),
        blob("4,-25 4,-25 26,-27 44,-14 38,4 6,17 6,17", "#e9e6e0"), oval(-25, -6, 3.2, 3.2, WHITE),
    ),
    "zebra": (
        *pair(blob("10,-22 28,-46 28,-46 30,-14", WHITE, *EDGE)), polygon(symmetric("0,-48 8,-43 9,-26"), BLACK),
        _head("0,-34 28,-30 25,6 19,46 0,48", WHITE), oval(0, 34, 17, 13, "#3d3a40"),
        *_spots([(7, 34)], 2.6, "#a9a5ab"),
        *_lines("0,-19 15,-27;0,-10 22,-17;23,4 12,8;21,14 10,16;0,0 0,16", BLACK, 4), *_eyes(13, -3),
    ),
    "hippopotamus": (
        *_ears(23, -32, 8, "#9c8bb0", PINK), oval(0, -10, 27, 26, "#9c8bb0", *EDGE),
        *pair(polygon("12,32 22,30 20,43 13,44", WHITE, *EDGE)), _head("0,-6 40,-8 42,36 0,38", "#c3aecb"),
        *pair(oval(15, 9, 4.5, 6, "#5a4a68")), curve("-22,24 0,32 22,24", "#5a4a68", 2.4), *_eyes(12, -16),
    ),
    "lion": (
        polygon(star(13, 49, 39), "#a8521c", *EDGE), *_ears(21, -21, 8, "#eebb55", "#a8521c"),
        _head("0,-27 24,-25 31,8 16,32 0,33", "#eebb55"), oval(0, 18, 14, 11, CREAM), *_eyes(12, -4), *_snout(11),
    ),
    "guenon": (
        *_ears(36, 0, 10, "#74803f", PINK), oval(0, -2, 34, 35, "#74803f", *EDGE),
        _head("0,10 34,2 22,34 0,50 0,50", WHITE), _patch("0,-14 18,-26 30,-4 14,12 14,30 0,32", "#46566e"),
        curve("-24,-16 0,-28 24,-16", "#f0a030", 5), *_spots([(11, -5)], 5.5, CREAM), *_eyes(11, -5, 3.2),
        oval(0, 10, 5, 4, WHITE), curve("-7,20 0,25 7,20", WHITE, 2),
    ),
    "kangaroo": (
        blob("-20,-30 -12,-48 -12,-48 -8,-28", "#c47a45", *EDGE),
        blob("-40,-22 -22,-36 -8,-32 -6,-16 16,-10 24,20 48,28 48,28 22,36 10,28 8,42 "
             "-24,42 -24,35 -4,33 -20,16 -22,-14 -38,-14", "#cf8750", *EDGE), blob("-19,-4 -8,2 -4,26 -17,16", CREAM),
        stroke("-14,-4 -28,4", "#8d5128", 5), oval(-22, -26, 3, 3, BLACK), curve("12,6 -4,8 4,28", "#8d5128", 2.4),
    ),
    "platypus": (
        *pair(polygon("14,-14 38,-18 34,-10 40,-4 33,-1 34,6 14,0", "#e8973a", *EDGE)),
        oval(0, -34, 12, 14, "#54382a", *EDGE), oval(0, -4, 24, 25, "#80573a", *EDGE),
        _head("0,6 15,6 13,20 24,46 0,48", "#e8973a"), *_spots([(5, 37)], 2.2, BLACK), *_spots([(10, -3)], 5, CREAM),
        *_eyes(10, -3, 3),
    ),
    "koala": (
        *_ears(31, -16, 17, "#9aa3a8", WHITE), oval(0, 6, 33, 30, "#aeb6ba", *EDGE), oval(0, 11, 9, 14, BLACK),
        *_eyes(18, 1),
    ),
    "echidna": (
        polygon("-24,4 -30,-18 -18,-14 -17,-33 -6,-23 2,-40 9,-24 22,-35 23,-19 39,-23 "
                "34,-8 48,-4 38,6 46,18 -10,24", "#f0d58a", *EDGE),
        *(stroke([(x, 18), (x - 3, 30)], BLACK, 7) for x in (-6, 24)),
        blob("-48,22 -48,22 -26,4 -12,-18 26,-20 40,22 0,26 -24,18", "#5e4128", *EDGE), oval(-19, 8, 3, 3, WHITE),
        *(stroke([(x, y), (x + 7, y - 8)], "#f0d58a", 2.6) for x, y in ((-4, 0), (8, -5), (8, 12), (20, 3), (22, 17))),
    ),
    "giraffe": (
        *_lines("8,-24 11,-41", "#c9822a", 6), *_spots([(11, -42)], 5.5, "#6d3f18"),
        *pair(blob("14,-20 46,-28 46,-28 26,-2", "#f5cb5c", *EDGE)), _head("0,-32 26,-28 21,8 20,46 0,48", "#f5cb5c"),
        oval(0, 33, 17, 13, "#dba064"), *_spots([(7, 32)], 2.6, BLACK),
        *_spots([(0, -18), (14, 12), (0, 8)], 5, "#b3641f"), *_eyes(13, -5),
    ),
    "crocodile": (
        _head("0,-42 34,-42 36,-10 19,6 20,46 0,48", "#3f8f3a"),
        *pair(polygon("20,6 28,9 19,14 27,19 19,23 26,29 18,32", WHITE, INK, 1.4)),
        *_spots([(17, -24)], 10, "#ffe14d", "#245c22"), *pair(oval(17, -24, 2.4, 7, BLACK)),
        *_spots([(7, 36)], 3.2, "#173f16"), *_lines("0,-4 7,0;0,7 7,11;0,18 7,22", "#245c22", 2.6),
    ),
}
# fmt: on
