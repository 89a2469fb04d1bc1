"""What a game gives the general code in `agents` and `training`. With no profile it still has `random` and PPO."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.judging.scratch_states import call_narrow_race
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
    return {name: kind.metadata["default"] for name, kind in vars(row).items() if getattr(kind, "metadata", None)}


class ExpertParts(NamedTuple):
    version: int
    choose: Kernel
    standing: Kernel  # (state, board, weights, seat, out): the seat's log-odds against the others'
    row: type[Row]  # the weights as the kernels read them
    defaults: Mapping[str, float]
    derived: Callable[[Mapping[str, float]], Mapping[str, Any]]  # the row's further fields
    signed: set[str]  # the weights that tuning may take below 0
    tuning_options: Sequence[dict[str, Any]]


class LookaheadParts(NamedTuple):
    """Of a layout that has a search of its own. It plays, and training goes on from it in the planning layout."""

    layout: str  # it is also the version of such a policy's play
    inputs: int
    answer_inputs: int
    choose: Kernel
    judge: Kernel
    evaluator: Callable[[Array, Array, bool], Array]  # the weights for those two: (value, answer, opens trades)
    inherited: Array  # [planning input]: the one of these that it takes over, or -1
    own_input: int  # it marks the policy's own seat, where the planning layout's marks the others


class OlderLayout(NamedTuple):
    """A planning layout whose inputs are the first of today's. It plays in float32."""

    layout: str
    inputs: int
    answer_inputs: int = 0


class PlanningParts(NamedTuple):
    """A game's features, and how it goes through a turn's choices. `planning.planner` has the rows and calls."""

    layout: str  # it is also the version of such a policy's play
    inputs: int
    older: OlderLayout
    outputs: int  # the seats that one pass of the network scores
    rival_inputs: Sequence[int]  # those about seats that another agent plays
    widest: int  # first layer, for the parts that its search keeps
    rest: Kernel  # (state, planner) -> IN_MOTION, AT_REST or BETWEEN_TURNS
    describe: Kernel  # (..., pass) -> whether a position at rest has that pass; it lists the inputs in the memo
    appraise: Kernel  # each seat's chance at rest: the softmax of the priors plus the outputs
    list_lines: Kernel
    own_kernels: Sequence[tuple[Kernel, Any]]  # with their calls, for `Planner.own_kernels`
    temperature_scale: float  # a temperature of 1, in log-odds
    window: float
    most_lines: int
    caches_lines: bool  # if a line has several decisions, and a state means the same under any board
    remembers_seats: bool  # whether it uses a memo's keys
    averages_luck: bool  # whether training can afford the mean over each chance event's outcomes
    house_rules: Callable[[np.random.Generator], dict[str, Any]]  # draws options
    recipe: Mapping[str, Any]  # defaults
    answer_inputs: int = 0
    describe_question: Kernel | None = None  # lists the inputs if a seat is asked one, and gives its yes; else -1
    odd_trader: Callable[[Any, int], Any] | None = None  # (the learner, a seed) -> an agent to train against


class UnseenParts(NamedTuple):
    """The test opponents of a game's suite."""

    choose: Kernel
    row: type[Row]  # a style, as that kernel reads it
    styles: Mapping[str, Mapping[str, int]]  # by name: the fields that are not 0
    policies: Sequence[str]  # the names of those that were trained


class LevelParts(NamedTuple):
    """Of the opponents for people."""

    lapses: Sequence[int]  # [level - 2], up to the last but one: in 1,000 decisions, so many are `greedy`'s
    steady_phases: int = 0  # the set of those without lapses
    # Where `greedy` is too near the top for eight clear steps, level 1 makes some of its decisions at random.
    guesses: int = 0  # in 1,000 decisions
    guessing_phases: int = 0


@dataclass(frozen=True)
class Profile:
    scripted: Mapping[str, tuple[int, Kernel]] = field(default_factory=dict)  # by name: a version and its `choose`
    expert: ExpertParts | None = None
    planning: PlanningParts | None = None
    lookahead: LookaheadParts | None = None
    unseen: UnseenParts | None = None
    levels: LevelParts | None = None
    search: Mapping[str, Any] = field(default_factory=dict)  # its default settings
    # Search's defaults that know only the default board, each with the agent that takes its place on any other.
    knows_one_board: Mapping[str, str] = field(default_factory=dict)
    unsearched: Sequence[int] = ()  # the actions that search leaves to its guide
    opens_offer: Callable[[int], bool] = lambda action: False
    is_offering: Callable[[Any], bool] = lambda state: False  # the deciding seat is naming an offer's terms
    interrupts_turn: Callable[[Any], bool] = lambda state: False  # another seat decides, and then the turn goes on
    may_win: Kernel | None = None  # (state, seat) -> False if it surely cannot before the next chance event
    race_for_next_place: Kernel | None = None  # (state): where games go on for places, what search looks at
    recipe: Mapping[str, Any] = field(default_factory=dict)  # defaults for PPO
    minutes: float = 3.0  # of a run that names no limit

    @property
    def unsearched_words(self) -> Array:
        """As a state's `legal` has them."""
        return np.packbits(np.isin(np.arange(64 * WORDS), self.unsearched), bitorder="little").view(np.int64)


def profile_of(spec: GameSpec) -> Profile:
    module = GAMES[spec.name].profile or OWN_PROFILES.get(spec.name)
    return importlib.import_module(module).PROFILE if module else Profile()


def link_narrow_race(spec: GameSpec) -> int:
    """The address of the game's `race_for_next_place`, or 0."""
    narrow = profile_of(spec).race_for_next_place
    return narrow.link(call_narrow_race, spec.state) if narrow else 0
