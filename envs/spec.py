"""What a game must provide. Everything outside a game's folder works from this alone."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from zoogym.envs.errors import one_of
from zoogym.envs.kernel.compiler import Kernel
from zoogym.envs.kernel.rows import Array, Row, dtype_of

GAMES = ("okavango", "zoo")


@dataclass(frozen=True, eq=False, repr=False)
class GameSpec:
    name: str
    title: str
    layout: str  # names the observation and action layout that a saved policy depends on
    actions: int
    max_players: int
    clock_truncates: bool  # or else the clock scores the game, which terminates it
    state: type[Row]  # starts with the fields of `Status`
    board: type[Row]  # tables that all games with the same options share
    observation: type[Row]  # float32 fields from 0 to 1

    check_options: Callable[[Mapping[str, Any]], dict[str, Any]]  # gives every option, as a record holds it
    opening: Callable[[Mapping[str, Any]], Array]  # a state, as bytes
    board_tables: Callable[[Mapping[str, Any]], Array]

    list_moves: Kernel  # (state, board): fills state.legal
    apply_move: Kernel  # (state, board, action)
    draw_chance: Kernel  # (state, 64 random bits) -> outcome
    apply_chance: Kernel  # (state, board, outcome)
    observe: Kernel  # (state, board, seat, out)
    potential: Kernel  # (state, board, seat, out): how well the seat stands

    move_name: Callable[[Any, int], str]  # (state, legal action)
    chance_name: Callable[[Any, int], str]  # (state, outcome)
    chance_outcomes: Callable[[Any], dict[str, int]]  # what can happen now, by name
    canonical: Callable[[list[str]], list[str]]
    as_text: Callable[[Any, Mapping[str, Any]], list[str]]  # (state, options)

    @property
    def observation_size(self) -> int:
        return dtype_of(self.observation).itemsize // 4

    def spelling(self, typed: str) -> str:
        """A move or chance event as the engine names it, whatever its letter case and spacing."""
        return " ".join(self.canonical(typed.lower().split()))

    def part(self, module: str) -> Any:
        """A module of the game's folder that only studying it needs, imported on first use.

        events: `find_happenings(trace)` and `standings(states, seat)`. narration: `sentence(happening)`.
        drawing: `draw`, `draw_heat`, `seat_colours` and `square_names`.
        """
        return importlib.import_module(f"zoogym.envs.{self.name}.{module}")

    def __reduce__(self) -> tuple[Any, ...]:
        return spec_of, (self.name,)


def spec_of(game: str) -> GameSpec:
    return importlib.import_module(f"zoogym.envs.{one_of('game', game, GAMES)}").SPEC
