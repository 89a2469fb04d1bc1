"""A line of play as steps, each with its sentences. Only what an earlier story lacks is told."""

from bisect import bisect_left, bisect_right
from itertools import groupby
from typing import NamedTuple

import numpy as np

from zoogym.envs.records.accounts import narrate
from zoogym.envs.records.events import Event
from zoogym.envs.records.history import History
from zoogym.envs.records.variations import shared_start


class ReplayStep(NamedTuple):
    position: int  # in the trace, once it has happened
    round: int
    sentences: list[str]
    told: int  # how many events the game has had by then


class Story(NamedTuple):
    history: History
    events: list[Event]
    steps: list[ReplayStep]  # the first is the opening
    kept: int  # how many of its first steps are those of the earlier story


def story_of(history: History, earlier: Story | None = None) -> Story:
    """`earlier` is of any line of the same game. The logs of both are tuples."""
    trace = history.trace
    opening = "the game goes on from the position set up" if history.ruleset.is_set_up else "the game begins"
    steps = [ReplayStep(0, max(int(trace.state(0).round_number), 1), [opening], 0)]
    events: list[Event] = []
    parting = 0  # the last position that both lines have
    if earlier is not None:
        parting = int(np.flatnonzero(~trace.forced)[shared_start(earlier.history.log, history.log)])
        events = earlier.events[: bisect_left(earlier.events, parting, key=lambda event: event.step)]
        steps = earlier.steps[: bisect_right(earlier.steps, len(events), key=lambda step: step.told)]
        steps[-1] = steps[-1]._replace(position=events[-1].step + 1 if events else 0)
    kept = len(steps) if earlier else 0
    fresh = narrate(trace.tail(len(trace.rows) - parting))
    for event in fresh:
        event.step += parting
    # One step of the engine can also pass over the turns that are missed in later rounds.
    for (index, number), together in groupby(fresh, key=lambda event: (event.step, event.round)):
        sentences = [event.text for event in together]
        steps.append(ReplayStep(index + 1, number, sentences, steps[-1].told + len(sentences)))
    # An unfinished record may stop after moves that are not worth a sentence.
    steps[-1] = steps[-1]._replace(position=len(trace.rows) - 1)
    return Story(history, events + fresh, steps, kept)
