"""Pictures as pixels, by matplotlib's Agg renderer. It needs no screen."""

import functools
import io
import math
from typing import Any

import numpy as np
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from zoogym.envs.render.lettering import EM, glyph
from zoogym.envs.render.marks import HEIGHT, WIDTH, Layer, Picture, Point, Shape, Text
from zoogym.runtime.arrays import Array

PIXELS_WIDE = 1080
SEGMENTS = {"moveTo": Path.MOVETO, "lineTo": Path.LINETO, "qCurveTo": Path.CURVE3, "curveTo": Path.CURVE4}
POINTS_PER_INCH = 72  # at which a line's width in points is its width in pixels


@functools.lru_cache(maxsize=8192)
def _outline(path: str) -> Path:
    pen = RecordingPen()
    parse_path(path, pen)
    vertices: list[Point] = []
    codes = []
    for segment, points in pen.value:
        if segment != "endPath":
            vertices += points or [(0, 0)]
            codes += [SEGMENTS[segment]] * len(points) if points else [Path.CLOSEPOLY]
    return Path(np.array(vertices, np.float64).reshape(-1, 2), np.array(codes, np.uint8))


@functools.lru_cache(maxsize=1024)
def _lettering(text: str, bold: bool) -> Path:
    """In units of the text's size, with y downwards."""
    outlines = []
    pen = 0
    for letter in text:
        path, advance = glyph(letter, bold)
        outlines.append(_outline(path).transformed(Affine2D().translate(pen, 0).scale(1 / EM, -1 / EM)))
        pen += advance
    return Path.make_compound_path(*outlines)


def _paint(canvas: Any, layer: Layer) -> None:
    zoom = canvas.width / WIDTH
    pen = canvas.new_gc()
    pen.set_snap(False)
    pen.set_capstyle("round")
    pen.set_joinstyle("round")
    for mark in layer:
        if isinstance(mark, Text):
            outline = _lettering(mark.text, mark.bold)
            shape = Shape("", mark.colour, "", 0, mark.x, mark.y, mark.size)
        else:
            outline = _outline(mark.path)
            shape = mark
        size = zoom * shape.scale
        angle = math.radians(shape.angle)
        cos, sin = size * math.cos(angle), size * math.sin(angle)
        # Agg's y counts upwards.
        matrix = [
            [cos * shape.mirror, -sin, zoom * shape.x],
            [-sin * shape.mirror, -cos, canvas.height - zoom * shape.y],
        ]
        pen.set_linewidth(size * shape.width if shape.line else 0)
        pen.set_foreground(to_rgba(shape.line or "none", shape.opacity))
        fill = to_rgba(shape.fill, shape.opacity) if shape.fill else None
        canvas.draw_path(pen, outline, Affine2D(np.array([*matrix, [0, 0, 1]])), fill)


def _canvas(width: int) -> RendererAgg:
    # Video encoders want an even height.
    return RendererAgg(width, 2 * int(width * HEIGHT / WIDTH / 2), POINTS_PER_INCH)


@functools.lru_cache(maxsize=4)
def _backdrop(layer: Layer, width: int) -> Array:
    canvas = _canvas(width)
    _paint(canvas, layer)
    return np.array(canvas.buffer_rgba())


def rasterise(picture: Picture, width: int = PIXELS_WIDE) -> Array:
    """uint8 [height, width, 3]"""
    canvas = _canvas(width)
    pixels = np.asarray(canvas.buffer_rgba())
    pixels[:] = _backdrop(picture[0], width)
    for layer in picture[1:]:
        _paint(canvas, layer)
    return pixels[..., :3].copy()


def as_png(pixels: Array) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()
