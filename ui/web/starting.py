"""A new game as the page asks for it. The page can name no path and no module, only what is offered here."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from zoogym.agents.loading.load import built_in_names
from zoogym.envs.core.options import typed_value
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GAMES, spec_of
from zoogym.envs.errors import InputError, known_keys, located, one_of, show
from zoogym.envs.game import new_game
from zoogym.envs.records.first_line import HUMAN
from zoogym.envs.storage.reading import parse_json_object, parse_toml
from zoogym.ui.session.opening import Settings
from zoogym.ui.session.seating import Seating, is_human, label_of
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
    def __init__(self, first: Ruleset, settings: Settings, given: Sequence[Any]) -> None:
        self._first = first
        self._settings = settings
        self._given = {label_of(agent): agent for agent in given if not is_human(agent)}

    def _agents(self, game: str) -> dict[str, Any]:
        own = self._given if game == self._first.spec.name else {}
        return {name: name for name in (HUMAN, *built_in_names(spec_of(game)))} | own

    def _options(self, game: str) -> dict[str, Any]:
        return self._first.options if game == self._first.spec.name else spec_of(game).check_options({})

    def forms(self) -> list[dict[str, Any]]:
        return [
            {"game": game, "title": spec_of(game).title, "agents": list(self._agents(game))}
            | {"most": spec_of(game).max_players, "options": self._typed_options(game)}
            for game in GAMES
            if spec_of(game).has_view("controls")
        ]

    def _typed_options(self, game: str) -> dict[str, Any]:
        return {
            name: _as_typed(value)
            for name, value in self._options(game).items()
            if name not in ("players", *FILE_OPTIONS)
        }

    def session(self, request: Mapping[str, Any]) -> Session:
        game = one_of("game", request.get("game"), [form["game"] for form in self.forms()])
        names, typed, text = request.get("seats"), request.get("options", {}), request.get("position", "")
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
            options = {name: value for name, value in options.items() if value != spec_of(game).check_options({})[name]}
        started = new_game(game, chance="manual", position=position, **options | {"players": len(names)})
        settings = Settings(self._settings.hint) if game == self._first.spec.name else Settings()
        table = one_of("table", request.get("table", False), [True, False])
        return settings.session(started, Seating([agents[name] for name in names], names), None, table)
