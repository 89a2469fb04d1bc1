"""Pictures as data for `view.js`, which paints the same marks as `raster` does."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from zoogym.agents.advice.costs import CostlyMove
from zoogym.envs.game import Game
from zoogym.envs.render.lettering import EM, glyph
from zoogym.envs.render.marks import ALARM, Layer, Picture, Text
from zoogym.envs.views import drawing_view
from zoogym.ui.controls import MarkedMove
from zoogym.ui.game_ui import ui_of
from zoogym.ui.teaching.explaining import reason_between
from zoogym.ui.teaching.reasons import LabelledMove, Reason, tried
from zoogym.ui.teaching.sequels import Sequel, moves_of

STOPPED = "stopped"
# By the win chance that a move loses: the least loss that gets each colour.
LOSS_COLOURS = ((0.08, "#c62828"), (0.03, "#b45309"), (0.01, "#857000"), (0.001, "#2e7d32"), (-1.0, "#1764ab"))


class _Catalogue(dict[Any, int]):
    """Numbers things in the order in which they are first looked up."""

    def __missing__(self, thing: Hashable) -> int:
        self[thing] = len(self)
        return self[thing]


def drawings(pictures: Iterable[Picture]) -> dict[str, Any]:
    """Frames list layers, layers list marks and marks name paths, each by number, so that nothing is said twice."""
    paths = _Catalogue()
    marks = _Catalogue()
    layers = _Catalogue()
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


def colour_of(loss: float) -> str:
    return next(colour for least, colour in LOSS_COLOURS if loss >= least)


def marked_moves(game: Game, moves: Sequence[tuple[tuple[str, ...], str, float]]) -> Layer:
    """Lines, the best first, each with its text and its loss."""
    coloured = [MarkedMove(line, text, colour_of(loss)) for line, text, loss in moves]
    return ui_of(game.ruleset.spec).load_controls().mark_moves(game, coloured)


def _reason_marks(game: Game, reason: Reason | None) -> Layer:
    return ui_of(game.ruleset.spec).reasons.load_marks().mark_reason(game, reason) if reason else ()


def sequel_marks(game: Game, sequel: Sequel, costly: str, word: str) -> Layer:
    """Its moves, numbered and in their seats' colours. The costly move has the `word`, unless it is their first."""
    colours = drawing_view(game.ruleset.spec).seat_colours(game.ruleset.options)
    moves = [
        LabelledMove(move, str(number), colours[move.seat]) for number, move in enumerate(moves_of(game, sequel), 1)
    ]
    if sequel[:1] != (costly,):
        moves.append(LabelledMove(tried(game, costly), word, ALARM))
    return ui_of(game.ruleset.spec).reasons.load_marks().mark_sequel(moves)


def stop_marks(game: Game, move: str, reason: Reason | None) -> Layer:
    """A move that was not played, and what its reason speaks of."""
    return *_reason_marks(game, reason), *sequel_marks(game, (), move, STOPPED)


def costly_marks(game: Game, move: CostlyMove) -> Layer:
    """A move that was played, with the better one and the reason, or else with the better one's sequel."""
    if move.sequel:
        return sequel_marks(game, move.sequel, move.played, "played")
    both = [((move.better,), "better", 0.0), ((move.played,), "played", 1.0)]
    return *_reason_marks(game, reason_between(game, move.played, move.better)), *marked_moves(game, both)
