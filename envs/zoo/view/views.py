"""The views that ZOO has."""

from zoogym.envs.views import DrawingView, FactsView, Views
from zoogym.envs.zoo.view import description, events, narration, position, short_rules


def _load_drawing() -> DrawingView:
    from zoogym.envs.zoo.view import drawing

    return drawing


def _load_facts() -> FactsView:
    from zoogym.envs.zoo.view import facts

    return facts


VIEWS = Views(
    events=events,
    narration=narration,
    position=position,
    short_rules=short_rules,
    description=description,
    load_drawing=_load_drawing,
    load_facts=_load_facts,
)
