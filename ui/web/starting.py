"""A new or an unfinished game, as the page asks for it. It can name only the agents and files offered here."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from zoogym.agents.levels import LEVEL_NAMES
from zoogym.agents.loading.load import built_in_names
from zoogym.agents.profile import profile_of
from zoogym.envs.core.options import typed_value
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.envs.game import Game, load_game, new_game
from zoogym.envs.records.first_line import HUMAN, people_in
from zoogym.envs.records.history import History
from zoogym.envs.views import rules_view
from zoogym.runtime.errors import InputError, known_keys, located, one_of, show
from zoogym.runtime.files.reading import parse_json_object, parse_toml
from zoogym.ui import naming
from zoogym.ui.game_ui import playable_games, ui_of
from zoogym.ui.session.opening import SessionSettings, first_game_options
from zoogym.ui.session.seating import SeatPlan, is_human, label_of, seating_of
from zoogym.ui.session.session import Session
from zoogym.ui.session.unfinished import unfinished_games
from zoogym.ui.web.refusals import in_plain_words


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
        self._first_game = first.spec.name
        self._latest = {first.spec.name: first.options}  # by game: the options last played with
        self._settings = settings
        self._given: dict[str, dict[str, Any]] = {}  # by game and name: agents from a command or a record
        self._offer(first.spec.name, given)
        self._left: list[Path] = []  # the files of games that this board has left

    def _offer(self, game: str, agents: Sequence[Any]) -> None:
        self._given.setdefault(game, {}).update({label_of(agent): agent for agent in agents if not is_human(agent)})

    def _agents(self, game: str) -> dict[str, Any]:
        levels = LEVEL_NAMES if profile_of(spec_of(game)).levels else ()
        return {name: name for name in (HUMAN, *levels, *built_in_names(spec_of(game)))} | self._given.get(game, {})

    def _options(self, game: str) -> dict[str, Any]:
        """With those that the form lacks, such as a board's file, as the command gave them."""
        return self._latest.get(game) or spec_of(game).check_options(first_game_options(game))

    def forms(self) -> list[dict[str, Any]]:
        return [self._form(game) for game in playable_games()]

    def _form(self, game: str) -> dict[str, Any]:
        spec = spec_of(game)
        guide = ui_of(spec).guide
        options = self._options(game)
        usual = spec.check_options({})
        return {
            "game": game,
            "title": spec.title,
            "aim": rules_view(spec).aim(options),
            "agents": list(self._agents(game)),
            "names": {count: guide.usual_names({"players": count}) for count in range(2, spec.max_players + 1)},
            "options": [
                {"name": name, "value": _as_typed(options[name]), "usual": _as_typed(usual[name]), **field._asdict()}
                for name, field in guide.OPTIONS.items()
            ],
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
        guide = ui_of(spec_of(game)).guide
        known_keys("option", typed, guide.OPTIONS)
        seated = Ruleset(game, {"players": len(names)})
        notes = {naming.NOTE: naming.checked_names(request.get("names", []), len(names))}
        with in_plain_words(guide, naming.Naming.of(History(seated, (), notes)), is_pointed=False):
            options = self._options(game) | {name: _option(name, value) for name, value in typed.items()}
            position = None
            if text.strip():  # its own options hold, but for those that differ from the usual ones here
                with located("position"):
                    position = parse_json_object(text) if text.lstrip().startswith("{") else parse_toml(text)
                options = {name: value for name, value in options.items() if value != seated.options[name]}
            return new_game(game, chance="manual", position=position, **options | {"players": len(names)})

    def session(self, request: Mapping[str, Any]) -> Session:
        started = self.start_of(request)
        table = one_of("table", request.get("table", False), [True, False])
        seating = SeatPlan([self._agents(started.name)[name] for name in request["seats"]], request["seats"])
        session = self._opened(started, seating, None, table, request.get("names", []))
        if started.ruleset.is_set_up:  # that was work, though no move has been made
            session.save_as(None)
        return session

    def _opened(self, game: Game, seating: SeatPlan, path: Path | None, table: bool | None, names: Any) -> Session:
        settings = SessionSettings(self._settings.hint) if game.name == self._first_game else SessionSettings()
        session = settings.session(game, seating, path, table, names=names)
        self._latest[game.name] = game.options
        self._offer(game.name, seating.agents)
        return session

    def leave(self, session: Session) -> None:
        self._left += session.autosave.paths

    def unfinished(self, shown: Session) -> list[dict[str, str]]:
        others = (game for game in unfinished_games(self._left) if not shown.autosave.holds(game.path))
        return [{"file": str(game.path), "words": game.words} for game in others]

    def resumed(self, file: Any) -> Session:
        """One of the `unfinished` games, and no other file."""
        path = next((game.path for game in unfinished_games(self._left) if str(game.path) == file), None)
        if path is None:
            raise InputError("that is not among the unfinished games")
        game = load_game(path, None, "manual")
        people = people_in(game.notes)
        names = [name for seat, name in enumerate(game.notes["agents"]) if seat not in people]
        known = self._agents(game.name)
        rivals = [known[name] for name in names] if set(names) <= known.keys() else []  # or as the record has them
        return self._opened(game, seating_of(game, rivals, None), path, None, [])
