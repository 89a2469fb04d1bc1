"""A replay as one HTML page that needs nothing else. `viewer.js` paints the same marks as `raster` does."""

import base64
import gzip
import json
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from zoogym.envs.errors import printable
from zoogym.envs.pictures.lettering import EM, glyph
from zoogym.envs.pictures.marks import HEIGHT, WIDTH, Layer, Text

if TYPE_CHECKING:
    from zoogym.benchmarks.replays.replay import Replay

FOLDER = Path(__file__).parent


class _Catalogue(dict[Any, int]):
    """Numbers things in the order in which they are first looked up."""

    def __missing__(self, thing: Hashable) -> int:
        self[thing] = len(self)
        return self[thing]


def _drawings(replay: "Replay") -> dict[str, Any]:
    """Frames list layers, layers list marks and marks name paths, each by number, so that nothing is said twice."""
    paths, marks, layers = _Catalogue(), _Catalogue(), _Catalogue()
    seen: dict[int, tuple[int, Layer]] = {}  # by identity: most layers come from a cache, and hashing them is slow

    def number(layer: Layer) -> int:
        if id(layer) not in seen:
            seen[id(layer)] = layers[tuple(marks[mark] for mark in layer)], layer
        return seen[id(layer)][0]

    frames = [[number(layer) for layer in replay.drawing(step)] for step in range(len(replay.steps))]
    listed = [mark if isinstance(mark, Text) else (paths[mark.path], *mark[1:]) for mark in marks]
    glyphs = []
    for bold in (False, True):
        letters = sorted(
            {letter for mark in marks if isinstance(mark, Text) and mark.bold == bold for letter in mark.text}
        )
        glyphs.append({letter: (paths[glyph(letter, bold).path], glyph(letter, bold).advance) for letter in letters})
    return {"em": EM, "paths": list(paths), "glyphs": glyphs, "marks": listed, "layers": list(layers), "frames": frames}


def _judgement(replay: "Replay") -> dict[str, Any] | None:
    if replay.judgement is None:
        return None
    judge, chances, costliest = replay.judgement
    return {
        "judge": printable(judge),
        "chances": [(replay.step_at(at), [round(chance, 3) for chance in seats]) for at, seats in chances.items()],
        "costliest": [
            {"step": replay.step_at(move.position + 1), "chance": chances[move.position][move.seat], "text": str(move)}
            for move in costliest
        ],
    }


def replay_page(replay: "Replay") -> str:
    ruleset = replay.history.ruleset
    content = _drawings(replay) | {
        "steps": [(step.round, step.sentences) for step in replay.steps],
        "names": [printable(name) for name in replay.history.names],
        "colours": ruleset.spec.part("drawing").seat_colours(ruleset.options),
        "judgement": _judgement(replay),
    }
    # As base64, a record's names cannot be taken for markup.
    packed = base64.b64encode(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0)).decode()
    template = jinja2.Environment(autoescape=True).from_string((FOLDER / "viewer.html").read_text("utf-8"))
    script = (FOLDER / "viewer.js").read_text("utf-8")
    return template.render(title=replay.title, width=WIDTH, height=HEIGHT, packed=packed, script=script)
