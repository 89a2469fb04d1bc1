"""A new game as the page asks for it. The page can name no path and no module, only what is offered here."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from zoogym.agents.levels import LEVEL_NAMES
from zoogym.agents.loading.load import built_in_names
from zoogym.agents.profile import profile_of
from zoogym.envs.core.options import typed_value
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.envs.game import Game, new_game
from zoogym.envs.records.first_line import HUMAN
from zoogym.runtime.errors import InputError, known_keys, located, one_of, show
from zoogym.runtime.files.reading import parse_json_object, parse_toml
from zoogym.ui.game_ui import playable_games, ui_of
from zoogym.ui.session.opening import SessionSettings
from zoogym.ui.session.seating import SeatPlan, is_human, label_of
from zoogym.ui.session.session import Session

FILE_OPTIONS = ("board",)  # these stay as the command gave them


def _as_typed(value: Any) -> Any:
    if isinstance(value, dict):
        return ", ".join(f"{name}={amount}" for name, amount in value.items())
    return "" if value is None else value


def _option(name: str, value: Any) -> Any:
    """A table is typed as `tiger=8000, lion=3000`."""
    if not isinstance(value, str):
        return value
    if "=" not in value:
        return typed_value(name, value.strip()) if value.strip() else None
    entries = (entry.partition("=") for entry in re.split(r"[,;\n]\s*(?=[^\d\s]|$)", value) if entry.strip())
    return {key.strip(): typed_value(name, amount.strip()) for key, _, amount in entries}


class Starter:
    def __init__(self, first: Ruleset, settings: SessionSettings, given: Sequence[Any]) -> None:
        self._first = first
        self._latest = {first.spec.name: first.options}  # by game: the options last played with
        self._settings = settings
        self._given = {label_of(agent): agent for agent in given if not is_human(agent)}

    def _agents(self, game: str) -> dict[str, Any]:
        own = self._given if game == self._first.spec.name else {}
        levels = LEVEL_NAMES if profile_of(spec_of(game)).levels else ()
        return {name: name for name in (HUMAN, *levels, *built_in_names(spec_of(game)))} | own

    def _options(self, game: str) -> dict[str, Any]:
        return self._latest.get(game) or spec_of(game).check_options({})

    def forms(self) -> list[dict[str, Any]]:
        return [self._form(game) for game in playable_games()]

    def _form(self, game: str) -> dict[str, Any]:
        spec = spec_of(game)
        guide = ui_of(spec).guide
        return {
            "game": game,
            "title": spec.title,
            "aim": guide.aim(self._options(game)),
            "agents": list(self._agents(game)),
            "names": {count: guide.usual_names({"players": count}) for count in range(2, spec.max_players + 1)},
            "options": self._typed_options(game),
            "choices": guide.CHOICES,
        }

    def _typed_options(self, game: str) -> dict[str, Any]:
        return {
            name: _as_typed(value)
            for name, value in self._options(game).items()
            if name not in ("players", *FILE_OPTIONS)
        }

    def start_of(self, request: Mapping[str, Any]) -> Game:
        game = one_of("game", request.get("game"), playable_games())
        names = request.get("seats")
        typed = request.get("options", {})
        text = request.get("position", "")
        if not (isinstance(names, list) and isinstance(typed, dict) and isinstance(text, str)):
            raise InputError("a new game needs a list of seats, a table of options, and any position as text")
        agents = self._agents(game)
        for name in names:
            if not isinstance(name, str) or name not in agents:
                raise InputError(f"the page cannot seat {show(name)}, only {', '.join(agents)}")
        known_keys("option", typed, self._typed_options(game))
        options = self._options(game) | {name: _option(name, value) for name, value in typed.items()}
        position = None
        if text.strip():  # its own options hold, but for those that differ from the usual ones here
            with located("position"):
                position = parse_json_object(text) if text.lstrip().startswith("{") else parse_toml(text)
            usual = spec_of(game).check_options({})
            options = {name: value for name, value in options.items() if value != usual[name]}
        return new_game(game, chance="manual", position=position, **options | {"players": len(names)})

    def session(self, request: Mapping[str, Any]) -> Session:
        started = self.start_of(request)
        settings = SessionSettings(self._settings.hint) if started.name == self._first.spec.name else SessionSettings()
        table = one_of("table", request.get("table", False), [True, False])
        seating = SeatPlan([self._agents(started.name)[name] for name in request["seats"]], request["seats"])
        session = settings.session(started, seating, None, table, names=request.get("names", []))
        self._latest[started.name] = started.options
        return session
