"""This code does and offers all that the releases did. If one of these fails, mend the code, not the pin."""

import json

import pytest

from tests.release import behaviour, surface
from tests.release.record import PINS
from tests.support import DATA

BEHAVIOUR = json.loads((DATA / "release" / "behaviour.json").read_text())


def pinned(name):
    return json.loads((PINS / f"{name}.json").read_text())


@pytest.mark.parametrize("name", BEHAVIOUR)
def test_play_and_values_are_unchanged(name):
    function, *arguments = behaviour.CASES[name]
    assert function(*arguments) == BEHAVIOUR[name]


def accepts_every_call(old, new):
    """Whether whatever could be passed to the parameters `old` means the same to `new`."""
    by_place = [parameter for parameter in old if parameter[1].startswith("POSITIONAL")]
    by_name = [parameter for parameter in old if parameter[1] == "KEYWORD_ONLY"]
    added = [parameter for parameter in new if parameter[0] not in [name for name, _, _ in old]]
    return (
        len(new) >= len(by_place)
        and all(was[:2] == now[:2] and was[2] in (now[2], "required") for was, now in zip(by_place, new, strict=False))
        and all(parameter in new for parameter in by_name)
        and {kind for _, kind, _ in old if "VAR" in kind} <= {kind for _, kind, _ in new}
        and all(default != "required" or "VAR" in kind for _, kind, default in added)
    )


def test_a_changed_signature_is_noticed():
    first, second = (["game", "POSITIONAL_OR_KEYWORD", "required"], ["seed", "POSITIONAL_OR_KEYWORD", "0"])
    assert accepts_every_call([first], [first, second])
    assert not accepts_every_call([first, second], [second, first])
    assert not accepts_every_call([second], [second, first])
    assert not accepts_every_call([second], [[*second[:2], "1"]])
    assert accepts_every_call([first], [[*first[:2], "None"]])
    assert not accepts_every_call([[*first[:2], "None"]], [first])


def test_every_function_class_and_argument_is_still_there():
    old = pinned("signatures")
    now = {name: surface.parameters_by_name(name) for name in old}
    assert [name for name in old if now[name] is None or not accepts_every_call(old[name], now[name])] == []


def test_every_flag_is_still_there():
    now, old = surface.flags(), pinned("flags")
    assert {name: now.get(name) for name in old} == old


def test_every_json_key_is_still_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    now = surface.json_keys()
    assert [(name, key) for name, keys in pinned("json_keys").items() for key in keys if key not in now[name]] == []


def test_every_column_is_still_there_in_its_order():
    now, old = surface.columns(), pinned("columns")
    assert {name: [column for column in now[name] if column in old[name]] for name in old} == old
