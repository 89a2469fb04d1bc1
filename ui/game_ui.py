"""What a game gives the boards, the terminal and the replays.

Each part is a module of the game's own. The game lists them in its `UI`, where mypy checks them against these
protocols. A `state` is one of the game's rows.
"""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GAMES, GameSpec
from zoogym.envs.game import Game
from zoogym.envs.records.setups import Position
from zoogym.envs.render.marks import Layer
from zoogym.envs.views import Options
from zoogym.runtime.errors import InputError
from zoogym.ui.controls import Controls, Field, MarkedMove, OptionField, Peek
from zoogym.ui.teaching.reasons import ReasonsView

OWN_UIS = {"okavango": "zoogym.ui.okavango", "zoo": "zoogym.ui.zoo"}


class WordsView(Protocol):
    def words(self, state: Any, options: Options, move: str) -> str:
        """For a legal move, or an outcome that is possible."""

    def is_unfinished(self, state: Any) -> bool:
        """Whether the last move was only a step of one that has several."""


class GuideView(Protocol):
    @property
    def OPTIONS(self) -> Mapping[str, OptionField]:
        """Those that the form for a new game has."""

    @property
    def PLAIN_WORDS(self) -> Mapping[str, str]:
        """For the engine's words in what the board refuses."""

    @property
    def TOPICS(self) -> Mapping[str, Sequence[str]]:
        """By which an account can be filtered, each with its kinds of event."""

    def usual_names(self, options: Options) -> list[str]:
        """[seat]: after its pawn."""

    def clocks(self, state: Any) -> str:
        """The round, and whatever else is counted down."""

    def standing(self, state: Any, seat: int) -> str:
        """What the seat has, and still lacks to win."""

    def score(self, ruleset: Ruleset, state: Any, seat: int) -> str:
        """What the standings go by."""

    def holdings(self, state: Any, options: Options) -> list[str]:
        """What the picture shows, as text."""


class ControlsView(Protocol):
    def controls(self, game: Game) -> Controls:
        """For the decision or chance event that is due."""

    def notes(self, game: Game) -> list[str]:
        """What helps with this decision."""

    def peek(self, game: Game, key: str) -> Peek:
        """A preview, for a choice's `peek`."""

    def icon(self, state: Any, move: str) -> Layer:
        """It may be empty."""

    def mark_moves(self, game: Game, moves: Sequence[MarkedMove]) -> Layer:
        """To lay over the picture. The best move is first."""

    def refusal(self, state: Any) -> str | None:
        """The move that turns down the offer that is being made."""

    def menu(self, game: Game) -> list[str]:
        """For the terminal: lines that stand in for a long list of moves, if there are any."""


class EditorView(Protocol):
    def tools(self, position: Position, options: Options) -> Controls:
        """Their moves are edits."""

    def fields(self, position: Position) -> list[Field]: ...

    def edited(self, position: Position, edit: list[Any]) -> Position:
        """An edit is a few words and numbers."""


@dataclass(frozen=True)
class GameUi:
    words: WordsView
    guide: GuideView
    reasons: ReasonsView
    # These two draw, which imports matplotlib, so they wait until they are used.
    load_controls: Callable[[], ControlsView]
    load_editor: Callable[[], EditorView]


def _module_of(game: str) -> str | None:
    return GAMES[game].ui or OWN_UIS.get(game)


def playable_games() -> list[str]:
    return [game for game in GAMES if _module_of(game)]


def ui_of(spec: GameSpec) -> GameUi:
    module = _module_of(spec.name)
    if module is None:
        raise InputError(f"{spec.name} has no user interface, so it cannot be shown or played by people")
    return importlib.import_module(module).UI
