"""What a game gives the general code in `agents` and `training`. With no profile it still has `random` and PPO."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core.header import WORDS
from zoogym.envs.core.spec import GAMES, GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import Kernel
from zoogym.runtime.rows import Row

OWN_PROFILES = {"okavango": "zoogym.agents.okavango.profile", "zoo": "zoogym.agents.zoo.profile"}


def weight(default: float) -> Any:
    """A field of an expert's row that users can set."""
    return np.dtype("f8", metadata={"default": default})


def defaults_of(row: type[Row]) -> dict[str, float]:
    """Of the fields that were declared with `weight`."""
    metadata = {name: getattr(kind, "metadata", None) for name, kind in vars(row).items()}
    return {name: notes["default"] for name, notes in metadata.items() if notes}


class ExpertParts(NamedTuple):
    version: int
    choose: Kernel
    standing: Kernel  # (state, board, weights, seat, out): the seat's log-odds against the others'
    row: type[Row]  # the weights as the kernels read them
    defaults: Mapping[str, float]
    derived: Callable[[Mapping[str, float]], Mapping[str, Any]]  # the row's further fields
    signed: set[str]  # the weights that tuning may take below 0
    tuning_options: Sequence[dict[str, Any]]


class PlanningLayout(NamedTuple):
    """The shape of a planning policy's networks."""

    name: str  # it is also the version of such a policy's play
    inputs: int
    outputs: int  # the seats that one pass of the value network scores
    rival_inputs: Sequence[int]  # those about seats that another agent plays
    widest: int  # first layer, for which the search has room to keep partial sums
    answer_inputs: int = 0  # of the network that predicts another seat's yes or no; 0 if there is none


class PlanningKernels(NamedTuple):
    """What the shared search calls. `search/planning/planner.py` declares the calls and says what each one does."""

    planner: type[Row]  # the game's subclass of `Planner`
    quiescence: Kernel
    describe: Kernel
    evaluate: Kernel
    list_lines: Kernel
    own: Mapping[str, tuple[Kernel, Any]]  # by field of `planner`: a kernel that those call, and its `by_address`
    describe_question: Kernel | None = None


class PlanningSearch(NamedTuple):
    efforts: Mapping[str, Mapping[str, Any]]  # by effort: the values of the planner's search options
    temperature_scale: float  # a temperature of 1, in log-odds
    caches_lines: bool  # it pays if a line has several decisions, and is right if a state is the same on any board


class PlanningTraining(NamedTuple):
    recipe: Mapping[str, Any]  # defaults
    house_rules: Callable[[np.random.Generator], dict[str, Any]]  # draws options
    averages_luck: bool  # whether training can afford the mean over each chance event's outcomes
    # (a stored run's tensors, the width of its first layer) -> the same in today's layout
    upgrade_checkpoint: Callable[[Mapping[str, Array], int], dict[str, Array]] = lambda tensors, width: dict(tensors)
    odd_trader: Callable[[Any, int], Any] | None = None  # (the learner, a seed) -> an agent to train against


class PlanningParts(NamedTuple):
    """What a game needs for a `PlanningPolicy`, and for the training method `lookahead`."""

    layout: PlanningLayout
    kernels: PlanningKernels
    search: PlanningSearch
    training: PlanningTraining


class UnseenParts(NamedTuple):
    """The test opponents of a game's suite."""

    choose: Kernel
    row: type[Row]  # a style, as that kernel reads it
    styles: Mapping[str, Mapping[str, int]]  # by name: the fields that are not 0
    policies: Sequence[str]  # the names of those that were trained


class LevelParts(NamedTuple):
    """How the opponents for people are weakened."""

    lapses: Sequence[int]  # [level - 2], up to the last but one: in 1,000 decisions, so many are `greedy`'s
    steady_phases: int = 0  # the set of those without lapses
    # Where `greedy` is too near the top for eight clear steps, level 1 makes some of its decisions at random.
    guesses: int = 0  # in 1,000 decisions
    guessing_phases: int = 0


class CountedEvent(NamedTuple):
    """Something that `compare` counts for one seat in each game."""

    words: str  # a plural, as in "3.2 loans taken a game"
    event: str
    where: Mapping[str, str] = {}  # what other columns of the event must hold
    by: str = "seat"  # the column that names the seat. By "other", an event of the seat's own does not count


class StrategyParts(NamedTuple):
    """What a game needs for a `Habit`, and for `compare`."""

    moves: Sequence[str]  # every name that a move can have. A move's *code* is its place here
    move_code: Kernel  # (state, legal action) -> its code
    effects: Any  # the game's subclass of `habits.effects.MoveEffects`
    counted_events: Mapping[str, CountedEvent]  # by the name of its row
    animals: Sequence[str] = ()
    concerns: Kernel | None = None  # (state, a place in `animals`) -> whether the decision is about it
    offer_word: str | None = None  # the first word of the moves that open an offer
    forbid_offers: Callable[[Any], None] | None = None  # (states): changes them so that no offer can be opened


@dataclass(frozen=True)
class Profile:
    scripted: Mapping[str, tuple[int, Kernel]] = field(default_factory=dict)  # by name: a version and its `choose`
    expert: ExpertParts | None = None
    planning: PlanningParts | None = None
    frozen: Any = None  # the `FrozenLayouts` of earlier releases, which only `agents/frozen` reads
    unseen: UnseenParts | None = None
    levels: LevelParts | None = None
    strategies: StrategyParts | None = None
    search: Mapping[str, Any] = field(default_factory=dict)  # its default settings
    # Search's defaults that know only the default board, each with the agent that takes its place on any other.
    knows_one_board: Mapping[str, str] = field(default_factory=dict)
    unsearched: Sequence[int] = ()  # the actions that search leaves to its guide
    opens_offer: Callable[[int], bool] = lambda action: False
    is_offering: Callable[[Any], bool] = lambda state: False  # the deciding seat is naming an offer's terms
    may_win: Kernel | None = None  # (state, seat) -> False if it surely cannot before the next chance event
    race_for_next_place: Kernel | None = None  # (state): where games go on for places, what search looks at
    placed_seats: Callable[[Any], Array] | None = None  # there: states -> [row], the set of seats that have a place
    recipe: Mapping[str, Any] = field(default_factory=dict)  # defaults for PPO
    effects_recipe: Mapping[str, Any] = field(default_factory=dict)  # on top of those, where it sees effects
    minutes: float = 3.0  # of a run that names no limit

    @property
    def unsearched_words(self) -> Array:
        """`unsearched` as a bit set, in the form of a state's `legal`."""
        is_unsearched = np.isin(np.arange(64 * WORDS), self.unsearched)
        return np.packbits(is_unsearched, bitorder="little").view(np.int64)


def profile_of(spec: GameSpec) -> Profile:
    module = GAMES[spec.name].profile or OWN_PROFILES.get(spec.name)
    return importlib.import_module(module).PROFILE if module else Profile()
