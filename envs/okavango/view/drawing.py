"""Okavango as a picture."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import face_name
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import State
from zoogym.envs.okavango.view import artwork
from zoogym.envs.okavango.view.artwork import CELL, COLOURS, CUBS, HOMES, cell, centre, cub, tile
from zoogym.envs.records.events import Event
from zoogym.envs.render.lettering import CENTRE, RIGHT, label
from zoogym.envs.render.marks import (
    ALARM,
    FAINT,
    INK,
    MUTED,
    WHITE,
    Layer,
    Mark,
    Picture,
    arrowhead,
    box,
    curve,
    disc,
    heading,
    polygon,
    stamp,
    star,
    stroke,
)
from zoogym.runtime.intrinsics.bits import members

PANEL_LEFT, PANEL_WIDTH, SEAT_HEIGHT = 960, 456, 104
HAND_TOP, PILE_TOP, KEY_TOP = 496, 660, 832
SHOWN_FACES = ("EW", "ES", "NESW", "ESW", "E", "water", "crocodile")  # [tile kind]
POINT_NAMED = {
    board.point_name((column, row)): (column, row) for column in range(board.SIZE) for row in range(board.SIZE)
}
HIGHLIGHT = "#ffd21f"
# Hatching, so that a crocodile's reach shows without colour.
HATCHING = [
    stroke([(max(-46, shift - 46), min(46, shift + 46)), (min(46, shift + 46), max(-46, shift - 46))], ALARM, 2.5)
    for shift in range(-69, 70, 23)
]
BURST = [polygon(star(8, 50, 27), ALARM, WHITE, 6)]


def _threat(at: tuple[float, float], size: float) -> Layer:
    tint = stamp([polygon("-48,-48 48,-48 48,48 -48,48", ALARM)], at, size, opacity=0.16)
    return tint + stamp(HATCHING, at, size, opacity=0.55)


def _loss(at: tuple[float, float]) -> Layer:
    return *stamp(BURST, at, 44), label("!", *at, 20, WHITE, True, CENTRE)


def trail(start: tuple[float, float], end: tuple[float, float], colour: str, gap: float, bend: float = 0.2) -> Layer:
    """A bowed arrow that stops `gap` short of its end."""
    bow = ((start[0] + end[0]) / 2 + bend * (end[1] - start[1]), (start[1] + end[1]) / 2 - bend * (end[0] - start[0]))
    part = gap / math.dist(bow, end)
    tip = (end[0] + part * (bow[0] - end[0]), end[1] + part * (bow[1] - end[1]))
    line = [start, bow if part < 0.7 else ((start[0] + tip[0]) / 2, (start[1] + tip[1]) / 2), tip]
    return (
        curve(line, WHITE, 10),
        curve(line, colour, 5),
        disc(*start, 8, colour, WHITE, 2.5),
        *arrowhead(tip, heading(line[1], tip), 26, colour, WHITE),
    )


@functools.cache
def _backdrop(corners: tuple[int, ...]) -> Layer:
    x, y = PANEL_LEFT + 30, KEY_TOP + 20
    meanings = (
        "in a crocodile's reach",
        "the tile pushed in last",
        "a cub's last move",
        "a cub was bitten or swept off",
    )
    return (
        *artwork.board(corners),
        box(PANEL_LEFT, HAND_TOP, PANEL_WIDTH, 152, WHITE, FAINT, 2),
        label("drawn", PANEL_LEFT + 16, HAND_TOP + 24, 20, bold=True),
        box(PANEL_LEFT, PILE_TOP, PANEL_WIDTH, 152, WHITE, FAINT, 2),
        label("in the pile", PANEL_LEFT + 16, PILE_TOP + 24, 20, bold=True),
        *(
            mark
            for kind, face in enumerate(SHOWN_FACES)
            for mark in stamp(tile(face), (_pile_x(kind), PILE_TOP + 76), 54)
        ),
        *_threat((x, y), 32),
        box(x - 14, y + 24, 28, 28, artwork.TILE, HIGHLIGHT, 5, 3),
        *trail((x - 18, y + 78), (x + 22, y + 78), INK, 6),
        *_loss((x, y + 116)),
        *(label(text, x + 42, y + 38.5 * line, 19, MUTED) for line, text in enumerate(meanings)),
    )


def _pile_x(kind: int) -> float:
    return PANEL_LEFT + 42 + 62 * kind


@functools.cache
def _tile(square: int, face: int) -> Layer:
    return stamp(tile(face_name(face, square // 8)), centre(board.POINTS[square]), CELL)


@functools.lru_cache(maxsize=256)
def _reach(crocodiles: int, safe_homes: bool) -> Layer:
    points = set()
    for corner in range(board.CORNERS):  # start and goal squares are numbered only in their own corner's frame
        for square in members(crocodiles):
            reach = int(board.CROCODILE_REACH[(square - 8 * corner) % 32]) & ~(
                (board.STARTS | board.GOALS) * safe_homes
            )
            points |= {board.turned_point(board.POINTS[near], corner) for near in members(reach)}
    points -= {board.POINTS[square] for square in members(crocodiles)}
    return tuple(mark for point in sorted(points) for mark in _threat(centre(point), CELL))


@functools.cache
def _cub(square: int, corner: int, seat: int) -> Layer:
    return cub(centre(board.turned_point(board.POINTS[square], corner)), corner, seat, 62)


def _last_turn(recent: Sequence[Event]) -> Sequence[Event]:
    insertions = [index for index, event in enumerate(recent) if event.event == "insert"]
    return recent[insertions[-1] :] if insertions else []


def _traces(turn: Sequence[Event], state: State) -> Iterator[Layer]:
    for event in turn:
        if event.event == "insert":
            arrow = artwork.entry_arrow(board.RIVER_NAMES.index(event.origin), INK, 38)
            yield (cell(POINT_NAMED[event.square], "", HIGHLIGHT, 7, inset=1), *arrow)
        elif event.event == "move":
            start = POINT_NAMED[event.origin]
            end = POINT_NAMED[event.square]
            corner = state.corner[event.seat]
            # A home is blanked, or the arrow would cross its word.
            blank = [cell(start, artwork.TINTS[corner], inset=8)] if start in HOMES else []
            yield (*blank, *trail(centre(start), centre(end), COLOURS[corner], 44))


def _losses(turn: Sequence[Event]) -> Layer:
    points = [centre(POINT_NAMED[lost.square]) for lost in turn if lost.event in ("bitten", "swept")]
    return tuple(mark for x, y in points for mark in _loss((x - 22, y - 22)))


@functools.lru_cache(maxsize=256)
def _seat(seat: int, corner: int, name: str, arrived: int, needed: int, status: str) -> Layer:
    top, right = 60 + SEAT_HEIGHT * seat, PANEL_LEFT + PANEL_WIDTH - 16
    x = PANEL_LEFT + 96
    colour = COLOURS[corner]
    return (
        box(PANEL_LEFT, top, PANEL_WIDTH, SEAT_HEIGHT - 10, WHITE, colour if status else FAINT, 5 if status else 2),
        *cub((PANEL_LEFT + 46, top + 45), corner, seat),
        label(f"player {seat}", x, top + 28, 22, bold=True),
        label(name, x + 150, top + 28, 19, MUTED, room=110 if status else 195),
        label(status, right, top + 28, 19, colour, True, RIGHT),
        label(f"{CUBS[corner]}s: {arrived} of {needed} arrived", x, top + 66, 19),
        *(
            disc(
                right - 11 - 28 * (needed - 1 - index), top + 66, 10, colour if index < arrived else WHITE, colour, 2.5
            )
            for index in range(needed)
        ),
    )


@functools.lru_cache(maxsize=256)
def _hand(kinds: tuple[int, ...]) -> Layer:
    marks: list[Mark] = []
    for index, kind in enumerate(kinds):
        x = PANEL_LEFT + 180 + 140 * index
        marks += stamp(tile(SHOWN_FACES[kind]), (x, HAND_TOP + 64), 96)
        marks.append(label(board.TILE_NAMES[kind].replace("_", " "), x, HAND_TOP + 130, 19, anchor=CENTRE))
    return tuple(marks)


@functools.lru_cache(maxsize=256)
def _pile(counts: tuple[int, ...]) -> Layer:
    return tuple(label(left, _pile_x(kind), PILE_TOP + 126, 21, anchor=CENTRE) for kind, left in enumerate(counts))


def draw(state: State, options: Mapping[str, Any], recent: Sequence[Event], names: Sequence[str]) -> Picture:
    corners = board.CORNERS_IN_PLAY[options["players"]]
    turn = _last_turn(recent)
    picture = [_backdrop(corners), *(_tile(square, int(face_at(state, square))) for square in members(state.tiles))]
    picture += [_reach(int(state.crocodiles), options["safe_homes"]), *_traces(turn, state)]
    for seat, corner in enumerate(corners):
        status = "decides" if state.seat == seat else ""
        if state.winners >> seat & 1:
            status = "wins"
        arrived = len(members(state.pawns[corner] & board.GOALS))
        picture += [_cub(square, corner, seat) for square in members(state.pawns[corner])]
        picture.append(_seat(seat, corner, names[seat], arrived, int(state.pawns_to_win), status))
    hand = tuple(state.hand[: state.hand_size].tolist())
    return [*picture, _losses(turn), _hand(hand), _pile(tuple(state.pile.tolist()))]


def seat_colours(options: Mapping[str, Any]) -> list[str]:
    return [COLOURS[corner] for corner in board.CORNERS_IN_PLAY[options["players"]]]


def square_names(options: Mapping[str, Any]) -> list[str]:
    return list(POINT_NAMED)


def draw_heat(options: Mapping[str, Any], heat: Mapping[str, tuple[str, str, str]]) -> Picture:
    """`heat` has a fill, a text and the text's colour for some squares."""
    marks: list[Mark] = []
    for name, (fill, text, colour) in heat.items():
        point: board.Point = POINT_NAMED[name]
        marks += [
            cell(point, fill, WHITE, 2, inset=9),
            label(text, *centre(point), 20, colour, True, CENTRE, CELL - 20),
        ]
    return [artwork.board(board.CORNERS_IN_PLAY[options["players"]]), tuple(marks)]
