"""ZOO for people: its moves in words, its guide and reasons, and the board's controls and editor."""

from zoogym.ui.game_ui import ControlsView, EditorView, GameUi
from zoogym.ui.zoo import guide, reasons, words


def _load_controls() -> ControlsView:
    from zoogym.ui.zoo import controls

    return controls


def _load_editor() -> EditorView:
    from zoogym.ui.zoo import editor

    return editor


UI = GameUi(words, guide, reasons, _load_controls, _load_editor)
