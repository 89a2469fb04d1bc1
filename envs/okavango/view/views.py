"""The views that Okavango has."""

from zoogym.envs.okavango.view import description, events, narration, planes, position, short_rules
from zoogym.envs.views import DrawingView, FactsView, Views


def _load_drawing() -> DrawingView:
    from zoogym.envs.okavango.view import drawing

    return drawing


def _load_facts() -> FactsView:
    from zoogym.envs.okavango.view import facts

    return facts


VIEWS = Views(
    events=events,
    narration=narration,
    position=position,
    planes=planes,
    short_rules=short_rules,
    description=description,
    load_drawing=_load_drawing,
    load_facts=_load_facts,
)
