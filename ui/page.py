"""A replay as one HTML page that needs nothing else. `viewer.js` paints the same marks as `raster` does."""

import base64
import gzip
import json
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import jinja2

from zoogym.envs.pictures.lettering import EM, glyph
from zoogym.envs.pictures.marks import HEIGHT, WIDTH, Layer, Picture, Text

FOLDER = Path(__file__).parent


class _Catalogue(dict[Any, int]):
    """Numbers things in the order in which they are first looked up."""

    def __missing__(self, thing: Hashable) -> int:
        self[thing] = len(self)
        return self[thing]


def _drawings(pictures: Iterable[Picture]) -> dict[str, Any]:
    """Frames list layers, layers list marks and marks name paths, each by number, so that nothing is said twice."""
    paths, marks, layers = _Catalogue(), _Catalogue(), _Catalogue()
    seen: dict[int, tuple[int, Layer]] = {}  # by identity: most layers come from a cache, and hashing them is slow

    def number(layer: Layer) -> int:
        if id(layer) not in seen:
            seen[id(layer)] = layers[tuple(marks[mark] for mark in layer)], layer
        return seen[id(layer)][0]

    frames = [[number(layer) for layer in picture] for picture in pictures]
    listed = [mark if isinstance(mark, Text) else (paths[mark.path], *mark[1:]) for mark in marks]
    glyphs = []
    for bold in (False, True):
        letters = sorted(
            {letter for mark in marks if isinstance(mark, Text) and mark.bold == bold for letter in mark.text}
        )
        glyphs.append({letter: (paths[glyph(letter, bold).path], glyph(letter, bold).advance) for letter in letters})
    return {"em": EM, "paths": list(paths), "glyphs": glyphs, "marks": listed, "layers": list(layers), "frames": frames}


def replay_page(title: str, pictures: Iterable[Picture], facts: dict[str, Any]) -> str:
    content = _drawings(pictures) | facts
    # As base64, a record's names cannot be taken for markup.
    packed = base64.b64encode(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0)).decode()
    template = jinja2.Environment(autoescape=True).from_string((FOLDER / "viewer.html").read_text("utf-8"))
    script = (FOLDER / "viewer.js").read_text("utf-8")
    return template.render(title=title, width=WIDTH, height=HEIGHT, packed=packed, script=script)
