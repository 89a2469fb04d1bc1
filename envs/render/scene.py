"""A whole picture: a game's own drawing, under a headline and above the latest events."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.text import headline
from zoogym.envs.records.accounts import narrate
from zoogym.envs.records.events import Event
from zoogym.envs.records.history import History
from zoogym.envs.render.lettering import label
from zoogym.envs.render.marks import INK, MUTED, Layer, Picture
from zoogym.envs.views import drawing_view
from zoogym.runtime.arrays import Array

RECENT = 48  # steps or events: more than any turn of Okavango has
CAPTION_LINES, CAPTION_TOP, CAPTION_ROOM, MARGIN = 3, 930, 900, 24


@functools.lru_cache(maxsize=64)
def _title(text: str) -> Layer:
    return (label(text, MARGIN, 28, 26, bold=True),)


@functools.lru_cache(maxsize=1024)
def _caption(text: str, line: int, is_latest: bool) -> Layer:
    return (label(text, MARGIN, CAPTION_TOP + 25 * line, 20, INK if is_latest else MUTED, room=CAPTION_ROOM),)


def draw_position(
    ruleset: Ruleset, state: Any, recent: Sequence[Event], names: tuple[str, ...], is_retold: bool = False
) -> Picture:
    """`recent` are the events that led here, the latest last. In a replay, the title has the round of the last."""
    lines = recent[-CAPTION_LINES:]
    captions = [_caption(told.text, line, told is lines[-1]) for line, told in enumerate(lines)]
    drawing = drawing_view(ruleset.spec).draw(state, ruleset.options, recent, names)
    title = headline(ruleset, state).replace("a chance event is due", f"player {state.turn}'s turn")
    if is_retold and recent and recent[-1].round < state.round_number:
        title = title.replace(f"round {state.round_number}", f"round {recent[-1].round} is over", 1)
    return [*drawing, _title(title), *captions]


def draw_game(history: History, row: Array) -> Picture:
    trace = history.trace
    # A vector environment keeps no history, so its games have no last move to show.
    has_history = np.array_equal(trace.rows[-1], row)
    recent = narrate(trace.tail(RECENT)) if has_history else []
    return draw_position(history.ruleset, history.ruleset.fields(row), recent, history.names)
