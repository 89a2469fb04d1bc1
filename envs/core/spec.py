"""What a game must provide. Everything outside a game's folder works from this alone."""

import functools
import importlib
import importlib.util
import itertools
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core import loop
from zoogym.envs.core.header import Header, legal_actions
from zoogym.envs.core.places import merit_by_winning
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.ahead import compile_together
from zoogym.runtime.compiling.compiler import Kernel, kernel
from zoogym.runtime.errors import InputError, one_of
from zoogym.runtime.rows import Row, dtype_of, in_bytes


class Modules(NamedTuple):
    """Where a game is found. They are imported when it is first played."""

    rules: str  # a package with a `SPEC`
    profile: str | None  # a module with a `PROFILE`, for agents and training


GAMES: dict[str, Modules] = {}


@kernel
def nothing_is_stale(state: Header) -> None:
    pass


@dataclass(frozen=True, eq=False, repr=False)
class GameSpec:
    name: str
    title: str
    version: int  # of the rules: it goes up when the same seed and moves give another game
    layout: str  # names the observation and action layout that a saved policy depends on
    action_names: Sequence[str]  # what each number means, whatever the position
    outcome_names: Sequence[str]
    max_players: int
    clock_truncates: bool  # or else the clock scores the game, which terminates it
    state: type[Row]  # starts with the fields of `Header`
    board: type[Row]  # what all games with the same options share
    observation: type[Row]  # float32 fields from 0 to 1

    check_options: Callable[[Mapping[str, Any]], dict[str, Any]]  # gives every option, as a record holds it
    opening: Callable[[Mapping[str, Any]], Array]  # a state, as bytes
    build_board: Callable[[Mapping[str, Any]], Array]

    list_moves: Kernel  # (state, board): fills state.legal
    apply_move: Kernel  # (state, board, action)
    list_chances: Kernel  # (state, board, out): adds each possible outcome
    draw_chance: Kernel  # (state, 64 random bits) -> an outcome's code
    apply_chance: Kernel  # (state, board, code)
    observe: Kernel  # (state, board, seat, out)
    observe_in_bytes: Kernel  # the same, into `in_bytes(observation)`
    potential: Kernel  # (state, board, seat, out): how well the seat stands

    move_name: Callable[[Any, int], str]  # (state, legal action)
    chance_name: Callable[[Any, int], str]  # (state, code)
    chance_outcomes: Callable[[Any], dict[str, int]]  # the codes of what can happen now, by every name
    canonical: Callable[[list[str]], list[str]]
    as_text: Callable[[Any, Mapping[str, Any]], list[str]]  # (state, options)

    merit: Kernel = merit_by_winning  # (state, board, seat) -> a number that is higher for a better place
    clear_stale: Kernel = nothing_is_stale  # (state): zeroes all in which states of one position can differ
    rewards_places: Callable[[Mapping[str, Any]], bool] = lambda options: False  # or else only winning counts

    # A game with both of these is offered to OpenSpiel.
    most_decisions: Callable[[Mapping[str, Any]], int] | None = None  # in a game with these options
    fine_print: Callable[[Any], list[str]] | None = None  # (state): all that `as_text` leaves out

    @functools.cached_property
    def actions(self) -> int:
        return len(self.action_names)

    @property
    def observation_size(self) -> int:
        return dtype_of(self.observation).itemsize // 4

    @property
    def position_size(self) -> int:
        """In bytes. A state may end in a field `memory`, for what agents remember and no rule reads."""
        state = dtype_of(self.state)
        return state.fields["memory"][1] if state.fields and "memory" in state.fields else state.itemsize

    @property
    def kernels(self) -> list[Kernel]:
        """Those in `addresses`, in the order for `compile_ahead`."""
        small = [self.draw_chance, self.potential, self.merit, self.list_chances]
        return [self.list_moves, self.observe, *small, self.apply_chance, self.apply_move]

    @functools.cached_property
    def addresses(self) -> list[int]:
        """In the order of `loop`'s constants."""
        compile_together(self.kernels)
        rows = self.state, self.board
        return [
            self.list_moves.link(loop.call_list_moves, *rows),
            self.apply_move.link(loop.call_apply, *rows),
            self.draw_chance.link(loop.call_draw, self.state),
            self.apply_chance.link(loop.call_apply, *rows),
            self.observe.link(loop.call_observe, *rows, self.observation),
            self.potential.link(loop.call_potential, *rows),
            self.merit.link(loop.call_merit, *rows),
            self.list_chances.link(loop.call_list_chances, *rows),
        ]

    def observer(self, dtype: np.dtype[Any]) -> Kernel:
        """The kernel that writes observations of that type."""
        return self.observe if dtype.itemsize > 1 else self.observe_in_bytes

    def observer_address(self, dtype: np.dtype[Any]) -> int:
        view = self.observation if dtype.itemsize > 1 else in_bytes(self.observation)
        return self.observer(dtype).link(loop.call_observe, self.state, self.board, view)

    def moves(self, state: Any) -> dict[str, int]:
        """The legal actions, by name."""
        return {self.move_name(state, action): action for action in legal_actions(state)}

    def spelling(self, typed: str) -> str:
        """A move or chance event as the engine names it, whatever its letter case and spacing."""
        return " ".join(self.canonical(typed.lower().split()))

    def view(self, module: str) -> Any:
        """A module of the game's `view` folder, which only studying it needs, imported on first use.

        events: `find_events(trace)` and `standings(trace, seat)`. narration: `sentence(event)`.
        drawing: `draw`, `draw_heat`, `seat_colours` and `square_names`.
        controls: `controls`, `notes`, `peek`, `mark_moves`, `refusal`, `menu` and `TOPICS`.
        position: `describe`, `set_up`, `can_describe` and `starts_turn`. planes: `CHANNELS`, `INPUTS`, `SQUARES`.
        teaching.words: `words`, `icon` and `is_unfinished`. teaching.reasons: `KINDS` and `ACCEPTANCE`.
        teaching.guide: `aim`, `rules`, `clocks`, `outcome`, `standing`, `holdings`, `usual_names` and `CHOICES`.
        teaching.editor: `tools`, `fields` and `edited`.
        """
        if not self.has_view(module):
            raise InputError(f"{self.name} has no {module}")
        return importlib.import_module(f"{GAMES[self.name].rules}.view.{module}")

    def has_view(self, module: str) -> bool:
        names = list(itertools.accumulate([f"{GAMES[self.name].rules}.view", *module.split(".")], "{}.{}".format))
        return names[-1] in sys.modules or all(map(importlib.util.find_spec, names))

    def __reduce__(self) -> tuple[Any, ...]:
        return _spec_from, (self.name, GAMES[self.name])  # a worker may not have met its registration


def spec_of(game: str) -> GameSpec:
    return importlib.import_module(GAMES[one_of("game", game, list(GAMES))].rules).SPEC


def _spec_from(game: str, modules: Modules) -> GameSpec:
    GAMES.setdefault(game, modules)
    return spec_of(game)
