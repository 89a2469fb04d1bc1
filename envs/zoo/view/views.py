"""The views that ZOO has."""

from zoogym.envs.views import DrawingView, Views
from zoogym.envs.zoo.view import events, narration, position


def _load_drawing() -> DrawingView:
    from zoogym.envs.zoo.view import drawing

    return drawing


VIEWS = Views(events=events, narration=narration, position=position, load_drawing=_load_drawing)
