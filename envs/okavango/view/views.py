"""The views that Okavango has."""

from zoogym.envs.okavango.view import events, narration, planes, position
from zoogym.envs.views import DrawingView, Views


def _load_drawing() -> DrawingView:
    from zoogym.envs.okavango.view import drawing

    return drawing


VIEWS = Views(events=events, narration=narration, position=position, planes=planes, load_drawing=_load_drawing)
