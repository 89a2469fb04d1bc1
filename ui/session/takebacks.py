"""What undo and redo have to remember."""

from typing import NamedTuple

from zoogym.agents import Agent
from zoogym.envs.records.variations import Line, Log
from zoogym.ui.session.corrections import Waiting
from zoogym.ui.session.lines import LinesOfPlay


class Handover(NamedTuple):
    """A person took an agent's seat."""

    log: Log  # at that moment
    seat: int
    agent: Agent
    name: str


class Correction(NamedTuple):
    """An entry of a real table's game was replaced."""

    log: Log  # once what followed had been played again
    former: Line
    waiting: Waiting  # before it
    is_kept: bool  # the former game became a variation


class Snapshot(NamedTuple):
    """The board before a change that can be reversed."""

    change: str  # in words
    lines: LinesOfPlay
    entries: int  # played at the position shown
    deleted: tuple[Line, ...]
    agents: tuple[Agent | None, ...]
    names: tuple[str, ...]  # of the agents
    takebacks: tuple[Handover | Correction, ...]
    waiting: Waiting
