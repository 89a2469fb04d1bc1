"""The events of a trace, as its game finds and tells them."""

from collections.abc import Sequence

from zoogym.envs.records.events import Event
from zoogym.envs.records.trace import Trace
from zoogym.envs.views import NarrationView, event_view, narration_view
from zoogym.runtime.arrays import Array


def event_columns(trace: Trace, kinds: Sequence[str] | None = None) -> dict[str, Array]:
    finder = event_view(trace.ruleset.spec).find_events(trace)
    finder.add_endings()
    return finder.columns(kinds)


def narrate(trace: Trace) -> list[Event]:
    """Those events that are worth a sentence, each with it."""
    columns = event_columns(trace)
    narration = narration_view(trace.ruleset.spec)
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    events = [Event(**dict(zip(columns, row, strict=True))) for row in rows]
    for event in events:
        is_ending = event.event in ("clock", "win")
        event.text = _ending(event, trace, narration) if is_ending else narration.sentence(event)
    return [event for event in events if event.text]


def _ending(event: Event, trace: Trace, narration: NarrationView) -> str:
    state = trace.state(event.step + 1)
    if event.event == "win":
        verb = "shares the win" if "shared" in event.item else "wins"
        return f"player {event.seat} {verb}: {narration.outcome(trace.ruleset, state)}"
    if state.winners:  # their own sentences say why
        return "the last round is over"
    return f"the last round is over: {narration.outcome(trace.ruleset, state)}"
