"""This code does and offers all that the first release did. If one of these fails, mend the code, not the pin."""

import json

import pytest

from tests.release import behaviour, surface
from tests.release.record import PINS

# The defaults that have changed on purpose: `champion-2` is now the judge where none is named.
NEW_DEFAULTS = {
    "signatures": {
        '["judge", "POSITIONAL_OR_KEYWORD", "\'search\'"], ["rollouts", "KEYWORD_ONLY", "400"]': (
            '["judge", "POSITIONAL_OR_KEYWORD", "\'champion-2\'"], ["rollouts", "KEYWORD_ONLY", "None"]'
        )
    },
    "flags": {'"default": "search(rollouts=2000)"': '"default": "champion-2"'},
}
# The names that are now imported from elsewhere.
MOVED = {
    "zoogym.agents.search.": "zoogym.agents.",
    "zoogym.agents.policy_files.": "zoogym.agents.",
    "zoogym.benchmarks.replays.": "zoogym.ui.",
}
# The pins hold every member with no underscore. No release's reference named these.
NEVER_PUBLIC = (".choose_in", ".shape_for", ".without_offers", "Policy.noise", "SearchAgent.noise", "Habit.noise")


def pinned(name):
    text = json.dumps(json.loads((PINS / f"{name}.json").read_text()))
    for old, new in NEW_DEFAULTS.get(name, {}).items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    for old, new in MOVED.items():
        text = text.replace(old, new)
    return json.loads(text)


@pytest.mark.parametrize("name", pinned("behaviour"))
def test_play_and_values_are_unchanged(name):
    function, *arguments = behaviour.CASES[name]
    assert function(*arguments) == pinned("behaviour")[name]


def accepts_every_call(old, new):
    """Whether whatever could be passed to the parameters `old` means the same to `new`."""
    by_place = [parameter for parameter in old if parameter[1].startswith("POSITIONAL")]
    by_name = [parameter for parameter in old if parameter[1] == "KEYWORD_ONLY"]
    added = [parameter for parameter in new if parameter[0] not in [name for name, _, _ in old]]
    return (
        new[: len(by_place)] == by_place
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


def test_every_function_class_and_argument_is_still_there():
    now = surface.signatures()
    public = {name: old for name, old in pinned("signatures").items() if not name.endswith(NEVER_PUBLIC)}
    broken = [name for name, old in public.items() if not accepts_every_call(old, now.get(name, []))]
    assert (broken, public.keys() - now.keys()) == ([], set())


def test_every_flag_is_still_there():
    now, old = surface.flags(), pinned("flags")
    for name in ("play game", "play agents"):  # a record that is resumed names them
        old[name] = old[name] | {"required": False}
    assert {name: now.get(name) for name in old} == old


def test_every_json_key_is_still_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    now = surface.json_keys()
    assert [(name, key) for name, keys in pinned("json_keys").items() for key in keys if key not in now[name]] == []


def test_every_column_is_still_there_in_its_order():
    now, old = surface.columns(), pinned("columns")
    assert {name: [column for column in now[name] if column in old[name]] for name in old} == old
