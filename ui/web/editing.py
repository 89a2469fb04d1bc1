"""Setting a position up on the board. Each request brings the position with one edit, and each edit is saved."""

import json
from contextlib import suppress
from typing import Any

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.game import Game, history_of, new_game
from zoogym.envs.records.history import History
from zoogym.envs.records.setups import Position, describe, set_up
from zoogym.envs.render.scene import draw_position
from zoogym.runtime.errors import InputError, show
from zoogym.ui import naming
from zoogym.ui.controls import Field
from zoogym.ui.game_ui import ui_of
from zoogym.ui.naming import Naming
from zoogym.ui.session.autosave import Autosave
from zoogym.ui.web.refusals import in_plain_words
from zoogym.ui.web.showing import Json, Layers, shown_choices

ASKED = ("game", "seats", "names", "options", "table")  # what a request says of the new game, beside its position


def _words(edit: Any) -> list[Any]:
    if not isinstance(edit, str) or len(edit) > 100:
        raise InputError(f"an edit is a few words, not {show(edit)}")
    return [int(word) if word.isascii() and word.removeprefix("-").isdigit() else word for word in edit.split()]


def _described(ruleset: Ruleset) -> Position:
    """Where a game begins by placing its pawns, they stand on their start squares."""
    if not ruleset.fields(ruleset.opening).round_number:
        ruleset = set_up(ruleset.spec, ruleset.options, {"round": 1})
    return describe(ruleset, ruleset.opening)


def _edited(ruleset: Ruleset, edit: Any) -> Position:
    position = _described(ruleset)
    match _words(edit):
        case []:
            return position
        case ["clear"]:
            return _described(Ruleset(ruleset.spec, ruleset.options))
        case ["round" | "turn" as name, value]:
            return position | {name: value}
        case words:
            return ui_of(ruleset.spec).load_editor().edited(position, words)


def _shown(ruleset: Ruleset, names: Naming, layers: Layers) -> Json:
    editor = ui_of(ruleset.spec).load_editor()
    position = describe(ruleset, ruleset.opening)
    tools = editor.tools(position, ruleset.options)
    fields = [Field("round", "round", position["round"]), *editor.fields(position)]
    picture = draw_position(ruleset, ruleset.fields(ruleset.opening), [], ("",) * ruleset.players)
    return {
        "position": position,
        "players": names.names,
        "picture": layers.keys(names.picture(picture)),
        "controls": {"prompt": tools.prompt, "choices": shown_choices(tools.choices, names, layers)},
        "fields": [field._replace(label=names.text(field.label))._asdict() for field in fields],
    }


class Editor:
    """The position that is being set up. It is kept as a game with no move, so that it outlasts a kill."""

    def __init__(self) -> None:
        self.request: Json | None = None  # that opens the editor as it is, while it is open
        self._cancelled: Ruleset | None = None  # the position on which it was last closed with no game begun
        self._last: Ruleset | None = None
        self._autosave: Autosave | None = None

    def edit(self, request: Json, start: Game, shown: Game, layers: Layers) -> Json:
        """`start` is the game that the request asks for, and `shown` the one on the board."""
        ruleset = start.ruleset if start.ruleset.is_set_up else self._earlier(start.ruleset, shown)
        notes = {"agents": request["seats"], naming.NOTE: naming.checked_names(request.get("names", []), start.players)}
        names = Naming.of(History(ruleset, (), notes))
        guide = ui_of(ruleset.spec).guide
        is_table = request.get("table") is True
        with in_plain_words(guide, names, is_pointed=True):
            position = _edited(ruleset, request.get("edit", ""))
            # Only a real table's record may stop where a tile is to be drawn.
            game = new_game(start.name, chance="manual" if is_table else "auto", position=position, **start.options)
        self._last = game.ruleset
        answer = _shown(game.ruleset, names, layers)
        self.request = {key: request[key] for key in ASKED if key in request}
        self.request["position"] = json.dumps(answer["position"])
        if request.get("edit"):
            game.notes = notes
            game.is_table = is_table
            self._autosave = self._autosave or Autosave(None, game)
            self._autosave.write(game)
        return answer | {"failure": self._autosave.problem if self._autosave else ""}

    def _earlier(self, asked: Ruleset, shown: Game) -> Ruleset:
        """With the position that was last set up, to amend it, if that is lawful in the game that is asked for."""
        with suppress(InputError):
            if self._cancelled is not None and self._cancelled.spec is asked.spec:
                return set_up(asked.spec, asked.options, _described(self._cancelled))
            if shown.ruleset.is_set_up and shown.ruleset.spec is asked.spec:
                return set_up(asked.spec, asked.options, describe(shown.ruleset, history_of(shown).turn_start()))
        return asked

    def close(self, is_cancelled: bool) -> None:
        """Its file goes: a game that has begun has the position in its own."""
        if self._autosave is not None:
            self._autosave.drop_spare()
        self._cancelled = self._last if is_cancelled else None
        self.request = self._autosave = self._last = None

    def release(self) -> None:
        """Its file stays."""
        if self._autosave is not None:
            self._autosave.close()
