"""What a game must provide. Everything outside a game's folder works from this alone."""

import functools
import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core import loop
from zoogym.envs.core.effects import EffectsLayout, call_write_effects
from zoogym.envs.core.header import Header, legal_actions
from zoogym.envs.core.places import merit_by_winning
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.ahead import compile_together
from zoogym.runtime.compiling.compiler import Kernel, kernel
from zoogym.runtime.errors import InputError, one_of
from zoogym.runtime.rows import Row, dtype_of, in_bytes


class Modules(NamedTuple):
    """Where a game is found. Each module is imported when it is first needed."""

    rules: str  # a package with a `SPEC`
    profile: str | None  # a module with a `PROFILE`, for agents and training
    views: str | None  # a module with `VIEWS`, for accounts, pictures, planes and positions in words
    ui: str | None  # a module with a `UI`, for people to play it


class EngineKernel(NamedTuple):
    kernel: Kernel
    call: Any  # as `by_address` declared it
    rows: tuple[type[Row], ...]  # what the call's rows are in this game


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

    move_names: Callable[[Any, Sequence[int]], list[str]]  # (state, legal actions)
    chance_name: Callable[[Any, int], str]  # (state, code)
    chance_outcomes: Callable[[Any], dict[str, int]]  # the codes of what can happen now, by every name
    canonical: Callable[[list[str]], list[str]]
    as_text: Callable[[Any, Mapping[str, Any]], list[str]]  # (state, options)

    merit: Kernel = merit_by_winning  # (state, board, seat) -> a number that is higher for a better place
    clear_stale: Kernel = nothing_is_stale  # (state): zeroes all in which states of one position can differ
    rewards_places: Callable[[Mapping[str, Any]], bool] = lambda options: False  # or else only winning counts

    effects: EffectsLayout | None = None

    # A game with both of these is offered to OpenSpiel.
    most_decisions: Callable[[Mapping[str, Any]], int] | None = None  # in a game with these options
    fine_print: Callable[[Any], list[str]] | None = None  # (state): all that `as_text` leaves out

    @functools.cached_property
    def actions(self) -> int:
        return len(self.action_names)

    @functools.cached_property
    def observation_size(self) -> int:
        return dtype_of(self.observation).itemsize // 4

    @property
    def position_size(self) -> int:
        """In bytes. A state may end in a field `memory`, for what agents remember and no rule reads."""
        state = dtype_of(self.state)
        return state.fields["memory"][1] if state.fields and "memory" in state.fields else state.itemsize

    @property
    def _engine_kernels(self) -> dict[int, EngineKernel]:
        """By their places in an engine. They stand in the order in which a second process should compile them."""
        rows = (self.state, self.board)
        return {
            loop.LIST_MOVES: EngineKernel(self.list_moves, loop.call_list_moves, rows),
            loop.OBSERVE: EngineKernel(self.observe, loop.call_observe, (*rows, self.observation)),
            loop.DRAW_CHANCE: EngineKernel(self.draw_chance, loop.call_draw, (self.state,)),
            loop.POTENTIAL: EngineKernel(self.potential, loop.call_potential, rows),
            loop.MERIT: EngineKernel(self.merit, loop.call_merit, rows),
            loop.LIST_CHANCES: EngineKernel(self.list_chances, loop.call_list_chances, rows),
            loop.APPLY_CHANCE: EngineKernel(self.apply_chance, loop.call_apply, rows),
            loop.APPLY_MOVE: EngineKernel(self.apply_move, loop.call_apply, rows),
        }

    @property
    def kernels(self) -> list[Kernel]:
        """Those that an engine calls, for `compile_ahead`."""
        return [entry.kernel for entry in self._engine_kernels.values()]

    @functools.cached_property
    def addresses(self) -> list[int]:
        """The start of an engine, in the order of `loop`'s constants."""
        compile_together(self.kernels)
        by_place = sorted(self._engine_kernels.items())
        return [entry.kernel.link(entry.call, *entry.rows) for _, entry in by_place]

    def require_effects(self) -> EffectsLayout:
        if self.effects is None:
            raise InputError(f"{self.name} has no effects")
        return self.effects

    @functools.cached_property
    def effects_address(self) -> int:
        layout = self.require_effects()
        return layout.write.link(call_write_effects, self.state, self.board, layout.table)

    def observer(self, dtype: np.dtype[Any]) -> Kernel:
        """The kernel that writes observations of that type."""
        return self.observe if dtype.itemsize > 1 else self.observe_in_bytes

    def observer_address(self, dtype: np.dtype[Any]) -> int:
        return self.addresses[loop.OBSERVE] if dtype.itemsize > 1 else self._byte_observer_address

    @functools.cached_property
    def _byte_observer_address(self) -> int:
        return self.observe_in_bytes.link(loop.call_observe, self.state, self.board, in_bytes(self.observation))

    def moves(self, state: Any) -> dict[str, int]:
        """The legal actions, by name."""
        actions = legal_actions(state)
        return dict(zip(self.move_names(state, actions), actions, strict=True))

    def move_name(self, state: Any, action: int) -> str:
        return self.move_names(state, [action])[0]

    def spelling(self, typed: str) -> str:
        """A move or chance event as the engine names it, whatever its letter case and spacing."""
        return " ".join(self.canonical(typed.lower().split()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _spec_from, (self.name, GAMES[self.name])  # a worker may not have met its registration


def spec_of(game: str) -> GameSpec:
    modules = GAMES[one_of("game", game, list(GAMES))]
    return importlib.import_module(modules.rules).SPEC


def _spec_from(game: str, modules: Modules) -> GameSpec:
    GAMES.setdefault(game, modules)
    return spec_of(game)
