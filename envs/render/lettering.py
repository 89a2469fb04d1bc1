"""Text in pictures. The font is the one inside matplotlib, so no system font is needed."""

import functools
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont

from zoogym.envs.render.marks import INK, Text
from zoogym.envs.render.scripts import legible, runs_leftwards, takes_room

EM = 2048  # a glyph's units for each unit of a text's size; its y counts upwards
WIDE = 2250  # the room for a Chinese character or an emoji
LEFT, CENTRE, RIGHT = 0, 0.5, 1


class Glyph(NamedTuple):
    path: str
    advance: int


@functools.cache
def _font(bold: bool) -> tuple[Any, dict[int, str]]:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    font = TTFont(Path(matplotlib.get_data_path(), "fonts", "ttf", name))
    return font.getGlyphSet(), font.getBestCmap()


def has_glyph(letter: str) -> bool:
    """Letters are set one by one from the left, which would garble a script that runs the other way."""
    return ord(letter) in _font(True)[1] and not runs_leftwards(letter)


@functools.lru_cache(maxsize=4096)
def glyph(letter: str, bold: bool) -> Glyph:
    """An empty box for a letter that cannot be set. It has the room that a browser needs to set the letter there."""
    glyphs, names = _font(bold)
    if not takes_room(letter) and not (has_glyph(letter) and unicodedata.combining(letter)):
        return Glyph("", 0)
    found = glyphs[names.get(ord(letter), ".notdef") if has_glyph(letter) else ".notdef"]
    pen = SVGPathPen(glyphs, lambda number: f"{number:g}")
    found.draw(pen)
    is_wide = unicodedata.east_asian_width(letter) in "WF"
    return Glyph(pen.getCommands(), max(found.width, WIDE * is_wide))


def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(glyph(letter, bold).advance for letter in text) * size / EM


@functools.lru_cache(maxsize=4096)
def fitted(text: str, size: float, bold: bool, room: float) -> tuple[str, float]:
    """The text, cut short if it is wider than `room`, and its width."""
    text = legible(text[:200])
    if text_width(text, size, bold) > room:
        while text and text_width(text + "…", size, bold) > room:
            text = text[:-1]
        text += "…"
    return text, text_width(text, size, bold)


def label(
    text: object,
    x: float,
    y: float,
    size: float,
    colour: str = INK,
    bold: bool = False,
    anchor: float = LEFT,
    room: float = 1400,
) -> Text:
    """`y` is the height of a digit's middle."""
    shown, width = fitted(str(text), size, bold, room)
    return Text(shown, round(x - anchor * width, 1), round(y + 0.365 * size, 1), size, colour, bold)
