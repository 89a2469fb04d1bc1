"""What a game can show of itself: its events, pictures, planes, facts, and its rules and positions in words.

Each view is a module of the game's own. The game lists them in its `VIEWS`, where mypy checks them against these
protocols. A game may leave any of them out. A `state` is one of its rows, and `states` are many, by field name.
"""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GAMES, GameSpec
from zoogym.envs.records.events import Event, EventFinder
from zoogym.envs.records.trace import Trace
from zoogym.envs.render.marks import Picture
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError

Options = Mapping[str, Any]
View = TypeVar("View")


class EventView(Protocol):
    def find_events(self, trace: Trace) -> EventFinder:
        """What each step did, but for ending the game."""

    def standings(self, trace: Trace, seat: int) -> dict[str, Array]:
        """By name, [position]: figures of how the seat stands."""


class NarrationView(Protocol):
    def sentence(self, event: Event) -> str:
        """Empty for an event that is not worth one."""

    def outcome(self, ruleset: Ruleset, state: Any) -> str:
        """Why the game ended as it did."""


class PositionView(Protocol):
    @property
    def PARTS(self) -> Sequence[str]:
        """The keys that `describe` may give."""

    @property
    def BY_SEAT(self) -> str:
        """The one of those that has an entry for each seat."""

    def describe(self, state: Any) -> dict[str, Any]:
        """What is on the table, as plain data."""

    def set_up(self, state: Any, options: Options, position: Mapping[str, Any]) -> None:
        """The reverse: changes an opening state, whose round and turn are set. It refuses what is unlawful."""

    def can_describe(self, states: Any) -> Array:
        """[row]: whether `describe` leaves nothing out."""

    def starts_turn(self, states: Any) -> Array:
        """[row]: whether a turn is about to begin."""


class RulesView(Protocol):
    """The rules in short sentences that are true under these options."""

    def aim(self, options: Options) -> str: ...

    def rules(self, options: Options) -> list[str]:
        """What a newcomer at a board needs."""

    def details(self, options: Options) -> list[str]:
        """What a player who sees no board needs besides: the map, the figures and how moves are written."""

    def options_in_words(self, options: Options) -> dict[str, str]:
        """By the option's name, a phrase. `players` has none, nor has one that is None."""


class DescriptionView(Protocol):
    def situation(self, state: Any, options: Options) -> list[str]:
        """All that an observation holds: the deciding seat's, or else that of the seat whose turn it is."""

    def question(self, state: Any, options: Options) -> str:
        """What is to be decided, by a seat or by chance."""


class PlanesView(Protocol):
    @property
    def CHANNELS(self) -> Sequence[str]:
        """Their names."""

    @property
    def INPUTS(self) -> Array:
        """[channel, row, column]: a place in the observation's vector."""

    @property
    def SQUARES(self) -> Array:
        """[action, 2]: a row and a column, or -1."""


class DrawingView(Protocol):
    def draw(self, state: Any, options: Options, recent: Sequence[Event], names: Sequence[str]) -> Picture:
        """`recent` are the events that led here, and `names` those of the seats' agents."""

    def seat_colours(self, options: Options) -> list[str]: ...

    def square_names(self, options: Options) -> list[str]: ...

    def draw_heat(self, options: Options, heat: Mapping[str, tuple[str, str, str]]) -> Picture:
        """The empty board. `heat` has a fill, a text and the text's colour for some of the squares."""


class FactsView(Protocol):
    def facts_of(self, ruleset: Ruleset, states: Any, seats: Array) -> Any:
        """Named arrays about one seat of each state, in the rules' own units."""


@dataclass(frozen=True)
class Views:
    events: EventView | None = None
    narration: NarrationView | None = None
    position: PositionView | None = None
    planes: PlanesView | None = None
    short_rules: RulesView | None = None
    description: DescriptionView | None = None
    load_drawing: Callable[[], DrawingView] | None = None  # a drawing imports matplotlib, so it waits until it is used
    load_facts: Callable[[], FactsView] | None = None


def views_of(spec: GameSpec) -> Views:
    module = GAMES[spec.name].views
    return importlib.import_module(module).VIEWS if module else Views()


def _required(view: View | None, spec: GameSpec, what: str) -> View:
    if view is None:
        raise InputError(f"{spec.name} has no {what}")
    return view


def event_view(spec: GameSpec) -> EventView:
    return _required(views_of(spec).events, spec, "events")


def narration_view(spec: GameSpec) -> NarrationView:
    return _required(views_of(spec).narration, spec, "account in words")


def position_view(spec: GameSpec) -> PositionView:
    return _required(views_of(spec).position, spec, "positions in words")


def rules_view(spec: GameSpec) -> RulesView:
    return _required(views_of(spec).short_rules, spec, "rules in words")


def description_view(spec: GameSpec) -> DescriptionView:
    return _required(views_of(spec).description, spec, "description in words")


def planes_view(spec: GameSpec) -> PlanesView:
    return _required(views_of(spec).planes, spec, "planes")


def has_planes(spec: GameSpec) -> bool:
    return views_of(spec).planes is not None


def drawing_view(spec: GameSpec) -> DrawingView:
    load = _required(views_of(spec).load_drawing, spec, "drawing")
    return load()


def facts_view(spec: GameSpec) -> FactsView:
    load = _required(views_of(spec).load_facts, spec, "facts")
    return load()
