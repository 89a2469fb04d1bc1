"""Setting a position up on the board. The page holds the position, and each request brings it back with one edit."""

from typing import Any

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.setups import describe, set_up
from zoogym.envs.render.scene import draw_position
from zoogym.runtime.errors import InputError, show
from zoogym.ui.controls import Field
from zoogym.ui.game_ui import ui_of
from zoogym.ui.naming import Naming
from zoogym.ui.web.showing import Json, Layers, shown_choices


def _words(edit: Any) -> list[Any]:
    if not isinstance(edit, str) or len(edit) > 100:
        raise InputError(f"an edit is a few words, not {show(edit)}")
    return [int(word) if word.isascii() and word.removeprefix("-").isdigit() else word for word in edit.split()]


def _described(ruleset: Ruleset) -> dict[str, Any]:
    """Where a game begins by placing its pawns, they stand on their start squares."""
    if not ruleset.fields(ruleset.opening).round_number:
        ruleset = set_up(ruleset.spec, ruleset.options, {"round": 1})
    return describe(ruleset, ruleset.opening)


def after_edit(ruleset: Ruleset, edit: Any, naming: Naming, layers: Layers) -> Json:
    """`ruleset` starts from the position so far. An edit that makes it unlawful is refused."""
    spec = ruleset.spec
    options = ruleset.options
    editor = ui_of(spec).load_editor()
    position = _described(ruleset)
    match _words(edit):
        case []:
            pass
        case ["round" | "turn" as name, value]:
            position[name] = value
        case words:
            position = editor.edited(position, words)
    ruleset = set_up(spec, options, position)
    position = describe(ruleset, ruleset.opening)
    tools = editor.tools(position, options)
    fields = [Field("round", "round", position["round"]), *editor.fields(position)]
    picture = draw_position(ruleset, ruleset.fields(ruleset.opening), [], ("",) * ruleset.players)
    return {
        "position": position,
        "players": naming.names,
        "picture": layers.keys(naming.picture(picture)),
        "controls": {"prompt": tools.prompt, "choices": shown_choices(tools.choices, naming, layers)},
        "fields": [field._replace(label=naming.text(field.label))._asdict() for field in fields],
    }
